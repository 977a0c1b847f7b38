//! The host's side of LAN discovery.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use mio::{Events, Poll, Waker};

use super::packet::{Answer, is_question};
use super::{Listing, PORTS, networks};
use crate::address::canonical;
use crate::udp::{ANY, Packet, READ_BYTES, Udp};
use crate::{NetError, random};

/// Answers searches for one game, on a thread of its own, until it is dropped.
pub struct Announcer {
    host: u64,
    game_address: SocketAddr,
    state: Arc<Mutex<State>>,
    waker: Waker,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct State {
    answer: Option<Vec<u8>>,
    stopped: bool,
}

impl Announcer {
    /// Announces the game that listens at this address, from the first [`set`](Self::set) on.
    ///
    /// A game on loopback is announced only there, and any other only to the networks that this
    /// machine is on. It fails if 16 games on this machine are announced already.
    pub fn start(game_address: SocketAddr) -> Result<Self, NetError> {
        Self::on(bind(game_address, PORTS)?, game_address)
    }

    /// Changes what searches are told.
    pub fn set(&self, listing: Listing) {
        let answer = Answer { host: self.host, address: self.game_address, listing };
        lock(&self.state).answer = Some(answer.encode());
    }

    pub(super) fn on(mut socket: Udp, game_address: SocketAddr) -> Result<Self, NetError> {
        let (poll, state) = (Poll::new()?, Arc::<Mutex<State>>::default());
        socket.register(poll.registry())?;
        let (waker, shared) = (Waker::new(poll.registry(), ANY)?, state.clone());
        let builder = std::thread::Builder::new().name("announcer".into());
        let thread = Some(builder.spawn(move || serve(poll, &socket, &shared))?);
        Ok(Self { host: random::number(), game_address, state, waker, thread })
    }
}

impl Drop for Announcer {
    fn drop(&mut self) {
        lock(&self.state).stopped = true;
        if let (Ok(()), Some(thread)) = (self.waker.wake(), self.thread.take()) {
            let _ = thread.join();
        }
    }
}

/// A socket on the first of these ports that is free.
pub(super) fn bind(
    game_address: SocketAddr,
    ports: impl IntoIterator<Item = u16>,
) -> Result<Udp, NetError> {
    // A socket that is bound to a specific address receives no broadcasts.
    let on_loopback = canonical(game_address).ip().is_loopback();
    let ip = if on_loopback { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
    let mut sockets = ports.into_iter().map(|port| Udp::bind((ip, port).into()));
    let free = sockets.find(|socket| !matches!(socket, Err(NetError::PortInUse(_))));
    free.unwrap_or(Err(NetError::TooManyAnnouncers))
}

fn serve(mut poll: Poll, socket: &Udp, state: &Mutex<State>) {
    let (mut events, mut buffer) = (Events::with_capacity(2), vec![0; READ_BYTES]);
    while !lock(state).stopped {
        let unread = socket.read(&mut buffer, |Packet { route, bytes }| {
            if is_question(&bytes)
                && is_neighbour(route.remote.ip())
                && let Some(bytes) = lock(state).answer.clone()
            {
                // The question may have been sent to a broadcast address, which cannot be the
                // source of the answer.
                socket.send(&Packet { route: route.remote.into(), bytes });
            }
        });
        // The only possible error is an interrupted call, which can be treated as a wake-up.
        let _ = poll.poll(&mut events, unread.then_some(Duration::ZERO));
    }
}

fn is_neighbour(ip: IpAddr) -> bool {
    let IpAddr::V4(ip) = ip else { return false };
    ip.is_loopback() || networks().any(|own| own.ip & own.netmask == ip & own.netmask)
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
