//! How fast one member's link takes views.
//!
//! Random loss says nothing of that, and a queue does. So the rate falls when acknowledgements come
//! late or not at all, and otherwise creeps up.

use std::collections::VecDeque;
use std::time::Duration;

/// Bytes a second, at least and at most, with the shards' own. The rest of 100 KB/s is for the
/// transport's headers.
const RATE: (f64, f64) = (6_000.0, 80_000.0);
/// What each view that comes in good time adds to it, and what a queue leaves of it.
const RISE: f64 = 400.0;
const FALL: f64 = 0.7;
/// An acknowledgement is late if it takes this much longer than the quickest of the recent ones.
const LATE: Duration = Duration::from_millis(120);
const RECENT: usize = 300;
/// This many in a row must be late, since one may only have met a slow step.
const LATE_IN_A_ROW: u32 = 3;
/// None at all for this much longer than the quickest is as bad.
const SILENCE: Duration = Duration::from_millis(600);
const FALL_EVERY: Duration = Duration::from_millis(700);
/// The most time's worth of bytes that is saved up for one view.
const MAX_SAVED: f64 = 0.12;

pub(super) struct Throttle {
    rate: f64,
    credit: f64,
    at: Duration,
    /// The views that are not acknowledged, and when each was sent.
    sent: VecDeque<(u32, Duration)>,
    delays: VecDeque<Duration>,
    late: u32,
    fell_at: Duration,
}

impl Throttle {
    pub(super) fn new(now: Duration) -> Self {
        let (rate, sent, delays) = (RATE.1, VecDeque::new(), VecDeque::new());
        Self { rate, credit: rate * MAX_SAVED, at: now, sent, delays, late: 0, fell_at: now }
    }

    /// The bytes that a view may have now, unless earlier ones are still being paid for.
    pub(super) fn budget(&mut self, now: Duration) -> Option<usize> {
        let earned = now.saturating_sub(std::mem::replace(&mut self.at, now)).as_secs_f64();
        self.credit = (self.credit + earned * self.rate).min(self.rate * MAX_SAVED);
        let quickest = self.delays.iter().min();
        if self.sent.front().zip(quickest).is_some_and(|(it, usual)| now > it.1 + *usual + SILENCE)
        {
            self.fall(now);
        }
        (self.credit > 0.0).then_some(self.credit as usize)
    }

    pub(super) fn spend(&mut self, now: Duration, view: u32, bytes: usize) {
        // A map is sent once, and is not worth seconds of a still picture.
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
            0 => self.rate = (self.rate + RISE).min(RATE.1),
            LATE_IN_A_ROW.. => self.fall(now),
            _ => {}
        }
    }

    fn fall(&mut self, now: Duration) {
        if now >= self.fell_at + FALL_EVERY {
            (self.rate, self.fell_at) = ((self.rate * FALL).max(RATE.0), now);
        }
    }
}
