//! Planning jobs: independent read-only passes over the world, run in parallel before it changes.

use super::tick_info::TickInfo;
use super::workers::Task;
use super::{Kernels, Workers};
use crate::SimRng;

/// A set of planning jobs, started by [`TickCtx::jobs`](crate::TickCtx::jobs).
///
/// A job is a plain function, so it captures nothing: it reads the shared input and writes its
/// own output, and cannot see what another job is writing.
#[must_use = "jobs do nothing until they are run"]
pub struct Jobs<'a, I, L = fn(usize)> {
    tick_info: TickInfo,
    workers: &'a Workers,
    input: &'a I,
    is_small: bool,
    count: usize,
    /// Runs the job with the given number. This closure owns all of the jobs, so none needs a box.
    list: L,
}

impl<'a, I> Jobs<'a, I> {
    pub(super) fn new(tick_info: TickInfo, workers: &'a Workers, input: &'a I) -> Self {
        Self { tick_info, workers, input, is_small: false, count: 0, list: drop }
    }
}

impl<'a, I: Sync, L: Fn(usize) + Sync> Jobs<'a, I, L> {
    /// Sets whether the jobs are too small to be worth running on other threads.
    pub fn small(self, is_small: bool) -> Self {
        Self { is_small, ..self }
    }

    /// Adds a job, which fills in `output`.
    pub fn job<O: Send>(
        self,
        name: &'static str,
        output: &'a mut O,
        job: fn(&JobCtx, &I, &mut O),
    ) -> Jobs<'a, I, impl Fn(usize) + Sync> {
        let Self { tick_info, workers, input, is_small, count, list: earlier } = self;
        let cx = JobCtx { tick_info, name, workers };
        let work = move |output: &mut O| workers.timed(name, || job(&cx, input, output));
        let waiting = if is_small {
            work(output);
            None
        } else {
            Some(Task::new(output))
        };
        let list = move |number| match &waiting {
            Some(task) if number == count => task.run(&work),
            _ => earlier(number),
        };
        Jobs { tick_info, workers, input, is_small, count: count + usize::from(!is_small), list }
    }

    /// Runs them all, in any order, and waits for them.
    pub fn run(self) {
        self.workers.map(0..self.count, self.list);
    }
}

/// The context of one planning job.
#[derive(Debug)]
pub struct JobCtx<'a> {
    tick_info: TickInfo,
    name: &'static str,
    workers: &'a Workers,
}

impl JobCtx<'_> {
    /// Game time.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick_info.tick
    }

    /// See [`TickCtx::kernels`](crate::TickCtx::kernels).
    #[inline]
    pub fn kernels(&self) -> Kernels {
        self.workers.kernels()
    }

    /// Runs `work` on each item in parallel.
    pub fn each<T: Send>(&self, items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
        self.workers.map(items.into_iter(), work);
    }

    /// This job's random stream for a key.
    pub fn rng(&self, key: u64) -> SimRng {
        self.tick_info.rng(self.name, key)
    }
}
