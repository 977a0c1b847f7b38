//! An iroh endpoint that is registered with a relay, and the thread that runs it.

use std::error::Error;
use std::net::{IpAddr, SocketAddr};
use std::sync::mpsc;
use std::time::Duration;

use iroh::{Endpoint, EndpointAddr, EndpointId, RelayUrl, SecretKey, Watcher};
use iroh_relay::client::ClientBuilder;
use tokio::runtime::{self, Runtime};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::config;
use crate::driver::CLOSE_TIMEOUT;
use crate::{Address, Invite, InviteOptions, NetError};

/// How long a relay has to accept a peer. iroh's probes of it may take 5 s of that.
const RELAY_TIMEOUT: Duration = Duration::from_secs(8);
/// After this long the relay is called directly, as iroh does not say why its probes fail.
const ASK_WHY_AFTER: Duration = Duration::from_secs(2);

pub(crate) struct Node {
    pub(super) endpoint: Endpoint,
    pub(super) runtime: runtime::Handle,
    pub(crate) invite: Invite,
    relays: Vec<RelayUrl>,
    /// The channels that stop the thread. Dropping the first tells the thread to close the
    /// endpoint. The thread then drops its end of the second.
    thread: Option<(oneshot::Sender<()>, mpsc::Receiver<()>)>,
}

impl Node {
    /// Starts the endpoint, and returns once a relay has accepted it. With `loopback`, it binds
    /// only to that address.
    pub(crate) fn start(
        options: &InviteOptions,
        loopback: Option<IpAddr>,
    ) -> Result<Self, NetError> {
        let map = config::relays(options.relay.as_ref())?;
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let endpoint = runtime.block_on(async {
            let bound = config::endpoint(options, map.clone(), loopback)?.bind().await;
            bound.map_err(|error| NetError::Start(std::io::Error::other(root_cause(&error))))
        })?;
        let node = Self {
            invite: Invite { key: *endpoint.id().as_bytes(), relay: options.relay.clone() },
            relays: map.urls(),
            runtime: runtime.handle().clone(),
            thread: Some(run(runtime, endpoint.clone())?),
            endpoint,
        };
        let reached = node.runtime.block_on(node.reach_relay());
        reached.map_err(|cause| NetError::NoRelay { relay: options.relay.clone(), cause })?;
        node.runtime.spawn(watch_relay(node.endpoint.clone()));
        Ok(node)
    }

    /// Its socket, if it has only one.
    pub(crate) fn only_socket(&self) -> Option<SocketAddr> {
        <[_; 1]>::try_from(self.endpoint.bound_sockets()).ok().map(|[socket]| socket)
    }

    /// Where to look for the invited peer that these addresses name, if they name one. That is at
    /// this node's own relays, so that no host can send its players to a server of its choosing.
    pub(super) fn locate(&self, addresses: &[Address]) -> Option<EndpointAddr> {
        let invited = addresses.iter().filter_map(|address| match address {
            Address::Invited(invite, direct) => Some((invite.key, *direct)),
            Address::Udp(_) => None,
        });
        // A peer has one invite at a time, and the later of two is the newer.
        let (key, _) = invited.clone().next_back()?;
        let peer = EndpointAddr::new(EndpointId::from_bytes(&key).ok()?);
        let peer = self.relays.iter().cloned().fold(peer, EndpointAddr::with_relay_url);
        let direct = invited.filter_map(|(own, direct)| direct.filter(|_| own == key));
        Some(direct.fold(peer, EndpointAddr::with_ip_addr))
    }

    async fn reach_relay(&self) -> Result<(), String> {
        tokio::select! {
            () = self.endpoint.online() => Ok(()),
            cause = self.refusal() => Err(cause),
            () = sleep(RELAY_TIMEOUT) => Err(format!("it did not answer in {RELAY_TIMEOUT:?}")),
        }
    }

    /// Returns why no relay can be reached. If one can be reached, it never completes.
    async fn refusal(&self) -> String {
        sleep(ASK_WHY_AFTER).await;
        let mut cause = String::new();
        for url in &self.relays {
            let resolver = self.endpoint.dns_resolver().expect("the endpoint is open").clone();
            let client = ClientBuilder::new(url.clone(), SecretKey::generate(), resolver)
                .tls_client_config(self.endpoint.tls_config().clone());
            match client.connect().await.map(drop) {
                Ok(()) => std::future::pending().await,
                Err(error) => cause = root_cause(&error),
            }
        }
        cause
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if let Some((stop, stopped)) = self.thread.take() {
            drop(stop);
            // iroh waits for seconds for a peer that is gone. Its thread can finish that wait in
            // the background.
            let _ = stopped.recv_timeout(CLOSE_TIMEOUT);
        }
    }
}

fn run(
    runtime: Runtime,
    endpoint: Endpoint,
) -> std::io::Result<(oneshot::Sender<()>, mpsc::Receiver<()>)> {
    let ((stop, stopping), (alive, stopped)) = (oneshot::channel(), mpsc::channel());
    std::thread::Builder::new().name("iroh".into()).spawn(move || {
        runtime.block_on(async move {
            let _ = stopping.await;
            endpoint.close().await;
        });
        drop(alive);
    })?;
    Ok((stop, stopped))
}

/// Warns when the relay stops answering. Otherwise a host whose invite code no longer works would
/// wait for players without knowing why.
async fn watch_relay(endpoint: Endpoint) {
    let mut status = endpoint.home_relay_status();
    while status.updated().await.is_ok() {
        if timeout(RELAY_TIMEOUT, endpoint.online()).await.is_err() {
            tracing::warn!("the relay is not answering; until it does, nobody can join by code");
            endpoint.online().await;
            tracing::warn!("the relay is back");
        }
    }
}

/// The message of the innermost error in a chain. It is sanitized, because some of its text may
/// come from the relay.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    root.to_string().replace(char::is_control, " ").chars().take(200).collect()
}
