//! The messages that load, compare and patch a client's state.
//!
//! A *round* numbers one transfer or one attempt at a patch, so that a late message or blob of an
//! earlier one is recognised.

use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::repair::{Answers, Differences, Questions};
use phalanx_engine::{Checksum, Game};
use serde::{Deserialize, Serialize};

use crate::Event;
use crate::connection::messages;
use crate::shared::Term;

/// How long one attempt at a repair may take, including the transfer of its patch.
pub(crate) const REPAIR_TIMEOUT: Duration = Duration::from_secs(120);

messages!(Repair: ToHost, ToClient);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToHost {
    /// Answers a [`Load`] or a [`ToClient::Continue`]. Checksums follow, from this step on.
    Synced { round: u32, step: u64 },
    /// The client's checksum of a step. There is one for each step, in order.
    Checksum { step: u64, checksum: Checksum },
    /// The client's reply in the repair attempt with this round.
    Attempt { round: u32, reply: AttemptReply },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum AttemptReply {
    Answers(Answers),
    /// What differed on the pinned step, for the host's desync report.
    Evidence(Differences),
    /// The patch gives the host's checksum. If it was to be applied, the checksums start again from
    /// the pinned step.
    Patched,
    Failed(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    /// A state follows.
    Load(Load),
    /// The client keeps its state, and the turns go on from this one.
    Continue { round: u32, term: Term, next_turn: u64 },
    /// A desync has begun. The client writes a desync report only if `host_build` is set.
    Desync { comparison: Comparison, host_build: Option<Build> },
    /// The desync is over.
    Agreed(Comparison),
    /// An attempt at a repair begins.
    Pin(Pin),
    /// Asks for the hashes of some parts of the state.
    Ask { round: u32, questions: Questions },
    /// This client keeps diverging, and this field differed first.
    KeepsDiverging(Option<String>),
}

/// Sets a client's state to the host's. The state follows as a blob.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Load {
    pub(crate) round: u32,
    pub(crate) term: Term,
    pub(crate) step: u64,
    pub(crate) checksum: Checksum,
    /// Whether questions come first, and the blob is only a patch for the client's own state.
    pub(crate) is_patch: bool,
    /// It is set if the client is skipping ahead, and its stream of turns then continues unbroken.
    /// It holds the checksums from the first step that the client lacks or has wrong, up to `step`.
    /// Without it, the turns start again after `step`.
    pub(crate) skipped: Option<Vec<Checksum>>,
}

/// Starts a repair attempt, and names the pinned step. That is the step whose state both ends
/// compare and patch while play goes on. Questions follow, and then a patch as a blob.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub(crate) round: u32,
    pub(crate) step: u64,
    /// The host's checksums, from the first step that differs to the pinned one.
    pub(crate) checksums: Vec<Checksum>,
    /// False if the patch serves only to show what differs, for a desync report.
    pub(crate) apply: bool,
}

/// A client's checksum of a step, and the host's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub(crate) step: u64,
    pub(crate) expected: Checksum,
    pub(crate) actual: Checksum,
}

impl Comparison {
    pub(super) fn is_desync(self) -> bool {
        self.expected != self.actual
    }

    pub(super) fn event<G: Game>(self, name: String) -> Event<G> {
        let Self { step, expected, actual } = self;
        if self.is_desync() {
            Event::Desync { name, step, expected, actual }
        } else {
            Event::Agreed { name, step }
        }
    }
}
