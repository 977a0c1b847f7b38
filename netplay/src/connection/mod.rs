//! A peer's links to other peers.
//!
//! [`Connections`] runs the handshake on every link, in either direction, and passes on only what
//! comes from a peer that has proved who it is. It knows nothing of matches.

pub(crate) mod channel;
mod handshake;
mod handshake_state;
mod links;
mod message;
mod rate_limiter;

use std::collections::BTreeMap;
use std::time::Duration;

use channel::Channel;
use handshake::HelloSent;
pub(crate) use handshake::{Caller, Compatibility};
pub(crate) use handshake_state::Credentials;
use handshake_state::{HandshakeState, Step};
use links::{Link, Links};
#[cfg(test)]
pub(crate) use message::FromCaller;
pub use message::PROTOCOL_VERSION;
pub(crate) use message::{
    Feature, FromCallee, MAX_HANDSHAKE_BYTES, MAX_TO_CLIENT_BYTES, MAX_TO_HOST_BYTES, Message,
};
use phalanx_engine::codec;
use phalanx_transport::{Address, Contact, Input, LinkId, Output};
pub(crate) use rate_limiter::RateLimiter;

use crate::text::printable;
use crate::{Failure, PublicKey, Stats};

/// The most links, including those that are being opened or closed.
const MAX_LINKS: usize = 256;
/// How long a caller has to prove who it is.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// A gap this long between two ticks means that this peer itself was not running.
const OWN_STALL: Duration = Duration::from_millis(500);

pub(crate) struct Connections {
    pub(crate) credentials: Credentials,
    pub(crate) links: Links,
    handshakes: BTreeMap<LinkId, HandshakeState>,
    /// Only the byte counts and the count of malformed datagrams are used.
    traffic: Stats,
    ticked_at: Duration,
}

/// Something that has happened on a link.
pub(crate) enum Incoming {
    /// A caller has proved who it is.
    Caller(Caller),
    /// The peer that was called has proved who it is, and has been sent the request.
    Answered(PublicKey),
    /// A call has failed or has been refused. The link is closed.
    Failed(Failure),
    Message(Vec<u8>),
    /// A message that was sent only once.
    Unreliable(Vec<u8>),
    Blob(Vec<u8>),
    /// How many bytes of a blob have arrived, and its size.
    Progress(u64, u64),
    /// The link is closed, for this reason.
    Lost(String),
}

impl Connections {
    pub(crate) fn new(credentials: Credentials) -> Self {
        Self {
            credentials,
            links: Links::default(),
            handshakes: BTreeMap::new(),
            traffic: Stats::default(),
            ticked_at: Duration::ZERO,
        }
    }

    /// Calls until somebody answers, and sends them the encoded `request` if they have the
    /// `expected` key.
    pub(crate) fn call(
        &mut self,
        to: Vec<Address>,
        expected: Option<PublicKey>,
        request: Vec<u8>,
    ) -> LinkId {
        let link = self.links.call(to);
        self.handshakes.insert(link, HandshakeState::Calling { expected, request, hello: None });
        link
    }

    /// Closes a link, or gives up a call.
    pub(crate) fn close(&mut self, now: Duration, link: LinkId, reason: &str) {
        self.handshakes.remove(&link);
        self.links.close(now, link, reason, &mut self.traffic);
    }

    pub(crate) fn close_all(&mut self, now: Duration, reason: &str) {
        let calls = self.handshakes.keys().filter(|link| self.links.get(**link).is_none());
        let all: Vec<_> = calls.chain(self.links.open.keys()).copied().collect();
        all.into_iter().for_each(|link| self.close(now, link, reason));
    }

    pub(crate) fn handle_input(&mut self, now: Duration, input: Input) -> Vec<(LinkId, Incoming)> {
        let (link, incoming) = match input {
            Input::Datagram(link, datagram) => return self.receive(now, link, &datagram),
            Input::Connected(link, contact) => {
                self.open(now, link, contact);
                return Vec::new();
            }
            Input::Moved(link, address) => {
                self.links.open.entry(link).and_modify(|link| link.contact.address = address);
                return Vec::new();
            }
            Input::Progress(link, got, total) => (link, Incoming::Progress(got, total)),
            Input::Blob(link, bytes) => {
                self.traffic.bytes_in += bytes.len() as u64;
                (link, Incoming::Blob(bytes))
            }
            Input::Closed(link, reason) => {
                self.handshakes.remove(&link);
                let reason = printable(&reason);
                match (link, self.links.open.remove(&link)) {
                    (LinkId::Outgoing(_), None) => {
                        (link, Incoming::Failed(Failure::CallFailed(reason)))
                    }
                    _ => (link, Incoming::Lost(reason)),
                }
            }
            _ => return Vec::new(),
        };
        vec![(link, incoming)]
    }

    /// Closes the links that are finished or have timed out.
    pub(crate) fn handle_time(&mut self, now: Duration) -> Vec<(LinkId, Incoming)> {
        let gap = now.saturating_sub(std::mem::replace(&mut self.ticked_at, now));
        let mut closing = Vec::new();
        for (&id, link) in &mut self.links.open {
            if gap >= OWN_STALL {
                link.channel.ignore_silence(now, gap);
            }
            let is_overdue = matches!(self.handshakes.get(&id),
                Some(HandshakeState::Called { since, .. }) if now >= *since + HANDSHAKE_TIMEOUT);
            match link.channel.check(now) {
                _ if link.is_done(now) => closing.push((id, "farewell".into())),
                _ if is_overdue => {
                    closing.push((id, format!("it did not say hello in {HANDSHAKE_TIMEOUT:?}")));
                }
                Err(fault) => closing.push((id, fault.to_string())),
                Ok(()) => {}
            }
        }
        let lose = |(link, reason): (LinkId, String)| {
            self.close(now, link, &reason);
            (link, Incoming::Lost(reason))
        };
        closing.into_iter().map(lose).collect()
    }

    pub(crate) fn poll_output(&mut self, now: Duration) -> Option<Output> {
        self.links.poll_output(now, &mut self.traffic)
    }

    /// Fills in the counts of traffic.
    pub(crate) fn add_traffic(&self, stats: Stats) -> Stats {
        let Stats { bytes_in, bytes_out, junk_datagrams, .. } = self.traffic;
        Stats { bytes_in, bytes_out: bytes_out + self.links.blob_bytes(), junk_datagrams, ..stats }
    }

    fn open(&mut self, now: Duration, id: LinkId, contact: Contact) {
        let mut channel = Channel::new(now, MAX_HANDSHAKE_BYTES);
        match (id, self.handshakes.get_mut(&id)) {
            (LinkId::Outgoing(_), Some(HandshakeState::Calling { hello, .. })) => {
                let Credentials { compatibility, password, .. } = &self.credentials;
                let (sent, message) = HelloSent::new(compatibility.clone(), password.as_deref());
                *hello = Some(Box::new(sent));
                channel.set_max_incoming(MAX_TO_CLIENT_BYTES);
                channel.send(&message);
            }
            (LinkId::Incoming(_), None) => {
                self.make_room(now);
                self.handshakes.insert(id, HandshakeState::Called { since: now, challenge: None });
            }
            // The call was given up just as it was answered.
            _ => return,
        }
        self.links.open.insert(id, Link { channel, contact, closing_since: None });
    }

    /// Closes the oldest link that has not been admitted, if the link limit is reached, so that
    /// idle callers cannot keep others out.
    fn make_room(&mut self, now: Duration) {
        let is_stranger = |id: &LinkId, link: &Link| {
            link.closing_since.is_some()
                || matches!(self.handshakes.get(id), Some(HandshakeState::Called { .. }))
        };
        if self.links.open.len() >= MAX_LINKS
            && let Some((&oldest, _)) = self.links.open.iter().find(|(id, it)| is_stranger(id, it))
        {
            self.close(now, oldest, "the host is too busy");
        }
    }

    fn receive(&mut self, now: Duration, id: LinkId, datagram: &[u8]) -> Vec<(LinkId, Incoming)> {
        let mut all = Vec::new();
        if let Some(link) = self.links.open.get_mut(&id) {
            let is_open = link.closing_since.is_none() && !self.handshakes.contains_key(&id);
            let unreliable = link.channel.handle_datagram(now, datagram, &mut self.traffic);
            all.extend(unreliable.filter(|_| is_open).map(Incoming::Unreliable));
        }
        while let Some(link) = self.links.open.get_mut(&id) {
            match link.channel.poll_encoded() {
                Ok(None) => break,
                Ok(Some(_)) if link.closing_since.is_some() => {}
                Ok(Some(message)) => all.extend(self.take_message(now, id, message)),
                Err(fault) => {
                    self.close(now, id, &fault.to_string());
                    all.push(Incoming::Lost(fault.to_string()));
                }
            }
        }
        all.into_iter().map(|incoming| (id, incoming)).collect()
    }

    /// Handles a message that is part of a handshake, and passes on any other.
    fn take_message(&mut self, now: Duration, link: LinkId, message: Vec<u8>) -> Option<Incoming> {
        let step = match (link, self.handshakes.remove(&link)) {
            (LinkId::Outgoing(_), _)
                if let Ok(FromCallee::Refused(why)) = codec::decode(&message) =>
            {
                Step::Fail(Failure::Refused(printable(&why)))
            }
            (_, Some(handshake_state)) => {
                handshake_state.advance(&message, &self.links.get(link)?.contact, &self.credentials)
            }
            (_, None) => return Some(Incoming::Message(message)),
        };
        match step {
            Step::Continue(reply, handshake_state) => {
                self.links.send_encoded(link, &reply);
                self.handshakes.insert(link, handshake_state);
                None
            }
            Step::Done(reply, incoming) => {
                reply.iter().for_each(|reply| self.links.send_encoded(link, reply));
                Some(incoming)
            }
            Step::Refuse(reason) => {
                self.links.refuse(now, link, &reason);
                None
            }
            Step::Fail(failure) => {
                self.close(now, link, &failure.to_string());
                Some(Incoming::Failed(failure))
            }
        }
    }
}
