//! A short replay, held in memory.

use std::path::Path;

use super::atomic::replace;
use super::chunk::{self, Kind};
use super::header::{Header, write_keyframe};
use super::{FileError, FileKind, Note, at};
use crate::{Checksum, Game, Snapshot, Turn, codec};

/// A short replay in memory: a starting state, the turns after it, and notes. Desync and panic
/// reports are excerpts, so they are self-contained and any replay tool can read them.
#[derive(Clone)]
#[non_exhaustive]
pub struct Excerpt<G: Game> {
    /// The state that it starts from.
    pub start: Snapshot<G>,
    /// Each turn after `start`, with the checksum that it produced.
    pub steps: Vec<(Turn, Checksum)>,
    /// The states after some of those steps, kept where re-simulating might not reproduce them.
    pub keyframes: Vec<Snapshot<G>>,
    /// The notes to include in the file.
    pub notes: Vec<Note>,
}

impl<G: Game> Excerpt<G> {
    /// Creates an excerpt with no steps or notes.
    pub fn new(start: Snapshot<G>) -> Self {
        Self { start, steps: Vec::new(), keyframes: Vec::new(), notes: Vec::new() }
    }

    /// Writes the excerpt atomically as a replay file.
    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        at(path, || {
            replace(path, |mut out| {
                Header::write::<G>(&mut out, FileKind::Replay)?;
                write_keyframe(&mut out, &self.start)?;
                for step in &self.steps {
                    chunk::write(&mut out, Kind::Step, &codec::encode(step))?;
                }
                self.keyframes.iter().try_for_each(|frame| write_keyframe::<G>(&mut out, frame))?;
                for note in &self.notes {
                    chunk::write(&mut out, Kind::Note, &note.to_bytes())?;
                }
                chunk::write(&mut out, Kind::End, &[])
            })
        })
    }
}
