//! The host's history of recent steps, used for lag compensation.

use std::any::Any;
use std::collections::VecDeque;
use std::time::Duration;

use crate::{Frame, Game};

/// The history covers this much wall time, but at most `MAX_STEPS` steps at high game speeds.
const HISTORY_DURATION: Duration = Duration::from_millis(1500);
const MAX_STEPS: usize = 64;

/// The lag compensation history: the data that [`Game::remember`] returned
/// for each step of the last 1.5 seconds.
#[derive(Default)]
pub struct Rewind {
    /// One entry for each step, ending at `latest`.
    history: VecDeque<Option<Box<dyn Any + Send + Sync>>>,
    latest: u64,
    pub(crate) is_off: bool,
}

impl Rewind {
    /// The data recorded for this step. A step outside the history is clamped to the nearest one in
    /// it.
    pub fn at<T: 'static>(&self, step: u64) -> Option<&T> {
        let last = self.history.len().checked_sub(1)?;
        let back = self.latest.saturating_sub(step).min(last as u64) as usize;
        self.history[last - back].as_ref()?.downcast_ref()
    }

    /// Adds a step, unless it is the latest already.
    pub(crate) fn record<G: Game>(&mut self, game: &G, frame: &Frame<G>) {
        if self.latest == frame.step && !self.history.is_empty() {
            return;
        }
        let step_period = frame.step_period();
        let steps = (HISTORY_DURATION.as_micros() / step_period.as_micros().max(1)) as usize;
        let kept = if self.is_off { 0 } else { steps.min(MAX_STEPS) };
        self.history.drain(..self.history.len().saturating_sub(kept));
        self.history.push_back(game.remember(&frame.world));
        self.latest = frame.step;
    }
}
