//! The tasks on the transport's thread, which make connections and read from them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use phalanx_engine::codec::MAX_STATE_BYTES;
use quinn::{Connection, ConnectionError, Endpoint};
use tokio::sync::Semaphore;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{sleep, timeout};

use super::config::SERVER_NAME;
use crate::text::printable;
use crate::{Input, LinkId, MAX_PEERS, Parcel};

/// How many inputs may wait for the sim thread. Datagrams past that are lost.
const MAX_WAITING: usize = 8192;
/// The most connections, with those still shaking hands.
const MAX_CONNECTIONS: usize = 4 * MAX_PEERS;
/// How many parcels are packed at once. Each takes a core, and a copy of the state.
const MAX_PACKING: usize = 2;
/// A call starts afresh after this long, because QUIC's own retries grow ever rarer.
const CALL_TIMEOUT: Duration = Duration::from_secs(3);
const CALL_PAUSE: Duration = Duration::from_millis(200);

/// What the transport's thread shares with the sim thread.
pub(super) struct Links {
    open: Mutex<BTreeMap<LinkId, Connection>>,
    next_id: AtomicU64,
    inputs: SyncSender<Input>,
    packers: Semaphore,
}

impl Links {
    pub(super) fn new() -> (Arc<Self>, Receiver<Input>) {
        let (inputs, receiver) = sync_channel(MAX_WAITING);
        let packers = Semaphore::new(MAX_PACKING);
        (Arc::new(Self { open: Mutex::default(), next_id: 0.into(), inputs, packers }), receiver)
    }

    pub(super) fn get(&self, link: LinkId) -> Option<Connection> {
        self.open().get(&link).cloned()
    }

    /// Serves every client that calls.
    pub(super) async fn accept(self: Arc<Self>, endpoint: Endpoint) {
        while let Some(incoming) = endpoint.accept().await {
            let open = endpoint.open_connections();
            if open >= MAX_CONNECTIONS {
                incoming.refuse();
            } else if open >= MAX_PEERS && !incoming.remote_address_validated() {
                // Callers with forged addresses must not be able to take the last places.
                let _ = incoming.retry();
            } else {
                let links = self.clone();
                tokio::spawn(async move {
                    if let Ok(connection) = incoming.await {
                        links.serve(connection).await;
                    }
                });
            }
        }
    }

    /// Calls on every route at once, and serves the first that answers.
    pub(super) async fn call(self: Arc<Self>, routes: Vec<(Endpoint, SocketAddr)>) {
        let mut calls: JoinSet<_> = routes.into_iter().map(keep_calling).collect();
        if let Some(Ok(connection)) = calls.join_next().await {
            drop(calls);
            self.serve(connection).await;
        }
    }

    pub(super) async fn send_parcel(self: Arc<Self>, connection: Connection, parcel: Parcel) {
        // A link that closes gives up its place in the queue, and the state that it holds.
        let permit = tokio::select! {
            permit = self.packers.acquire() => permit,
            _ = connection.closed() => return,
        };
        let packed = spawn_blocking(|| parcel.pack()).await;
        drop(permit);
        let sent = async {
            let mut stream = connection.open_uni().await.ok()?;
            stream.write_chunk(packed.ok()?.into()).await.ok()?;
            stream.finish().ok()
        };
        if sent.await.is_none() {
            connection.close(0u8.into(), b"a parcel could not be sent");
        }
    }

    async fn serve(&self, connection: Connection) {
        let link = LinkId(self.next_id.fetch_add(1, Ordering::Relaxed));
        self.open().insert(link, connection.clone());
        self.deliver(Input::Connected(link)).await;
        let error = tokio::select! {
            // Datagrams that came before a close are still read.
            biased;
            error = self.read_datagrams(link, &connection) => error,
            error = self.read_parcels(link, &connection) => error,
        };
        self.open().remove(&link);
        let reason = match error {
            ConnectionError::ApplicationClosed(close) => {
                String::from_utf8_lossy(&close.reason).into_owned()
            }
            other => format!("the connection failed: {other}"),
        };
        self.deliver(Input::Closed(link, reason)).await;
    }

    async fn read_datagrams(&self, link: LinkId, connection: &Connection) -> ConnectionError {
        loop {
            match connection.read_datagram().await {
                Ok(datagram) => {
                    drop(self.inputs.try_send(Input::Datagram(link, datagram.to_vec())))
                }
                Err(error) => return error,
            }
        }
    }

    /// On a host this only waits, because its clients may open no streams.
    async fn read_parcels(&self, link: LinkId, connection: &Connection) -> ConnectionError {
        loop {
            let mut stream = match connection.accept_uni().await {
                Ok(stream) => stream,
                Err(error) => return error,
            };
            match stream.read_to_end(MAX_STATE_BYTES).await {
                Ok(bytes) => self.deliver(Input::Parcel(link, bytes)).await,
                Err(_) if connection.close_reason().is_some() => {}
                Err(_) => connection.close(0u8.into(), b"a parcel could not be read"),
            }
        }
    }

    /// Queues an input that must not be lost, without blocking the other links.
    async fn deliver(&self, mut input: Input) {
        while let Err(TrySendError::Full(back)) = self.inputs.try_send(input) {
            input = back;
            sleep(Duration::from_millis(5)).await;
        }
    }

    fn open(&self) -> MutexGuard<'_, BTreeMap<LinkId, Connection>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn keep_calling((endpoint, host): (Endpoint, SocketAddr)) -> Connection {
    loop {
        let cause = match endpoint.connect(host, SERVER_NAME) {
            Ok(connecting) => match timeout(CALL_TIMEOUT, connecting).await {
                Ok(Ok(connection)) => return connection,
                Ok(Err(error)) => error.to_string(),
                Err(_) => "no answer".to_owned(),
            },
            Err(error) => error.to_string(),
        };
        tracing::debug!("calling {host} again: {}", printable(&cause));
        sleep(CALL_PAUSE).await;
    }
}
