//! The simulation's thread pool.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::profile::{Profile, Timings};
use super::{Kernels, Span};
use crate::{HostRng, critical_path, spare};

/// The threads that run steps. Planners never use them. Clones share the threads.
#[derive(Clone, Debug)]
pub struct Workers {
    /// With no pool, all work runs on the calling thread.
    pool: Option<Arc<rayon::ThreadPool>>,
    kernels: Kernels,
    /// The seed of the next shuffle.
    shuffle: Option<Arc<AtomicU64>>,
    profile: Option<Arc<Profile>>,
}

const SHARES_PER_THREAD: usize = 128;

impl Workers {
    /// Starts this many threads, or one for each core if `threads` is zero.
    ///
    /// # Panics
    /// If the system will not start them.
    pub fn new(threads: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(if threads == 0 { cores() } else { threads })
            .thread_name(|index| format!("sim-worker-{index}"))
            .build()
            .expect("the system starts the worker threads");
        Self { pool: Some(Arc::new(pool)), ..Self::inline() }
    }

    /// Starts no threads, and runs each task in order on the thread that calls the step. This suits
    /// a test with many small simulations, in which switching threads costs more than stepping.
    pub fn inline() -> Self {
        Self { pool: None, kernels: Kernels::default(), shuffle: None, profile: None }
    }

    /// Starts parallel tasks in a random order and delays some, to flush out any dependence on
    /// their order.
    pub fn shuffled(self, seed: u64) -> Self {
        Self { shuffle: Some(Arc::new(seed.into())), ..self }
    }

    /// Limits the game to these vector instructions.
    pub fn with_kernels(self, kernels: Kernels) -> Self {
        Self { kernels, ..self }
    }

    /// The vector instructions that the game may use.
    #[inline]
    pub fn kernels(&self) -> Kernels {
        self.kernels
    }

    /// Times each phase of the step, for [`phases`](Self::phases).
    pub fn profiled(self) -> Self {
        Self { profile: Some(Arc::default()), ..self }
    }

    /// Like [`profiled`](Self::profiled), but also records a span for each task, until
    /// [`take_spans`](Self::take_spans) collects them.
    pub fn traced(self) -> Self {
        let profile = Profile::default();
        profile.timings().spans = Some(Vec::new());
        Self { profile: Some(Arc::new(profile)), ..self }
    }

    /// The tasks that have ended since the last call.
    pub fn take_spans(&self) -> Vec<Span> {
        let profile = self.profile.as_ref();
        profile.and_then(|it| it.timings().spans.as_mut().map(std::mem::take)).unwrap_or_default()
    }

    /// How many threads there are.
    #[inline]
    pub fn threads(&self) -> usize {
        self.pool.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    /// The time spent in each phase so far, summed over its tasks, in order of first use.
    pub fn phases(&self) -> Vec<(&'static str, Duration)> {
        self.profile.as_ref().map(|it| it.timings().totals.clone()).unwrap_or_default()
    }

    /// The time that the steps so far would have taken with unlimited threads. Only
    /// [profiled](Self::profiled) workers that have one thread measure it.
    pub fn critical_path(&self) -> Option<Duration> {
        Some(self.profile.as_ref()?.timings().critical_path).filter(|it| !it.is_zero())
    }

    /// Forgets all that has been timed so far.
    pub fn reset_timings(&self) {
        if let Some(profile) = &self.profile {
            let Timings { totals, spans, critical_path } = &mut *profile.timings();
            (*totals, *critical_path) = Default::default();
            spans.iter_mut().for_each(Vec::clear);
        }
    }

    /// Runs `work` on one of the pool's threads. Steps run inside it avoid a switch between
    /// threads, which is most of the cost of a very small step.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Runs `work` on every item in parallel, between two steps, and returns the results in order.
    pub fn each<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        self.install(|| self.map(items.into_iter(), &work))
    }

    /// Whether tasks can simply be called in turn.
    #[inline]
    fn is_serial(&self) -> bool {
        self.threads() == 1 && !critical_path::is_measuring()
    }

    /// Runs one step. If its phases are timed, and there is one thread, this also measures its
    /// critical path.
    pub(crate) fn step<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.install(|| match &self.profile {
            Some(profile) if self.threads() == 1 => {
                let (result, path) = critical_path::measure(work);
                profile.timings().critical_path += path;
                result
            }
            _ => work(),
        })
    }

    pub(crate) fn timed<R>(&self, name: &'static str, work: impl FnOnce() -> R) -> R {
        let Some(profile) = &self.profile else { return work() };
        let start = Instant::now();
        let result = work();
        profile.add(name, start);
        result
    }

    /// Runs `work` on every item, and returns the results in the order of the items.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        items: impl Iterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let is_lone = items.size_hint().1.is_some_and(|most| most <= 1) || self.is_serial();
        if is_lone && self.shuffle.is_none() {
            return items.map(work).collect();
        }
        spare::with_arena(|arena| {
            let list = bumpalo::collections::Vec::from_iter_in(items.map(Task::new), arena);
            let tasks = &list[..];
            self.for_each(tasks.len(), &|place| tasks[place].run(&work));
            list.into_iter().map(Task::result).collect()
        })
    }

    pub(crate) fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let (first, second) = (Task::new(first), Task::new(second));
        self.for_each(2, &|place| match place {
            0 => first.run(|work| work()),
            _ => second.run(|work| work()),
        });
        (first.result(), second.result())
    }

    /// This function is deliberately not generic. A copy of rayon's code for each caller would be a
    /// third of a game's compiled code.
    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        if self.pool.is_none() || critical_path::is_measuring() {
            return critical_path::each(count, &mut |place| work(place));
        }
        let Some(seed) = &self.shuffle else {
            // Tasks vary in size, so they are split into small batches that idle threads can steal.
            let share = count.div_ceil(SHARES_PER_THREAD * self.threads());
            return (0..count).into_par_iter().with_max_len(share).for_each(work);
        };
        let mut rng = HostRng::from_seed(seed.fetch_add(1, Ordering::Relaxed));
        let mut tasks = Vec::from_iter((0..count).map(|place| (place, rng.below(8))));
        rng.shuffle(&mut tasks);
        tasks.into_par_iter().with_max_len(1).for_each(|(place, delay_us)| {
            let start = Instant::now();
            while start.elapsed() < Duration::from_micros(delay_us.into()) {
                std::hint::spin_loop();
            }
            work(place);
        });
    }
}

/// A slot that holds an item until some thread processes it, and then holds the result.
pub(super) struct Task<T, R>(Mutex<(Option<T>, Option<R>)>);

impl<T, R> Task<T, R> {
    pub(super) fn new(item: T) -> Self {
        Self(Mutex::new((Some(item), None)))
    }

    pub(super) fn run(&self, work: impl FnOnce(T) -> R) {
        let (item, result) = &mut *self.0.lock().expect("only one thread takes it");
        *result = item.take().map(work);
    }

    fn result(self) -> R {
        self.0.into_inner().ok().and_then(|(_, result)| result).expect("it has run")
    }
}
