//! Rate control for the views that are sent to one member.
//!
//! Queueing delay shows a link's capacity, and random loss does not. So the rate falls when
//! acknowledgements are late or missing, and otherwise rises slowly.

use std::collections::VecDeque;
use std::time::Duration;

/// The minimum and maximum rate in bytes per second, including the shards' overhead. The rest of
/// 100 KB/s is for the transport's headers.
const RATE: (f64, f64) = (6_000.0, 80_000.0);
/// What each promptly acknowledged view adds to the rate, and the factor by which a queue reduces
/// it.
const RATE_INCREASE: f64 = 400.0;
const BACKOFF_FACTOR: f64 = 0.7;
/// An acknowledgement is late if it takes this much longer than the quickest of the recent ones.
const LATE: Duration = Duration::from_millis(120);
const RECENT: usize = 300;
/// The rate falls only after this many late acknowledgements in a row, since a single one may be
/// due to a slow step.
const LATE_IN_A_ROW: u32 = 3;
/// The rate also falls if no acknowledgement comes for this much longer than the shortest delay.
const SILENCE: Duration = Duration::from_millis(600);
const BACKOFF_INTERVAL: Duration = Duration::from_millis(700);
/// How many seconds of credit can be saved up for one view.
const MAX_BURST_SECONDS: f64 = 0.12;

#[derive(Default)]
pub(super) struct Throttle {
    rate: f64,
    credit: f64,
    at: Duration,
    /// The views that are not acknowledged, and when each was sent.
    sent: VecDeque<(u32, Duration)>,
    delays: VecDeque<Duration>,
    late: u32,
    backed_off_at: Duration,
}

impl Throttle {
    pub(super) fn new(now: Duration) -> Self {
        let (rate, credit) = (RATE.1, RATE.1 * MAX_BURST_SECONDS);
        Self { rate, credit, at: now, backed_off_at: now, ..Self::default() }
    }

    /// Returns the byte budget for a view now, or `None` while earlier views have overdrawn the
    /// credit.
    pub(super) fn budget(&mut self, now: Duration) -> Option<usize> {
        let earned = now.saturating_sub(std::mem::replace(&mut self.at, now)).as_secs_f64();
        self.credit = (self.credit + earned * self.rate).min(self.rate * MAX_BURST_SECONDS);
        let quickest = self.delays.iter().min();
        if self.sent.front().zip(quickest).is_some_and(|(it, usual)| now > it.1 + *usual + SILENCE)
        {
            self.back_off(now);
        }
        (self.credit > 0.0).then_some(self.credit as usize)
    }

    pub(super) fn spend(&mut self, now: Duration, view: u32, bytes: usize) {
        // The debt is capped, because a map is sent only once and should not freeze the picture for
        // seconds.
        self.credit = (self.credit - bytes as f64).max(-self.rate / 2.0);
        self.sent.drain(..self.sent.len().saturating_sub(RECENT));
        self.sent.push_back((view, now));
    }

    pub(super) fn acknowledge(&mut self, now: Duration, seen: u32) {
        let newest = std::iter::from_fn(|| self.sent.pop_front_if(|it| it.0 <= seen)).last();
        let Some(delay) = newest.map(|(_, at)| now.saturating_sub(at)) else { return };
        self.delays.drain(..self.delays.len().saturating_sub(RECENT));
        self.delays.push_back(delay);
        let is_late = self.delays.iter().any(|&quick| delay > quick + LATE);
        self.late = if is_late { self.late + 1 } else { 0 };
        match self.late {
            0 => self.rate = (self.rate + RATE_INCREASE).min(RATE.1),
            LATE_IN_A_ROW.. => self.back_off(now),
            _ => {}
        }
    }

    fn back_off(&mut self, now: Duration) {
        if now >= self.backed_off_at + BACKOFF_INTERVAL {
            (self.rate, self.backed_off_at) = ((self.rate * BACKOFF_FACTOR).max(RATE.0), now);
        }
    }
}
