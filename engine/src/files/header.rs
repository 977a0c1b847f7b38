//! The file header and the keyframe encoding, which saves and replays share.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Problem;
use super::chunk::{self, Chunk, ChunkReader, Kind};
use crate::state::{Schema, migrate, upgrade_schema};
use crate::{Checksum, Frame, Game, GameCommand, HashTree, Refusal, State, codec};

/// The version of the layout of saves and replays that this build writes.
pub const FORMAT_VERSION: u32 = 1;

/// The two kinds of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A [`Save`](super::Save).
    Save,
    /// A [`Replay`](super::Replay).
    Replay,
}

impl FileKind {
    /// Which kind a file is, by its magic number. `None` if it is neither, or cannot be read.
    pub fn of(path: &Path) -> Option<Self> {
        Self::from_magic(ChunkReader::open(path).ok()?.array().ok()??)
    }

    fn magic(self) -> [u8; 8] {
        match self {
            Self::Save => *b"\x89PHXSAVE",
            Self::Replay => *b"\x89PHXPLAY",
        }
    }

    fn from_magic(magic: [u8; 8]) -> Option<Self> {
        [Self::Save, Self::Replay].into_iter().find(|kind| kind.magic() == magic)
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Save => "save",
            Self::Replay => "replay",
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// A copy of the rules version in the preamble, because no hash covers the preamble.
    rules_version: u32,
    game: String,
    frame_schema: Vec<u8>,
    command_schema: Vec<u8>,
}

pub(super) struct Header {
    pub(super) rules_version: u32,
    frame_schema: Schema,
    command_schema: Schema,
}

impl Header {
    pub(super) fn write<G: Game>(out: &mut impl Write, kind: FileKind) -> io::Result<()> {
        let (frame_schema, command_schema) = (Frame::<G>::schema(), G::Command::schema());
        Self { rules_version: G::RULES_VERSION, frame_schema, command_schema }.copy::<G>(out, kind)
    }

    /// Writes a header with the same rules version and schemas as this one.
    pub(super) fn copy<G: Game>(&self, out: &mut impl Write, kind: FileKind) -> io::Result<()> {
        let versions = [FORMAT_VERSION, self.rules_version].map(u32::to_le_bytes);
        out.write_all(&[&kind.magic(), versions.as_flattened()].concat())?;
        let stored = Stored {
            rules_version: self.rules_version,
            game: G::NAME.into(),
            frame_schema: self.frame_schema.to_bytes(),
            command_schema: self.command_schema.to_bytes(),
        };
        chunk::write(out, Kind::Header, &codec::encode(&stored))
    }

    pub(super) fn read<G: Game>(
        file: &mut ChunkReader,
        expected: FileKind,
    ) -> Result<Self, Problem> {
        let found = file.array()?.and_then(FileKind::from_magic);
        if found != Some(expected) {
            return Err(Problem::WrongKind { expected, found });
        }
        let mut version =
            || file.array()?.map(u32::from_le_bytes).ok_or(Problem::CutShort(file.file_len()));
        let (format, rules_version) = (version()?, version()?);
        if format > FORMAT_VERSION {
            return Err(Problem::Newer { what: "format", found: format, known: FORMAT_VERSION });
        }
        let chunk = file.require(Kind::Header)?;
        let stored: Stored = chunk.decode()?;
        if format == 0 || stored.rules_version != rules_version {
            return Err(Problem::damaged(8, "a version number has been altered"));
        }
        if stored.game != G::NAME {
            return Err(Problem::OtherGame(stored.game));
        }
        if rules_version > G::RULES_VERSION {
            return Err(Problem::Newer {
                what: "rules",
                found: rules_version,
                known: G::RULES_VERSION,
            });
        }
        let schema = |bytes| Schema::from_bytes(bytes).map_err(|error| chunk.damaged(error));
        Ok(Self {
            rules_version,
            frame_schema: upgrade_schema::<Frame<G>>(&schema(&stored.frame_schema)?)
                .map_err(Refusal::from)?,
            command_schema: upgrade_schema::<G::Command>(&schema(&stored.command_schema)?)
                .map_err(Refusal::from)?,
        })
    }

    /// Decodes the state in a keyframe chunk, and migrates it to the current schema.
    pub(super) fn frame<G: Game>(&self, game: &G, chunk: &Chunk) -> Result<Frame<G>, Problem> {
        let (step, checksum, packed) = split_keyframe(chunk)?;
        let frame = Frame::unpack(game, packed, &self.frame_schema)?;
        let comparable = self.frame_schema == Frame::<G>::schema();
        if frame.step != step || comparable && HashTree::of(&frame).root() != checksum {
            return Err(chunk.damaged("a state does not match its checksum"));
        }
        Ok(frame)
    }

    /// Migrates stored commands to the current schema. A command that cannot be migrated is
    /// replaced with `Void`.
    pub(super) fn upgrade<'a>(
        &self,
        today: &Schema,
        commands: impl IntoIterator<Item = &'a mut GameCommand>,
    ) {
        if self.command_schema == *today {
            return;
        }
        for command in commands {
            if let Some(bytes) = command.payload_mut() {
                match migrate(bytes, &self.command_schema, today) {
                    Ok(migrated) => *bytes = migrated.into_owned(),
                    Err(_) => *command = GameCommand::Void,
                }
            }
        }
    }
}

pub(super) fn write_keyframe<G: Game>(out: &mut impl Write, frame: &Frame<G>) -> io::Result<()> {
    let head = [frame.step, HashTree::of(frame).root().0].map(u64::to_le_bytes);
    chunk::write(out, Kind::Keyframe, &[head.as_flattened(), &frame.pack()].concat())
}

/// A keyframe's step, its checksum and its packed frame.
pub(super) fn split_keyframe(chunk: &Chunk) -> Result<(u64, Checksum, &[u8]), Problem> {
    let parts = chunk.payload.split_first_chunk().and_then(|(step, rest)| {
        let (checksum, packed) = rest.split_first_chunk()?;
        Some((u64::from_le_bytes(*step), Checksum(u64::from_le_bytes(*checksum)), packed))
    });
    parts.ok_or_else(|| chunk.damaged("a keyframe is too short"))
}
