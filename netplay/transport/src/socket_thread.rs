//! A thread that serves some sockets, until it is dropped.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use mio::{Events, Poll, Waker};

use crate::udp::{ANY, READ_BYTES};

/// The most events that one wake-up takes.
const MAX_EVENTS: usize = 256;

pub(crate) struct SocketThread {
    stopped: Arc<AtomicBool>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
}

impl SocketThread {
    /// Calls `serve` whenever a socket of `poll` has something to read, and at any time that it has
    /// returned. It is given the time since the start, and a buffer to read into.
    pub(crate) fn spawn(
        name: &str,
        mut poll: Poll,
        mut serve: impl FnMut(Duration, &mut [u8]) -> Option<Duration> + Send + 'static,
    ) -> io::Result<Self> {
        let (waker, stopped) = (Waker::new(poll.registry(), ANY)?, Arc::<AtomicBool>::default());
        let (started, should_stop) = (Instant::now(), stopped.clone());
        let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
            let (mut events, mut buffer) = (Events::with_capacity(MAX_EVENTS), vec![0; READ_BYTES]);
            while !should_stop.load(Ordering::Acquire) {
                let until = serve(started.elapsed(), &mut buffer);
                // The only possible error is an interrupted call, which counts as a wake-up.
                let _ =
                    poll.poll(&mut events, until.map(|at| at.saturating_sub(started.elapsed())));
            }
        })?;
        Ok(Self { stopped, waker, thread: Some(thread) })
    }
}

impl Drop for SocketThread {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Release);
        if let (Ok(()), Some(thread)) = (self.waker.wake(), self.thread.take()) {
            let _ = thread.join();
        }
    }
}

/// Locks what is shared with such a thread, even if that has panicked.
pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
