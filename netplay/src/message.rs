//! What the two ends say to each other over a channel.

use phalanx_engine::{Checksum, Game, GameCommand, MAX_COMMAND_BYTES, PlayerId, Turn, codec};
use serde::{Deserialize, Serialize};

/// Raised whenever a message changes.
pub const PROTOCOL_VERSION: u32 = 1;

/// The largest [`ToHost`]: one command and its stamp.
pub(crate) const MAX_TO_HOST_BYTES: usize = MAX_COMMAND_BYTES + 1024;
/// The largest [`ToClient`], with room to spare over the fullest turn.
pub(crate) const MAX_TO_CLIENT_BYTES: usize = 8 * MAX_COMMAND_BYTES;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToHost {
    /// It keeps its place and shape in every version, so that any host can name a mismatch.
    Hello {
        protocol: u32,
        introduction: Vec<u8>,
    },
    Command {
        seq: u64,
        step: u64,
        command: GameCommand,
    },
    /// One for each step in order. The first is for the state received, and means "ready".
    Report {
        step: u64,
        checksum: Checksum,
    },
    /// No more reports will come.
    Leave,
}

/// The part of a hello that may change between versions.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Introduction {
    pub(crate) game: String,
    pub(crate) rules: u32,
    pub(crate) name: String,
    pub(crate) spectate: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    /// It too keeps its place and shape in every version.
    Refused(String),
    Welcome(Welcome),
    Turn(Turn),
    /// A command never entered a turn.
    Rejected(String),
    Verdict(Verdict),
    /// No more turns will come.
    End,
    /// Every report has been judged.
    Farewell {
        desynced: bool,
    },
}

/// A client's place in the match. The state follows as a parcel.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub(crate) player: PlayerId,
    pub(crate) seat: Option<u16>,
    pub(crate) next_seq: u64,
    /// Of the state in the parcel.
    pub(crate) checksum: Checksum,
}

/// A report that opened or closed a desync episode.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub(crate) step: u64,
    pub(crate) expected: Checksum,
    pub(crate) actual: Checksum,
}

impl ToHost {
    pub(crate) fn hello<G: Game>(name: &str, spectate: bool) -> Self {
        let (game, rules) = (G::NAME.to_owned(), G::RULES_VERSION);
        let introduction = Introduction { game, rules, name: name.to_owned(), spectate };
        Self::Hello { protocol: PROTOCOL_VERSION, introduction: codec::encode(&introduction) }
    }
}

impl Verdict {
    pub(crate) fn is_desync(self) -> bool {
        self.expected != self.actual
    }

    pub(crate) fn event<G: Game>(self, name: String) -> crate::Event<G> {
        let Self { step, expected, actual } = self;
        if self.is_desync() {
            crate::Event::Desync { name, step, expected, actual }
        } else {
            crate::Event::Agreed { name, step }
        }
    }
}
