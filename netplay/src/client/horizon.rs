//! How far ahead a client asks for its commands to run.
//!
//! A command that reaches the host late runs in the next turn, so a horizon that is too short only
//! makes the delay uneven. Each client therefore has its own, and a bad link costs nobody else.

use std::time::Duration;

use phalanx_engine::{Frame, Game, HORIZON};

const MAX_HORIZON: Duration = Duration::from_millis(1200);
/// It moves by this much, this often at most. Players adapt to a delay only if it holds still.
const NOTCH: Duration = Duration::from_millis(100);
const DWELL: Duration = Duration::from_secs(5);
/// What must be to spare before it shrinks, so that it does not flutter.
const SLACK: Duration = Duration::from_millis(30);

pub(super) struct Horizon {
    pub(super) time: Duration,
    pub(super) round_trip: Duration,
    /// When it last was the right length, or moved.
    settled_at: Duration,
}

impl Default for Horizon {
    fn default() -> Self {
        Self { time: HORIZON, round_trip: Duration::ZERO, settled_at: Duration::ZERO }
    }
}

impl Horizon {
    /// A command must cover the way back in time to the host's step, which is half a round trip
    /// and the `buffer`; the way there; and the part of a step that has passed.
    pub(super) fn adapt(&mut self, now: Duration, buffer: Duration, period: Duration) {
        let need = (self.round_trip + buffer + period.min(NOTCH)).min(MAX_HORIZON);
        let wanted = match self.time {
            time if need > time => time + NOTCH,
            time if time > HORIZON && need + NOTCH + SLACK <= time => time - NOTCH,
            time => time,
        };
        if wanted == self.time || now >= self.settled_at + DWELL {
            (self.time, self.settled_at) = (wanted, now);
        }
    }

    pub(super) fn steps<G: Game>(&self, frame: &Frame<G>) -> u64 {
        frame.horizon().max(self.time.div_duration_f64(frame.step_period()).round() as u64)
    }
}
