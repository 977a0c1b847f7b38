//! The I/O thread of a real transport, and the handle through which a peer uses it.

mod mailbox;
mod port;
mod worker;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use mailbox::Mailbox;
use mio::{Poll, Waker};
use port::Port;
use worker::Worker;

use crate::carrier::Carrier;
use crate::udp::{ANY, Udp};
use crate::{Conditions, Input, Kind, LinkId, Output, Transport};

/// How long a dropped transport keeps trying to tell the other ends that their links are closed.
pub(crate) const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

/// A [`Transport`] whose work is done on another thread.
pub(crate) struct Handle {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

/// The state that the peer, the worker thread and the blob-packing threads share.
struct Shared {
    outputs: Mailbox<Output>,
    inputs: Mailbox<Input>,
    /// The bytes of blobs, or `None` where packing failed.
    packed: Mailbox<(LinkId, Option<Vec<u8>>)>,
    dropped: AtomicBool,
    waker: Arc<Waker>,
}

impl Handle {
    /// Starts the worker thread. `carrier` makes the carrier, and is given the thread's waker.
    pub(crate) fn spawn<C: Carrier + Send + 'static>(
        kind: Kind,
        carrier: impl FnOnce(Arc<Waker>) -> C,
        sockets: Vec<Udp>,
        conditions: Conditions,
    ) -> io::Result<Self> {
        let poll = Poll::new()?;
        let shared = Arc::new(Shared {
            outputs: Mailbox::new(),
            inputs: Mailbox::new(),
            packed: Mailbox::new(),
            dropped: AtomicBool::new(false),
            waker: Arc::new(Waker::new(poll.registry(), ANY)?),
        });
        let carrier = carrier(shared.waker.clone());
        let worker = Worker::new(carrier, Port::new(poll, sockets, conditions)?, shared.clone());
        let thread = std::thread::Builder::new().name(kind.to_string()).spawn(|| worker.run())?;
        Ok(Self { shared, thread: Some(thread) })
    }
}

impl Transport for Handle {
    fn send(&mut self, output: Output) {
        let losable = matches!(output, Output::Datagram(..));
        if self.shared.outputs.post(output, losable) {
            self.shared.wake();
        }
    }

    fn receive(&mut self, timeout: Duration) -> Option<Input> {
        let mut input = self.shared.inputs.wait(timeout);
        if let Some(Input::Connected(_, contact)) = &mut input {
            contact.look_up_link();
        }
        input
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.shared.dropped.store(true, Ordering::Release);
        self.shared.wake();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

impl Shared {
    fn wake(&self) {
        if let Err(error) = self.waker.wake() {
            tracing::warn!("cannot wake the transport's thread: {error}");
        }
    }
}
