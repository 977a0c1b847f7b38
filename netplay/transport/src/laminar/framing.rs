//! The only module that uses the laminar crate. It wraps payloads in laminar's unreliable packets,
//! and unwraps them.
//!
//! Laminar's `Socket` is not used, because it keeps a connection for every address that it answers,
//! polls in a sleep loop, and queues without bound. An unreliable packet needs no state, so a
//! single connection, driven by hand, frames the packets of every link.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::time::Instant;

use laminar::{Config, Connection, ConnectionMessenger, Packet, SocketEvent, VirtualConnection};

/// Laminar requires an address and a time, but an unreliable packet depends on neither.
const DUMMY_ADDRESS: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0));

pub(crate) struct Framing {
    connection: VirtualConnection,
    capture: Capture,
    time: Instant,
    /// What every unreliable, unordered packet starts with.
    header: Vec<u8>,
}

/// Captures the packet that laminar would have sent or delivered.
#[derive(Default)]
struct Capture {
    config: Config,
    captured: Option<Vec<u8>>,
}

impl Framing {
    pub(crate) fn new() -> Self {
        let (capture, time) = (Capture::default(), Instant::now());
        let connection = VirtualConnection::new(DUMMY_ADDRESS, &capture.config, time);
        let mut framing = Self { connection, capture, time, header: Vec::new() };
        framing.header = framing.wrap(Vec::new());
        framing
    }

    pub(crate) fn wrap(&mut self, payload: Vec<u8>) -> Vec<u8> {
        let packet = Packet::unreliable(DUMMY_ADDRESS, payload);
        self.connection.process_event(&mut self.capture, packet, self.time);
        self.capture.captured.take().expect("laminar takes up to 1,452 bytes in one packet")
    }

    pub(crate) fn unwrap(&mut self, packet: &[u8]) -> Option<Vec<u8>> {
        // With any other kind of packet, a stranger could fill laminar's ordering streams.
        if packet.starts_with(&self.header) {
            self.connection.process_packet(&mut self.capture, packet, self.time);
        }
        self.capture.captured.take()
    }
}

impl ConnectionMessenger<SocketEvent> for Capture {
    fn config(&self) -> &Config {
        &self.config
    }

    fn send_event(&mut self, _: &SocketAddr, event: SocketEvent) {
        if let SocketEvent::Packet(packet) = event {
            self.captured = Some(packet.payload().to_vec());
        }
    }

    fn send_packet(&mut self, _: &SocketAddr, packet: &[u8]) {
        self.captured = Some(packet.to_vec());
    }
}
