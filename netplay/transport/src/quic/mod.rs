//! QUIC as a carrier: each frame is a QUIC datagram, and there are no streams.
//!
//! QUIC backs off between its own retries, so a call starts a new handshake at every try. The
//! earlier handshakes continue, since the path may only be slow, and the first to finish becomes
//! the link.

mod config;
mod handshake;
mod session;
#[cfg(test)]
mod tests;
mod verifier;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use quinn_proto::{
    ClientConfig, ConnectionError, ConnectionHandle, DatagramEvent, Endpoint, EndpointEvent, Event,
};
use session::{Session, SessionState, packet_of};
#[cfg(feature = "invites")]
pub(crate) use {
    config::{FRAME_BUFFER_BYTES, OpenWindow, WINDOW_BYTES},
    handshake::{ATTEMPT_TIMEOUT, BINDING_LABEL},
};

use crate::call::Call;
use crate::carrier::{Carrier, FORGOTTEN_REASON, IDLE_REASON, Outbox, shorten};
use crate::laminar::{Framing, mismatch};
use crate::timer_queue::earlier;
use crate::udp::Packet;
use crate::{Address, Input, Kind, LinkId};

pub(crate) struct Quic {
    endpoint: Endpoint,
    client: ClientConfig,
    /// Reads and answers laminar's calls at this port.
    laminar: Framing,
    own_port: u16,
    /// The instant of time zero.
    epoch: Instant,
    sessions: BTreeMap<ConnectionHandle, Session>,
    links: BTreeMap<LinkId, ConnectionHandle>,
    calls: BTreeMap<LinkId, Call>,
    calls_taken: u64,
}

impl Quic {
    pub(crate) fn new(own_port: u16) -> io::Result<Self> {
        Ok(Self {
            endpoint: Endpoint::new(Arc::default(), Some(Arc::new(config::server()?)), false, None),
            client: config::client()?,
            laminar: Framing::new(),
            own_port,
            epoch: Instant::now(),
            sessions: BTreeMap::new(),
            links: BTreeMap::new(),
            calls: BTreeMap::new(),
            calls_taken: 0,
        })
    }

    /// Acts on all that has happened in a session.
    fn read_events(&mut self, now: Duration, handle: ConnectionHandle, out: &mut Outbox) {
        while let Some(session) = self.sessions.get_mut(&handle) {
            session.read_frames(out);
            match session.connection.poll() {
                Some(Event::Connected) => self.open(now, handle, out),
                Some(Event::ConnectionLost { reason }) => self.lose(now, handle, reason, out),
                Some(_) => {}
                None => return,
            }
        }
    }

    fn lose(
        &mut self,
        now: Duration,
        handle: ConnectionHandle,
        error: ConnectionError,
        out: &mut Outbox,
    ) {
        let Some(session) = self.sessions.get_mut(&handle) else { return };
        match (std::mem::replace(&mut session.state, SessionState::Lost), error) {
            (SessionState::Open(link, _), error) => {
                self.links.remove(&link);
                out.inputs.push(Input::Closed(link, describe(error)));
            }
            (SessionState::Calling(link, _), ConnectionError::VersionMismatch) => {
                self.calls.entry(link).and_modify(|call| call.note_mismatch(now, Kind::Laminar));
            }
            _ => {}
        }
    }

    /// Drops a session at once, without QUIC's closing period.
    fn abandon(&mut self, now: Duration, handle: ConnectionHandle, out: &mut Outbox) {
        let Some(mut session) = self.sessions.remove(&handle) else { return };
        // Send a close, so that the other end does not wait for a handshake that will never finish.
        // An address that was silent for a whole attempt has no handshake to close.
        let unanswered = session.connection.stats().udp_rx.datagrams == 0;
        if !(unanswered && session.state.is_overdue(now)) {
            session.connection.close(self.epoch + now, 0u8.into(), Bytes::new());
            session.transmit(self.epoch + now, 1, out);
        }
        self.endpoint.handle_event(handle, EndpointEvent::drained());
    }

    fn handles(&self, wanted: impl Fn(&Session) -> bool) -> Vec<ConnectionHandle> {
        self.sessions.iter().filter(|(_, session)| wanted(session)).map(|(&h, _)| h).collect()
    }
}

impl Carrier for Quic {
    fn call(&mut self, now: Duration, link: LinkId, addresses: &[Address]) {
        self.calls.insert(link, Call::new(now, addresses));
    }

    fn send(&mut self, link: LinkId, frame: Vec<u8>, _: &mut Outbox) {
        if let Some(session) = self.links.get(&link).and_then(|h| self.sessions.get_mut(h)) {
            // A frame that cannot be sent counts as lost.
            let _ = session.connection.datagrams().send(frame.into(), true);
            session.mark_due();
        }
    }

    fn close(&mut self, now: Duration, link: LinkId, reason: &str, out: &mut Outbox) {
        self.end_call(now, link, out);
        if let Some(session) = self.links.remove(&link).and_then(|h| self.sessions.get_mut(&h)) {
            // Send the queued frames first, because closing would drop them.
            session.transmit(self.epoch + now, 1, out);
            let reason = Bytes::copy_from_slice(shorten(reason).as_bytes());
            session.connection.close(self.epoch + now, 0u8.into(), reason);
            session.transmit(self.epoch + now, handshake::FINAL_PACKET_COPIES, out);
            session.state = SessionState::Closing;
            session.mark_due();
        }
    }

    fn handle(&mut self, now: Duration, Packet { route, bytes }: Packet, out: &mut Outbox) {
        if let Some(bytes) = mismatch::refuse_laminar(&mut self.laminar, &bytes) {
            return out.packets.push(Packet { route, bytes });
        }
        let (at, bytes, mut reply) = (self.epoch + now, Bytes::from(bytes).into(), Vec::new());
        match self.endpoint.handle(at, route.remote, route.local_ip, None, bytes, &mut reply) {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                if let Some(session) = self.sessions.get_mut(&handle) {
                    session.connection.handle_event(event);
                    session.mark_due();
                    self.read_events(now, handle, out);
                }
            }
            Some(DatagramEvent::NewConnection(incoming)) => self.answer(now, incoming, out),
            Some(DatagramEvent::Response(transmit)) => {
                out.packets.push(packet_of(&transmit, reply));
            }
            None => {}
        }
    }

    fn poll(&mut self, now: Duration, out: &mut Outbox) -> Option<Duration> {
        self.poll_calls(now, out);
        let at = self.epoch + now;
        for handle in self.handles(|session| session.due_at.is_some_and(|due| due <= now)) {
            self.sessions.entry(handle).and_modify(|s| s.connection.handle_timeout(at));
            self.read_events(now, handle, out);
            let Some(session) = self.sessions.get_mut(&handle) else { continue };
            while let Some(event) = session.connection.poll_endpoint_events() {
                if let Some(reply) = self.endpoint.handle_event(handle, event) {
                    session.connection.handle_event(reply);
                }
            }
            session.transmit(at, 1, out);
            session.schedule(self.epoch);
            if session.connection.is_drained() {
                self.sessions.remove(&handle);
            } else if session.state.is_overdue(now) {
                self.abandon(now, handle, out);
            }
        }
        let sessions_at = self.sessions.values().filter_map(|session| session.due_at).min();
        earlier(sessions_at, self.calls.values().map(Call::next_time).min())
    }

    fn next_incoming_id(&mut self) -> LinkId {
        self.calls_taken += 1;
        LinkId::Incoming(self.calls_taken - 1)
    }

    fn is_closing(&self) -> bool {
        self.sessions.values().any(|session| matches!(session.state, SessionState::Closing))
    }
}

fn describe(error: ConnectionError) -> String {
    match error {
        ConnectionError::ApplicationClosed(close) => String::from_utf8_lossy(&close.reason).into(),
        ConnectionError::TimedOut => IDLE_REASON.to_owned(),
        ConnectionError::Reset => FORGOTTEN_REASON.to_owned(),
        other => format!("the connection failed: {other}"),
    }
}
