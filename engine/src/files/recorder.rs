//! Writing a replay.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use super::atomic::{self, Draft};
use super::chunk::{self, Kind};
use super::header::{Header, write_keyframe};
use super::{FileError, FileKind, Note, at};
use crate::{Checksum, Game, Snapshot, Stepped, Turn, codec};

/// Steps from one keyframe to the next.
const KEYFRAME_STEPS: u64 = 300;

/// Writes a replay on a thread of its own, so that packing a keyframe delays no step.
///
/// Each chunk is handed to the operating system as soon as it is ready, so a killed process leaves
/// a replay that plays up to that point.
pub struct Recorder<G: Game> {
    path: PathBuf,
    entries: SyncSender<Entry<G>>,
    writer: JoinHandle<io::Result<()>>,
    /// The last state, unless it has been written as a keyframe.
    unwritten: Option<Snapshot<G>>,
}

enum Entry<G: Game> {
    Keyframe(Snapshot<G>),
    Chunk(Kind, Vec<u8>),
}

impl<G: Game> Recorder<G> {
    /// Starts a replay at this step, replacing any file at `path`. That file stays until the new
    /// replay's first state is on the disk.
    pub fn create(path: &Path, start: Snapshot<G>) -> Result<Self, FileError> {
        at(path, || {
            let target = atomic::follow_links(path)?;
            let (mut file, draft) = match File::create_new(&target) {
                Ok(file) => (file, None),
                // The draft's error says why, if the path cannot be written at all.
                Err(_) => {
                    let mut draft = Draft::new(&target)?;
                    (draft.file().try_clone()?, Some(draft))
                }
            };
            Header::write::<G>(&mut file, FileKind::Replay)?;
            // The queue holds few keyframes, which limits the states kept in memory if the disk is
            // slow.
            let (entries, queue) = sync_channel(2 * KEYFRAME_STEPS as usize);
            let write = move || {
                write_keyframe(&mut file, &start)?;
                drop(start);
                draft.map_or(Ok(()), Draft::commit)?;
                // The lock tells other processes not to prune a replay that is being written. On
                // Windows it would also stop this one from writing.
                if cfg!(unix) {
                    let _ = file.try_lock_shared();
                }
                queue.iter().try_for_each(|entry| match entry {
                    Entry::Keyframe(frame) => write_keyframe::<G>(&mut file, &frame),
                    Entry::Chunk(kind, payload) => chunk::write(&mut file, kind, &payload),
                })?;
                file.sync_all()?;
                atomic::sync_folder_of(&target)
            };
            let writer = std::thread::Builder::new().name("recorder".into()).spawn(write)?;
            Ok(Self { path: path.to_owned(), entries, writer, unwritten: None })
        })
    }

    /// Adds a step. A failure to write does not stop the match: [`finish`](Self::finish)
    /// reports it.
    pub fn record(&mut self, stepped: &Stepped<G>) {
        self.send(Entry::Chunk(Kind::Step, codec::encode(&(&stepped.turn, stepped.checksum))));
        self.unwritten = Some(stepped.snapshot.clone());
        if stepped.turn.step.is_multiple_of(KEYFRAME_STEPS) {
            self.write_last_state();
        }
    }

    /// Adds steps that this peer did not run, each with the host's checksum, and the state after
    /// the last of them.
    pub fn record_skipped(&mut self, steps: &[(Turn, Checksum)], latest: &Snapshot<G>) {
        steps.iter().for_each(|step| self.send(Entry::Chunk(Kind::Step, codec::encode(step))));
        self.unwritten = Some(latest.clone());
        self.write_last_state();
    }

    /// Marks a repair, which supersedes the checksums of the last steps recorded.
    pub fn record_repair(&mut self, repair: &Repair<G>) {
        self.send(Entry::Chunk(
            Kind::Repair,
            codec::encode(&(repair.first_step, &repair.checksums)),
        ));
        self.send(Entry::Keyframe(repair.patched.clone()));
        self.unwritten =
            Some(repair.latest.clone()).filter(|now| now.step() > repair.patched.step());
    }

    /// Adds a note.
    pub fn note(&mut self, note: &Note) {
        self.send(Entry::Chunk(Kind::Note, note.to_bytes()));
    }

    /// Adds the last state as a keyframe, marks the replay as complete, and waits until it is
    /// written.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.write_last_state();
        self.send(Entry::Chunk(Kind::End, Vec::new()));
        drop(self.entries);
        let written = self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        at(&self.path, || Ok(written?))
    }

    fn write_last_state(&mut self) {
        if let Some(state) = self.unwritten.take() {
            self.send(Entry::Keyframe(state));
        }
    }

    fn send(&self, entry: Entry<G>) {
        // The writer thread disconnects only after an error, which `finish` reports.
        let _ = self.entries.send(entry);
    }
}

/// The corrected recent history of a peer after a desync repair.
#[derive(Clone)]
pub struct Repair<G: Game> {
    /// The first step that was wrong.
    pub first_step: u64,
    /// The checksum of each step from that one to the latest.
    pub checksums: Vec<Checksum>,
    /// The state after applying the host's patch.
    pub patched: Snapshot<G>,
    /// The state after re-simulating from `patched` to the latest step.
    pub latest: Snapshot<G>,
}
