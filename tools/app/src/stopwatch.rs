//! What each phase of the step has lately taken.

use std::time::{Duration, Instant};

use phalanx_engine::Workers;

const PERIOD: Duration = Duration::from_secs(1);

pub struct Stopwatch {
    workers: Workers,
    /// When the totals were last read, what they were, and how many steps have run since.
    read_at: Instant,
    totals: Vec<(&'static str, Duration)>,
    steps: u32,
}

impl Stopwatch {
    /// It finds no phases unless the workers are profiled.
    pub fn new(workers: Workers) -> Self {
        Self { totals: workers.phases(), workers, read_at: Instant::now(), steps: 0 }
    }

    /// About once a second, it returns the mean of each phase since it last did.
    pub fn note_step(&mut self) -> Option<Vec<(&'static str, Duration)>> {
        self.steps += 1;
        if self.read_at.elapsed() < PERIOD {
            return None;
        }
        let Self { totals, steps, .. } = std::mem::replace(self, Self::new(self.workers.clone()));
        let before = totals.iter().map(|phase| phase.1).chain(std::iter::repeat(Duration::ZERO));
        Some(
            self.totals
                .iter()
                .zip(before)
                .map(|(&(name, total), before)| (name, (total - before) / steps))
                .collect(),
        )
    }
}
