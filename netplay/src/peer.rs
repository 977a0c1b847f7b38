//! What a host and a client have in common, as their driver sees them.

use std::time::Duration;

use phalanx_engine::files::{Excerpt, Repair, Save};
use phalanx_engine::{Checksum, Game, GameCommand, Refusal, Snapshot, Stepped};

use crate::{Input, Outcome, Output};

/// The longest that a peer sleeps. Planners, repeats and time-outs are looked at this often.
pub(crate) const POLL_PERIOD: Duration = Duration::from_millis(10);

/// One end of a match, as a state machine. `now` counts from when its driver started it.
///
/// After each `handle_*` call, a driver takes every output and every event. That is how a sealed
/// turn reaches the network before the host runs it.
pub trait Peer<G: Game> {
    /// Takes something from the network.
    fn handle_input(&mut self, now: Duration, input: Input);

    /// Takes a command from the local player. A refusal comes back as [`Event::Rejected`].
    fn handle_command(&mut self, now: Duration, command: GameCommand);

    /// Starts a clean end: of the match on a host, and of its own part in it on a client.
    fn handle_stop(&mut self, now: Duration);

    /// Does what is due, which is at most one step.
    fn handle_time(&mut self, now: Duration);

    /// The next thing to hand to the network.
    fn poll_output(&mut self, now: Duration) -> Option<Output>;

    /// The next thing that has happened.
    fn poll_event(&mut self) -> Option<Event<G>>;

    /// When to call [`handle_time`](Self::handle_time) next. It may have passed.
    fn next_wake(&self, now: Duration) -> Duration;

    /// Whether [`Event::Ended`] has happened.
    fn has_ended(&self) -> bool;

    /// How the match stands for this peer, or how it ended.
    fn outcome(&self) -> Outcome<G>;
}

/// Something that happened to a peer. All text in it is safe to print, except in a report.
#[non_exhaustive]
pub enum Event<G: Game> {
    /// This peer has the state that it will step from. It comes once, before any step.
    #[non_exhaustive]
    Loaded {
        /// That state.
        snapshot: Snapshot<G>,
        /// The local player's seat.
        seat: Option<u16>,
    },
    /// A step has run.
    Stepped(Stepped<G>),
    /// The host's save of the step that has just run, for the driver to write. There is none of a
    /// match that has been won.
    Autosave(Box<Save<G>>),
    /// Someone else has come in.
    #[non_exhaustive]
    Joined {
        /// What to call them.
        name: String,
        /// Their seat, or `None` for a spectator.
        seat: Option<u16>,
    },
    /// Someone else has gone before the end.
    #[non_exhaustive]
    Left {
        /// What they were called.
        name: String,
        /// What went wrong, if anything did. Only the host knows.
        fault: Option<String>,
    },
    /// A client's state has parted from the host's. Both are told, and play goes on.
    #[non_exhaustive]
    Desync {
        /// The client.
        name: String,
        /// The first step that differs.
        step: u64,
        /// The host's checksum of that step.
        expected: Checksum,
        /// The client's.
        actual: Checksum,
    },
    /// The report of a desync, to keep. Both ends make one.
    Report(Excerpt<G>),
    /// A client has been patched.
    #[non_exhaustive]
    Repaired {
        /// The client.
        name: String,
        /// The step that was patched.
        step: u64,
        /// What it cost.
        bytes: u64,
        /// On that client, its past as it now stands. Its steps are not shown again.
        rewritten: Option<Repair<G>>,
    },
    /// A client keeps diverging, so its repairs grow rarer. It is said once.
    #[non_exhaustive]
    Diagnosis {
        /// The client.
        name: String,
        /// The first field that differed when last it was compared.
        field: Option<String>,
    },
    /// A desync is over: the checksums agree again.
    #[non_exhaustive]
    Agreed {
        /// The client.
        name: String,
        /// The first step that agrees.
        step: u64,
    },
    /// A command of the local player's, or of their bot's, was not carried out.
    #[non_exhaustive]
    Rejected {
        /// Why.
        reason: Refusal,
    },
    /// This peer has no more to do. It is the last event.
    Ended,
}
