//! Notes in a replay, which say which build recorded it and what went wrong.

use std::fs::File;
use std::io::{self, Read};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::redact;
use crate::repair::Differences;
use crate::state::hash_bytes;
use crate::{Checksum, Turn};

/// A metadata record in a replay or a report. Its text may come from another machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Note {
    /// The program that wrote the file.
    Build(Build),
    /// Lines from the program's log. [`Build::has_shareable_log`] says whether they may be shared.
    Log(String),
    /// A client's state diverged from the host's.
    Desync(Box<Desync>),
    /// The turn after the file's last step made the simulation panic.
    Panic {
        /// The turn that caused the panic.
        turn: Turn,
        /// The panic message.
        message: String,
    },
    /// A chat message to everyone in the match. Reports never include chat.
    Chat {
        /// Who said it.
        name: String,
        /// What they said.
        text: String,
    },
}

/// Everything that the host and a client found out about one desync.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Desync {
    /// The first step whose checksums differ.
    pub first_step: u64,
    /// The step whose states were compared. It is `first_step` if both peers still had that state.
    pub compared_step: u64,
    /// The host.
    pub host: Side,
    /// The client.
    pub client: Side,
    /// What differed on the compared step. The host's values are on the left.
    pub differences: Differences,
}

/// One of the two peers in a [`Desync`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Side {
    /// The peer's name.
    pub name: String,
    /// The peer's build and platform.
    pub build: Build,
    /// Its checksum of the first step that differs.
    pub checksum: Checksum,
}

/// Identifies a build of the program and the machine that it ran on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Build {
    /// The engine's version, and a hash of the executable.
    pub id: String,
    /// The processor and the operating system.
    pub platform: String,
    /// How many threads ran the simulation.
    pub threads: u32,
    /// The game's [mods](crate::Game::mods).
    pub mods: Vec<String>,
    /// Whether the program keeps chat, addresses and paths out of the log in its files. The first
    /// release did not.
    #[serde(default)]
    pub has_shareable_log: bool,
}

impl Build {
    /// Describes the running program. The first call reads the executable to hash it.
    pub fn current(threads: usize, mods: Vec<String>) -> Self {
        static ID: LazyLock<String> = LazyLock::new(|| {
            let version = env!("CARGO_PKG_VERSION");
            match std::env::current_exe().and_then(File::open).and_then(hash_file) {
                Ok(hash) => format!("{version}+{:012x}", hash >> 16),
                Err(_) => format!("{version}+unknown"),
            }
        });
        let platform = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
        Self { id: ID.clone(), platform, threads: threads as u32, mods, has_shareable_log: true }
    }
}

/// Hashes the file one block at a time, because a debug executable is larger than most matches.
fn hash_file(file: File) -> io::Result<u64> {
    const BLOCK: u64 = 1 << 17;
    let (mut block, mut hashes) = (Vec::with_capacity(BLOCK as usize), Vec::new());
    while (&file).take(BLOCK).read_to_end(&mut block)? > 0 {
        hashes.extend(hash_bytes(&block).to_le_bytes());
        block.clear();
    }
    Ok(hash_bytes(&hashes))
}

impl Note {
    /// Filters one file's notes down to those that are safe to include in a report, which is sent
    /// to strangers.
    pub fn for_report(notes: &[Self]) -> Vec<Self> {
        let has_shareable_log =
            notes.iter().any(|note| matches!(note, Self::Build(build) if build.has_shareable_log));
        let shareable = |note: &Self| match note {
            Self::Build(_) | Self::Desync(_) => Some(note.clone()),
            Self::Log(_) => has_shareable_log.then(|| note.clone()),
            Self::Panic { turn, message } => {
                Some(Self::Panic { turn: turn.clone(), message: redact(message) })
            }
            Self::Chat { .. } => None,
        };
        notes.iter().filter_map(shareable).collect()
    }

    /// Encodes the note with field names, so that a later release can add fields.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes).expect("a note encodes");
        bytes
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        ciborium::from_reader(bytes).map_err(|_| "a note is malformed".to_owned())
    }
}
