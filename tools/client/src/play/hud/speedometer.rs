//! Measures the speed at which the match actually runs.

use std::collections::VecDeque;

use phalanx_engine::{Frame, Game};
use phalanx_sim::SpaceWar;

const WINDOW_SECONDS: f64 = 3.0;

/// The arrival times of the recent steps, since the speed setting last changed.
#[derive(Default)]
pub(in crate::play) struct Speedometer {
    steps: VecDeque<(f64, u64)>,
    percent: u32,
}

impl Speedometer {
    pub(in crate::play) fn note(&mut self, frame: &Frame<SpaceWar>, now: f64) {
        if std::mem::replace(&mut self.percent, frame.speed().percent()) != self.percent {
            self.steps.clear();
        }
        self.steps.push_back((now, frame.step()));
        while self.steps.get(1).is_some_and(|(time, _)| now - time > WINDOW_SECONDS) {
            self.steps.pop_front();
        }
    }

    /// The measured speed as a multiple of normal speed, or `None` until there are enough samples.
    pub(in crate::play) fn actual(&self, now: f64) -> Option<f64> {
        let ((since, first), (until, last)) = (self.steps.front()?, self.steps.back()?);
        // Time spent waiting for the next step counts only beyond the first second.
        let seconds = until.max(now - 1.0) - since;
        (seconds > 1.0).then(|| {
            last.saturating_sub(*first) as f64 / seconds / f64::from(SpaceWar::STEPS_PER_SECOND)
        })
    }
}
