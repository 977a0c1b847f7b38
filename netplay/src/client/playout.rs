//! When a client plays the turns that it holds.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx_engine::{Stamped, Turn};

/// How long a turn that comes on time is held, so that the next can be lost twice unnoticed.
const JITTER_BUFFER: Duration = Duration::from_millis(50);
/// The most that may wait to be played.
const MAX_HELD_BYTES: usize = 128 << 20;

/// Plays turns a period apart, and holds none longer than the jitter buffer. The first rule
/// smooths late arrivals, and the second catches up.
#[derive(Default)]
pub(super) struct Playout {
    /// Each with when it arrived.
    turns: VecDeque<(Duration, Turn)>,
    bytes: usize,
    /// The last turn's place on the clock.
    last: Option<Duration>,
    /// Since when a turn has been due and missing.
    starved_at: Option<Duration>,
    stalled: Duration,
}

impl Playout {
    pub(super) fn push(&mut self, now: Duration, turn: Turn) -> Result<(), String> {
        self.stop_waiting(now);
        self.bytes += size(&turn);
        if self.bytes > MAX_HELD_BYTES {
            return Err(format!("it is more than {} MiB of turns ahead", MAX_HELD_BYTES >> 20));
        }
        self.turns.push_back((now, turn));
        Ok(())
    }

    /// When there is next something to do: play a turn, or notice that it is missing.
    pub(super) fn next_wake(&self, period: Duration) -> Option<Duration> {
        let on_clock = self.last.map(|last| last + period);
        match self.turns.front() {
            Some((arrived, _)) => {
                Some(on_clock.unwrap_or(Duration::MAX).min(*arrived + JITTER_BUFFER))
            }
            None => on_clock.filter(|_| self.starved_at.is_none()),
        }
    }

    /// The turn to play now, if one is due and here.
    pub(super) fn poll(&mut self, now: Duration, period: Duration) -> Option<Turn> {
        let due = self.next_wake(period).filter(|&due| due <= now)?;
        let Some((arrived, turn)) = self.turns.pop_front() else {
            // Not from `due`: time that this client spent on its own step is not a stall.
            self.starved_at = Some(now);
            return None;
        };
        self.bytes -= size(&turn);
        // After a stall the clock starts afresh, with a full buffer.
        self.last = Some(if arrived > due { arrived + JITTER_BUFFER } else { due });
        Some(turn)
    }

    /// Ends a stall, if there is one.
    pub(super) fn stop_waiting(&mut self, now: Duration) {
        self.stalled += self.starved_at.take().map_or(Duration::ZERO, |at| now.saturating_sub(at));
    }

    pub(super) fn held(&self) -> usize {
        self.turns.len()
    }

    pub(super) fn stalled(&self) -> Duration {
        self.stalled
    }
}

fn size(turn: &Turn) -> usize {
    let commands = turn.commands.iter().map(|c| size_of::<Stamped>() + c.command.size());
    size_of::<(Duration, Turn)>() + commands.sum::<usize>()
}
