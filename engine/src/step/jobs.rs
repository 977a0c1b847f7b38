//! Planning jobs: independent readings of the world, made in parallel before it changes.

use super::Workers;
use super::context::Moment;
use crate::SimRng;

/// A set of planning jobs, started by [`TickCtx::jobs`](crate::TickCtx::jobs).
///
/// A job is a plain function, so it captures nothing: it reads the shared input and writes its
/// own output, and cannot see what another job is writing.
#[must_use = "jobs do nothing until they are run"]
pub struct Jobs<'a, I> {
    moment: Moment,
    workers: &'a Workers,
    input: &'a I,
    jobs: Vec<Box<dyn FnOnce() + Send + 'a>>,
}

impl<'a, I: Sync> Jobs<'a, I> {
    pub(super) fn new(moment: Moment, workers: &'a Workers, input: &'a I) -> Self {
        Self { moment, workers, input, jobs: Vec::new() }
    }

    /// Adds a job, which fills in `output`.
    pub fn job<O: Send>(
        mut self,
        name: &'static str,
        output: &'a mut O,
        job: fn(&JobCtx, &I, &mut O),
    ) -> Self {
        let (cx, workers, input) = (JobCtx { moment: self.moment, name }, self.workers, self.input);
        self.jobs.push(Box::new(move || workers.timed(name, || job(&cx, input, output))));
        self
    }

    /// Runs them all, in any order, and waits for them.
    pub fn run(self) {
        self.workers.map(self.jobs, |job| job());
    }
}

/// The context of one planning job.
#[derive(Debug)]
pub struct JobCtx {
    moment: Moment,
    name: &'static str,
}

impl JobCtx {
    /// Game time.
    pub fn tick(&self) -> u64 {
        self.moment.tick
    }

    /// This job's random stream for a key.
    pub fn rng(&self, key: u64) -> SimRng {
        self.moment.rng(self.name, key)
    }
}
