//! Slow work that must not hold up a frame.

use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

/// Work on a thread of its own. If it is dropped, the work finishes unseen.
pub(crate) struct Job<T>(Receiver<Result<T, String>>);

impl<T: Send + 'static> Job<T> {
    pub(crate) fn start<E: ToString>(work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Self {
        let (done, result) = sync_channel(1);
        std::thread::spawn(move || drop(done.send(work().map_err(|error| error.to_string()))));
        Self(result)
    }

    /// The result, once. Ask no more after that.
    pub(crate) fn poll(&self) -> Option<Result<T, String>> {
        match self.0.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err("it failed through a bug; the terminal says more".into()))
            }
        }
    }

    /// The result of the job in `slot`, which is then emptied.
    pub(crate) fn take(slot: &mut Option<Self>) -> Option<Result<T, String>> {
        slot.as_ref()?.poll().inspect(|_| *slot = None)
    }
}
