//! The files that a match leaves behind: its recording, its reports and its save.

use std::path::{Path, PathBuf};

use phalanx_engine::files::{Build, FileKind, Save, atomic};
use phalanx_engine::{Game, Kernels, StepError};
use phalanx_qa::archive::{BlackBox, Recording, RotatingDir};

use crate::app::{App, World};
use crate::error::Error;
use crate::options::MatchArgs;
use crate::program;
use crate::saves::{self, Attacher};
use crate::storage::checks::{check_distinct, claim_game_file, is_same_file};
use crate::storage::file_lock::FileLock;
use crate::storage::home;
use crate::terminal::{self, log};

/// The paths of a match's recording, reports and save, checked before the match starts.
pub struct OutputFiles {
    recording: Recording,
    reports: RotatingDir,
    save: Option<PathBuf>,
    locks: Vec<FileLock>,
    threads: usize,
    kernels: Kernels,
}

impl OutputFiles {
    /// Checks now that the files can be written, and that they would destroy nothing else.
    pub fn new(play: &MatchArgs) -> Result<Self, Error> {
        let (record, save) = (play.record.clone(), play.save.clone());
        check_distinct(&play_outputs(play))?;
        let mut locks = Vec::new();
        for (path, kind) in [(&record, FileKind::Replay), (&save, FileKind::Save)] {
            locks.extend(path.as_deref().map(|path| claim_game_file(path, kind)).transpose()?);
        }
        if let Some(folder) = &play.reports {
            let unusable = |error| {
                let shown = folder.display();
                Error::of_io(format!("{shown}: it cannot hold reports: {error}"), &error)
            };
            atomic::create_folder(folder).map_err(unusable)?;
        }
        let recording = record.map_or(Recording::Off, Recording::File);
        let reports = home::reports(play.reports.as_deref());
        let (threads, kernels) = (play.common.threads(), play.common.kernels);
        Ok(Self { recording, reports, save, locks, threads, kernels })
    }

    /// Turns on recording to the data folder, unless `--record` was given. Every live match is
    /// recorded.
    pub fn live(mut self) -> Self {
        match &self.recording {
            Recording::File(path) => home::remember(path),
            _ => self.recording = Recording::RotatingDir(home::replays()),
        }
        self
    }

    /// Starts keeping the files of a match with this world.
    pub fn open<A: App>(self, app: &A, world: &World<A>) -> MatchFiles<A> {
        let (threads, kernels, mods) = (self.threads, self.kernels, app.game().mods(world));
        let build = move || Build::current(threads, mods).with_kernels(kernels);
        let must_record = matches!(self.recording, Recording::File(_));
        let black_box = BlackBox::lazy(self.recording, self.reports, build);
        MatchFiles {
            black_box,
            must_record,
            save: self.save,
            backs_up: false,
            attacher: Attacher::default(),
            _locks: self.locks,
        }
    }
}

/// The files that `--record` and `--save` name, each with its option.
pub(crate) fn play_outputs(play: &MatchArgs) -> Vec<(&'static str, &Path)> {
    let named = [("--record", &play.record), ("--save", &play.save)];
    named.into_iter().filter_map(|(option, path)| Some((option, path.as_deref()?))).collect()
}

/// The recording, the reports and the final save of a match that is running.
pub struct MatchFiles<A: App> {
    /// Records the match and writes its reports. Every step must be passed to it.
    pub black_box: BlackBox<A::Game>,
    must_record: bool,
    save: Option<PathBuf>,
    /// Whether the `--save` file holds another match than the one that will be saved there.
    backs_up: bool,
    pub(crate) attacher: Attacher<A::Game>,
    _locks: Vec<FileLock>,
}

impl<A: App> MatchFiles<A> {
    pub(crate) fn take_log(&mut self) {
        log::take().into_iter().for_each(|line| self.black_box.log(line));
    }

    /// The `--save` file.
    pub(crate) fn save_path(&self) -> Option<&Path> {
        self.save.as_deref()
    }

    /// Marks these saves as other matches than the current one. If `--save` names one of them, that
    /// file is copied to the autosaves before it is replaced.
    pub(crate) fn protect(&mut self, games: &[PathBuf]) {
        let is_saved_over = |game: &PathBuf| self.save.iter().any(|save| is_same_file(save, game));
        self.backs_up = games.iter().any(is_saved_over);
    }

    /// Cancels `--save` if its file exists. A match that ended before its first step must not
    /// replace an older save.
    pub(crate) fn keep_old_save(&mut self) {
        if let Some(path) = self.save.take_if(|path| path.exists()) {
            let shown = path.display();
            terminal::note(format_args!("{shown} is left as it was: no step was played"));
        }
    }

    /// Finishes the files of a peer that was streaming at the end. The recording keeps the steps
    /// that the peer simulated before that.
    pub(crate) fn finish_streamed(mut self) -> Result<(), Error> {
        self.take_log();
        let is_unrecorded = self.must_record && self.black_box.path().is_none();
        self.black_box.finish()?;
        let lacking = self.save.map(|_| "--save").or(is_unrecorded.then_some("--record"));
        lacking.map_or(Ok(()), |flag| {
            Err(Error::Failed(format!(
                "{flag} wrote nothing: the match was streamed to this machine, and only its host \
                 has it. Give {flag} to the host, or join with --no-stream"
            )))
        })
    }

    /// Writes the recording, the save and any report of a panic, each even if another fails.
    /// `error` is what stopped the step after `last`.
    pub fn finish(mut self, last: &Save<A::Game>, error: Option<&StepError>) -> Result<(), Error> {
        self.take_log();
        let report =
            error.and_then(|error| self.black_box.report_panic(&last.frame.clone().into(), error));
        if let Some(path) = report {
            let hunt = program::command("hunt");
            terminal::note(format_args!("{hunt} can reproduce the panic from {}", path.display()));
        }
        let saved = self.save.as_deref().map_or(Ok(()), |path| self.write_save(last, path));
        let saved = saved.map_err(|error| saves::rescue::<A>(last, &home::autosaves(), &error));
        // The path was checked at the start, so a failure now is not the user's mistake.
        saved.and(self.black_box.finish().map_err(|error| Error::Failed(error.to_string())))
    }

    fn write_save(&self, last: &Save<A::Game>, path: &Path) -> Result<(), Error> {
        if self.backs_up {
            let copy = saves::back_up(path, "replaced", &home::autosaves())?;
            let (path, copy) = (path.display(), copy.display());
            terminal::note(format_args!("the match that was in {path} is kept in {copy}"));
        }
        last.write(path)?;
        self.attacher.attach(last, path);
        Ok(())
    }
}
