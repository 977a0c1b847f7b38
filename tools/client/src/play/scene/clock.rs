//! The interpolation clock, which tracks the progress from one step toward the next.

/// The most steps by which motion is extrapolated while the next step is late.
const MAX_OVERRUN: f32 = 1.5;

/// Times the interpolation from the steps' actual arrival times, so that a slow simulation looks
/// slow but stays smooth.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    arrived: f64,
    /// The smoothed time between steps, in seconds.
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
    /// Records that a snapshot arrived. The interval is updated only for a later step, because a
    /// change of view or a repair of the same step says nothing about the step rate.
    pub(super) fn note_step(&mut self, now: f64, is_later: bool) {
        if !is_later {
            self.arrived = now;
            return;
        }
        // Clamp the gap, because one long gap means a late turn and not a new step rate.
        let gap = ((now - self.arrived) as f32).clamp(0.004, (2.0 * self.interval).min(2.0));
        (self.arrived, self.interval) = (now, self.interval + 0.25 * (gap - self.interval));
    }

    /// The progress through the step. It rises from 0 to 1, and then eases to a stop if the next
    /// step is late.
    pub(super) fn phase(&self, now: f64) -> f32 {
        let phase = (now - self.arrived) as f32 / self.interval;
        let overrun = if self.is_running { MAX_OVERRUN } else { 0.0 };
        phase.min(1.0) + overrun * (1.0 - (-(phase - 1.0).max(0.0) / MAX_OVERRUN).exp())
    }
}
