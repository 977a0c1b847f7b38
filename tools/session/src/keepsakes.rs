//! The files that a match leaves behind: its recording, its reports and its save.

use std::path::PathBuf;

use phalanx_engine::files::{Build, FileKind, Save};
use phalanx_engine::{Game, StepError};
use phalanx_qa::archive::{BlackBox, Recording, Shelf};
use phalanx_sim::{SpaceWar, World};

use crate::Fault;
use crate::outputs::{check_game_file, place_of};
use crate::plans::Play;
use crate::{home, log, terminal};

/// Where the files go, checked before the match starts.
pub struct Keepsakes {
    recording: Recording,
    reports: Shelf,
    save: Option<PathBuf>,
    threads: usize,
}

impl Keepsakes {
    /// Checks now that the files can be written, and that they would destroy nothing else.
    pub fn new(play: &Play) -> Result<Self, Fault> {
        let (record, save) = (play.record.clone(), play.save.clone());
        if let (Some(record), Some(save)) = (&record, &save)
            && place_of(record) == place_of(save)
        {
            let shown = save.display();
            return Err(Fault::BadInput(format!("{shown}: give --record and --save a file each")));
        }
        for (path, kind) in [(&record, FileKind::Replay), (&save, FileKind::Save)] {
            path.as_deref().map(|path| check_game_file(path, kind)).transpose()?;
        }
        if let Some(folder) = &play.reports {
            let unusable = |error| {
                Fault::BadInput(format!("{}: it cannot hold reports: {error}", folder.display()))
            };
            std::fs::create_dir_all(folder).map_err(unusable)?;
        }
        let recording = record.map_or(Recording::Off, Recording::File);
        Ok(Self {
            recording,
            reports: home::reports(play.reports.as_deref()),
            save,
            threads: play.common.threads(),
        })
    }

    /// For a live match, which is recorded even if nobody asked.
    pub fn live(mut self) -> Self {
        match &self.recording {
            Recording::File(path) => home::remember(path),
            _ => self.recording = Recording::Shelf(home::replays()),
        }
        self
    }

    /// Starts to keep a match of this world.
    pub fn open(self, world: &World) -> Keeping {
        let build = Build::current(self.threads, crate::game().mods(world));
        let must_record = matches!(self.recording, Recording::File(_));
        let black_box = BlackBox::new(self.recording, self.reports, build);
        Keeping { black_box, must_record, save: self.save }
    }
}

pub struct Keeping {
    pub black_box: BlackBox<SpaceWar>,
    must_record: bool,
    save: Option<PathBuf>,
}

impl Keeping {
    pub fn take_log(&mut self) {
        log::take().into_iter().for_each(|line| self.black_box.log(line));
    }

    pub fn will_save(&self) -> bool {
        self.save.is_some()
    }

    /// For a match that ended before its first step: an existing save is worth more than that.
    pub fn spare_old_save(&mut self) {
        if let Some(path) = self.save.take_if(|path| path.exists()) {
            terminal::note(format_args!(
                "{} is left as it was: no step was played",
                path.display()
            ));
        }
    }

    /// For a peer that has ended up streaming. A recording keeps the steps that it did run.
    pub fn finish_streamed(mut self) -> Result<(), Fault> {
        self.take_log();
        let is_unrecorded = self.must_record && self.black_box.path().is_none();
        self.black_box.finish()?;
        let lacking = self.save.map(|_| "--save").or(is_unrecorded.then_some("--record"));
        lacking.map_or(Ok(()), |flag| {
            Err(Fault::Finding(format!(
                "{flag} wrote nothing: the match was streamed to this machine, and only its host \
                 has it. Give {flag} to the host, or join with --no-stream"
            )))
        })
    }

    /// Writes each file even if another fails. `error` is what stopped the step after `last`.
    pub fn finish(mut self, last: &Save<SpaceWar>, error: Option<&StepError>) -> Result<(), Fault> {
        self.take_log();
        let report =
            error.and_then(|error| self.black_box.report_panic(&last.frame.clone().into(), error));
        if let Some(path) = report {
            terminal::note(format_args!(
                "`phalanx hunt` can reproduce the panic from {}",
                path.display()
            ));
        }
        let saved = self.save.map_or(Ok(()), |path| last.write(&path));
        Ok(saved.and(self.black_box.finish())?)
    }
}
