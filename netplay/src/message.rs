//! What the two ends say to each other over a channel.

use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::repair::{Answers, Differences, Questions};
use phalanx_engine::{Checksum, Game, GameCommand, MAX_COMMAND_BYTES, PlayerId, Turn, codec};
use serde::{Deserialize, Serialize};

use crate::ClientOptions;

/// Raised whenever a message changes.
pub const PROTOCOL_VERSION: u32 = 1;

/// The largest [`ToHost`]: one command and its stamp.
pub(crate) const MAX_TO_HOST_BYTES: usize = MAX_COMMAND_BYTES + 1024;
/// The largest [`ToClient`], with room to spare over the fullest turn.
pub(crate) const MAX_TO_CLIENT_BYTES: usize = 8 * MAX_COMMAND_BYTES;

/// How long one attempt at a repair may take, with the transfer of its patch.
pub(crate) const REPAIR_TIMEOUT: Duration = Duration::from_secs(120);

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
    /// No later step will be reported.
    Leave,
    Mending {
        round: u32,
        news: Mending,
    },
}

/// What a client says about an attempt at a repair.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Mending {
    Answers(Answers),
    /// What differed on the pinned step, for the host's report.
    Evidence(Differences),
    /// The patch fits. If it was to be applied, the reports start again from the pinned step.
    Patched,
    Failed(String),
}

/// The part of a hello that may change between versions.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Introduction {
    pub(crate) game: String,
    pub(crate) rules: u32,
    pub(crate) name: String,
    pub(crate) spectate: bool,
    pub(crate) repair: bool,
    pub(crate) build: Build,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    /// It too keeps its place and shape in every version.
    Refused(String),
    Welcome(Welcome),
    Turn(Turn),
    /// A command never entered a turn.
    Rejected(String),
    /// An episode opens. It is to have a report if the host's build comes with it.
    Desync {
        verdict: Verdict,
        report: Option<Build>,
    },
    /// It closes.
    Agreed(Verdict),
    Pin(Pin),
    Ask {
        round: u32,
        questions: Questions,
    },
    /// This client keeps diverging, starting with this field.
    Diagnosis(Option<String>),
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

/// Starts an attempt at a repair. Questions follow, and then a patch as a parcel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub(crate) round: u32,
    pub(crate) step: u64,
    /// The host's, from the first step that differs to the pinned one.
    pub(crate) checksums: Vec<Checksum>,
    /// False if the patch is only to give a report its evidence.
    pub(crate) apply: bool,
}

/// A patch as a parcel: its round, a check of that, and the patch. The patch itself is checked
/// by the state that it gives.
pub(crate) fn seal_patch(round: u32, patch: &[u8]) -> Vec<u8> {
    [&round.to_le_bytes(), &(!round).to_le_bytes(), patch].concat()
}

pub(crate) fn open_patch(parcel: &[u8]) -> Option<(u32, &[u8])> {
    let (round, rest) = parcel.split_first_chunk()?;
    let (check, patch) = rest.split_first_chunk()?;
    let round = u32::from_le_bytes(*round);
    (u32::from_le_bytes(*check) == !round).then_some((round, patch))
}

/// A client's report of a step, beside the host's checksum of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub(crate) step: u64,
    pub(crate) expected: Checksum,
    pub(crate) actual: Checksum,
}

impl ToHost {
    pub(crate) fn hello<G: Game>(options: &ClientOptions<G>, build: Build) -> Self {
        let (game, rules) = (G::NAME.to_owned(), G::RULES_VERSION);
        let (name, spectate, repair) = (options.name.clone(), options.spectate, options.repair);
        let introduction = Introduction { game, rules, name, spectate, repair, build };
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
