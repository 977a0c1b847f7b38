//! The handshake that turns a call into an open link, at both ends.

use std::time::Duration;

use ring::digest::{SHA256, digest};

use super::message::{Body, Cookie, Key, Nonce};
use super::{Laminar, Link, REPEAT, packet};
use crate::call::Call;
use crate::carrier::{Carrier, MAX_INCOMING_LINKS, Outbox};
use crate::udp::Route;
use crate::{Address, Contact, Input, Kind, LinkId, random};

/// If the address that answered accepts no `Join` for this long, all are called again.
const JOIN_TIMEOUT: Duration = Duration::from_secs(3);

/// A call, and how far it has come.
pub(super) struct Attempt {
    pub(super) link: LinkId,
    call: Call,
    pub(super) joining: Option<Joining>,
}

/// Only the first address to answer is joined, so that one call opens one link.
pub(super) struct Joining {
    pub(super) route: Route,
    cookie: Cookie,
    repeat_at: Duration,
    until: Duration,
}

impl Attempt {
    pub(super) fn next_time(&self) -> Duration {
        self.joining.as_ref().map_or(self.call.next_time(), |joining| joining.repeat_at)
    }
}

/// The end that calls.
impl Laminar {
    pub(super) fn begin_call(&mut self, now: Duration, link: LinkId, addresses: &[Address]) {
        let attempt = Attempt { link, call: Call::new(now, addresses), joining: None };
        self.calls.insert(random::number(), attempt);
    }

    /// Sends what is due, and ends the calls that have failed.
    pub(super) fn poll_calls(&mut self, now: Duration, out: &mut Outbox) {
        let has_timed_out =
            |attempt: &Attempt| attempt.joining.as_ref().is_some_and(|j| now >= j.until);
        for (_, attempt) in Vec::from_iter(self.calls.extract_if(.., |_, a| has_timed_out(a))) {
            // Use a new token, since the first address may have opened a link under the old one
            // after all.
            self.calls.insert(random::number(), Attempt { joining: None, ..attempt });
        }
        self.calls.retain(|&token, Attempt { link, call, joining }| {
            let key = Key { token, is_caller: true };
            let mut say = |to, body| out.packets.push(packet(&mut self.framing, to, key, body));
            if let Some(joining) = joining {
                if now >= joining.repeat_at {
                    joining.repeat_at = now + REPEAT;
                    say(joining.route, Body::Join(joining.cookie));
                }
            } else if let Some(reason) = call.failure(now) {
                out.inputs.push(Input::Closed(*link, reason));
                return false;
            } else if call.take_try(now) {
                call.addresses.iter().for_each(|&address| say(address.into(), Body::Call));
            }
            true
        });
    }

    pub(super) fn take_challenge(
        &mut self,
        now: Duration,
        route: Route,
        key: Key,
        cookie: Cookie,
    ) -> Option<Body<'static>> {
        if let Some(link) = self.links.get(&key) {
            // A late answer to the call, from another address, must not move the link.
            return (link.route.remote == route.remote).then_some(Body::Join(cookie));
        }
        let attempt = self.calls.get_mut(&key.token).filter(|a| a.joining.is_none())?;
        // A caller does not fix its own source address, so that the link survives a change of that
        // address.
        let (route, until) = (route.remote.into(), now + JOIN_TIMEOUT);
        attempt.joining = Some(Joining { route, cookie, repeat_at: now + REPEAT, until });
        Some(Body::Join(cookie))
    }

    pub(super) fn take_acceptance(
        &mut self,
        now: Duration,
        key: Key,
        nonce: Nonce,
        out: &mut Outbox,
    ) {
        if let Some(&Attempt { link, joining: Some(Joining { route, .. }), .. }) =
            self.calls.get(&key.token)
        {
            self.calls.remove(&key.token);
            self.open(key, Link { id: link, route, nonce, heard_at: now, challenge_at: now }, out);
        }
    }

    pub(super) fn take_mismatch(&mut self, now: Duration, key: Key) {
        self.calls.entry(key.token).and_modify(|a| a.call.note_mismatch(now, Kind::Quic));
    }
}

/// The end that is called.
impl Laminar {
    pub(super) fn challenge(&self, now: Duration, route: Route, key: Key) -> Option<Body<'static>> {
        (!self.is_full()).then(|| Body::Challenge(self.cookies.make(now, key.token, route.remote)))
    }

    /// Opens or moves the link of a caller that has proved its address.
    pub(super) fn admit(
        &mut self,
        now: Duration,
        route: Route,
        key: Key,
        cookie: Cookie,
        out: &mut Outbox,
    ) -> Option<Body<'static>> {
        if !self.cookies.is_good(now, key.token, route.remote, cookie) {
            return None;
        }
        if let Some(link) = self.links.get_mut(&key) {
            if std::mem::replace(&mut link.route, route).remote != route.remote {
                out.inputs.push(Input::Moved(link.id, Address::Udp(route.remote)));
            }
            return Some(Body::Accept(link.nonce));
        }
        if self.is_full() || self.closing.contains_key(&key) {
            return None;
        }
        let (id, nonce) = (self.next_incoming_id(), random::bytes());
        self.open(key, Link { id, route, nonce, heard_at: now, challenge_at: now }, out);
        Some(Body::Accept(nonce))
    }

    fn is_full(&self) -> bool {
        self.keys.range(LinkId::Incoming(0)..).count() >= MAX_INCOMING_LINKS
    }
}

impl Laminar {
    fn open(&mut self, key: Key, link: Link, out: &mut Outbox) {
        let shares = [&key.token.to_le_bytes()[..], &link.nonce].concat();
        let binding = digest(&SHA256, &shares).as_ref().try_into().expect("SHA-256 has 32 bytes");
        let contact = Contact::new(Address::Udp(link.route.remote), self.own_port, binding);
        out.inputs.push(Input::Connected(link.id, contact));
        self.keys.insert(link.id, key);
        self.links.insert(key, link);
    }
}
