//! A short replay, held in memory.

use std::path::Path;

use super::atomic::replace;
use super::chunk::{self, Kind};
use super::header::{Header, write_keyframe};
use super::{FileError, FileKind, Note, at};
use crate::{Checksum, Game, Snapshot, Turn, codec};

/// A state, the turns since, and notes. A report of a desync or a panic is one of these, so it
/// is self-contained, and every tool that reads replays reads it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Excerpt<G: Game> {
    /// The state that it starts from.
    pub start: Snapshot<G>,
    /// Each turn since, with the checksum that it gave.
    pub steps: Vec<(Turn, Checksum)>,
    /// The states that some of those steps gave, where re-simulating may not give them again.
    pub keyframes: Vec<Snapshot<G>>,
    /// What it has to say.
    pub notes: Vec<Note>,
}

impl<G: Game> Excerpt<G> {
    /// One with no steps or notes yet.
    pub fn new(start: Snapshot<G>) -> Self {
        Self { start, steps: Vec::new(), keyframes: Vec::new(), notes: Vec::new() }
    }

    /// Writes it as a replay, whole or not at all.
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
