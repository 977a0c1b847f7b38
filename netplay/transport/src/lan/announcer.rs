//! The host's side of LAN discovery.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use mio::Poll;

use super::packet::{Answer, is_question};
use super::{Listing, PORTS, networks};
use crate::address::canonical;
use crate::socket_thread::{SocketThread, lock};
use crate::udp::{Packet, Udp};
use crate::{NetError, random};

/// Answers searches for one game, on a thread of its own, until it is dropped.
pub struct Announcer {
    host: u64,
    game_address: SocketAddr,
    answer: Arc<Mutex<Option<Vec<u8>>>>,
    _thread: SocketThread,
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
        *lock(&self.answer) = Some(answer.encode());
    }

    pub(super) fn on(mut socket: Udp, game_address: SocketAddr) -> Result<Self, NetError> {
        let (poll, answer) = (Poll::new()?, Arc::<Mutex<Option<Vec<u8>>>>::default());
        socket.register(poll.registry())?;
        let shared = answer.clone();
        let _thread = SocketThread::spawn("announcer", poll, move |now, buffer| {
            let unread = socket.read(buffer, |Packet { route, bytes }| {
                if is_question(&bytes)
                    && is_neighbour(route.remote.ip())
                    && let Some(bytes) = lock(&shared).clone()
                {
                    // The question may have been sent to a broadcast address, which cannot be the
                    // source of the answer.
                    socket.send(&Packet { route: route.remote.into(), bytes });
                }
            });
            unread.then_some(now)
        })?;
        Ok(Self { host: random::number(), game_address, answer, _thread })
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

fn is_neighbour(ip: IpAddr) -> bool {
    let IpAddr::V4(ip) = ip else { return false };
    ip.is_loopback() || networks().any(|own| own.ip & own.netmask == ip & own.netmask)
}
