//! Notes in a replay, which say which build recorded it and what went wrong.

use serde::{Deserialize, Serialize};

use super::redact;
use crate::build_info::Build;
use crate::repair::Differences;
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
    /// A hunt has seen this step give more than one result.
    Suspect {
        /// The step.
        step: u64,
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
    /// The other lockstep clients that had reported the first step. Only the host knows them.
    #[serde(default)]
    pub others: Vec<Side>,
    /// What differed on the compared step. The host's values are on the left.
    pub differences: Differences,
}

/// One of the peers in a [`Desync`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Side {
    /// The peer's name.
    pub name: String,
    /// The peer's build and platform.
    pub build: Build,
    /// Its checksum of the first step that differs.
    pub checksum: Checksum,
}

impl Note {
    /// Filters one file's notes down to those that are safe to include in a report, which is sent
    /// to strangers.
    pub fn for_report(notes: &[Self]) -> Vec<Self> {
        let has_shareable_log =
            notes.iter().any(|note| matches!(note, Self::Build(build) if build.has_shareable_log));
        let shareable = |note: &Self| match note {
            Self::Build(_) | Self::Desync(_) | Self::Suspect { .. } => Some(note.clone()),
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
