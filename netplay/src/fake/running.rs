//! One peer of a [`Harness`](super::Harness), on a machine with a clock of its own.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx_engine::Game;
use phalanx_transport::{Input, LinkId};

use super::Log;
use crate::Peer;

pub(super) struct Running<G: Game> {
    pub(super) peer: Peer<G>,
    pub(super) deliver: Deliver<G>,
    /// The links that it has opened, whose numbers a restarted peer uses again.
    pub(super) calls: Vec<LinkId>,
    /// A moment in true time, and this peer's clock at that moment.
    anchor: (Duration, Duration),
    /// How many microseconds its clock counts in a true second.
    clock_rate: u32,
    pub(super) step_time: Duration,
    /// When the current step finishes, and the inputs that have arrived meanwhile.
    pub(super) busy_until: Duration,
    pub(super) waiting: VecDeque<Input>,
    pub(super) wake: Duration,
    pub(super) is_killed: bool,
    pub(super) log: Log<G>,
}

/// Hands a peer what the network has brought it. A test can replace it, to tamper with that.
pub(super) type Deliver<G> = Box<dyn FnMut(&mut Peer<G>, Duration, Input)>;

impl<G: Game> Running<G> {
    pub(super) fn new(now: Duration, peer: Peer<G>) -> Self {
        Self {
            peer,
            deliver: Box::new(Peer::handle_input),
            calls: Vec::new(),
            anchor: (now, Duration::ZERO),
            clock_rate: 1_000_000,
            step_time: Duration::ZERO,
            busy_until: Duration::ZERO,
            waiting: VecDeque::new(),
            wake: now,
            is_killed: false,
            log: Log::new(),
        }
    }

    pub(super) fn handle_input(&mut self, now: Duration, input: Input) {
        (self.deliver)(&mut self.peer, now, input);
    }

    pub(super) fn set_drift(&mut self, now: Duration, parts_per_million: i32) {
        self.anchor = (now, self.own_time(now));
        self.clock_rate = 1_000_000_u32.saturating_add_signed(parts_per_million).max(1);
    }

    pub(super) fn has_ended(&self) -> bool {
        self.is_killed || self.peer.has_ended()
    }

    pub(super) fn own_time(&self, now: Duration) -> Duration {
        self.anchor.1 + (now - self.anchor.0) * self.clock_rate / 1_000_000
    }

    /// Converts this peer's time to true time. It rounds up, so that a peer never wakes early.
    pub(super) fn true_time(&self, own_time: Duration) -> Duration {
        let nanos = own_time.saturating_sub(self.anchor.1).as_nanos() * 1_000_000;
        self.anchor.0 + Duration::from_nanos(nanos.div_ceil(self.clock_rate.into()) as u64)
    }
}
