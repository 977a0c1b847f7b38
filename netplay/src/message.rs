//! What the two ends say to each other over a channel.

use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::repair::{Answers, Differences, Questions};
use phalanx_engine::view::Focus;
use phalanx_engine::{Checksum, Game, GameCommand, HostState, MAX_COMMAND_BYTES, PlayerId, Turn};
use serde::{Deserialize, Serialize};

use crate::Control;
use crate::lobby::MemberId;
use crate::lobby_updates::LobbyUpdate;
use crate::migration::{Claim, Referral};
use crate::news::News;
use crate::station::{Challenge, Proof};

/// Raised whenever a message changes.
pub const PROTOCOL_VERSION: u32 = 2;

/// The largest message from a caller that has not been let in.
pub(crate) const MAX_GREETING_BYTES: usize = 32 << 10;
/// The largest [`ToHost`]. The fullest turn fits, for a vote.
pub(crate) const MAX_TO_HOST_BYTES: usize = 4 * MAX_COMMAND_BYTES;
/// The largest [`ToClient`].
pub(crate) const MAX_TO_CLIENT_BYTES: usize = 8 * MAX_COMMAND_BYTES;

/// How long one attempt at a repair may take, with the transfer of its patch.
pub(crate) const REPAIR_TIMEOUT: Duration = Duration::from_secs(120);
/// How long the state may take to reach a joiner.
pub(crate) const LOAD_TIMEOUT: Duration = Duration::from_secs(300);

/// What a caller says: to the host, or to a peer that may become it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToHost {
    /// It keeps its place and shape in every version, so that any host can name a mismatch.
    Hello {
        protocol: u32,
        introduction: Vec<u8>,
    },
    Proof(Box<Proof>),
    Command {
        seq: u64,
        step: u64,
        command: GameCommand,
    },
    Control(Control),
    /// Answers a [`Load`] or a [`ToClient::Continue`]. Reports follow, from this step on.
    Synced {
        round: u32,
        step: u64,
    },
    /// One for each step, in order.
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
    /// The client has the lobby whose electorate has this serial number.
    HasElectorate(u32),
    /// A turn that a candidate lacks.
    Lacked(Turn),
    /// A vote, after every turn that the candidate lacks.
    Pledge {
        ballot: u32,
    },
}

/// What a caller wants.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Plea {
    Join(Application),
    /// The caller hosts the match, and is looking for its members or for another host.
    Claim(Claim),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Application {
    pub(crate) name: String,
    /// Whether its key will outlast its process.
    pub(crate) is_lasting: bool,
    /// Tells a process that calls again from a second one with the same key and name.
    pub(crate) process: [u8; 8],
    pub(crate) wish: Wish,
    pub(crate) is_ready: bool,
    pub(crate) repair: bool,
    pub(crate) streams: Streams,
    /// The step after which it will leave.
    pub(crate) last_step: u64,
    pub(crate) build: Build,
    pub(crate) can_host: bool,
    pub(crate) holding: Holding,
}

/// When a joiner would have views in place of turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Streams {
    Never,
    /// If it cannot keep up, or keeps diverging.
    IfNeedBe,
    Always,
}

/// Where a joiner would like to sit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Wish {
    Any,
    Seat(u16),
    Watch,
    /// This seat if it is free, and otherwise any.
    Rather(u16),
}

/// What a caller already has of the match.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Holding {
    /// Whose turns it has been getting.
    pub(crate) term: Option<Term>,
    /// The last of them, if they lead on from its state.
    pub(crate) last_turn: Option<u64>,
    pub(crate) has_state: bool,
    pub(crate) has_views: bool,
    /// The term of its last lobby. A process that has only just started has none.
    pub(crate) lobby_term: Option<Term>,
    /// The step on which it has seen the match end, if it has.
    pub(crate) end_step: Option<u64>,
}

/// Names one host's time in charge of one match. Two logs of a term agree as far as both go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Term {
    /// The first host chooses it at random, and each successor keeps it.
    pub(crate) match_id: [u8; 8],
    /// Counts the changes of host. Two sides of a split can share it.
    pub(crate) epoch: u32,
    pub(crate) nonce: [u8; 8],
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

/// What the end that was called says.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    /// It too keeps its place and shape in every version. It is final, whenever it comes.
    Refused(String),
    Challenge(Challenge),
    /// The caller is in, and this end is its host.
    Welcome(MemberId),
    /// What has changed since the last lobby on this link.
    Lobby(Box<LobbyUpdate>),
    News(News),
    /// A control was not carried out.
    Denied(String),
    /// Who the client is in the match, and the first of its commands that the host lacks.
    Enrolled {
        player: PlayerId,
        next_seq: u64,
    },
    Load(Load),
    /// The client keeps its state, and turns go on from this one.
    Continue {
        round: u32,
        term: Term,
        next_turn: u64,
    },
    Turn {
        /// When it was due to be sent, by the host's clock.
        due_ms: u64,
        turn: Turn,
    },
    /// Views follow, in place of any state and turns that the client has.
    Stream {
        round: u32,
    },
    /// One that must not be lost. The rest go as loose [shards](crate::shards).
    Picture(Picture),
    /// For a client that has views: its own commands in a turn, and any that set the pace.
    Ran(Turn),
    /// A command never entered a turn, or for a client that has views, failed in one.
    Rejected {
        seq: u64,
        reason: String,
    },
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
    /// Every report has been judged, and another match will follow.
    Results(Parting),
    /// Every report has been judged, and the link is to close.
    Farewell(Parting),
    /// The host quits. Its successor alone is sent what it kept.
    Handover {
        successor: Referral,
        state: Option<HostState>,
    },
    /// The host steps down, because the match has gone on without it under this one.
    Replaced(Referral),
    /// The host's step failed, so the match cannot go on.
    Aborted(String),

    Canvass(Canvass),
    /// It has given up.
    Release,
    /// The end that was called follows this host.
    Referral(Referral),
    /// The end that was called hosts the match too.
    Claim(Claim),
}

/// What the host says of a client's last step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Parting {
    pub(crate) desynced: bool,
    /// Whether no other host can go on without that step.
    pub(crate) is_confirmed: bool,
}

/// A view, on its way.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Picture {
    pub(crate) round: u32,
    /// When it was made, by the host's clock.
    pub(crate) due_ms: u64,
    pub(crate) is_last: bool,
    pub(crate) sees_all: bool,
    pub(crate) view: Vec<u8>,
}

/// What a client that has views says, loosely and often.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Glance {
    pub(crate) round: u32,
    /// It rises with each, so that a late one does not turn the focus back.
    pub(crate) serial: u32,
    pub(crate) seen: Option<u32>,
    pub(crate) focus: Option<Focus>,
}

/// A candidate asks for a vote, and for the turns after its last.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Canvass {
    pub(crate) ballot: u32,
    pub(crate) term: Term,
    pub(crate) last_turn: u64,
}

/// Sets a client's state to the host's. The state follows as a parcel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Load {
    pub(crate) round: u32,
    pub(crate) term: Term,
    pub(crate) step: u64,
    pub(crate) checksum: Checksum,
    /// Whether questions come first, and the parcel is only a patch for what the client has.
    pub(crate) is_patch: bool,
    /// If the client's turns stay good, the checksums of the last steps up to this one. If not,
    /// turns start again after it.
    pub(crate) skipped: Option<Vec<Checksum>>,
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

/// What [`seal_parcel`] puts first.
pub(crate) const PARCEL_HEAD_BYTES: usize = 8;

/// A patch or a state as a parcel: its round, a check of that, and its bytes. Those are checked
/// by the state that they give.
pub(crate) fn seal_parcel(round: u32, bytes: &[u8]) -> Vec<u8> {
    [&round.to_le_bytes(), &(!round).to_le_bytes(), bytes].concat()
}

pub(crate) fn open_parcel(parcel: &[u8]) -> Option<(u32, &[u8])> {
    let (round, rest) = parcel.split_first_chunk()?;
    let (check, bytes) = rest.split_first_chunk()?;
    let round = u32::from_le_bytes(*round);
    (u32::from_le_bytes(*check) == !round).then_some((round, bytes))
}

/// A client's report of a step, beside the host's checksum of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub(crate) step: u64,
    pub(crate) expected: Checksum,
    pub(crate) actual: Checksum,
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
