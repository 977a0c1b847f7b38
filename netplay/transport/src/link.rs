//! What passes between a peer and the network.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Invite;

/// The largest datagram. With a transport's headers it fits any path that carries 1,200 bytes.
pub const MAX_DATAGRAM_BYTES: usize = 1024;

/// A thin adapter over real sockets. Dropping it closes its links.
///
/// Every transport both calls and is called, because any peer may become the host. Datagrams may
/// be lost, repeated or reordered. A blob arrives whole, or its link closes.
pub trait Transport {
    /// Hands something to the network. It never waits.
    fn send(&mut self, output: Output);

    /// The next thing from the network, waiting up to `timeout` for one.
    fn receive(&mut self, timeout: Duration) -> Option<Input>;
}

impl<T: Transport + ?Sized> Transport for Box<T> {
    fn send(&mut self, output: Output) {
        (**self).send(output);
    }

    fn receive(&mut self, timeout: Duration) -> Option<Input> {
        (**self).receive(timeout)
    }
}

/// One end's id for a connection. Numbers are never reused, in either variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LinkId {
    /// This end called, and the peer chose the number.
    Outgoing(u64),
    /// The other end called, and the transport chose the number.
    Incoming(u64),
}

/// Where a peer can be called.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Address {
    /// A UDP port. An IPv4 address is never given in its IPv6 form.
    Udp(SocketAddr),
    /// A peer that is reached through a relay, with its direct address if that is known. Only a
    /// socket [with invites](crate::Socket::with_invites) can call it.
    Invited(Invite, Option<SocketAddr>),
}

impl Address {
    /// The socket address, if this is a UDP address.
    pub(crate) fn udp(&self) -> Option<SocketAddr> {
        if let Self::Udp(address) = *self { Some(address) } else { None }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Udp(address) => address.fmt(f),
            Self::Invited(invite, _) => invite.fmt(f),
        }
    }
}

/// What is known of a link when it opens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contact {
    /// The address of the other end, as this end sees it.
    pub address: Address,
    /// The port of this end's socket, which a relay or a router may hide from the other.
    pub own_port: u16,
    /// A channel binding: a value that is the same at both ends, and different for every link. If
    /// the link is encrypted, a man in the middle cannot make two links share it, so signing it
    /// proves who is at the other end.
    pub binding: [u8; 32],
    /// Whether the other end is on an IPv6 network that this machine is on.
    pub(crate) is_on_link: bool,
}

impl Contact {
    /// Creates the description of a link. It is meant for implementations of [`Transport`].
    pub fn new(address: Address, own_port: u16, binding: [u8; 32]) -> Self {
        Self { address, own_port, binding, is_on_link: false }
    }
}

/// What the network tells a peer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A link is open. Nothing else comes on it before this.
    Connected(LinkId, Contact),
    /// The other end has a new address, and the link goes on.
    Moved(LinkId, Address),
    /// A datagram came. An empty one is a keep-alive from the other end's transport, which sends
    /// one from its own thread whenever a link has carried no datagram for 200 ms.
    Datagram(LinkId, Vec<u8>),
    /// The progress of a blob: the bytes received, and the total. It is reported a few times a
    /// second.
    Progress(LinkId, u64, u64),
    /// A blob came. Blobs pass only from the end that was called to the one that called.
    Blob(LinkId, Vec<u8>),
    /// A link has closed, for this reason. The text may come from the other end.
    Closed(LinkId, String),
}

/// What a peer asks of the network.
#[non_exhaustive]
pub enum Output {
    /// Call all of these addresses at once, again and again, until one answers or the link is
    /// closed. The link is an [`Outgoing`](LinkId::Outgoing) one.
    Call(LinkId, Vec<Address>),
    /// Send a datagram of at most [`MAX_DATAGRAM_BYTES`].
    Datagram(LinkId, Vec<u8>),
    /// Send bulk data on an [`Incoming`](LinkId::Incoming) link, without holding up datagrams.
    Blob(LinkId, Blob),
    /// Close a link at once, or give up a call, and try to tell the other end this reason.
    Close(LinkId, String),
}

/// Bulk data that is produced on demand, so that a transport can produce it off the sim thread.
pub struct Blob(Box<dyn FnOnce() -> Vec<u8> + Send>);

impl Blob {
    /// Creates a blob whose bytes `pack` will return.
    pub fn new(pack: impl FnOnce() -> Vec<u8> + Send + 'static) -> Self {
        Self(Box::new(pack))
    }

    /// Produces the bytes. This can take as long as many simulation steps.
    pub fn pack(self) -> Vec<u8> {
        self.0()
    }
}
