//! Measuring the recent time of each phase of the step.

use std::time::{Duration, Instant};

use phalanx_engine::Workers;

const PERIOD: Duration = Duration::from_secs(1);

/// Averages the time of each phase of the step over about a second.
pub struct Stopwatch {
    workers: Workers,
    /// When the totals were last read, what they were, and how many steps have run since.
    read_at: Instant,
    totals: Vec<(&'static str, Duration)>,
    steps: u32,
}

impl Stopwatch {
    /// Creates a stopwatch. It reports no phases unless the workers are profiled.
    pub fn new(workers: Workers) -> Self {
        Self { totals: workers.phases(), workers, read_at: Instant::now(), steps: 0 }
    }

    /// Counts one step. About once a second, it returns each phase's mean time since the last
    /// result.
    pub fn note_step(&mut self) -> Option<Vec<(&'static str, Duration)>> {
        self.steps += 1;
        if self.read_at.elapsed() < PERIOD {
            return None;
        }
        let Self { totals, steps, .. } = std::mem::replace(self, Self::new(self.workers.clone()));
        let before = totals.iter().map(|phase| phase.1).chain(std::iter::repeat(Duration::ZERO));
        let phases = self.totals.iter().zip(before);
        Some(phases.map(|(&(name, total), before)| (name, (total - before) / steps)).collect())
    }
}
