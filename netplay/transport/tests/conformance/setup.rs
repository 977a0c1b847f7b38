//! Transports, and links between them.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use phalanx_transport::{
    Address, Conditions, Contact, Input, Kind, LinkId, Output, Relay, Socket, Transport,
};

pub(crate) const CALL: LinkId = LinkId::Outgoing(7);
pub(crate) const TAKEN: LinkId = LinkId::Incoming(0);
/// Only a test that fails waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// How two ends are linked.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Udp(Kind),
    #[cfg(feature = "test-invites")]
    Invite,
}

/// Where an end is. It matters only to iroh, which takes any shorter path that it can find.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// On IPv6 alone.
    Home,
    /// On IPv4 alone, so that it reaches home only through the relay at which both wait.
    Away,
    /// The same, but at another relay, so that it reaches home only through a [`Relay`].
    Lost,
}

/// A transport on loopback.
pub(crate) struct End {
    /// Where it is called.
    pub(crate) address: Address,
    /// Its plain UDP socket.
    pub(crate) port: SocketAddr,
    transport: Box<dyn Transport + Send>,
}

impl From<Kind> for Way {
    fn from(kind: Kind) -> Self {
        Self::Udp(kind)
    }
}

impl Way {
    pub(crate) fn socket(self, place: Place) -> Socket {
        match (self, place) {
            (Self::Udp(_), _) => Socket::listen("127.0.0.1:0").unwrap(),
            #[cfg(feature = "test-invites")]
            (Self::Invite, place) => crate::invites::socket(place, None),
        }
    }

    fn kind(self) -> Kind {
        match self {
            Self::Udp(kind) => kind,
            #[cfg(feature = "test-invites")]
            Self::Invite => Kind::Quic,
        }
    }
}

impl End {
    pub(crate) fn new(way: Way, place: Place) -> Self {
        Self::on(way.socket(place), way)
    }

    pub(crate) fn on(socket: Socket, way: Way) -> Self {
        let port = socket.local_addr();
        let address = socket.invited_addr().cloned().unwrap_or(Address::Udp(port));
        Self { address, port, transport: socket.start(way.kind()).unwrap() }
    }

    /// The socket at which its calls arrive.
    pub(crate) fn socket(&self) -> SocketAddr {
        if let Address::Invited(_, Some(socket)) = self.address { socket } else { self.port }
    }

    /// Its address, for a caller whose packets go to `socket`.
    pub(crate) fn by(&self, socket: SocketAddr) -> Address {
        match &self.address {
            Address::Invited(invite, _) => Address::Invited(invite.clone(), Some(socket)),
            _ => Address::Udp(socket),
        }
    }

    pub(crate) fn send(&mut self, output: Output) {
        self.transport.send(output);
    }

    pub(crate) fn call(&mut self, link: LinkId, addresses: &[Address]) {
        self.send(Output::Call(link, addresses.to_vec()));
    }

    /// What `pick` makes of the first input that it wants. The link must stay open until then.
    pub(crate) fn until<T>(&mut self, mut pick: impl FnMut(&Input) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let left = deadline.checked_duration_since(Instant::now());
            let input = left.and_then(|left| self.transport.receive(left)).expect("it comes");
            if let Some(picked) = pick(&input) {
                return picked;
            }
            assert!(!matches!(input, Input::Closed(..)), "{input:?}");
        }
    }

    /// The next input that is not a keep-alive, the progress of a blob, or iroh's choice of path.
    pub(crate) fn next(&mut self) -> Input {
        self.until(|input| match input {
            Input::Datagram(_, datagram) if datagram.is_empty() => None,
            Input::Progress(..) | Input::Moved(_, Address::Invited(..)) => None,
            _ => Some(input.clone()),
        })
    }

    pub(crate) fn connected(&mut self) -> (LinkId, Contact) {
        match self.next() {
            Input::Connected(link, contact) => (link, contact),
            other => panic!("{other:?}"),
        }
    }

    /// Why its next link to close does so.
    pub(crate) fn closed(&mut self) -> String {
        self.until(|input| match input {
            Input::Closed(_, reason) => Some(reason.clone()),
            _ => None,
        })
    }

    /// Waits for a sign of life.
    pub(crate) fn hears(&mut self, link: LinkId) {
        self.until(|input| matches!(input, Input::Datagram(on, _) if *on == link).then_some(()));
    }
}

/// A host and a client, with the link [`TAKEN`] and [`CALL`] between them.
pub(crate) fn linked(way: Way) -> (End, End) {
    link_to(End::new(way, Place::Home), End::new(way, Place::Away))
}

pub(crate) fn link_to(host: End, client: End) -> (End, End) {
    let address = host.address.clone();
    link(host, client, address)
}

/// The same, through a relay. That comes first, so that it is dropped last and passes the goodbyes.
pub(crate) fn relayed(way: Way, conditions: &str) -> (Relay, End, End) {
    let host = End::new(way, Place::Home);
    let (relay, address) = relay(&host, conditions.parse().unwrap());
    let (host, client) = link(host, End::new(way, Place::Lost), address);
    (relay, host, client)
}

pub(crate) fn link(mut host: End, mut client: End, address: Address) -> (End, End) {
    client.call(CALL, &[address]);
    assert_eq!((client.connected().0, host.connected().0), (CALL, TAKEN));
    (host, client)
}

/// A bad link to an end, and the address that leads through it.
pub(crate) fn relay(target: &End, conditions: Conditions) -> (Relay, Address) {
    let relay = Relay::start(([127, 0, 0, 1], 0).into(), target.socket(), conditions, 1).unwrap();
    let address = target.by(relay.local_addr());
    (relay, address)
}

/// A socket that never answers, and its address.
pub(crate) fn deaf() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

pub(crate) fn content(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251) as u8).collect()
}
