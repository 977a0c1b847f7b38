//! What a host and a client have in common, as their driver sees them.

use std::time::Duration;

use phalanx_engine::{Game, GameCommand, PlannerReport};
use phalanx_transport::{Input, Output};

use crate::{Control, Event, Outcome, Stats};

/// The longest that a peer sleeps. Planners, repeats and time-outs are polled this often.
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

    /// Takes a request from the local user. A refusal comes back as [`Event::Denied`].
    fn handle_control(&mut self, now: Duration, control: Control);

    /// Starts a clean shutdown of this peer. A host hands the match to a successor if it can, and
    /// otherwise ends it for all.
    fn handle_stop(&mut self, now: Duration);

    /// Does what is due, which is at most one step.
    fn handle_time(&mut self, now: Duration);

    /// The next thing to hand to the network.
    fn poll_output(&mut self, now: Duration) -> Option<Output>;

    /// The next thing that has happened.
    fn poll_event(&mut self) -> Option<Event<G>>;

    /// When to call [`handle_time`](Self::handle_time) next. The time may be in the past.
    fn next_wake(&self, now: Duration) -> Duration;

    /// Whether [`Event::Ended`] has happened.
    fn has_ended(&self) -> bool;

    /// What it has measured so far.
    fn stats(&self) -> Stats;

    /// What the planners have done, if it hosts.
    fn planners(&self) -> Vec<PlannerReport> {
        Vec::new()
    }

    /// How the match stands for this peer, or how it ended.
    fn outcome(&self) -> Outcome<G>;
}
