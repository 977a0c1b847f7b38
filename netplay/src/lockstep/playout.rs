//! The jitter buffer, which decides when a client runs each turn that it holds.
//!
//! A turn is scheduled for the time that the host sent it, plus the 98th percentile of recent
//! delays. The interval between steps is adjusted slightly toward that schedule, so play stays even
//! and a clock that drifts builds up no backlog.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx_engine::{HORIZON, Turn};

use crate::Failure;
use crate::connection::channel::Clock;
use crate::shared::turn_log::size;

/// The minimum and maximum time for which a turn with the median delay is buffered. Even at the
/// minimum, a turn can be lost twice without a stall.
const BUFFER: (Duration, Duration) = (Duration::from_millis(50), Duration::from_millis(400));
/// The percentile of recent delays that the buffer covers, and the margin that is added to it.
const COVERED_PERCENT: usize = 98;
const MARGIN: Duration = Duration::from_millis(10);
const SAMPLES: usize = 300;
/// A turn that takes this much longer than the one-way delay was held up by an outage, as were the
/// turns that arrive within `BURST` of it. They are not used to measure jitter.
const OUTAGE: Duration = Duration::from_millis(500);
const BURST: Duration = Duration::from_millis(100);
/// A step that is further than this from its scheduled time jumps there, instead of being eased
/// toward it.
const MAX_SMOOTHED_ERROR: Duration = Duration::from_millis(300);
/// The limit on the total size of the buffered turns.
const MAX_HELD_BYTES: usize = 128 << 20;

#[derive(Default)]
pub(crate) struct Playout {
    turns: VecDeque<Held>,
    bytes: usize,
    /// The transit times of recent turns.
    transits: VecDeque<Duration>,
    skips_samples_until: Duration,
    buffer: Duration,
    /// The host's time stamp on the last turn that arrived on this link.
    last_due_ms: Option<u64>,
    /// When the last turn was to be played.
    last: Option<Duration>,
}

struct Held {
    turn: Turn,
    scheduled_at: Duration,
    /// The time between this turn and the previous one, by the host's clock.
    gap: Option<Duration>,
}

impl Playout {
    /// Buffers a turn that the host sent at `due_ms` by its own clock.
    pub(crate) fn push(
        &mut self,
        now: Duration,
        turn: Turn,
        due_ms: u64,
        host: &Clock,
    ) -> Result<(), Failure> {
        let (sent, one_way) = (host.local_time(now, due_ms).min(now), host.round_trip() / 2);
        if now - sent > one_way + OUTAGE {
            self.skips_samples_until = now + BURST;
        } else if now >= self.skips_samples_until {
            self.transits.drain(..self.transits.len().saturating_sub(SAMPLES - 1));
            self.transits.push_back(now - sent);
        }
        let (median, tail) = self.percentiles().unwrap_or((one_way, one_way));
        self.buffer = (tail + MARGIN).saturating_sub(median).clamp(BUFFER.0, BUFFER.1);
        let gap = self.last_due_ms.replace(due_ms).and_then(|last| due_ms.checked_sub(last));
        let scheduled_at = sent + median + self.buffer;
        self.hold(Held { turn, scheduled_at, gap: gap.map(Duration::from_millis) })
    }

    /// Takes a turn to play at once.
    pub(crate) fn push_overdue(&mut self, now: Duration, turn: Turn) -> Result<(), Failure> {
        self.hold(Held { turn, scheduled_at: now, gap: None })
    }

    fn hold(&mut self, held: Held) -> Result<(), Failure> {
        self.bytes += size(&held.turn);
        if self.bytes > MAX_HELD_BYTES {
            let most = MAX_HELD_BYTES >> 20;
            return Err(Failure::HostLost(format!("it is more than {most} MiB of turns ahead")));
        }
        self.turns.push_back(held);
        Ok(())
    }

    /// Returns the median transit time and a high percentile. The two longest times never count, so
    /// that a single delay spike does not lengthen the buffer.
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
        let Some(Held { scheduled_at, gap, .. }) = self.turns.front() else {
            return self.last.map(|last| last + period);
        };
        let Some((last, gap)) = self.last.zip(*gap) else { return Some(*scheduled_at) };
        let even = last.saturating_add(gap);
        let nudge = (scheduled_at.abs_diff(even) / 4).min(gap / 10);
        Some(match *scheduled_at {
            scheduled_at if scheduled_at.abs_diff(even) > MAX_SMOOTHED_ERROR => scheduled_at,
            scheduled_at if scheduled_at > even => even + nudge,
            _ => even - nudge,
        })
    }

    /// Returns the next turn if it is due and has arrived, and whether it is roughly on time.
    pub(crate) fn poll(&mut self, now: Duration, period: Duration) -> Option<(Turn, bool)> {
        let due = self.next_wake(period).filter(|&due| due <= now)?;
        let Held { turn, scheduled_at, .. } = self.pop()?;
        self.last = Some(due);
        Some((turn, now < scheduled_at + HORIZON))
    }

    /// Removes and returns the turns up to this step, without playing them.
    pub(crate) fn skip_to(&mut self, step: u64) -> Vec<Turn> {
        self.last = None;
        let count = self.turns.iter().take_while(|held| held.turn.step <= step).count();
        (0..count).filter_map(|_| self.pop()).map(|held| held.turn).collect()
    }

    pub(crate) fn clear(&mut self) {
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

    pub(crate) fn held(&self) -> usize {
        self.turns.len()
    }

    pub(crate) fn buffer(&self) -> Duration {
        self.buffer
    }
}
