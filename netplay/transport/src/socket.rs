//! What a transport is started on.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::address::{canonical, everywhere, resolve_local};
use crate::driver::Handle;
use crate::laminar::Laminar;
use crate::quic::Quic;
use crate::udp::Udp;
use crate::{Address, Conditions, Kind, NetError, Transport};

/// A bound UDP port, ready to [`start`](Self::start) a transport that both calls and is called.
pub struct Socket {
    /// One, or the same port on each loopback address, as no single socket is on just those two.
    sockets: Vec<Udp>,
    conditions: Conditions,
}

impl Socket {
    /// Listens on `HOST`, `HOST:PORT`, `:PORT` or `PORT`. With no host it listens on every
    /// interface, over IPv6 too where it can. Port 0 takes any free port.
    pub fn listen(address: &str) -> Result<Self, NetError> {
        Ok(Self::new(vec![bind_first(&resolve_local(address)?)?]))
    }

    /// Takes any free port from which these hosts can be called. If they are all on loopback, so
    /// is the port, and no other machine can reach it.
    pub fn toward(hosts: &[Address]) -> Result<Self, NetError> {
        let ips = || hosts.iter().map(|&Address::Udp(host)| canonical(host).ip());
        if !ips().all(|ip| ip.is_loopback()) {
            return Ok(Self::new(vec![bind_first(&everywhere(0))?]));
        }
        let (v4, v6) = (IpAddr::from(Ipv4Addr::LOCALHOST), IpAddr::from(Ipv6Addr::LOCALHOST));
        let (first, second) = if ips().any(|ip| ip.is_ipv4()) { (v4, v6) } else { (v6, v4) };
        loop {
            let socket = Udp::bind((first, 0).into())?;
            match Udp::bind((second, socket.address().port()).into()) {
                Ok(twin) => return Ok(Self::new(vec![socket, twin])),
                Err(NetError::PortInUse(_)) => {}
                Err(_) => return Ok(Self::new(vec![socket])),
            }
        }
    }

    /// Puts a bad link between the transport and the network, for packets both in and out.
    #[must_use]
    pub fn impaired(self, conditions: Conditions) -> Self {
        Self { conditions, ..self }
    }

    /// The address that it is bound to.
    pub fn local_addr(&self) -> SocketAddr {
        self.sockets[0].address()
    }

    /// Starts a transport, with a thread of its own.
    pub fn start(self, kind: Kind) -> Result<Box<dyn Transport + Send>, NetError> {
        let (port, Self { sockets, conditions }) = (self.local_addr().port(), self);
        Ok(Box::new(match kind {
            Kind::Quic => Handle::spawn(kind, Quic::new(port)?, sockets, conditions)?,
            Kind::Laminar => Handle::spawn(kind, Laminar::new(port), sockets, conditions)?,
        }))
    }

    fn new(sockets: Vec<Udp>) -> Self {
        Self { sockets, conditions: Conditions::new() }
    }
}

/// A socket on the first of these addresses that this machine has.
fn bind_first(candidates: &[SocketAddr]) -> Result<Udp, NetError> {
    let mut bound = Udp::bind(candidates[0]);
    for &address in &candidates[1..] {
        // Not after a port in use: two hosts would answer to one name.
        if matches!(bound, Err(NetError::Socket { .. })) {
            bound = Udp::bind(address);
        }
    }
    bound
}
