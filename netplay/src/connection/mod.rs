//! A peer's links to other peers.
//!
//! [`Connections`] runs the handshake on every link, in either direction, and passes on only what
//! comes from a peer that has proved who it is. It knows nothing of matches.

pub(crate) mod channel;
pub(crate) mod handshake;
mod link;
pub(crate) mod message;
mod rate_limiter;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use handshake::Call;
pub(crate) use handshake::{Caller, Compatibility, Credentials};
pub(crate) use link::{Incoming, Link};
pub(crate) use message::{MAX_TO_CLIENT_BYTES, MAX_TO_HOST_BYTES, Message, messages, parse};
use phalanx_engine::codec;
use phalanx_transport::{Address, Blob, Contact, Input, LinkId, Output};
pub(crate) use rate_limiter::RateLimiter;

use crate::text::printable;
use crate::{Failure, PublicKey, Stats};

/// The most links, including those that are being opened or closed.
const MAX_LINKS: usize = 256;
/// A gap this long between two ticks means that this peer itself was not running.
const OWN_STALL: Duration = Duration::from_millis(500);

/// Whatever is sent on a link that has closed is dropped.
pub(crate) struct Connections {
    pub(crate) credentials: Credentials,
    /// The calls that the transport has not connected yet.
    calls: BTreeMap<LinkId, Call>,
    calls_made: u64,
    links: BTreeMap<LinkId, Link>,
    outputs: VecDeque<Output>,
    /// Only the byte counts and the count of malformed datagrams are used.
    traffic: Stats,
    /// The bytes of all blobs sent. It is atomic because blobs are packed on another thread.
    blob_bytes: Arc<AtomicU64>,
    now: Duration,
    ticked_at: Duration,
}

impl Connections {
    pub(crate) fn new(credentials: Credentials) -> Self {
        Self {
            credentials,
            calls: BTreeMap::new(),
            calls_made: 0,
            links: BTreeMap::new(),
            outputs: VecDeque::new(),
            traffic: Stats::default(),
            blob_bytes: Arc::default(),
            now: Duration::ZERO,
            ticked_at: Duration::ZERO,
        }
    }

    /// Sets the time that all other methods go by.
    pub(crate) fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    pub(crate) fn link(&self, id: LinkId) -> Option<&Link> {
        self.links.get(&id)
    }

    /// How long nothing has arrived on a link, or `None` if the link is closed.
    pub(crate) fn silence(&self, id: LinkId) -> Option<Duration> {
        Some(self.link(id)?.channel.silence(self.now))
    }

    /// Whether a last message has yet to be acknowledged.
    pub(crate) fn is_lingering(&self) -> bool {
        self.links.values().any(Link::is_closing)
    }

    /// Calls until somebody answers, and sends them the encoded `request` if they have this `key`.
    pub(crate) fn call(
        &mut self,
        to: &[Address],
        key: Option<PublicKey>,
        request: Vec<u8>,
    ) -> LinkId {
        self.calls_made += 1;
        let id = LinkId::Outgoing(self.calls_made);
        self.calls.insert(id, Call { expected: key, request });
        self.outputs.push_back(Output::Call(id, to.to_vec()));
        id
    }

    pub(crate) fn send(&mut self, id: LinkId, message: &impl Message) {
        self.send_encoded(id, &message.to_bytes());
    }

    pub(crate) fn send_encoded(&mut self, id: LinkId, message: &[u8]) {
        self.with_link(id, |link| link.channel.send_encoded(message));
    }

    /// Sends a message that is repeated less on a busy link. That suits the messages that tell
    /// every member about every other, whose number grows with the square of the members.
    pub(crate) fn send_low_priority(&mut self, id: LinkId, message: &impl Message) {
        self.with_link(id, |link| link.channel.send_low_priority(&message.to_bytes()));
    }

    /// Sends a message once, so that it is either on time or lost.
    pub(crate) fn send_unreliable(&mut self, id: LinkId, message: &impl serde::Serialize) {
        self.with_link(id, |link| link.channel.send_unreliable(codec::encode(message)));
    }

    /// Sends bytes of any size. `pack` makes them, on another thread.
    pub(crate) fn send_blob(
        &mut self,
        id: LinkId,
        pack: impl FnOnce() -> Vec<u8> + Send + 'static,
    ) {
        let total = self.blob_bytes.clone();
        let blob = Blob::new(move || {
            let packed = pack();
            total.fetch_add(packed.len() as u64, Ordering::Relaxed);
            packed
        });
        self.outputs.push_back(Output::Blob(id, blob));
    }

    /// Sends a last message. Nothing more is received, and the link closes once it is acknowledged.
    pub(crate) fn send_last(&mut self, id: LinkId, last: &impl Message) {
        let now = self.now;
        self.with_link(id, |link| link.send_last(now, &last.to_bytes()));
    }

    /// Tells a caller why it is refused, and closes its link.
    pub(crate) fn refuse(&mut self, id: LinkId, reason: &str) {
        let now = self.now;
        self.with_link(id, |link| link.refuse(now, reason));
    }

    /// Lets a caller that has been admitted send messages of full size.
    pub(crate) fn trust(&mut self, id: LinkId) {
        self.with_link(id, |link| link.channel.set_max_incoming(MAX_TO_HOST_BYTES));
    }

    fn with_link(&mut self, id: LinkId, action: impl FnOnce(&mut Link)) {
        if let Some(link) = self.links.get_mut(&id) {
            action(link);
        }
    }

    /// Closes a link, or gives up a call.
    pub(crate) fn close(&mut self, id: LinkId, reason: &str) {
        self.calls.remove(&id);
        if let Some(mut link) = self.links.remove(&id) {
            // Send a final acknowledgement, so that the other end need not wait if the close is
            // lost.
            let acks = link.channel.poll_datagrams(self.now, &mut self.traffic);
            self.outputs.extend(acks.into_iter().map(|ack| Output::Datagram(id, ack)));
        }
        self.outputs.push_back(Output::Close(id, reason.to_owned()));
    }

    pub(crate) fn close_all(&mut self, reason: &str) {
        let all: Vec<_> = self.calls.keys().chain(self.links.keys()).copied().collect();
        all.into_iter().for_each(|id| self.close(id, reason));
    }

    pub(crate) fn handle_input(&mut self, input: Input) -> Vec<(LinkId, Incoming)> {
        match input {
            Input::Connected(id, contact) => self.open(id, contact),
            Input::Moved(id, address) => self.with_link(id, |link| link.contact.address = address),
            Input::Datagram(id, datagram) => return self.receive(id, &datagram),
            Input::Progress(id, got, total) => return vec![(id, Incoming::Progress(got, total))],
            Input::Blob(id, bytes) => {
                self.traffic.bytes_in += bytes.len() as u64;
                return vec![(id, Incoming::Blob(bytes))];
            }
            Input::Closed(id, reason) if self.calls.remove(&id).is_some() => {
                return vec![(id, Incoming::Failed(Failure::CallFailed(printable(&reason))))];
            }
            Input::Closed(id, reason) => {
                self.links.remove(&id);
                return vec![(id, Incoming::Lost(printable(&reason)))];
            }
            _ => {}
        }
        Vec::new()
    }

    /// Closes the links that are finished or have timed out.
    pub(crate) fn close_expired(&mut self) -> Vec<(LinkId, Incoming)> {
        let gap = self.now.saturating_sub(std::mem::replace(&mut self.ticked_at, self.now));
        if gap >= OWN_STALL {
            self.links.values_mut().for_each(|link| link.channel.ignore_silence(self.now, gap));
        }
        let expired = self.links.iter().filter_map(|(&id, it)| Some((id, it.expiry(self.now)?)));
        let expired: Vec<_> = expired.collect();
        expired.iter().for_each(|(id, reason)| self.close(*id, reason));
        expired.into_iter().map(|(id, reason)| (id, Incoming::Lost(reason))).collect()
    }

    pub(crate) fn poll_output(&mut self) -> Option<Output> {
        if self.outputs.is_empty() {
            for (&id, link) in &mut self.links {
                let datagrams = link.channel.poll_datagrams(self.now, &mut self.traffic);
                self.outputs.extend(datagrams.into_iter().map(|it| Output::Datagram(id, it)));
            }
        }
        self.outputs.pop_front()
    }

    /// Fills in the counts of traffic.
    pub(crate) fn add_traffic(&self, stats: Stats) -> Stats {
        let Stats { bytes_in, bytes_out, junk_datagrams, .. } = self.traffic;
        let bytes_out = bytes_out + self.blob_bytes.load(Ordering::Relaxed);
        Stats { bytes_in, bytes_out, junk_datagrams, ..stats }
    }

    fn open(&mut self, id: LinkId, contact: Contact) {
        let link = match (id, self.calls.remove(&id)) {
            (_, Some(call)) => Link::outgoing(self.now, contact, call, &self.credentials),
            (LinkId::Incoming(_), None) => {
                // The oldest stranger makes room, so that idle callers cannot keep others out.
                let oldest = self.links.iter().find(|(_, link)| link.is_stranger());
                if let Some((&oldest, _)) = oldest.filter(|_| self.links.len() >= MAX_LINKS) {
                    self.close(oldest, "the host is too busy");
                }
                Link::incoming(self.now, contact)
            }
            // The call was given up just as it was answered.
            (LinkId::Outgoing(_), None) => return,
        };
        self.links.insert(id, link);
    }

    fn receive(&mut self, id: LinkId, datagram: &[u8]) -> Vec<(LinkId, Incoming)> {
        let Some(link) = self.links.get_mut(&id) else { return Vec::new() };
        let all = link.receive(self.now, datagram, &self.credentials, &mut self.traffic);
        match all.last() {
            Some(Incoming::Lost(reason)) => self.close(id, reason),
            Some(Incoming::Failed(failure)) => self.close(id, &failure.to_string()),
            _ => {}
        }
        all.into_iter().map(|incoming| (id, incoming)).collect()
    }
}
