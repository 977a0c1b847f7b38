//! What passes between a peer and the network.

use std::time::Duration;

/// A thin adapter over real sockets. Dropping it closes its links.
///
/// Datagrams may be lost, repeated or reordered. A parcel arrives whole, or its link closes.
pub trait Transport {
    /// Hands something to the network. It never waits.
    fn send(&mut self, output: Output);

    /// The next thing from the network, waiting up to `timeout` for one.
    fn receive(&mut self, timeout: Duration) -> Option<Input>;
}

/// One connection between the host and a client. A transport never reuses a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub u64);

/// What the network tells a peer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A link is open.
    Connected(LinkId),
    /// A datagram came.
    Datagram(LinkId, Vec<u8>),
    /// A parcel came from the host.
    Parcel(LinkId, Vec<u8>),
    /// A link has closed, for this reason. The words may be the other end's.
    Closed(LinkId, String),
}

/// What a peer asks of the network.
#[non_exhaustive]
pub enum Output {
    /// Send a datagram of at most [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES).
    Datagram(LinkId, Vec<u8>),
    /// Send bulk data to a client, without holding up datagrams.
    Parcel(LinkId, Parcel),
    /// Close a link at once, and try to tell the other end this reason.
    Close(LinkId, String),
}

/// Bulk data that is not made yet, so that a transport can make it off the sim thread.
pub struct Parcel(Box<dyn FnOnce() -> Vec<u8> + Send>);

impl Parcel {
    pub(crate) fn new(pack: impl FnOnce() -> Vec<u8> + Send + 'static) -> Self {
        Self(Box::new(pack))
    }

    /// Makes the bytes. It can take as long as many steps.
    pub fn pack(self) -> Vec<u8> {
        self.0()
    }
}
