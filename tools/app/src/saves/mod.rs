//! The saves that a peer writes without being asked: its autosaves and its `--resume` file.
//!
//! This module follows one rule. The last copy of a match is never removed or replaced until its
//! successor is on the disk, with its folder synced.

mod attachment;
mod autosaver;
#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod fault_tests;
mod resume;
mod series;

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

pub(crate) use attachment::Attacher;
pub use attachment::Attachment;
pub(crate) use autosaver::Autosaver;
use phalanx_engine::files::{Save, atomic};
use phalanx_qa::archive::RotatingDir;
pub(crate) use resume::ResumeFile;
use series::Series;

use crate::app::App;
use crate::error::Error;

/// Decides where each automatic save of a peer's matches goes. Every method waits for the disk.
pub(crate) struct Saves<A> {
    rotating_dir: RotatingDir,
    series: Series,
    /// If there is a `--resume` file, autosaves go there instead of to the series.
    resume: Option<ResumeFile>,
    app: PhantomData<A>,
}

impl<A: App> Saves<A> {
    pub(crate) fn new(rotating_dir: RotatingDir, resume: Option<ResumeFile>) -> Self {
        Self { series: Series::new(rotating_dir.clone()), rotating_dir, resume, app: PhantomData }
    }

    /// Starts a match. `is_first_state` says whether it is the one that the process loaded when it
    /// started, which a lobby's leader can replace by another.
    pub(crate) fn begin_match(&mut self, is_first_state: bool) {
        self.series = Series::new(self.rotating_dir.clone());
        if let Some(resume) = self.resume.as_mut().filter(|_| !is_first_state) {
            resume.prepare_for_another_match();
        }
    }

    /// Saves the present match, and returns where.
    pub(crate) fn autosave(&mut self, save: &Save<A::Game>) -> Result<PathBuf, Error> {
        match &mut self.resume {
            Some(resume) => resume.write(save),
            None => self.series.add(save, &A::title(save.frame.world())),
        }
    }

    /// Saves the last state of a match that can be continued, if there is a `--resume` file, and
    /// returns where.
    pub(crate) fn suspend_match(&mut self, last: &Save<A::Game>) -> Result<Option<PathBuf>, Error> {
        let written = self.resume.as_mut().map(|resume| resume.write(last));
        written.transpose().map_err(|error| rescue::<A>(last, &self.rotating_dir, &error))
    }

    /// Ends a match that this peer will not continue, so that the next start is a new match.
    pub(crate) fn end_match(
        &mut self,
        last: &Save<A::Game>,
        is_decided: bool,
    ) -> Result<(), Error> {
        if is_decided {
            self.series.allow_pruning();
        }
        self.resume.as_mut().map_or(Ok(()), |resume| resume.clear::<A>(last, is_decided))
    }
}

/// Writes a save to a new file among the autosaves, and returns where. It is never pruned.
pub(crate) fn write_new<A: App>(
    save: &Save<A::Game>,
    rotating_dir: &RotatingDir,
) -> Result<PathBuf, Error> {
    let path = new_path(rotating_dir, &A::title(save.frame.world()))?;
    save.write(&path)?;
    Ok(path)
}

/// Copies a save to a new file among the autosaves, and returns where. Its bytes are not read as a
/// save, so a damaged one is kept too.
pub(crate) fn back_up(
    file: &Path,
    label: &str,
    rotating_dir: &RotatingDir,
) -> Result<PathBuf, Error> {
    let path = new_path(rotating_dir, label)?;
    atomic::copy(file, &path).map_err(|error| Error::of_file(&path, &error))?;
    Ok(path)
}

/// Writes a last state among the autosaves, because `error` stopped it from being written to its
/// own file. Returns the error to report, which says where the match is.
pub(crate) fn rescue<A: App>(
    last: &Save<A::Game>,
    rotating_dir: &RotatingDir,
    error: &Error,
) -> Error {
    Error::Failed(match write_new::<A>(last, rotating_dir) {
        Ok(path) => format!("{error}; the match is saved in {} instead", path.display()),
        Err(second) => format!("{error}; it could not be saved elsewhere either: {second}"),
    })
}

fn new_path(rotating_dir: &RotatingDir, label: &str) -> Result<PathBuf, Error> {
    rotating_dir.new_path(label).map_err(|error| Error::of_file(rotating_dir.folder(), &error))
}
