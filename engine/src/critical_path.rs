//! Measuring the critical path of a step: the time that it would take with unlimited threads.
//!
//! All tasks run in turn on one thread. Of each set that could have run in parallel, only the task
//! with the longest critical path counts. The time of the rest is called slack.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    /// The slack so far, while this thread is measuring.
    static SLACK: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// Runs `work`, whose tasks must all stay on this thread. Returns its critical path too.
pub(crate) fn measure<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    let (outer, start) = (SLACK.replace(Some(Duration::ZERO)), Instant::now());
    let result = work();
    let slack = SLACK.replace(outer).unwrap_or_default();
    (result, start.elapsed().saturating_sub(slack))
}

#[inline]
pub(crate) fn is_measuring() -> bool {
    SLACK.get().is_some()
}

/// Runs tasks in turn that several threads would run in parallel.
pub(crate) fn each(count: usize, work: &mut dyn FnMut(usize)) {
    if !is_measuring() {
        return (0..count).for_each(work);
    }
    let start = Instant::now();
    let longest = (0..count).map(|task| measure(|| work(task)).1).max().unwrap_or_default();
    SLACK.set(SLACK.get().map(|slack| slack + start.elapsed().saturating_sub(longest)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_longest_of_parallel_tasks_counts() {
        const NAP: Duration = Duration::from_millis(2);
        let (mut slept, start) = (Vec::new(), Instant::now());
        let ((), path) = measure(|| {
            std::thread::sleep(NAP);
            each(3, &mut |_| {
                each(2, &mut |_| {
                    std::thread::sleep(NAP);
                    slept.push(());
                });
            });
        });
        // A sleep may take longer than it is asked to, but never less.
        assert!(slept.len() == 6 && NAP * 2 <= path && path + NAP * 5 <= start.elapsed());
    }
}
