//! What runs on iroh's thread: calling, answering and reading.

use std::sync::Arc;
use std::time::Duration;

use iroh::endpoint::{Connection, ConnectionError};
use iroh::{Endpoint, EndpointAddr};
use mio::Waker;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{Instant, sleep_until, timeout};

use super::config::protocol_of;
use crate::LinkId;
use crate::carrier::{FORGOTTEN_REASON, IDLE_REASON, MAX_INCOMING_LINKS};
use crate::quic::ATTEMPT_TIMEOUT;

/// The capacity of the event channel. When it is full, iroh buffers what arrives, up to its own
/// limits.
pub(super) const MAX_EVENTS: usize = 1024;
/// The least time from one try of a call to the next.
const RETRY: Duration = Duration::from_millis(700);
/// How long a caller has to finish its handshake.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

/// An event that iroh's thread sends to the transport's thread.
pub(super) enum TaskEvent {
    /// A handshake has finished, for this call or with a caller.
    Opened(Option<LinkId>, Connection),
    Received(LinkId, LinkItem),
}

/// A frame, or the close of a link.
#[derive(Clone)]
pub(super) enum LinkItem {
    Frame(Vec<u8>),
    /// The link closes, for this reason.
    Close(String),
}

#[derive(Clone)]
pub(super) struct EventSender {
    events: mpsc::Sender<TaskEvent>,
    waker: Arc<Waker>,
}

impl EventSender {
    pub(super) fn new(waker: Arc<Waker>) -> (Self, mpsc::Receiver<TaskEvent>) {
        let (events, receiver) = mpsc::channel(MAX_EVENTS);
        (Self { events, waker }, receiver)
    }

    async fn send(&self, event: TaskEvent) {
        // Both the send and the wake-up fail only when the transport has been dropped.
        if self.events.send(event).await.is_ok() {
            let _ = self.waker.wake();
        }
    }
}

/// Calls a peer until it answers. QUIC backs off between its own retries, so the call restarts
/// every few seconds. The tries do not overlap, because iroh completes every handshake
/// automatically, and two handshakes would make two links.
pub(super) async fn call(
    endpoint: Endpoint,
    peer: EndpointAddr,
    link: LinkId,
    event_sender: EventSender,
) {
    loop {
        let started = Instant::now();
        match timeout(ATTEMPT_TIMEOUT, endpoint.connect(peer.clone(), &protocol_of(peer.id))).await
        {
            Ok(Ok(connection)) => {
                return event_sender.send(TaskEvent::Opened(Some(link), connection)).await;
            }
            Ok(Err(error)) => tracing::debug!("cannot call by invite: {error}"),
            Err(_) => {}
        }
        sleep_until(started + RETRY).await;
    }
}

pub(super) async fn answer(endpoint: Endpoint, event_sender: EventSender) {
    let places = Arc::new(Semaphore::new(MAX_INCOMING_LINKS));
    while let Some(incoming) = endpoint.accept().await {
        let Ok(place) = places.clone().try_acquire_owned() else {
            incoming.ignore();
            continue;
        };
        let event_sender = event_sender.clone();
        tokio::spawn(async move {
            if let Ok(Ok(connection)) = timeout(ANSWER_TIMEOUT, incoming).await {
                event_sender.send(TaskEvent::Opened(None, connection)).await;
            }
            drop(place);
        });
    }
}

pub(super) async fn read(connection: Connection, link: LinkId, event_sender: EventSender) {
    let error = loop {
        match connection.read_datagram().await {
            Ok(frame) => {
                event_sender.send(TaskEvent::Received(link, LinkItem::Frame(frame.into()))).await
            }
            Err(error) => break error,
        }
    };
    let reason = match error {
        ConnectionError::ApplicationClosed(close) => String::from_utf8_lossy(&close.reason).into(),
        ConnectionError::TimedOut => IDLE_REASON.to_owned(),
        ConnectionError::Reset => FORGOTTEN_REASON.to_owned(),
        other => format!("the connection failed: {other}"),
    };
    event_sender.send(TaskEvent::Received(link, LinkItem::Close(reason))).await;
}
