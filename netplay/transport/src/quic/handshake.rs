//! The handshake that turns a call into an open link, at both ends.

use std::time::Duration;

use quinn_proto::{ConnectionHandle, Incoming};

use super::Quic;
use super::config::SERVER_NAME;
use super::session::{Session, SessionState, packet_of};
use crate::carrier::{Carrier, IDLE_TIMEOUT, MAX_INCOMING_LINKS, Outbox};
use crate::{Address, Contact, Input, LinkId};

/// How long one handshake of a call may take. It is therefore also the longest round trip over
/// which a call can succeed.
pub(crate) const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(3);
/// Once this many incoming sessions are not yet open, a caller must first prove its address, so
/// that forged addresses cannot take the remaining slots.
const MAX_UNPROVEN: usize = 256;
/// The most sessions that are neither open links nor this end's own calls. Past that, the oldest is
/// dropped.
pub(super) const MAX_UNOPENED: usize = 1024;
/// How many copies are sent of the last packet of a handshake or a close. No later try replaces
/// such a packet, and QUIC is slow to resend it.
pub(super) const FINAL_PACKET_COPIES: usize = 3;
pub(crate) const BINDING_LABEL: &[u8] = b"EXPORTER-phalanx-binding";

impl Quic {
    /// Starts the handshakes that are due, and ends the calls that have failed.
    pub(super) fn poll_calls(&mut self, now: Duration, out: &mut Outbox) {
        let mut failures = Vec::new();
        for (&link, call) in &mut self.calls {
            if let Some(reason) = call.failure(now) {
                failures.push((link, reason));
            } else if call.take_try(now) {
                for &address in &call.addresses {
                    let (at, config) = (self.epoch + now, self.client.clone());
                    match self.endpoint.connect(at, config, address, SERVER_NAME) {
                        Ok((handle, connection)) => {
                            let state = SessionState::Calling(link, now + ATTEMPT_TIMEOUT);
                            self.sessions.insert(handle, Session::new(connection, state));
                        }
                        Err(error) => tracing::debug!("cannot call {address}: {error}"),
                    }
                }
            }
        }
        for (link, reason) in failures {
            self.end_call(now, link, out);
            out.inputs.push(Input::Closed(link, reason));
        }
    }

    /// Stops a call, and the handshakes that it has under way.
    pub(super) fn end_call(&mut self, now: Duration, link: LinkId, out: &mut Outbox) {
        if self.calls.remove(&link).is_some() {
            for handle in
                self.handles(|s| matches!(s.state, SessionState::Calling(of, _) if of == link))
            {
                self.abandon(now, handle, out);
            }
        }
    }

    pub(super) fn answer(&mut self, now: Duration, incoming: Incoming, out: &mut Outbox) {
        let unopened = self
            .handles(|s| !matches!(s.state, SessionState::Calling(..) | SessionState::Open(..)));
        let mut reply = Vec::new();
        let transmit = if self.is_full() {
            self.endpoint.ignore(incoming);
            None
        } else if unopened.len() >= MAX_UNPROVEN && !incoming.remote_address_validated() {
            let retry = self.endpoint.retry(incoming, &mut reply);
            retry.map_err(|error| self.endpoint.ignore(error.into_incoming())).ok()
        } else {
            if unopened.len() >= MAX_UNOPENED
                && let Some(&oldest) =
                    unopened.iter().min_by_key(|h| self.sessions[h].state.deadline())
            {
                self.abandon(now, oldest, out);
            }
            match self.endpoint.accept(incoming, self.epoch + now, &mut reply, None) {
                Ok((handle, connection)) => {
                    let state = SessionState::Answering(now + IDLE_TIMEOUT);
                    self.sessions.insert(handle, Session::new(connection, state));
                    None
                }
                Err(error) => error.response,
            }
        };
        out.packets.extend(transmit.map(|transmit| packet_of(&transmit, reply)));
    }

    /// Turns a session whose handshake has finished into a link.
    pub(super) fn open(&mut self, now: Duration, handle: ConnectionHandle, out: &mut Outbox) {
        let full = self.is_full();
        let Some(session) = self.sessions.get_mut(&handle) else { return };
        let link = match session.state {
            SessionState::Calling(link, _) => {
                session.transmit(self.epoch + now, FINAL_PACKET_COPIES, out);
                link
            }
            SessionState::Answering(_) if !full => self.next_incoming_id(),
            _ => return self.abandon(now, handle, out),
        };
        let Some(session) = self.sessions.get_mut(&handle) else { return };
        let mut binding = [0; 32];
        let keys = session.connection.crypto_session();
        keys.export_keying_material(&mut binding, BINDING_LABEL, &[])
            .expect("a finished handshake has keys");
        let address = session.connection.remote_address();
        session.state = SessionState::Open(link, address);
        self.links.insert(link, handle);
        let contact = Contact::new(Address::Udp(address), self.own_port, binding);
        out.inputs.push(Input::Connected(link, contact));
        self.end_call(now, link, out);
    }

    fn is_full(&self) -> bool {
        self.links.range(LinkId::Incoming(0)..).count() >= MAX_INCOMING_LINKS
    }
}
