//! How a match ended for one peer.

use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Checksum, Game, Simulation, Snapshot, StepError};

use crate::PublicKey;

/// The result of a match for one peer.
#[derive(Clone)]
#[non_exhaustive]
pub struct Outcome<G: Game> {
    /// The last state, even after a failure. A client that was never admitted has none, and neither
    /// does a streaming client.
    pub last: Option<LastStep<G>>,
    /// The last view of a client that streams.
    pub view: Option<Snapshot<G>>,
    /// Whether that view has only what its player's seat may know.
    pub is_fogged: bool,
    /// Whether a desync was still unrepaired at the end: this client's, or on a host any client's.
    pub desynced: bool,
    /// Why the match could not go on, if it could not.
    pub failure: Option<Failure>,
    /// Whether somebody chose to [go on alone](crate::Control::GoOnAlone). From then on it was a
    /// match of its own, and the other players may have another result.
    pub went_on_alone: bool,
    /// The peer's statistics.
    pub stats: Stats,
}

impl<G: Game> Outcome<G> {
    /// Returns the outcome with this failure, if there is one. A match that has failed has no
    /// winner.
    pub(crate) fn with_failure(mut self, failure: Option<Failure>) -> Self {
        if let Some(last) = self.last.as_mut().filter(|_| failure.is_some()) {
            last.winner = None;
        }
        Self { failure, ..self }
    }

    /// The last state, or else the last view.
    pub fn shown(&self) -> Option<&Snapshot<G>> {
        self.last.as_ref().map(|last| &last.snapshot).or(self.view.as_ref())
    }
}

/// The last step that a peer finished.
#[derive(Clone)]
#[non_exhaustive]
pub struct LastStep<G: Game> {
    /// The state after it.
    pub snapshot: Snapshot<G>,
    /// The hash of that state.
    pub checksum: Checksum,
    /// Who has won.
    pub winner: Option<String>,
    /// A save from which the match can be hosted again.
    pub save: Save<G>,
}

impl<G: Game> LastStep<G> {
    pub(crate) fn new(simulation: &Simulation<G>, save: Save<G>) -> Self {
        let snapshot = simulation.snapshot().clone();
        // A step that failed halfway has changed the live world, so the winner is read from the
        // last snapshot.
        let winner = simulation.game().winner(snapshot.world());
        Self { snapshot, checksum: simulation.checksum(), winner, save }
    }
}

/// Why a match could not go on. The text is safe to print.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The host refused to admit this client.
    #[error("the host refused: {0}")]
    Refused(String),
    /// No host answered within this time.
    #[error("no host answered in {0:?}; check the address, and that UDP can reach it")]
    Unreachable(Duration),
    /// Something answered at the host's address, and no link could be made with it.
    #[error("the call failed: {0}")]
    CallFailed(String),
    /// The machine that answered does not have the expected key.
    #[error("the host's key is {found}, and not the {expected} that was expected")]
    WrongHost {
        /// The expected key.
        expected: PublicKey,
        /// The key of the machine that answered.
        found: PublicKey,
    },
    /// This host was cut off, and its players elected a new one. It cannot follow the new host,
    /// because it has no player or was quitting.
    #[error("the players lost touch with this host, and are playing on with {0} as their host")]
    Replaced(String),
    /// The other players may have finished the match in another way, so this peer's last state is
    /// not its result.
    #[error("this is not a result of the shared match: {0}")]
    Unconfirmed(&'static str),
    /// The next match could not be opened.
    #[error("the next match cannot be opened: {0}")]
    NoMatch(String),
    /// The host broke the protocol, or went away and nobody took over.
    #[error("the host is lost: {0}")]
    HostLost(String),
    /// This build cannot load the state that the host sent.
    #[error("the host's state cannot be used: {0}; run the same build as the host")]
    BadState(String),
    /// A step did not finish.
    #[error(transparent)]
    Step(Arc<StepError>),
}

impl From<StepError> for Failure {
    fn from(error: StepError) -> Self {
        Self::Step(Arc::new(error))
    }
}

/// A peer's statistics, over all its matches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// How many desync episodes began.
    pub desyncs: u64,
    /// How many patches were applied: by this client, or on a host by any.
    pub repairs: u64,
    /// The bytes that repairs cost in both directions: pins, questions, answers and patches, each
    /// counted once.
    pub repair_bytes: u64,
    /// How long a client waited for turns that were due. A host waits for nobody.
    pub stalled_ms: u64,
    /// The longest time between two steps.
    pub longest_gap_ms: u64,
    /// How many times this peer has reconnected to its host, or to a successor.
    pub reconnects: u64,
    /// How many changes of host it saw.
    pub migrations: u64,
    /// How many steps it never ran, because it was sent a later state.
    pub steps_skipped: u64,
    /// How many views a streaming client has shown.
    pub views: u64,
    /// How many more views it has extrapolated, in place of views that were lost or late.
    pub views_extrapolated: u64,
    /// On a client: the round trip to the host.
    pub round_trip_ms: u64,
    /// On a client: the length of the jitter buffer, which is how long a punctual turn waits before
    /// it is played.
    pub buffer_ms: u64,
    /// How far in the future this peer schedules its commands.
    pub horizon_ms: u64,
    /// The time from issue to execution, for the commands of this peer's player and planners.
    pub command_delay_ms: Option<Percentiles>,
    /// The bytes of datagrams and blobs that came, without the transport's own headers.
    pub bytes_in: u64,
    /// The bytes of datagrams that were sent and of blobs that were packed, also without headers.
    pub bytes_out: u64,
    /// How many datagrams were dropped as malformed.
    pub junk_datagrams: u64,
    /// On a host: each member who is following the match.
    pub links: Vec<LinkStats>,
}

/// The statistics of one member's link, from the watchdog's last check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkStats {
    /// The member's name.
    pub name: String,
    /// The round trip to them.
    pub round_trip_ms: u64,
    /// The age of the last step that the member has reported.
    pub behind_ms: u64,
}

/// The median and the 99th percentile of a set of measurements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Percentiles {
    /// The median.
    pub p50: u64,
    /// The 99th percentile.
    pub p99: u64,
}
