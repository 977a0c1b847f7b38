//! The messages that carry commands and turns, and that end a match.

use phalanx_engine::{GameCommand, PlayerId, Refusal, Turn};
use serde::{Deserialize, Serialize};

use crate::connection::messages;

messages!(Lockstep: ToHost, ToClient);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToHost {
    /// A command, with its sequence number and the step that it should run on.
    Command { seq: u64, step: u64, command: GameCommand },
    /// The client will report no later step.
    Leave,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    /// The client's id in the simulation, and the first of its commands that the host lacks.
    Enrolled { player: PlayerId, next_seq: u64 },
    /// A turn, and when it was due to be sent by the host's clock.
    Turn { due_ms: u64, turn: Turn },
    /// A command was not admitted to a turn. A streaming client is also told of one that fails.
    Rejected { seq: u64, reason: Refusal },
    /// No more turns will come.
    End,
    /// The match is over, and another will follow.
    Results(FinalStatus),
    /// The client's part is over, and the link will close.
    Finished(FinalStatus),
    /// The host's step has failed, so the match cannot go on.
    Aborted(String),
}

/// What the host says about a client's last step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct FinalStatus {
    pub(crate) desynced: bool,
    /// Whether no other host can go on without that step.
    pub(crate) is_confirmed: bool,
}
