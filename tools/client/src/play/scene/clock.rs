//! How far the picture has come from one step toward the next.

/// How many steps motion runs on by, at most, while the next is late.
const MAX_OVERRUN: f32 = 1.5;

/// It goes by when steps really come, so a slow simulation looks slow and stays smooth.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    arrived: f64,
    /// The seconds that a step has lately taken.
    interval: f32,
    /// Whether another step is sure to come.
    pub(super) is_running: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self { arrived: 0.0, interval: 0.1, is_running: true }
    }
}

impl Clock {
    /// A change of view, or a patch to the same step, says nothing of the pace.
    pub(super) fn note_step(&mut self, now: f64, is_later: bool) {
        if !is_later {
            self.arrived = now;
            return;
        }
        // One long gap is a late turn, and not a new pace.
        let gap = ((now - self.arrived) as f32).clamp(0.004, (2.0 * self.interval).min(2.0));
        (self.arrived, self.interval) = (now, self.interval + 0.25 * (gap - self.interval));
    }

    /// From 0 to 1 over a step, and then easing to a stop.
    pub(super) fn phase(&self, now: f64) -> f32 {
        let phase = (now - self.arrived) as f32 / self.interval;
        let overrun = if self.is_running { MAX_OVERRUN } else { 0.0 };
        phase.min(1.0) + overrun * (1.0 - (-(phase - 1.0).max(0.0) / MAX_OVERRUN).exp())
    }
}
