//! The socket on which a transport is started.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::address::{canonical, everywhere, resolve_local};
use crate::carrier::Carrier;
use crate::driver::Handle;
#[cfg(feature = "invites")]
use crate::iroh::{Iroh, Node};
use crate::laminar::Laminar;
use crate::quic::Quic;
use crate::udp::Udp;
use crate::{Address, Conditions, InviteOptions, Kind, NetError, Transport};

/// A bound UDP port, ready to [`start`](Self::start) a transport that both calls and is called.
pub struct Socket {
    /// Either one socket, or two with the same port on the IPv4 and IPv6 loopback addresses, since
    /// no single socket can bind just those two.
    sockets: Vec<Udp>,
    conditions: Conditions,
    invited: Option<Address>,
    #[cfg(feature = "invites")]
    node: Option<Node>,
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
        let ips = || hosts.iter().map(near_ip);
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

    /// Puts a simulated bad link between the transport and the network, for packets both in and
    /// out.
    #[must_use]
    pub fn impaired(self, conditions: Conditions) -> Self {
        Self { conditions, ..self }
    }

    /// Lets the transport call [`Address::Invited`], and be called by invite as well as on its own
    /// port.
    ///
    /// Nothing else in this crate contacts a relay. This method waits up to 8 s for one to answer,
    /// and without the feature `invites` it fails. If the relay is on loopback, so are all its
    /// sockets.
    pub fn with_invites(self, options: &InviteOptions) -> Result<Self, NetError> {
        #[cfg(feature = "invites")]
        {
            let own = Some(self.local_addr().ip()).filter(IpAddr::is_loopback);
            let is_local = options.relay.as_ref().is_some_and(|relay| relay.is_loopback());
            let loopback = is_local.then(|| own.unwrap_or(Ipv4Addr::LOCALHOST.into()));
            let node = Node::start(options, loopback)?;
            let direct = node.only_socket().filter(|_| is_local);
            let invited = Some(Address::Invited(node.invite.clone(), direct));
            Ok(Self { invited, node: Some(node), ..self })
        }
        #[cfg(not(feature = "invites"))]
        {
            let _ = options;
            Err(NetError::NoInvites)
        }
    }

    /// The socket's invite address, if it has one. As text, that is its invite code.
    pub fn invited_addr(&self) -> Option<&Address> {
        self.invited.as_ref()
    }

    /// The address that it is bound to.
    pub fn local_addr(&self) -> SocketAddr {
        self.sockets[0].address()
    }

    /// Starts a transport, with a thread of its own.
    pub fn start(self, kind: Kind) -> Result<Box<dyn Transport + Send>, NetError> {
        let port = self.local_addr().port();
        Ok(Box::new(match kind {
            Kind::Quic => self.spawn(kind, Quic::new(port)?)?,
            Kind::Laminar => self.spawn(kind, Laminar::new(port))?,
        }))
    }

    fn new(sockets: Vec<Udp>) -> Self {
        Self {
            sockets,
            conditions: Conditions::new(),
            invited: None,
            #[cfg(feature = "invites")]
            node: None,
        }
    }

    fn spawn(self, kind: Kind, udp: impl Carrier + Send + 'static) -> io::Result<Handle> {
        #[cfg(feature = "invites")]
        if let Some(node) = self.node {
            let port = self.sockets[0].address().port();
            let both = |waker| Iroh::new(udp, node, port, self.conditions, waker);
            return Handle::spawn(kind, both, self.sockets, self.conditions);
        }
        Handle::spawn(kind, |_| udp, self.sockets, self.conditions)
    }
}

/// A host's IP address. For an invited host it is unspecified, or loopback if its relay is on this
/// machine.
fn near_ip(host: &Address) -> IpAddr {
    match host {
        Address::Udp(host) => canonical(*host).ip(),
        Address::Invited(invite, _) if invite.relay().is_some_and(|it| it.is_loopback()) => {
            Ipv4Addr::LOCALHOST.into()
        }
        Address::Invited(..) => Ipv4Addr::UNSPECIFIED.into(),
    }
}

/// A socket on the first of these addresses that this machine has.
fn bind_first(candidates: &[SocketAddr]) -> Result<Udp, NetError> {
    let mut bound = Udp::bind(candidates[0]);
    for &address in &candidates[1..] {
        // Do not fall back if the port is in use, or two hosts would answer to one name.
        if matches!(bound, Err(NetError::Socket { .. })) {
            bound = Udp::bind(address);
        }
    }
    bound
}
