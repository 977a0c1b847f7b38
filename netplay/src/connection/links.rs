//! A peer's open links, each with its channel.

use std::collections::{BTreeMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use phalanx_engine::codec;
use phalanx_transport::{Address, Blob, Contact, LinkId, Output};

use super::channel::Channel;
use super::message::{FromCallee, MAX_TO_HOST_BYTES, Message};
use crate::Stats;

/// How long a closing link waits for its last message to be acknowledged.
const LINGER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Links {
    pub(super) open: BTreeMap<LinkId, Link>,
    outputs: VecDeque<Output>,
    calls: u64,
    /// The bytes of all blobs sent. It is atomic because blobs are packed on another thread.
    blob_bytes: Arc<AtomicU64>,
}

pub(crate) struct Link {
    pub(crate) channel: Channel,
    pub(crate) contact: Contact,
    /// When the link's last message was queued, if the link is closing.
    pub(super) closing_since: Option<Duration>,
}

impl Links {
    pub(crate) fn get(&self, link: LinkId) -> Option<&Link> {
        self.open.get(&link)
    }

    /// Whether a last message has yet to be acknowledged.
    pub(crate) fn is_lingering(&self) -> bool {
        self.open.values().any(|link| link.closing_since.is_some())
    }

    /// How long nothing has arrived on a link, or `None` if the link is closed.
    pub(crate) fn silence(&self, now: Duration, link: LinkId) -> Option<Duration> {
        Some(self.get(link)?.channel.silence(now))
    }

    pub(crate) fn send(&mut self, link: LinkId, message: &impl Message) {
        match self.open.get_mut(&link) {
            Some(link) if message.is_low_priority() => {
                link.channel.send_low_priority(&message.to_bytes())
            }
            Some(link) => link.channel.send_encoded(&message.to_bytes()),
            None => {}
        }
    }

    pub(crate) fn send_encoded(&mut self, link: LinkId, message: &[u8]) {
        if let Some(link) = self.open.get_mut(&link) {
            link.channel.send_encoded(message);
        }
    }

    /// Sends a message once, so that it is either on time or lost.
    pub(crate) fn send_unreliable(&mut self, link: LinkId, message: &impl serde::Serialize) {
        if let Some(link) = self.open.get_mut(&link) {
            link.channel.send_unreliable(codec::encode(message));
        }
    }

    /// Lets a caller that has been admitted send messages of full size.
    pub(crate) fn trust(&mut self, link: LinkId) {
        if let Some(link) = self.open.get_mut(&link) {
            link.channel.set_max_incoming(MAX_TO_HOST_BYTES);
        }
    }

    /// Sends bytes of any size. `pack` makes them, on another thread.
    pub(crate) fn send_blob(
        &mut self,
        link: LinkId,
        pack: impl FnOnce() -> Vec<u8> + Send + 'static,
    ) {
        let total = self.blob_bytes.clone();
        let count = move |packed: Vec<u8>| {
            total.fetch_add(packed.len() as u64, Ordering::Relaxed);
            packed
        };
        self.outputs.push_back(Output::Blob(link, Blob::new(move || count(pack()))));
    }

    /// Sends a last message. Nothing more is received, and the link closes once it is acknowledged.
    pub(crate) fn send_last(&mut self, now: Duration, link: LinkId, last: &impl Message) {
        self.send(link, last);
        self.start_closing(now, link);
    }

    pub(crate) fn refuse(&mut self, now: Duration, link: LinkId, reason: &str) {
        tracing::debug!("a peer was refused: {reason}");
        self.send_encoded(link, &codec::encode(&FromCallee::Refused(reason.to_owned())));
        self.start_closing(now, link);
    }

    fn start_closing(&mut self, now: Duration, link: LinkId) {
        if let Some(link) = self.open.get_mut(&link) {
            link.closing_since.get_or_insert(now);
        }
    }

    pub(super) fn call(&mut self, addresses: Vec<Address>) -> LinkId {
        self.calls += 1;
        let link = LinkId::Outgoing(self.calls);
        self.outputs.push_back(Output::Call(link, addresses));
        link
    }

    pub(super) fn close(&mut self, now: Duration, id: LinkId, reason: &str, stats: &mut Stats) {
        if let Some(mut link) = self.open.remove(&id) {
            // Send a final acknowledgement, so that the other end need not wait if the close is
            // lost.
            let acks = link.channel.poll_datagrams(now, stats);
            self.outputs.extend(acks.into_iter().map(|ack| Output::Datagram(id, ack)));
        }
        self.outputs.push_back(Output::Close(id, reason.to_owned()));
    }

    pub(super) fn poll_output(&mut self, now: Duration, stats: &mut Stats) -> Option<Output> {
        if self.outputs.is_empty() {
            for (&id, link) in &mut self.open {
                let datagrams = link.channel.poll_datagrams(now, stats);
                self.outputs.extend(datagrams.into_iter().map(|it| Output::Datagram(id, it)));
            }
        }
        self.outputs.pop_front()
    }

    pub(super) fn blob_bytes(&self) -> u64 {
        self.blob_bytes.load(Ordering::Relaxed)
    }
}

impl Link {
    /// Returns the addresses at which the other end might be called, given the port of its own
    /// socket. The first is the address seen from here. The second is what it would be without a
    /// relay or a router that changes ports, and is also how a peer without invite support might
    /// reach an invited one.
    pub(crate) fn addresses(&self, port: u16) -> Vec<Address> {
        let seen = self.contact.address.clone();
        let direct = match &seen {
            Address::Udp(seen) if seen.port() != port => {
                Some(Address::Udp((seen.ip(), port).into()))
            }
            Address::Invited(_, Some(seen)) => Some(Address::Udp((seen.ip(), port).into())),
            _ => None,
        };
        [seen].into_iter().chain(direct).collect()
    }

    /// The other end's IP address, or for IPv6 its /64 network, since one machine can use every
    /// address in it.
    ///
    /// Returns `None` if a relay hides the address. An invite's key is no substitute, since anybody
    /// can generate a new one.
    pub(crate) fn network(&self) -> Option<IpAddr> {
        let (Address::Udp(address) | Address::Invited(_, Some(address))) = self.contact.address
        else {
            return None;
        };
        Some(match address.ip() {
            IpAddr::V6(ip) if !ip.is_loopback() => {
                Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into()
            }
            ip => ip,
        })
    }

    pub(super) fn is_done(&self, now: Duration) -> bool {
        self.closing_since.is_some_and(|at| self.channel.backlog() == 0 || now >= at + LINGER)
    }
}
