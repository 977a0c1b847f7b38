//! Opening a replay.

use std::path::{Path, PathBuf};

use super::chunk::{ChunkReader, Kind};
use super::header::{Header, split_keyframe};
use super::{FileError, FileKind, Playback, Problem, at};
use crate::{Checksum, Game, Turn, Workers};

/// A recorded match: a keyframe, then each turn with the checksum that it gave, and further
/// keyframes to seek by. It runs no planners.
pub struct Replay<G: Game> {
    pub(super) game: G,
    pub(super) path: PathBuf,
    pub(super) file: ChunkReader,
    pub(super) header: Header,
    pub(super) info: ReplayInfo,
    /// Where each of `info.keyframes` starts.
    keyframe_offsets: Vec<u64>,
}

/// What a replay holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayInfo {
    /// The rules that it was recorded under.
    pub rules_version: u32,
    /// The step that it starts from.
    pub first_step: u64,
    /// The last step that it holds whole.
    pub last_step: u64,
    /// The checksum recorded for that step.
    pub checksum: Checksum,
    /// How many commands its turns carry.
    pub commands: u64,
    /// The steps that it holds a full state of.
    pub keyframes: Vec<u64>,
    /// Whether it was cut short.
    pub truncated: bool,
    /// The size of the file.
    pub bytes: u64,
}

impl<G: Game> Replay<G> {
    /// Opens a replay and checks every chunk. One that is cut short opens; one that is damaged
    /// does not.
    pub fn open(game: G, path: &Path) -> Result<Self, FileError> {
        at(path, || {
            let mut file = ChunkReader::open(path)?;
            let header = Header::read::<G>(&mut file, FileKind::Replay)?;
            let (info, keyframe_offsets) = scan(&mut file, header.rules_version)?;
            Ok(Self { game, path: path.to_owned(), file, header, info, keyframe_offsets })
        })
    }

    /// What it holds.
    pub fn info(&self) -> &ReplayInfo {
        &self.info
    }

    /// Whether it was recorded under older rules. It then plays only roughly, and snaps to each
    /// keyframe.
    pub fn has_older_rules(&self) -> bool {
        self.info.rules_version < G::RULES_VERSION
    }

    /// Starts to play from the last keyframe that is not after `step`.
    pub fn play_near(&mut self, step: u64, workers: Workers) -> Result<Playback<'_, G>, FileError> {
        let ReplayInfo { first_step: first, last_step: last, .. } = self.info;
        let frame = at(&self.path, || {
            if !(first..=last).contains(&step) {
                return Err(Problem::NoSuchStep { step, first, last });
            }
            let later = self.info.keyframes.partition_point(|&keyframe| keyframe <= step);
            self.file.seek(self.keyframe_offsets[later - 1])?;
            self.header.frame(&self.game, &self.file.require(Kind::Keyframe)?)
        })?;
        Ok(Playback::new(self, frame, workers))
    }

    /// Plays up to `step`, by way of the nearest keyframe.
    pub fn seek(&mut self, step: u64, workers: Workers) -> Result<Playback<'_, G>, FileError> {
        let mut playback = self.play_near(step, workers)?;
        while playback.simulation().snapshot().step() < step && playback.advance()? {}
        Ok(playback)
    }
}

fn scan(file: &mut ChunkReader, rules_version: u32) -> Result<(ReplayInfo, Vec<u64>), Problem> {
    let start = file.require(Kind::Keyframe)?;
    let (first_step, checksum, _) = split_keyframe(&start)?;
    let mut offsets = vec![start.offset];
    let mut info = ReplayInfo {
        rules_version,
        first_step,
        last_step: first_step,
        checksum,
        commands: 0,
        keyframes: vec![first_step],
        truncated: true,
        bytes: file.file_len(),
    };
    while let Some(chunk) = file.next()? {
        match chunk.kind {
            Kind::Step => {
                let (turn, checksum): (Turn, Checksum) = chunk.decode()?;
                if turn.step.checked_sub(1) != Some(info.last_step) {
                    return Err(chunk.damaged("a turn is out of order"));
                }
                (info.last_step, info.checksum) = (turn.step, checksum);
                info.commands += turn.commands.len() as u64;
            }
            Kind::Keyframe => {
                let (step, checksum, _) = split_keyframe(&chunk)?;
                if (step, checksum) != (info.last_step, info.checksum) {
                    return Err(chunk.damaged("a keyframe is not of the step before it"));
                }
                info.keyframes.push(step);
                offsets.push(chunk.offset);
            }
            Kind::End => {
                info.truncated = false;
                break;
            }
            Kind::Header | Kind::Host => return Err(chunk.damaged("a chunk is out of place")),
        }
    }
    Ok((info, offsets))
}
