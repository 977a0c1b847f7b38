//! UDP sockets that never block.

use std::io::{self, IoSliceMut};
use std::net::{IpAddr, SocketAddr};

use mio::net::UdpSocket;
use mio::{Interest, Registry, Token};
use quinn_udp::{RecvMeta, Transmit, UdpSocketState};
use socket2::{Domain, Type};

use crate::NetError;
use crate::address::canonical;

/// The token of every socket. A thread does the same work on every event, so it need not tell them
/// apart.
pub(crate) const ANY: Token = Token(0);
/// The size of a buffer that holds any read.
pub(crate) const READ_BYTES: usize = 1 << 16;
/// The buffer size that is requested from the system, so that a burst from every peer at once is
/// not lost in the socket.
const SOCKET_BUFFER_BYTES: usize = 2 << 20;
/// The most reads in a row, so that a flood does not keep a thread from its other work.
const MAX_READS: usize = 256;

/// A UDP payload, and where it comes from or goes to.
#[derive(Clone)]
pub(crate) struct Packet {
    pub(crate) route: Route,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Route {
    pub(crate) remote: SocketAddr,
    /// A machine with several addresses must answer from the one that was called.
    pub(crate) local_ip: Option<IpAddr>,
}

/// A bound socket. It takes and returns IPv4 addresses as plain IPv4, even if it is an IPv6 socket.
pub(crate) struct Udp {
    socket: UdpSocket,
    state: UdpSocketState,
    address: SocketAddr,
}

impl From<SocketAddr> for Route {
    fn from(remote: SocketAddr) -> Self {
        Self { remote, local_ip: None }
    }
}

impl Udp {
    pub(crate) fn bind(address: SocketAddr) -> Result<Self, NetError> {
        let open = || {
            let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
            if address.is_ipv6() {
                socket.set_only_v6(false)?;
            }
            // If the system refuses, its default sizes still work.
            let _ = socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
            let _ = socket.set_send_buffer_size(SOCKET_BUFFER_BYTES);
            socket.set_nonblocking(true)?;
            socket.bind(&address.into())?;
            let socket = UdpSocket::from_std(socket.into());
            let state = UdpSocketState::new((&socket).into())?;
            Ok(Self { address: socket.local_addr()?, socket, state })
        };
        open().map_err(|cause: io::Error| match cause.kind() {
            io::ErrorKind::AddrInUse => NetError::PortInUse(address),
            _ => NetError::Socket { address, cause },
        })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whether the socket's address family lets it send to `remote`.
    pub(crate) fn reaches(&self, remote: SocketAddr) -> bool {
        let dual = self.address.is_ipv6() && self.address.ip().is_unspecified();
        dual || self.address.is_ipv4() == remote.is_ipv4()
    }

    pub(crate) fn allow_broadcast(&self) -> io::Result<()> {
        self.socket.set_broadcast(true)
    }

    /// Registers the socket, so that a poll wakes when there is something to read.
    pub(crate) fn register(&mut self, registry: &Registry) -> io::Result<()> {
        registry.register(&mut self.socket, ANY, Interest::READABLE)
    }

    /// Sends a packet. One that cannot be sent counts as lost.
    pub(crate) fn send(&self, Packet { route, bytes }: &Packet) {
        let destination = match route.remote {
            SocketAddr::V4(v4) if self.address.is_ipv6() => {
                (v4.ip().to_ipv6_mapped(), v4.port()).into()
            }
            remote => remote,
        };
        let src_ip = route.local_ip;
        let transmit =
            Transmit { destination, ecn: None, contents: bytes, segment_size: None, src_ip };
        if let Err(error) = self.state.try_send((&self.socket).into(), &transmit) {
            tracing::trace!("cannot send to {destination}: {error}");
        }
    }

    /// Passes each packet that has arrived to `take`, and returns whether there may be more. A poll
    /// wakes for this socket again only after this has returned false.
    pub(crate) fn read(&self, buffer: &mut [u8], mut take: impl FnMut(Packet)) -> bool {
        for _ in 0..MAX_READS {
            let mut metas = [RecvMeta::default()];
            let buffers = &mut [IoSliceMut::new(buffer)];
            let receive = || self.state.recv((&self.socket).into(), buffers, &mut metas);
            match self.socket.try_io(receive) {
                Ok(_) => {
                    let [RecvMeta { addr, len, stride, dst_ip, .. }] = metas;
                    let route = Route { remote: canonical(addr), local_ip: dst_ip };
                    // The system may join several packets from one sender into one read.
                    for bytes in buffer[..len].chunks(stride.max(1)) {
                        take(Packet { route, bytes: bytes.to_vec() });
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return false,
                // Windows reports here that an earlier packet met a closed port.
                Err(error) => tracing::trace!("cannot read on {}: {error}", self.address),
            }
        }
        true
    }
}
