//! Opening a replay.

use std::path::{Path, PathBuf};

use super::atomic::replace;
use super::chunk::{self, Chunk, ChunkReader, Kind};
use super::header::{Header, split_keyframe};
use super::index::Index;
use super::{FileError, FileKind, Note, Problem, Recorded, ReplayInfo, at};
use crate::state::Schema;
use crate::{Checksum, Frame, Game, State, Turn, codec};

/// A recorded match: a keyframe, then each turn with the checksum that it gave, and further
/// keyframes to seek by. It runs no planners.
pub struct Replay<G: Game> {
    pub(super) game: G,
    path: PathBuf,
    file: ChunkReader,
    header: Header,
    index: Index,
    command_schema: Schema,
}

impl<G: Game> Replay<G> {
    /// Opens a replay and checks every chunk. A truncated replay opens, but a damaged one is an
    /// error.
    pub fn open(game: G, path: &Path) -> Result<Self, FileError> {
        at(path, || {
            let mut file = ChunkReader::open(path)?;
            let header = Header::read::<G>(&mut file, FileKind::Replay)?;
            let mut index = Index::scan(&mut file, header.rules_version)?;
            let command_schema = G::Command::schema();
            for note in &mut index.notes {
                if let Note::Panic { turn, .. } = note {
                    header
                        .upgrade(&command_schema, turn.commands.iter_mut().map(|c| &mut c.command));
                }
            }
            Ok(Self { game, path: path.to_owned(), file, header, index, command_schema })
        })
    }

    /// The file that it was opened from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A summary of the replay's contents.
    pub fn info(&self) -> &ReplayInfo {
        &self.index.info
    }

    /// Its notes, in the order that they were made.
    pub fn notes(&self) -> &[Note] {
        &self.index.notes
    }

    /// The recorded checksums of a step, if the replay includes that step.
    pub fn recorded(&self, step: u64) -> Option<Recorded> {
        self.index.step(step).map(|(recorded, _)| recorded)
    }

    /// Whether the replay was recorded under older rules. If so, playback is only approximate, and
    /// resets to each keyframe that it reaches.
    pub fn has_older_rules(&self) -> bool {
        self.info().rules_version < G::RULES_VERSION
    }

    /// The turn that produces a step after the first.
    pub fn turn(&mut self, step: u64) -> Result<Turn, FileError> {
        let offset =
            self.index.step(step).filter(|_| step > self.info().first_step).map(|step| step.1);
        let chunk = self.chunk(step, offset, Kind::Step)?;
        let (mut turn, _): (Turn, Checksum) = at(&self.path, || chunk.decode())?;
        self.header.upgrade(&self.command_schema, turn.commands.iter_mut().map(|c| &mut c.command));
        Ok(turn)
    }

    /// The last keyframe that is not after `step`.
    pub fn keyframe(&mut self, step: u64) -> Result<Frame<G>, FileError> {
        let nearest = self.index.step(step).and(self.index.keyframes.range(..=step).next_back());
        let chunk = self.chunk(step, nearest.map(|(_, &offset)| offset), Kind::Keyframe)?;
        at(&self.path, || self.header.frame(&self.game, &chunk))
    }

    /// Writes a copy that starts at the last keyframe not after `step`, with `notes` added. Repair
    /// records are kept, and the copy of a truncated replay is also marked as truncated.
    pub fn copy_from(&mut self, step: u64, notes: &[Note], to: &Path) -> Result<(), FileError> {
        self.copy(step, |own| [own, notes].concat(), to)
    }

    /// Writes a copy as [`copy_from`](Self::copy_from) does, with only the notes that are
    /// [fit for a report](Note::for_report).
    pub fn write_report(&mut self, step: u64, to: &Path) -> Result<(), FileError> {
        self.copy(step, Note::for_report, to)
    }

    fn copy(
        &mut self,
        step: u64,
        choose_notes: impl FnOnce(&[Note]) -> Vec<Note>,
        to: &Path,
    ) -> Result<(), FileError> {
        let (start, offset) = {
            let mut keyframes = self.index.keyframes.iter();
            let nearest =
                keyframes.clone().rfind(|keyframe| *keyframe.0 <= step).or(keyframes.next());
            nearest.map(|(&start, &offset)| (start, offset)).expect("a replay starts with one")
        };
        let mut chunks =
            vec![(Kind::Keyframe, self.chunk(start, Some(offset), Kind::Keyframe)?.payload)];
        // The notes are read again, because those in the index were migrated to the current schema.
        let mut notes = Vec::new();
        at(&self.path, || {
            self.file.seek(self.index.steps[0].1)?;
            while let Some(chunk) = self.file.next()?.filter(|chunk| chunk.kind != Kind::End) {
                if chunk.kind == Kind::Note {
                    notes.push(Note::from_bytes(&chunk.payload).map_err(|why| chunk.damaged(why))?);
                } else {
                    chunks.extend(after(start, chunk)?);
                }
            }
            Ok(())
        })?;
        chunks.extend(choose_notes(&notes).iter().map(|note| (Kind::Note, note.to_bytes())));
        chunks.extend((!self.info().truncated).then_some((Kind::End, Vec::new())));
        at(to, || {
            replace(to, |mut out| {
                self.header.copy::<G>(&mut out, FileKind::Replay)?;
                chunks.iter().try_for_each(|(kind, payload)| chunk::write(&mut out, *kind, payload))
            })
        })
    }

    pub(super) fn fault(&self, problem: Problem) -> FileError {
        FileError { path: self.path.clone(), problem }
    }

    fn chunk(&mut self, step: u64, offset: Option<u64>, kind: Kind) -> Result<Chunk, FileError> {
        let ReplayInfo { first_step: first, last_step: last, .. } = self.index.info;
        at(&self.path, || {
            self.file.seek(offset.ok_or(Problem::NoSuchStep { step, first, last })?)?;
            self.file.require(kind)
        })
    }
}

/// Returns the part of a chunk that applies to the steps after `start`.
fn after(start: u64, chunk: Chunk) -> Result<Option<(Kind, Vec<u8>)>, Problem> {
    let step = match chunk.kind {
        Kind::Step => chunk.decode::<(Turn, Checksum)>()?.0.step,
        Kind::Keyframe => split_keyframe(&chunk)?.0,
        Kind::Repair => {
            let (from, checksums): (u64, Vec<Checksum>) = chunk.decode()?;
            let kept = (from..).zip(checksums).filter(|(step, _)| *step > start);
            let kept: Vec<_> = kept.map(|(_, checksum)| checksum).collect();
            let payload = codec::encode(&(from.max(start + 1), &kept));
            return Ok((!kept.is_empty()).then_some((Kind::Repair, payload)));
        }
        _ => u64::MAX,
    };
    Ok((step > start).then_some((chunk.kind, chunk.payload)))
}
