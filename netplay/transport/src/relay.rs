//! A simulated bad link between real processes.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mio::{Poll, Registry};
use phalanx_engine::HostRng;

use crate::address::{canonical, local_for};
use crate::lane::DelayLine;
use crate::socket_thread::{SocketThread, lock};
use crate::timer_queue::earlier;
use crate::udp::{Packet, Route, Udp};
use crate::{Conditions, NetError};

/// Past this many clients, the one that has been silent longest is forgotten.
const MAX_CLIENTS: usize = 256;

/// A UDP proxy that loses, delays, reorders and repeats packets, on a thread of its own.
///
/// Each client has its own link with the given [`Conditions`], and its own port as the target
/// sees it. Dropping the relay stops it.
pub struct Relay {
    local_addr: SocketAddr,
    state: Arc<Mutex<State>>,
    _thread: SocketThread,
}

struct State {
    front: Udp,
    target: SocketAddr,
    registry: Registry,
    conditions: Conditions,
    rng: HostRng,
    clients: BTreeMap<SocketAddr, Client>,
}

struct Client {
    route: Route,
    upstream: Udp,
    to_target: DelayLine,
    to_client: DelayLine,
    heard_at: Duration,
}

impl Relay {
    /// Passes what comes to `listen` on to `target`, and the answers back. Port 0 takes any free
    /// port. `seed` and the order in which packets arrive determine the faults.
    pub fn start(
        listen: SocketAddr,
        target: SocketAddr,
        conditions: Conditions,
        seed: u64,
    ) -> Result<Self, NetError> {
        let (poll, mut front) = (Poll::new()?, Udp::bind(listen)?);
        front.register(poll.registry())?;
        let local_addr = front.address();
        let state = Arc::new(Mutex::new(State {
            front,
            target: canonical(target),
            registry: poll.registry().try_clone()?,
            conditions,
            rng: HostRng::from_seed(seed),
            clients: BTreeMap::new(),
        }));
        let shared = state.clone();
        let pump = move |now, buffer: &mut [u8]| lock(&shared).pump(now, buffer);
        Ok(Self { local_addr, state, _thread: SocketThread::spawn("relay", poll, pump)? })
    }

    /// The address that clients call.
    pub fn local_addr(&self) -> SocketAddr {
        self.local_addr
    }

    /// Changes every client's link. Cutting the link also drops the packets in flight.
    pub fn set(&self, conditions: Conditions) {
        lock(&self.state).conditions = conditions;
    }

    /// Gives every client a new port, as the target sees it. What is sent to the old one is lost.
    pub fn change_port(&self) {
        let State { clients, target, registry, .. } = &mut *lock(&self.state);
        for client in clients.values_mut() {
            if let Some(upstream) = open_upstream(*target, registry) {
                client.upstream = upstream;
            }
        }
    }
}

impl State {
    /// Forwards every packet that is due, and returns when the next one will be.
    fn pump(&mut self, now: Duration, buffer: &mut [u8]) -> Option<Duration> {
        let mut packets = Vec::new();
        let mut unread = self.front.read(buffer, |packet| packets.push(packet));
        packets.into_iter().for_each(|packet| self.take(now, packet));

        let (conditions, mut next_time) = (self.conditions, None);
        for Client { route, upstream, to_target, to_client, .. } in self.clients.values_mut() {
            unread |= upstream.read(buffer, |Packet { route: from, bytes }| {
                if from.remote == self.target {
                    to_client.push(now, conditions, &mut self.rng, Packet { route: *route, bytes });
                }
            });
            for (line, socket) in [(to_target, &*upstream), (to_client, &self.front)] {
                let due = std::iter::from_fn(|| line.pop(now));
                due.filter(|_| !conditions.cut).for_each(|packet| socket.send(&packet));
                next_time = earlier(next_time, line.next_time());
            }
        }
        if unread { Some(now) } else { next_time }
    }

    fn take(&mut self, now: Duration, Packet { route, bytes }: Packet) {
        if !self.clients.contains_key(&route.remote) {
            self.admit(now, route);
        }
        if let Some(client) = self.clients.get_mut(&route.remote) {
            client.heard_at = now;
            let packet = Packet { route: self.target.into(), bytes };
            client.to_target.push(now, self.conditions, &mut self.rng, packet);
        }
    }

    fn admit(&mut self, now: Duration, route: Route) {
        if self.clients.len() >= MAX_CLIENTS
            && let Some((&quietest, _)) = self.clients.iter().min_by_key(|(_, c)| c.heard_at)
        {
            self.clients.remove(&quietest);
        }
        if let Some(upstream) = open_upstream(self.target, &self.registry) {
            let (to_target, to_client) = (DelayLine::new(), DelayLine::new());
            let client = Client { route, upstream, to_target, to_client, heard_at: now };
            self.clients.insert(route.remote, client);
        }
    }
}

fn open_upstream(target: SocketAddr, registry: &Registry) -> Option<Udp> {
    let open = || {
        let mut socket = Udp::bind(local_for(target))?;
        socket.register(registry)?;
        Ok(socket)
    };
    open().inspect_err(|error: &NetError| tracing::warn!("the relay drops packets: {error}")).ok()
}
