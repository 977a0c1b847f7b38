//! Work that runs off the sim thread, so that it does not delay a step.

use std::thread::JoinHandle;

use phalanx_engine::Pace;

pub(crate) enum BackgroundTask<T> {
    Done(T),
    Running(JoinHandle<T>),
}

impl<T: Send + 'static> BackgroundTask<T> {
    /// Starts `work` on a thread of its own or, in virtual time, does it now.
    pub(crate) fn start(pace: Pace, work: impl FnOnce() -> T + Send + 'static) -> Self {
        match pace {
            Pace::Inline => Self::Done(work()),
            Pace::Threads => Self::Running(std::thread::spawn(work)),
        }
    }

    pub(crate) fn is_done(&self) -> bool {
        match self {
            Self::Done(_) => true,
            Self::Running(thread) => thread.is_finished(),
        }
    }

    /// Its result, or `None` if it panicked.
    pub(crate) fn finish(self) -> Option<T> {
        match self {
            Self::Done(result) => Some(result),
            Self::Running(thread) => thread.join().ok(),
        }
    }
}
