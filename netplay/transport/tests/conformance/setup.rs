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

/// A transport on loopback.
pub(crate) struct End {
    pub(crate) address: SocketAddr,
    transport: Box<dyn Transport + Send>,
}

impl End {
    pub(crate) fn new(kind: Kind) -> Self {
        Self::on(Socket::listen("127.0.0.1:0").unwrap(), kind)
    }

    pub(crate) fn on(socket: Socket, kind: Kind) -> Self {
        Self { address: socket.local_addr(), transport: socket.start(kind).unwrap() }
    }

    pub(crate) fn send(&mut self, output: Output) {
        self.transport.send(output);
    }

    pub(crate) fn call(&mut self, link: LinkId, addresses: &[SocketAddr]) {
        self.send(Output::Call(link, addresses.iter().copied().map(Address::Udp).collect()));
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

    /// The next input that is not a keep-alive, or the progress of a parcel.
    pub(crate) fn next(&mut self) -> Input {
        self.until(|input| match input {
            Input::Datagram(_, datagram) if datagram.is_empty() => None,
            Input::Progress(..) => None,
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
pub(crate) fn linked(kind: Kind) -> (End, End) {
    let host = End::new(kind);
    let address = host.address;
    link(host, End::new(kind), address)
}

/// The same, through a relay. That comes first, so that it is dropped last and passes the goodbyes.
pub(crate) fn relayed(kind: Kind, conditions: &str) -> (Relay, End, End) {
    let host = End::new(kind);
    let relay = relay(host.address, conditions.parse().unwrap());
    let (host, client) = link(host, End::new(kind), relay.local_addr());
    (relay, host, client)
}

pub(crate) fn link(mut host: End, mut client: End, address: SocketAddr) -> (End, End) {
    client.call(CALL, &[address]);
    assert_eq!((client.connected().0, host.connected().0), (CALL, TAKEN));
    (host, client)
}

pub(crate) fn relay(target: SocketAddr, conditions: Conditions) -> Relay {
    Relay::start(([127, 0, 0, 1], 0).into(), target, conditions, 1).unwrap()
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
