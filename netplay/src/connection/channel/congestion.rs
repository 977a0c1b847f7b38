//! Congestion control: how much a channel may have in flight, and how much it may repeat early.
//!
//! Loss alone is no sign of congestion, since a radio link loses packets at any rate. The main
//! signal is delay: jitter slows some packets, but a queue slows even the fastest. Early repeats
//! are cut first and furthest, because without them a loss only costs a round trip.

use std::time::Duration;

const KIB: usize = 1024;

/// The range of the budget for early repeats, in bytes a second.
const MIN_REPEAT_RATE: usize = 2 * KIB;
const MAX_REPEAT_RATE: usize = 256 * KIB;
/// A window of this size holds all the segments that the protocol allows in flight.
const MAX_WINDOW: usize = 256 * KIB;
const MIN_WINDOW: usize = 4 * KIB;
/// Delay without loss never cuts the window below this. The queue may be another program's, and
/// that must not starve the turns.
const MIN_WINDOW_WITHOUT_LOSS: usize = 16 * KIB;

/// A round trip that is this much longer than the shortest recent one has waited in a queue. A bulk
/// transfer on the same link keeps its own queue shorter than this.
const QUEUE_DELAY: Duration = Duration::from_millis(60);
/// A shorter queue is detected by this much delay, if a third of the bytes are also lost.
const SHORT_QUEUE_DELAY: Duration = Duration::from_millis(30);
/// A queue counts as standing once consecutive echoed packets have spent this long in it in total.
/// A long queue is therefore detected in fewer packets than a short one.
const STANDING_QUEUE: Duration = Duration::from_millis(300);
/// The minimum round trip expires after one or two such periods, because routes change.
const BASE_LIFETIME: Duration = Duration::from_secs(10);
/// A round ends when it has this many round trips, from packets that were sent over this long.
const ROUND_SAMPLES: u32 = 4;
const ROUND_LENGTH: Duration = Duration::from_millis(100);
/// The loss rate is measured over this many bytes, so that random loss does not look like overflow.
const LOSS_SAMPLE_BYTES: usize = 32 * KIB;
/// The link is taken to be down when nothing new has been echoed for this long, or three heartbeats.
const OUTAGE: Duration = Duration::from_millis(600);

pub(super) struct Congestion {
    window: usize,
    repeat_rate: usize,
    /// The least round trip of this period and of the one before, and when this period ends.
    base: [Duration; 2],
    base_until: Duration,
    echoed_at: Duration,
    /// The time spent in a queue, summed over the newest echoes that have all waited in one.
    queued: Duration,
    round: Round,
    /// The bytes acknowledged and lost since the loss rate was last evaluated.
    outcomes: Outcomes,
}

/// What has become of the packets that were sent since the limits last changed.
#[derive(Default)]
struct Round {
    started_at: Duration,
    samples: u32,
    least_round_trip: Option<Duration>,
    peak_in_flight: usize,
    repeated_bytes: usize,
    outcomes: Outcomes,
}

impl Round {
    fn starting(now: Duration) -> Self {
        Self { started_at: now, ..Self::default() }
    }
}

#[derive(Default)]
struct Outcomes {
    acked_bytes: usize,
    lost_bytes: usize,
}

impl Congestion {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            window: MAX_WINDOW,
            repeat_rate: MAX_REPEAT_RATE,
            base: [Duration::MAX; 2],
            base_until: now,
            echoed_at: now,
            queued: Duration::ZERO,
            round: Round::starting(now),
            outcomes: Outcomes::default(),
        }
    }

    /// The most bytes that may be in flight.
    pub(super) fn window(&self) -> usize {
        self.window
    }

    /// The bytes a second that may be repeated early. During an outage the rate is at its minimum,
    /// but it is restored as soon as the link is back. The same applies during a standing queue,
    /// which would otherwise grow for a whole round while each cut took effect.
    pub(super) fn repeat_rate(&self, now: Duration) -> usize {
        let is_blocked = now > self.echoed_at + OUTAGE || self.queued >= STANDING_QUEUE;
        if is_blocked { MIN_REPEAT_RATE } else { self.repeat_rate }
    }

    pub(super) fn on_sent(&mut self, in_flight: usize, repeated_bytes: usize) {
        self.round.peak_in_flight = self.round.peak_in_flight.max(in_flight);
        self.round.repeated_bytes += repeated_bytes;
    }

    pub(super) fn on_acked(&mut self, sent_at: Duration, bytes: usize) {
        if sent_at >= self.round.started_at {
            self.round.outcomes.acked_bytes += bytes;
        }
    }

    pub(super) fn on_lost(&mut self, sent_at: Duration, bytes: usize) {
        if sent_at >= self.round.started_at {
            self.round.outcomes.lost_bytes += bytes;
        }
    }

    /// Takes the round trip of a packet that is newer than any that was echoed before.
    pub(super) fn on_echo(&mut self, now: Duration, sent_at: Duration, round_trip: Duration) {
        // What was lost in an outage says nothing about the capacity of the link.
        if now > std::mem::replace(&mut self.echoed_at, now) + OUTAGE {
            (self.round, self.outcomes) = (Round::starting(now), Outcomes::default());
        }
        if now >= self.base_until {
            (self.base, self.base_until) = ([round_trip, self.base[0]], now + BASE_LIFETIME);
        }
        self.base[0] = self.base[0].min(round_trip);
        let base = self.base[0].min(self.base[1]);
        let waited = round_trip - base;
        self.queued = if waited > QUEUE_DELAY { self.queued + waited } else { Duration::ZERO };
        let round = &mut self.round;
        if sent_at < round.started_at {
            return;
        }
        let least = round.least_round_trip.map_or(round_trip, |least| least.min(round_trip));
        (round.samples, round.least_round_trip) = (round.samples + 1, Some(least));
        if round.samples >= ROUND_SAMPLES && sent_at >= round.started_at + ROUND_LENGTH {
            let Outcomes { acked_bytes, lost_bytes } = round.outcomes;
            let delay = if 2 * lost_bytes > acked_bytes { SHORT_QUEUE_DELAY } else { QUEUE_DELAY };
            self.end_round(now, least > base + delay);
        }
    }

    fn end_round(&mut self, now: Duration, has_queue: bool) {
        let round = std::mem::replace(&mut self.round, Round::starting(now));
        let is_overflowing = self.is_most_lost(&round.outcomes);
        if !has_queue && !is_overflowing {
            self.window = (self.window + (self.window / 8).max(KIB)).min(MAX_WINDOW);
            let growth = (self.repeat_rate / 4).max(KIB);
            self.repeat_rate = (self.repeat_rate + growth).min(MAX_REPEAT_RATE);
            return;
        }
        // Both cuts start from what was really sent, which can be far below the limits.
        let Outcomes { acked_bytes, lost_bytes } = round.outcomes;
        let percent_arrived =
            (100 * acked_bytes as u64).checked_div((acked_bytes + lost_bytes) as u64);
        let percent_arrived = percent_arrived.unwrap_or(100) as usize;
        let lasted_ms = now.saturating_sub(round.started_at).as_millis().max(1);
        let repeated =
            (1000 * round.repeated_bytes as u128 / lasted_ms).min(self.repeat_rate as u128);
        self.repeat_rate = (repeated as usize * percent_arrived / 200).max(MIN_REPEAT_RATE);
        let least = if lost_bytes > 0 { MIN_WINDOW } else { MIN_WINDOW_WITHOUT_LOSS };
        if round.peak_in_flight > least {
            let cut = round.peak_in_flight.min(self.window) * percent_arrived / 100 * 3 / 4;
            self.window = self.window.min(cut.max(least));
        }
    }

    /// A bottleneck with a very short queue adds no delay, and shows only by dropping most packets.
    fn is_most_lost(&mut self, round: &Outcomes) -> bool {
        self.outcomes.acked_bytes += round.acked_bytes;
        self.outcomes.lost_bytes += round.lost_bytes;
        if self.outcomes.acked_bytes + self.outcomes.lost_bytes < LOSS_SAMPLE_BYTES {
            return false;
        }
        let Outcomes { acked_bytes, lost_bytes } = std::mem::take(&mut self.outcomes);
        lost_bytes > acked_bytes
    }
}
