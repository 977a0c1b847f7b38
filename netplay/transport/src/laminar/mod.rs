//! Plain UDP as a carrier: a small link layer in laminar's unreliable packets.
//!
//! A link opens with `Call`, `Challenge`, `Join` and `Accept`. The called end keeps nothing until
//! a `Join` proves the caller's address, and answers no stranger with more bytes than it was sent.
//! A link is known by its token, so it follows a caller that proves a new address in the same way.
//! `Close` is repeated until `Gone` answers it.

mod cookie;
mod framing;
mod handshake;
mod message;
pub(crate) mod mismatch;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use cookie::Cookies;
pub(crate) use framing::Framing;
use handshake::Attempt;
use message::Nonce;
pub(crate) use message::{Body, Key, Message};

use crate::carrier::{Carrier, FORGOTTEN_REASON, IDLE_REASON, IDLE_TIMEOUT, Outbox, shorten};
use crate::udp::{Packet, Route};
use crate::{Address, Input, LinkId};

/// How often a `Join` or a `Close` is repeated.
const REPEAT: Duration = Duration::from_millis(50);
/// How long a `Close` is repeated.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// Past this many links that are closing, a `Close` is sent only once.
const MAX_CLOSING: usize = 512;

pub(crate) struct Laminar {
    framing: Framing,
    cookies: Cookies,
    own_port: u16,
    /// The calls in progress, by token.
    calls: BTreeMap<u64, Attempt>,
    links: BTreeMap<Key, Link>,
    keys: BTreeMap<LinkId, Key>,
    closing: BTreeMap<Key, Closing>,
    calls_taken: u64,
}

struct Link {
    id: LinkId,
    route: Route,
    nonce: Nonce,
    heard_at: Duration,
    /// When a frame from a new address may next be answered with a challenge.
    challenge_at: Duration,
}

struct Closing {
    packet: Packet,
    repeat_at: Duration,
    until: Duration,
}

impl Laminar {
    pub(crate) fn new(own_port: u16) -> Self {
        Self {
            framing: Framing::new(),
            cookies: Cookies::new(),
            own_port,
            calls: BTreeMap::new(),
            links: BTreeMap::new(),
            keys: BTreeMap::new(),
            closing: BTreeMap::new(),
            calls_taken: 0,
        }
    }

    /// Handles a message, and returns the reply to it.
    fn respond(
        &mut self,
        now: Duration,
        route: Route,
        Message { key, body }: Message<'_>,
        out: &mut Outbox,
    ) -> Option<Body<'static>> {
        match body {
            Body::Call => return self.challenge(now, route, key),
            Body::Challenge(cookie) => return self.take_challenge(now, route, key, cookie),
            Body::Join(cookie) => return self.admit(now, route, key, cookie, out),
            Body::Frame(frame) => return self.take_frame(now, route, key, frame, out),
            Body::Close(reason) => {
                // The `Accept` may have been overtaken, or lost.
                if let Some(attempt) =
                    key.is_caller.then(|| self.calls.remove(&key.token)).flatten()
                {
                    out.inputs.push(Input::Closed(attempt.link, text(reason)));
                }
                self.end(key, text(reason), out);
                return Some(Body::Gone);
            }
            Body::Accept(nonce) => self.take_acceptance(now, key, nonce, out),
            Body::Gone => self.end(key, FORGOTTEN_REASON.to_owned(), out),
            Body::UsesQuic => self.take_mismatch(now, key),
        }
        None
    }

    fn take_frame(
        &mut self,
        now: Duration,
        route: Route,
        key: Key,
        frame: &[u8],
        out: &mut Outbox,
    ) -> Option<Body<'static>> {
        let Some(link) = self.links.get_mut(&key) else {
            let opening = key.is_caller && self.calls.contains_key(&key.token);
            return (!opening && !self.closing.contains_key(&key)).then_some(Body::Gone);
        };
        link.heard_at = now;
        out.inputs.push(Input::Datagram(link.id, frame.to_vec()));
        let moved = !key.is_caller && route.remote != link.route.remote;
        (moved && now >= link.challenge_at).then(|| {
            link.challenge_at = now + REPEAT;
            Body::Challenge(self.cookies.make(now, key.token, route.remote))
        })
    }

    /// Forgets a link, and tells the peer if it had it open.
    fn end(&mut self, key: Key, reason: String, out: &mut Outbox) {
        self.closing.remove(&key);
        if let Some(link) = self.links.remove(&key) {
            self.keys.remove(&link.id);
            out.inputs.push(Input::Closed(link.id, reason));
        }
    }

    /// Removes an open link or a call. Returns the key and the route of the other end, if that end
    /// may have the link open.
    fn remove(&mut self, id: LinkId) -> Option<(Key, Route)> {
        if let Some(key) = self.keys.remove(&id) {
            return Some((key, self.links.remove(&key)?.route));
        }
        let (token, attempt) = self.calls.extract_if(.., |_, attempt| attempt.link == id).next()?;
        Some((Key { token, is_caller: true }, attempt.joining?.route))
    }
}

impl Carrier for Laminar {
    fn call(&mut self, now: Duration, link: LinkId, addresses: &[Address]) {
        self.remove(link);
        self.begin_call(now, link, addresses);
    }

    fn send(&mut self, link: LinkId, frame: Vec<u8>, out: &mut Outbox) {
        if let Some(&key) = self.keys.get(&link) {
            let route = self.links[&key].route;
            out.packets.push(packet(&mut self.framing, route, key, Body::Frame(&frame)));
        }
    }

    fn close(&mut self, now: Duration, link: LinkId, reason: &str, out: &mut Outbox) {
        let Some((key, route)) = self.remove(link) else { return };
        let packet = packet(&mut self.framing, route, key, Body::Close(shorten(reason).as_bytes()));
        out.packets.push(packet.clone());
        if self.closing.len() < MAX_CLOSING {
            let closing = Closing { packet, repeat_at: now + REPEAT, until: now + CLOSE_TIMEOUT };
            self.closing.insert(key, closing);
        }
    }

    fn handle(&mut self, now: Duration, Packet { route, bytes }: Packet, out: &mut Outbox) {
        let Some(payload) = self.framing.unwrap(&bytes) else {
            let refusal = mismatch::refuse_quic(&bytes);
            return out.packets.extend(refusal.map(|bytes| Packet { route, bytes }));
        };
        if let Some(message) = Message::decode(&payload)
            && let Some(reply) = self.respond(now, route, message, out)
        {
            out.packets.push(packet(&mut self.framing, route, message.key, reply));
        }
    }

    fn poll(&mut self, now: Duration, out: &mut Outbox) -> Option<Duration> {
        self.poll_calls(now, out);
        for (_, link) in self.links.extract_if(.., |_, link| now >= link.heard_at + IDLE_TIMEOUT) {
            self.keys.remove(&link.id);
            out.inputs.push(Input::Closed(link.id, IDLE_REASON.to_owned()));
        }
        self.closing.retain(|_, closing| now < closing.until);
        for closing in self.closing.values_mut().filter(|closing| now >= closing.repeat_at) {
            closing.repeat_at = now + REPEAT;
            out.packets.push(closing.packet.clone());
        }
        let calls = self.calls.values().map(Attempt::next_time);
        let links = self.links.values().map(|link| link.heard_at + IDLE_TIMEOUT);
        calls.chain(links).chain(self.closing.values().map(|closing| closing.repeat_at)).min()
    }

    fn next_incoming_id(&mut self) -> LinkId {
        self.calls_taken += 1;
        LinkId::Incoming(self.calls_taken - 1)
    }

    fn is_closing(&self) -> bool {
        !self.closing.is_empty()
    }
}

fn packet(framing: &mut Framing, route: Route, key: Key, body: Body<'_>) -> Packet {
    Packet { route, bytes: framing.wrap(Message { key, body }.encode()) }
}

fn text(bytes: &[u8]) -> String {
    shorten(&String::from_utf8_lossy(bytes)).to_owned()
}
