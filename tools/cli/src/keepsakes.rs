//! The files that a match leaves behind: `--record` and `--save`.

use std::path::{Path, PathBuf};

use phalanx_engine::files::{FileError, FileKind, Recorder, Save};
use phalanx_engine::{Snapshot, Stepped};
use phalanx_sim::SpaceWar;

use crate::args::Play;
use crate::exit::Exit;

pub(crate) struct Keepsakes {
    record: Option<PathBuf>,
    save: Option<PathBuf>,
    recorder: Option<Result<Recorder<SpaceWar>, FileError>>,
}

impl Keepsakes {
    /// Checks now that the files can be written, and that they would destroy nothing else.
    pub(crate) fn new(play: &Play) -> Result<Self, Exit> {
        let (record, save) = (play.record.clone(), play.save.clone());
        if let (Some(record), Some(save)) = (&record, &save)
            && place_of(record) == place_of(save)
        {
            let shown = save.display();
            return Err(Exit::BadInput(format!("{shown}: give --record and --save a file each")));
        }
        for (path, kind) in [(&record, FileKind::Replay), (&save, FileKind::Save)] {
            path.as_deref().map(|path| check(path, kind)).transpose()?;
        }
        Ok(Self { record, save, recorder: None })
    }

    pub(crate) fn start(&mut self, snapshot: &Snapshot<SpaceWar>) {
        self.recorder = self.record.as_ref().map(|path| Recorder::create(path, snapshot.clone()));
    }

    pub(crate) fn record(&mut self, stepped: &Stepped<SpaceWar>) {
        if let Some(Ok(recorder)) = &mut self.recorder {
            recorder.record(stepped);
        }
    }

    /// Writes each file even if the other fails.
    pub(crate) fn finish(self, save: &Save<SpaceWar>) -> Result<(), Exit> {
        let saved = self.save.map_or(Ok(()), |path| save.write(&path));
        let recorded = self.recorder.map_or(Ok(()), |recorder| recorder?.finish());
        Ok(saved.and(recorded)?)
    }
}

/// A save may replace a save and a replay a replay. Any other file is there by mistake, like
/// the scenario that is being played.
fn check(path: &Path, kind: FileKind) -> Result<(), Exit> {
    Save::<SpaceWar>::check_path(path)?;
    if path.metadata().is_ok_and(|file| file.len() > 0) && FileKind::of(path) != Some(kind) {
        let shown = path.display();
        return Err(Exit::BadInput(format!(
            "{shown}: it exists and is not a {kind}; choose another name, or remove it first"
        )));
    }
    Ok(())
}

/// The same for two spellings of one path, whether or not the file exists.
fn place_of(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
    resolved().unwrap_or(whole)
}
