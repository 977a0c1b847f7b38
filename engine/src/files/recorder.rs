//! Writing a replay.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use super::chunk::{self, Kind};
use super::header::{Header, write_keyframe};
use super::{FileError, FileKind, at, refuse_unless_file};
use crate::{Game, Snapshot, Stepped, codec};

/// Steps from one keyframe to the next.
const KEYFRAME_STEPS: u64 = 300;

/// Writes a replay on a thread of its own, so that packing a keyframe delays no step.
///
/// Each chunk goes to the system as soon as it is made. A process that is killed leaves a
/// replay that plays up to the cut.
pub struct Recorder<G: Game> {
    path: PathBuf,
    entries: SyncSender<Entry<G>>,
    writer: JoinHandle<io::Result<()>>,
}

enum Entry<G: Game> {
    Keyframe(Snapshot<G>),
    Step(Vec<u8>),
    End,
}

impl<G: Game> Recorder<G> {
    /// Starts a replay at this step, replacing any file at `path`.
    pub fn create(path: &Path, start: Snapshot<G>) -> Result<Self, FileError> {
        at(path, || {
            refuse_unless_file(path)?;
            let mut file = File::create(path)?;
            Header::write::<G>(&mut file, FileKind::Replay)?;
            // At most two keyframes fit, which bounds the states that a slow disk keeps alive.
            let (entries, queue) = sync_channel(2 * KEYFRAME_STEPS as usize);
            let write = move || {
                write_keyframe(&mut file, &start)?;
                drop(start);
                queue.iter().try_for_each(|entry| match entry {
                    Entry::Keyframe(frame) => write_keyframe::<G>(&mut file, &frame),
                    Entry::Step(payload) => chunk::write(&mut file, Kind::Step, &payload),
                    Entry::End => chunk::write(&mut file, Kind::End, &[]),
                })
            };
            let writer = std::thread::Builder::new().name("recorder".into()).spawn(write)?;
            Ok(Self { path: path.to_owned(), entries, writer })
        })
    }

    /// Adds a step. A failure to write does not stop the match: [`finish`](Self::finish)
    /// reports it.
    pub fn record(&self, stepped: &Stepped<G>) {
        self.send(Entry::Step(codec::encode(&(&stepped.turn, stepped.checksum))));
        if stepped.turn.step.is_multiple_of(KEYFRAME_STEPS) {
            self.send(Entry::Keyframe(stepped.snapshot.clone()));
        }
    }

    /// Marks the replay as whole, and waits until it is written.
    pub fn finish(self) -> Result<(), FileError> {
        self.send(Entry::End);
        drop(self.entries);
        let written = self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        at(&self.path, || Ok(written?))
    }

    fn send(&self, entry: Entry<G>) {
        // The writer hangs up only on an error, which it keeps.
        let _ = self.entries.send(entry);
    }
}
