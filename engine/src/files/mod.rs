//! Saves, replays and reports.
//!
//! Each file is a preamble (a magic number, the format version and the rules version) followed by
//! checksummed chunks. The first chunk names the game and carries its schemas.

pub mod atomic;

mod chunk;
mod excerpt;
mod header;
mod index;
mod notes;
mod playback;
mod recorder;
mod redaction;
mod replay;
mod save;

use std::path::{Path, PathBuf};

pub use excerpt::Excerpt;
pub use header::{FORMAT_VERSION, FileKind};
pub use index::{Recorded, ReplayInfo};
pub use notes::{Desync, Note, Side};
pub use playback::{Divergence, Playback};
pub use recorder::{Recorder, Repair};
pub use redaction::redact;
pub use replay::Replay;

pub use crate::build_info::Build;
pub use crate::host::Save;

/// A file that could not be read or written, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub problem: Problem,
}

impl FileError {
    /// Creates an error about the file at `path`.
    pub fn new(path: impl Into<PathBuf>, problem: impl Into<Problem>) -> Self {
        Self { path: path.into(), problem: problem.into() }
    }
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system returned an error.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// It does not start with the magic number that was expected.
    #[error("it is not a {expected}{}", found.map(|kind| format!(" but a {kind}")).unwrap_or_default())]
    WrongKind {
        /// The kind of file that was expected.
        expected: FileKind,
        /// The file's actual kind, if it is known.
        found: Option<FileKind>,
    },
    /// A later release wrote it.
    #[error("it has {what} version {found}, and this build knows up to {known}; use a newer build")]
    Newer {
        /// "format" or "rules".
        what: &'static str,
        /// The file's version.
        found: u32,
        /// The newest version that this build supports.
        known: u32,
    },
    /// It belongs to another game on this engine.
    #[error("it belongs to the game {0:?}")]
    OtherGame(String),
    /// The file is truncated before the end of its first complete state.
    #[error("it is cut short at byte {0}, before the end of a whole state; use another copy")]
    CutShort(u64),
    /// Some bytes are not what was written.
    #[error("it is damaged at byte {offset}: {cause}; use another copy")]
    Damaged {
        /// Where the damaged chunk starts.
        offset: u64,
        /// What is wrong there.
        cause: String,
    },
    /// The file is intact, but this build cannot load the state in it.
    #[error("its state cannot be used: {0}")]
    Unusable(#[from] crate::Refusal),
    /// One of a replay's steps cannot be run.
    #[error(transparent)]
    Step(crate::StepError),
    /// A replay does not hold the step asked for.
    #[error("it holds steps {first} to {last}, and not step {step}")]
    NoSuchStep {
        /// The step asked for.
        step: u64,
        /// The replay's first step.
        first: u64,
        /// The replay's last step.
        last: u64,
    },
}

impl Problem {
    fn damaged(offset: u64, cause: impl ToString) -> Self {
        Self::Damaged { offset, cause: cause.to_string() }
    }
}

/// Refuses a folder, a pipe or a device before it is opened: a pipe would wait for its other end.
fn refuse_unless_file(path: &Path) -> std::io::Result<()> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(std::io::Error::other("it is not a file"));
    }
    Ok(())
}

/// Runs `work`, and adds the file's path to any error.
fn at<T>(path: &Path, work: impl FnOnce() -> Result<T, Problem>) -> Result<T, FileError> {
    work().map_err(|problem| FileError::new(path, problem))
}
