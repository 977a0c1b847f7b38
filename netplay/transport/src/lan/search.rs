//! The client's side of LAN discovery.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use mio::{Events, Poll};

use super::packet::{Answer, question};
use super::{Listing, PORTS, networks};
use crate::udp::{Packet, READ_BYTES, Udp};
use crate::{Address, NetError};

/// How many times a search sends its question. Wi-Fi does not resend a broadcast that is lost.
const ROUNDS: u32 = 3;
const MAX_GAMES: usize = 256;

/// Where a [`search`] looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// This machine, and every network that it is on.
    #[default]
    Lan,
    /// The games that can be called on loopback. No packet leaves the machine.
    Loopback,
}

/// The games that answer within `wait`, each once, in the order of their addresses.
pub fn search(scope: Scope, wait: Duration) -> Result<Vec<(Address, Listing)>, NetError> {
    search_ports(scope, wait, &Vec::from_iter(PORTS))
}

pub(super) fn search_ports(
    scope: Scope,
    wait: Duration,
    ports: &[u16],
) -> Result<Vec<(Address, Listing)>, NetError> {
    let (mut poll, mut events) = (Poll::new()?, Events::with_capacity(1));
    let (mut socket, targets) = open(scope)?;
    socket.register(poll.registry())?;
    let (mut games, mut buffer) = (BTreeMap::new(), vec![0; READ_BYTES]);
    for _ in 0..ROUNDS {
        for target in targets.iter().flat_map(|&ip| ports.iter().map(move |&port| (ip, port))) {
            socket.send(&Packet { route: SocketAddr::from(target).into(), bytes: question() });
        }
        let (asked, mut unread) = (Instant::now(), false);
        while let Some(left) = (wait / ROUNDS).checked_sub(asked.elapsed()) {
            // The only possible error is an interrupted call, which can be treated as a wake-up.
            let _ = poll.poll(&mut events, Some(if unread { Duration::ZERO } else { left }));
            unread = socket.read(&mut buffer, |packet| note(&mut games, scope, &packet));
        }
    }
    let mut games: Vec<_> = games.into_values().collect();
    games.sort_by_key(|&(address, _)| address);
    Ok(games.into_iter().map(|(address, listing)| (Address::Udp(address), listing)).collect())
}

/// A socket to ask from, and the addresses to ask at.
fn open(scope: Scope) -> Result<(Udp, BTreeSet<Ipv4Addr>), NetError> {
    let mut targets = BTreeSet::from([Ipv4Addr::LOCALHOST]);
    if scope == Scope::Loopback {
        return Ok((Udp::bind((Ipv4Addr::LOCALHOST, 0).into())?, targets));
    }
    let socket = Udp::bind((Ipv4Addr::UNSPECIFIED, 0).into())?;
    socket.allow_broadcast()?;
    // 255.255.255.255 would reach only the network of the default route, if there is one.
    let shared = networks().filter(|own| !own.is_loopback() && own.prefixlen < 31);
    targets.extend(shared.map(|own| own.ip | !own.netmask));
    Ok((socket, targets))
}

fn note(games: &mut BTreeMap<u64, (SocketAddr, Listing)>, scope: Scope, packet: &Packet) {
    let Some(Answer { host, address, listing }) = Answer::decode(&packet.bytes) else { return };
    let Some(ip) = ip_to_call(scope, address.ip(), packet.route.remote.ip()) else { return };
    let address = match games.get(&host) {
        // Prefer an address of the host that other machines can use too.
        Some(&(known, _)) if !known.ip().is_loopback() => known,
        None if games.len() >= MAX_GAMES => return,
        _ => (ip, address.port()).into(),
    };
    games.insert(host, (address, listing));
}

/// The IP address at which to call a game, unless it is out of scope. Another machine cannot list a
/// game on this machine's loopback.
pub(super) fn ip_to_call(scope: Scope, claimed: IpAddr, source: IpAddr) -> Option<IpAddr> {
    let ip = if claimed.is_unspecified() { source } else { claimed };
    let fits = if ip.is_loopback() { source.is_loopback() } else { scope == Scope::Lan };
    fits.then_some(ip)
}
