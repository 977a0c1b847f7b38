//! The simulation's thread pool.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::HostRng;

/// The threads that run steps. Planners never use them. Clones share the threads.
#[derive(Clone, Debug)]
pub struct Workers {
    pool: Arc<rayon::ThreadPool>,
    /// The seed of the next shuffle.
    shuffle: Option<Arc<AtomicU64>>,
    phases: Option<Arc<Mutex<Vec<Phase>>>>,
}

type Phase = (&'static str, Duration);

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
        Self { pool: Arc::new(pool), shuffle: None, phases: None }
    }

    /// Starts parallel tasks in a random order and delays some, to flush out any dependence on
    /// their order.
    pub fn shuffled(self, seed: u64) -> Self {
        Self { shuffle: Some(Arc::new(seed.into())), ..self }
    }

    /// Times each phase of the step, for [`phases`](Self::phases).
    pub fn profiled(self) -> Self {
        Self { phases: Some(Arc::default()), ..self }
    }

    /// How many threads there are.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The time spent in each phase so far, summed over its tasks, in order of first use.
    pub fn phases(&self) -> Vec<(&'static str, Duration)> {
        let phases = self.phases.as_ref();
        phases.map(|p| p.lock().unwrap_or_else(PoisonError::into_inner).clone()).unwrap_or_default()
    }

    /// Runs `work` on one of the threads. Steps taken inside it need no hand-over, which is most
    /// of the cost of a tiny one.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.pool.install(work)
    }

    pub(crate) fn timed<R>(&self, name: &'static str, work: impl FnOnce() -> R) -> R {
        let Some(phases) = &self.phases else { return work() };
        let start = Instant::now();
        let result = work();
        let elapsed = start.elapsed();
        let mut phases = phases.lock().unwrap_or_else(PoisonError::into_inner);
        match phases.iter_mut().find(|phase| phase.0 == name) {
            Some(phase) => phase.1 += elapsed,
            None => phases.push((name, elapsed)),
        }
        result
    }

    /// Runs `work` on every item, and returns the results in the order of the items.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        if let Some(seed) = &self.shuffle {
            return map_shuffled(seed.fetch_add(1, Ordering::Relaxed), items, work);
        }
        if items.len() == 1 || self.threads() == 1 {
            return items.into_iter().map(work).collect();
        }
        // Tasks are few and uneven, so each is offered to idle threads on its own.
        items.into_par_iter().with_max_len(1).map(&work).collect()
    }
}

fn map_shuffled<T: Send, R: Send>(
    seed: u64,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut rng = HostRng::from_seed(seed);
    let mut tasks: Vec<_> =
        items.into_iter().enumerate().map(|(place, item)| (place, item, rng.below(8))).collect();
    rng.shuffle(&mut tasks);
    let run = |(place, item, delay_us): (usize, T, u32)| {
        let start = Instant::now();
        while start.elapsed() < Duration::from_micros(delay_us.into()) {
            std::hint::spin_loop();
        }
        (place, work(item))
    };
    let mut results: Vec<_> = tasks.into_par_iter().with_max_len(1).map(run).collect();
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
