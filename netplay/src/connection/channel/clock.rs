//! The other end's clock, and the round trip to it, from the time stamps on every packet.
//!
//! As in NTP, an exchange gives four times, and so a round trip and an offset. A packet that was
//! held up on one leg skews its offset by half the delay, so only the quickest exchange of each
//! second is kept, and a line is fitted through those by medians. Its slope is the drift.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How many seconds of samples the fit uses, and how many it needs before it estimates drift.
const SECONDS: usize = 16;
const SECONDS_FOR_DRIFT: usize = 4;
/// The estimated drift is clamped to this fraction.
const MAX_DRIFT: f64 = 0.03;
/// How much slower than the quickest an exchange may be, and still be trusted.
const TOLERANCE_MS: f64 = 25.0;
const ROUND_TRIPS: usize = 63;
const MAX_ROUND_TRIP_MS: f64 = 10_000.0;

/// When a packet left, by its sender's clock.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Stamps {
    pub(super) sent_ms: u64,
    /// The `sent_ms` of the last packet that came the other way, and how long ago it came.
    pub(super) echo: Option<(u64, u32)>,
}

impl Stamps {
    /// Returns when the echoed packet left this end, and its round trip time. `None` if the stamps
    /// echo no packet, or a time in the future.
    pub(super) fn echoed(self, now: Duration) -> Option<(Duration, Duration)> {
        let (sent_ms, held_ms) = self.echo?;
        let (sent_at, held) =
            (Duration::from_millis(sent_ms), Duration::from_millis(held_ms.into()));
        Some((sent_at, now.checked_sub(sent_at)?.saturating_sub(held)))
    }
}

#[derive(Default)]
pub(crate) struct Clock {
    /// The newest packet's `sent_ms`, and when it came.
    heard: Option<(u64, Duration)>,
    round_trips_ms: VecDeque<f64>,
    /// The exchange with the shortest round trip in each recent second.
    best: VecDeque<Exchange>,
    drift: f64,
}

#[derive(Clone, Copy)]
struct Exchange {
    at_ms: f64,
    round_trip_ms: f64,
    /// The remote clock minus the local clock.
    offset_ms: f64,
}

impl Clock {
    pub(super) fn stamps(&self, now: Duration) -> Stamps {
        let held = |at| u32::try_from(now.saturating_sub(at).as_millis()).unwrap_or(u32::MAX);
        Stamps {
            sent_ms: now.as_millis() as u64,
            echo: self.heard.map(|(sent_ms, at)| (sent_ms, held(at))),
        }
    }

    pub(super) fn on_stamps(&mut self, now: Duration, Stamps { sent_ms, echo }: Stamps) {
        if self.heard.is_none_or(|(newest, _)| sent_ms > newest) {
            self.heard = Some((sent_ms, now));
        }
        let Some((asked_ms, held_ms)) = echo else { return };
        let at_ms = milliseconds(now);
        let round_trip_ms = (at_ms - asked_ms as f64 - f64::from(held_ms)).max(0.0);
        if round_trip_ms > MAX_ROUND_TRIP_MS {
            return;
        }
        self.round_trips_ms.drain(..self.round_trips_ms.len().saturating_sub(ROUND_TRIPS - 1));
        self.round_trips_ms.push_back(round_trip_ms);
        let offset_ms = sent_ms as f64 + round_trip_ms / 2.0 - at_ms;
        self.keep_if_best(Exchange { at_ms, round_trip_ms, offset_ms });
    }

    /// The median of the recent round trips.
    pub(crate) fn round_trip(&self) -> Duration {
        duration(median(self.round_trips_ms.iter().copied()).unwrap_or(0.0))
    }

    /// Converts a time on the remote clock to the local clock. Before the first sample, it returns
    /// `now`.
    pub(crate) fn local_time(&self, now: Duration, their_ms: u64) -> Duration {
        let now_ms = milliseconds(now);
        let offsets = self.trusted().map(|it| it.offset_ms + self.drift * (now_ms - it.at_ms));
        median(offsets).map_or(now, |offset_ms| duration(their_ms as f64 - offset_ms))
    }

    fn keep_if_best(&mut self, new: Exchange) {
        match self.best.back_mut() {
            Some(best) if (best.at_ms / 1000.0).floor() == (new.at_ms / 1000.0).floor() => {
                if new.round_trip_ms < best.round_trip_ms {
                    *best = new;
                }
            }
            _ => {
                self.fit_drift();
                self.best.drain(..self.best.len().saturating_sub(SECONDS - 1));
                self.best.push_back(new);
            }
        }
    }

    fn fit_drift(&mut self) {
        let points: Vec<_> = self.trusted().collect();
        let pairs = (0..points.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let slopes = pairs.map(|(a, b)| {
            (points[b].offset_ms - points[a].offset_ms) / (points[b].at_ms - points[a].at_ms)
        });
        if let Some(slope) = median(slopes).filter(|_| points.len() >= SECONDS_FOR_DRIFT) {
            self.drift = slope.clamp(-MAX_DRIFT, MAX_DRIFT);
        }
    }

    fn trusted(&self) -> impl Iterator<Item = Exchange> {
        let quickest = self.best.iter().map(|it| it.round_trip_ms).fold(f64::MAX, f64::min);
        self.best.iter().copied().filter(move |it| it.round_trip_ms <= quickest + TOLERANCE_MS)
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// A remote time stamp can have any value, so the conversion saturates at a duration that is still
/// safe to add to.
fn duration(ms: f64) -> Duration {
    Duration::from_micros((ms * 1000.0) as u64)
}

#[cfg(test)]
mod tests {
    use phalanx_engine::HostRng;

    use super::*;

    #[test]
    fn offset_and_round_trip_survive_drift_jitter_and_spells_of_one_sided_delay() {
        for rate in [0.99, 1.0, 1.01] {
            let theirs = |ours: u64| 5_000_000 + (ours as f64 * rate) as u64;
            let (mut clock, mut rng) = (Clock::default(), HostRng::from_seed(1));
            for asked in (0..120_000).step_by(50) {
                let is_congested = asked % 20_000 > 17_000 || rng.chance(1, 10);
                let there = asked + 75 + u64::from(rng.below(20));
                let back = there + 75 + u64::from(rng.below(20)) + 300 * u64::from(is_congested);
                let now = Duration::from_millis(back);
                clock.on_stamps(now, Stamps { sent_ms: theirs(there), echo: Some((asked, 0)) });
                let error = clock.local_time(now, theirs(back)).abs_diff(now);
                assert!(asked < 8_000 || error.as_millis() <= 8, "{error:?} at {asked}, {rate}");
                let round_trip = clock.round_trip().as_millis();
                assert!(asked % 20_000 != 10_000 || (160..180).contains(&round_trip));
            }
        }
    }
}
