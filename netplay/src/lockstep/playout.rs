//! The jitter buffer, which decides when a client runs each turn that it holds.
//!
//! A turn is scheduled for the time that the host sent it, plus the 98th percentile of recent
//! delays. Steps stretch or shrink a little toward that schedule, so play stays even and a clock
//! that drifts builds up no backlog.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx_engine::{HORIZON, Turn};

use crate::shared::turn_log::size;

/// How long a turn of median lateness is held, at least and at most. At the least, the next can
/// be lost twice unnoticed.
const BUFFER: (Duration, Duration) = (Duration::from_millis(50), Duration::from_millis(400));
/// The share of recent turns that the buffer covers, and the margin that it adds.
const COVERED_PERCENT: usize = 98;
const MARGIN: Duration = Duration::from_millis(10);
const SAMPLES: usize = 300;
/// A turn this much later than the link is long was caught in an outage, and so were those that
/// come with it. They say nothing of jitter.
const OUTAGE: Duration = Duration::from_millis(500);
const BURST: Duration = Duration::from_millis(100);
/// A step further than this from its place goes there at once.
const MAX_GLIDE: Duration = Duration::from_millis(300);
/// The most that may wait to be played.
const MAX_HELD_BYTES: usize = 128 << 20;

#[derive(Default)]
pub(crate) struct Playout {
    turns: VecDeque<Held>,
    bytes: usize,
    /// How long recent turns took to come.
    transits: VecDeque<Duration>,
    distrusts_until: Duration,
    buffer: Duration,
    /// The host's time of the last turn that came on this link.
    last_due_ms: Option<u64>,
    /// When the last turn was to be played.
    last: Option<Duration>,
    /// Since when a turn has been due and missing.
    starved_at: Option<Duration>,
    stalled: Duration,
}

struct Held {
    turn: Turn,
    place: Duration,
    /// How long after the one before the host sent it.
    gap: Option<Duration>,
}

impl Playout {
    /// Takes a turn that the host sent at `due_ms` by its clock, which is `sent` by this one.
    pub(crate) fn push(
        &mut self,
        now: Duration,
        turn: Turn,
        due_ms: u64,
        sent: Duration,
        round_trip: Duration,
    ) -> Result<(), String> {
        let (sent, one_way) = (sent.min(now), round_trip / 2);
        if now - sent > one_way + OUTAGE {
            self.distrusts_until = now + BURST;
        } else if now >= self.distrusts_until {
            self.transits.drain(..self.transits.len().saturating_sub(SAMPLES - 1));
            self.transits.push_back(now - sent);
        }
        let (median, tail) = self.percentiles().unwrap_or((one_way, one_way));
        self.buffer = (tail + MARGIN).saturating_sub(median).clamp(BUFFER.0, BUFFER.1);
        let gap = self.last_due_ms.replace(due_ms).and_then(|last| due_ms.checked_sub(last));
        self.hold(
            now,
            Held { turn, place: sent + median + self.buffer, gap: gap.map(Duration::from_millis) },
        )
    }

    /// Takes a turn to play at once.
    pub(crate) fn push_overdue(&mut self, now: Duration, turn: Turn) -> Result<(), String> {
        self.hold(now, Held { turn, place: now, gap: None })
    }

    fn hold(&mut self, now: Duration, held: Held) -> Result<(), String> {
        self.stop_waiting(now);
        self.bytes += size(&held.turn);
        if self.bytes > MAX_HELD_BYTES {
            return Err(format!("it is more than {} MiB of turns ahead", MAX_HELD_BYTES >> 20));
        }
        self.turns.push_back(held);
        Ok(())
    }

    /// The median transit, and one near the longest. The two longest never count, so that a single
    /// hiccup does not deepen the buffer.
    fn percentiles(&self) -> Option<(Duration, Duration)> {
        let mut transits = Vec::from(self.transits.clone());
        let count = transits.len();
        let middle = count.checked_sub(1)? / 2;
        let median = *transits.select_nth_unstable(middle).1;
        let tail = (count * COVERED_PERCENT / 100).min(count.saturating_sub(3));
        Some((median, *transits.select_nth_unstable(tail).1))
    }

    /// When there is next something to do: play a turn, or notice that it is missing.
    pub(crate) fn next_wake(&self, period: Duration) -> Option<Duration> {
        let Some(Held { place, gap, .. }) = self.turns.front() else {
            return self.last.filter(|_| self.starved_at.is_none()).map(|last| last + period);
        };
        let Some((last, gap)) = self.last.zip(*gap) else { return Some(*place) };
        let even = last.saturating_add(gap);
        let nudge = (place.abs_diff(even) / 4).min(gap / 10);
        Some(match *place {
            place if place.abs_diff(even) > MAX_GLIDE => place,
            place if place > even => even + nudge,
            _ => even - nudge,
        })
    }

    /// The turn to play now, if one is due and here, and whether it is about on time.
    pub(crate) fn poll(&mut self, now: Duration, period: Duration) -> Option<(Turn, bool)> {
        let due = self.next_wake(period).filter(|&due| due <= now)?;
        let Some(Held { turn, place, .. }) = self.pop() else {
            // Not from `due`: time that this client spent on its own step is not a stall.
            self.starved_at = Some(now);
            return None;
        };
        self.last = Some(due);
        Some((turn, now < place + HORIZON))
    }

    /// Takes out the turns up to this step, unplayed.
    pub(crate) fn skip_to(&mut self, step: u64) -> Vec<Turn> {
        self.last = None;
        let count = self.turns.iter().take_while(|held| held.turn.step <= step).count();
        (0..count).filter_map(|_| self.pop()).map(|held| held.turn).collect()
    }

    pub(crate) fn clear(&mut self, now: Duration) {
        self.stop_waiting(now);
        self.skip_to(u64::MAX);
        self.last_due_ms = None;
    }

    /// Forgets the delays of the old link.
    pub(crate) fn change_link(&mut self) {
        self.transits.clear();
        self.last_due_ms = None;
    }

    fn pop(&mut self) -> Option<Held> {
        self.turns.pop_front().inspect(|held| self.bytes -= size(&held.turn))
    }

    /// Ends a stall, if there is one.
    pub(crate) fn stop_waiting(&mut self, now: Duration) {
        self.stalled += self.starved_at.take().map_or(Duration::ZERO, |at| now.saturating_sub(at));
    }

    pub(crate) fn held(&self) -> usize {
        self.turns.len()
    }

    pub(crate) fn buffer(&self) -> Duration {
        self.buffer
    }

    pub(crate) fn stalled(&self) -> Duration {
        self.stalled
    }
}
