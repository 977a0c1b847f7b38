//! Background jobs, for slow work that must not block a frame.

use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

/// Work that runs on its own thread. If the job is dropped, the work still finishes and its result
/// is discarded.
pub(crate) struct Job<T>(Receiver<Result<T, String>>);

impl<T: Send + 'static> Job<T> {
    pub(crate) fn start<E: ToString>(work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Self {
        let (done, result) = sync_channel(1);
        std::thread::spawn(move || drop(done.send(work().map_err(|error| error.to_string()))));
        Self(result)
    }

    /// Returns the result if the work has finished. Do not poll again after getting a result.
    pub(crate) fn poll(&self) -> Option<Result<T, String>> {
        match self.0.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err(tr!("it failed through a bug; the terminal says more").into()))
            }
        }
    }

    /// Polls the job in `slot`, and empties the slot if the job has finished.
    pub(crate) fn take(slot: &mut Option<Self>) -> Option<Result<T, String>> {
        slot.as_ref()?.poll().inspect(|_| *slot = None)
    }
}
