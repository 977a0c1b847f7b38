//! One pass over a replay, which checks every chunk and notes where each step is.

use std::collections::BTreeMap;

use super::chunk::{Chunk, ChunkReader, Kind};
use super::header::split_keyframe;
use super::{Note, Problem};
use crate::state::hash_bytes;
use crate::{Checksum, Turn, codec};

/// An upper bound for a replay's first step. No match can reach it, and it is far from overflow.
const MAX_FIRST_STEP: u64 = 1 << 48;

/// A summary of a replay's contents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayInfo {
    /// The rules that it was recorded under.
    pub rules_version: u32,
    /// The step that it starts from.
    pub first_step: u64,
    /// The last step that is completely recorded.
    pub last_step: u64,
    /// The checksum of that step.
    pub checksum: Checksum,
    /// How many commands its turns carry.
    pub commands: u64,
    /// The steps for which the replay stores a full state.
    pub keyframes: Vec<u64>,
    /// The first corrected step of each desync repair on the recording peer.
    pub repairs: Vec<u64>,
    /// Whether the file is truncated.
    pub truncated: bool,
    /// The size of the file.
    pub bytes: u64,
}

/// The checksums that a replay records for one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recorded {
    /// The authoritative checksum. If a repair corrected this step, it is the host's.
    pub checksum: Checksum,
    /// The checksum that the recording peer computed when it first ran the step.
    pub own_checksum: Checksum,
    /// A hash of the turn, used to check whether two replays are of the same match. It is zero for
    /// the starting step.
    pub turn_hash: u64,
}

pub(super) struct Index {
    pub(super) info: ReplayInfo,
    /// Each step from the first on, with the file offset of its chunk.
    pub(super) steps: Vec<(Recorded, u64)>,
    /// The file offset of each keyframe, by step. Keyframes that a repair invalidated are left out.
    pub(super) keyframes: BTreeMap<u64, u64>,
    pub(super) notes: Vec<Note>,
}

impl Index {
    pub(super) fn scan(file: &mut ChunkReader, rules_version: u32) -> Result<Self, Problem> {
        let start = file.require(Kind::Keyframe)?;
        let (first_step, checksum, _) = split_keyframe(&start)?;
        // All other step numbers in the file count up from this one, so they cannot overflow.
        if first_step > MAX_FIRST_STEP {
            return Err(start.damaged("its first step is larger than any match can reach"));
        }
        let mut index = Self {
            info: ReplayInfo {
                rules_version,
                first_step,
                last_step: first_step,
                checksum,
                commands: 0,
                keyframes: Vec::new(),
                repairs: Vec::new(),
                truncated: true,
                bytes: file.file_len(),
            },
            steps: vec![(
                Recorded { checksum, own_checksum: checksum, turn_hash: 0 },
                start.offset,
            )],
            keyframes: [(first_step, start.offset)].into(),
            notes: Vec::new(),
        };
        while index.info.truncated
            && let Some(chunk) = file.next()?
        {
            index.add(&chunk)?;
        }
        index.info.checksum = index.steps[index.steps.len() - 1].0.checksum;
        index.info.keyframes = index.keyframes.keys().copied().collect();
        Ok(index)
    }

    pub(super) fn step(&self, step: u64) -> Option<(Recorded, u64)> {
        self.steps.get(usize::try_from(step.checked_sub(self.info.first_step)?).ok()?).copied()
    }

    fn add(&mut self, chunk: &Chunk) -> Result<(), Problem> {
        match chunk.kind {
            Kind::Step => {
                let (turn, checksum): (Turn, Checksum) = chunk.decode()?;
                if turn.step.checked_sub(1) != Some(self.info.last_step) {
                    return Err(chunk.damaged("a turn is out of order"));
                }
                let turn_hash = hash_bytes(&codec::encode(&turn));
                self.steps
                    .push((Recorded { checksum, own_checksum: checksum, turn_hash }, chunk.offset));
                self.info.last_step = turn.step;
                self.info.commands += turn.commands.len() as u64;
            }
            Kind::Keyframe => {
                let (step, checksum, _) = split_keyframe(chunk)?;
                if self.step(step).is_none_or(|(recorded, _)| recorded.checksum != checksum) {
                    return Err(
                        chunk.damaged("a keyframe is for a step that has not been recorded")
                    );
                }
                self.keyframes.insert(step, chunk.offset);
            }
            Kind::Repair => {
                let (from, checksums): (u64, Vec<Checksum>) = chunk.decode()?;
                let ReplayInfo { first_step, last_step, .. } = self.info;
                if from <= first_step
                    || from.checked_add(checksums.len() as u64) != Some(last_step + 1)
                {
                    return Err(chunk.damaged("a repair is for steps that have not been recorded"));
                }
                for (step, checksum) in (from..).zip(checksums) {
                    let (recorded, _) = &mut self.steps[(step - first_step) as usize];
                    if std::mem::replace(&mut recorded.checksum, checksum) != checksum {
                        self.keyframes.remove(&step);
                    }
                }
                self.info.repairs.push(from);
            }
            Kind::Note => {
                self.notes.push(Note::from_bytes(&chunk.payload).map_err(|e| chunk.damaged(e))?)
            }
            Kind::End => self.info.truncated = false,
            Kind::Header | Kind::Host => return Err(chunk.damaged("a chunk is out of place")),
        }
        Ok(())
    }
}
