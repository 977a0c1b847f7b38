//! Planning jobs: independent readings of the world, made in parallel before it changes.

use super::context::Moment;
use super::{Kernels, Workers};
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
    is_small: bool,
    jobs: Vec<Box<dyn FnOnce() + Send + 'a>>,
}

impl<'a, I: Sync> Jobs<'a, I> {
    pub(super) fn new(moment: Moment, workers: &'a Workers, input: &'a I) -> Self {
        Self { moment, workers, input, is_small: false, jobs: Vec::new() }
    }

    /// Says whether the jobs are too small to be worth handing to other threads.
    pub fn small(self, is_small: bool) -> Self {
        Self { is_small, ..self }
    }

    /// Adds a job, which fills in `output`.
    pub fn job<O: Send>(
        mut self,
        name: &'static str,
        output: &'a mut O,
        job: fn(&JobCtx, &I, &mut O),
    ) -> Self {
        let (workers, input) = (self.workers, self.input);
        let cx = JobCtx { moment: self.moment, name, workers };
        let mut work = move || workers.timed(name, || job(&cx, input, output));
        if self.is_small {
            work()
        } else {
            self.jobs.push(Box::new(work))
        }
        self
    }

    /// Runs them all, in any order, and waits for them.
    pub fn run(self) {
        self.workers.map(self.jobs.into_iter(), |job| job());
    }
}

/// The context of one planning job.
#[derive(Debug)]
pub struct JobCtx<'a> {
    moment: Moment,
    name: &'static str,
    workers: &'a Workers,
}

impl JobCtx<'_> {
    /// Game time.
    pub fn tick(&self) -> u64 {
        self.moment.tick
    }

    /// See [`TickCtx::kernels`](crate::TickCtx::kernels).
    pub fn kernels(&self) -> Kernels {
        self.workers.kernels()
    }

    /// Runs `work` on each item in parallel.
    pub fn each<T: Send>(&self, items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
        self.workers.map(items.into_iter(), work);
    }

    /// This job's random stream for a key.
    pub fn rng(&self, key: u64) -> SimRng {
        self.moment.rng(self.name, key)
    }
}
