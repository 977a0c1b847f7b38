//! Congestion control: how fast pieces may be sent.
//!
//! The congestion signal is delay. Jitter delays some pieces, but a queue delays them all, so the
//! fastest piece of a sample shows the queue. While there is no queue, the rate grows faster and
//! faster. When there is one, the rate falls to just under what the path delivers, until the queue
//! has drained.

use std::time::Duration;

use super::loss::Loss;
use super::packet::{Timing, Transit};

// Rates are in pieces a second.
const FIRST_RATE: f64 = 220.0;
const MIN_RATE: f64 = 8.0;
const MAX_RATE: f64 = 30_000.0;
/// The largest fraction by which the rate grows in one round trip. It is also the longest queue, in
/// round trips, that overshooting can build.
const MAX_GROWTH: f64 = 0.35;
/// How much the growth rises with each round trip that meets no queue.
const GROWTH_STEP: f64 = 0.03;
/// A queue shorter than this, in seconds, is treated as noise on any path.
const MIN_NOISE: f64 = 0.005;
/// A queue longer than this is never treated as noise, because on a slow path a growing queue looks
/// like jitter.
const MAX_NOISE: f64 = 0.025;
/// A queue longer than this may be overflowing.
const LONG_QUEUE: f64 = 0.06;

/// A sample ends once it has this many pieces and has lasted this long.
const SAMPLE_ENDS: [(u64, Duration); 2] =
    [(16, Duration::from_millis(15)), (4, Duration::from_millis(120))];
/// Reports further apart than this show a pause, and not the speed of the path.
const PAUSE: Duration = Duration::from_secs(1);
/// The least transit time is forgotten after one or two of these, as routes change and clocks drift.
const MIN_TRANSIT_LIFETIME: Duration = Duration::from_secs(10);

/// A sender that wakes late may make up this much time.
const BURST: Duration = Duration::from_millis(3);
/// If no report arrives for this long, the sender only probes the path, with one piece per such
/// interval.
const SILENCE: Duration = Duration::from_millis(150);
const FIRST_ROUND_TRIP: Duration = Duration::from_millis(300);

pub(super) struct Pace {
    pub(super) loss: Loss,
    rate: f64,
    growth: f64,
    round_trip: Option<Duration>,
    /// How much the transit times within recent samples without a queue differ, in seconds.
    spread: f64,
    min_transit: MinTransit,
    /// The report after which the sample began.
    sample_start: Option<Timing>,
    sample_transit: Option<Transit>,
    heard_at: Duration,
    /// The send time of the first piece since the last report.
    unanswered_since: Option<Duration>,
    next_at: Duration,
    probe_at: Option<Duration>,
}

/// The minimum recent transit time, which is that of the path with empty queues.
struct MinTransit {
    least_us: [i64; 2],
    renew_at: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            loss: Loss::default(),
            rate: FIRST_RATE,
            growth: MAX_GROWTH,
            round_trip: None,
            spread: 0.0,
            min_transit: MinTransit { least_us: [i64::MAX; 2], renew_at: Duration::ZERO },
            sample_start: None,
            sample_transit: None,
            heard_at: Duration::ZERO,
            unanswered_since: None,
            next_at: Duration::ZERO,
            probe_at: None,
        }
    }
}

impl Pace {
    /// When the next piece may be sent.
    pub(super) fn next_time(&self) -> Duration {
        self.probe_at.unwrap_or(self.next_at)
    }

    /// Records that a piece has been sent.
    pub(super) fn spend(&mut self, now: Duration) {
        let gap = Duration::from_secs_f64(1.0 / self.rate);
        self.next_at = self.next_at.max(now.saturating_sub(BURST)) + gap;
        let silent = now >= *self.unanswered_since.get_or_insert(now) + SILENCE;
        self.probe_at = silent.then_some(now + SILENCE);
    }

    /// How much later than another piece a piece may be sent, and still arrive first.
    pub(super) fn reordering(&self) -> Duration {
        Duration::from_secs_f64(1.25 * self.spread + 0.002)
    }

    /// How long after a piece is sent its report is overdue.
    pub(super) fn report_timeout(&self) -> Duration {
        let round_trip = self.round_trip.unwrap_or(FIRST_ROUND_TRIP);
        round_trip * 5 / 4 + self.reordering() + Duration::from_millis(40)
    }

    pub(super) fn handle(&mut self, now: Duration, timing: Timing) {
        let round_trip = now - timing.newest.sent_at;
        self.round_trip = Some(self.round_trip.map_or(round_trip, |r| (r * 3 + round_trip) / 4));
        (self.unanswered_since, self.probe_at) = (None, None);
        self.min_transit.lower(now, timing.transit.least_us);

        if now > std::mem::replace(&mut self.heard_at, now) + PAUSE {
            self.sample_start = None;
        }
        let Some(start) = self.sample_start else {
            (self.sample_start, self.sample_transit) = (Some(timing), None);
            return;
        };
        let transit = timing.transit.with(self.sample_transit);
        let pieces = timing.arrived.saturating_sub(start.arrived);
        let lasted = timing.arrived_at.saturating_sub(start.arrived_at);
        if SAMPLE_ENDS.iter().any(|&(enough, long)| pieces >= enough && lasted >= long) {
            let sent = timing.newest.sequence.saturating_sub(start.newest.sequence);
            self.adjust(now, sent as f64, pieces as f64, lasted.as_secs_f64(), transit);
            (self.sample_start, self.sample_transit) = (Some(timing), None);
        } else {
            self.sample_transit = Some(transit);
        }
    }

    /// Adjusts the rate after a sample of `lasted` seconds, in which `arrived` of `sent` pieces
    /// arrived.
    fn adjust(&mut self, now: Duration, sent: f64, arrived: f64, lasted: f64, transit: Transit) {
        let spread = seconds_between(transit.least_us, transit.most_us);
        let queue = seconds_between(self.min_transit.least_us(), transit.least_us);
        let round_trip = self.round_trip.unwrap_or(FIRST_ROUND_TRIP).as_secs_f64() + lasted;
        // The fewer the pieces, the likelier it is that jitter slowed them all.
        let noise = (MIN_NOISE + self.spread.max(spread) * (4.0 / arrived).max(0.2)).min(MAX_NOISE);

        if queue > LONG_QUEUE {
            self.loss.discard_samples(now);
        }
        let rate = if self.loss.should_slow_down(now) || queue > noise {
            // Pieces that were lost at random may have passed the bottleneck first, so they count
            // toward its capacity.
            let capacity = sent.min(arrived / (1.0 - self.loss.usual())) / lasted;
            self.growth = GROWTH_STEP;
            capacity * (0.97 - queue / (2.0 * round_trip).max(0.1)).max(0.5)
        } else {
            self.spread = spread.max(0.9 * self.spread);
            self.growth = (self.growth + GROWTH_STEP * lasted / round_trip).min(MAX_GROWTH);
            // The rate grows from what was really sent without congestion, so it grows only once
            // per round trip.
            self.rate.max(self.rate.min(sent / lasted) * (1.0 + self.growth))
        };
        self.rate = rate.clamp(MIN_RATE, MAX_RATE);
    }
}

impl MinTransit {
    fn lower(&mut self, now: Duration, transit_us: i64) {
        if now >= self.renew_at {
            (self.least_us, self.renew_at) =
                ([transit_us, self.least_us[0]], now + MIN_TRANSIT_LIFETIME);
        }
        self.least_us[0] = self.least_us[0].min(transit_us);
    }

    fn least_us(&self) -> i64 {
        self.least_us[0].min(self.least_us[1])
    }
}

/// The difference in seconds, clamped to between 0 and 1 because the receiver can claim anything.
fn seconds_between(earlier_us: i64, later_us: i64) -> f64 {
    (later_us.saturating_sub(earlier_us) as f64 / 1e6).clamp(0.0, 1.0)
}
