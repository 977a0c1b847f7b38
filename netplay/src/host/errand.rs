//! Work that must not hold up a step.

use std::thread::JoinHandle;

use phalanx_engine::Pace;

pub(super) enum Errand<T> {
    Done(T),
    Running(JoinHandle<T>),
}

impl<T: Send + 'static> Errand<T> {
    /// Starts `work` on a thread of its own or, in virtual time, does it now.
    pub(super) fn start(pace: Pace, work: impl FnOnce() -> T + Send + 'static) -> Self {
        match pace {
            Pace::Inline => Self::Done(work()),
            Pace::Threads => Self::Running(std::thread::spawn(work)),
        }
    }

    pub(super) fn is_done(&self) -> bool {
        match self {
            Self::Done(_) => true,
            Self::Running(thread) => thread.is_finished(),
        }
    }

    /// Its result, or `None` if it panicked.
    pub(super) fn finish(self) -> Option<T> {
        match self {
            Self::Done(result) => Some(result),
            Self::Running(thread) => thread.join().ok(),
        }
    }
}
