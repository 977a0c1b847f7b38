//! How far ahead a client asks for its commands to run.
//!
//! A command that reaches the host late runs in the next turn, so a horizon that is too short only
//! makes the delay uneven. Each client therefore has its own, and a bad link costs nobody else.

use std::time::Duration;

use phalanx_engine::{Frame, Game, HORIZON};

const MAX_HORIZON: Duration = Duration::from_millis(1200);
/// The horizon changes by one increment at a time, and at most once per `HOLD_TIME`. Players adapt
/// to a delay only if it is steady.
const INCREMENT: Duration = Duration::from_millis(100);
const HOLD_TIME: Duration = Duration::from_secs(5);
/// The margin that it needs before it shrinks, so that it does not oscillate.
const SLACK: Duration = Duration::from_millis(30);

pub(super) struct Horizon {
    pub(super) time: Duration,
    pub(super) round_trip: Duration,
    /// When the horizon last changed, or was last found to be the right length.
    settled_at: Duration,
}

impl Default for Horizon {
    fn default() -> Self {
        Self { time: HORIZON, round_trip: Duration::ZERO, settled_at: Duration::ZERO }
    }
}

impl Horizon {
    /// Moves the horizon toward the length that is needed. It must cover how far this client runs
    /// behind the host, which is half a round trip and the `buffer`; the command's way to the host;
    /// and the part of a step that has passed.
    pub(super) fn adapt(&mut self, now: Duration, buffer: Duration, period: Duration) {
        let need = (self.round_trip + buffer + period.min(INCREMENT)).min(MAX_HORIZON);
        let wanted = match self.time {
            time if need > time => time + INCREMENT,
            time if time > HORIZON && need + INCREMENT + SLACK <= time => time - INCREMENT,
            time => time,
        };
        if wanted == self.time || now >= self.settled_at + HOLD_TIME {
            (self.time, self.settled_at) = (wanted, now);
        }
    }

    pub(super) fn steps<G: Game>(&self, frame: &Frame<G>) -> u64 {
        frame.horizon().max(self.time.div_duration_f64(frame.step_period()).round() as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_a_slow_link_one_increment_at_a_time_and_comes_back() {
        let (mut horizon, ms) = (Horizon::default(), Duration::from_millis);
        let mut at = |second: u64, round_trip_ms| {
            horizon.round_trip = ms(round_trip_ms);
            horizon.adapt(Duration::from_secs(second), ms(50), ms(100));
            horizon.time.as_millis()
        };
        assert_eq!(
            [at(0, 20), at(4, 420), at(5, 420), at(9, 420), at(10, 420)],
            [400, 400, 500, 500, 600]
        );
        assert_eq!([at(20, 420), at(25, 20), at(30, 20), at(99, 20)], [600, 500, 400, 400]);
    }
}
