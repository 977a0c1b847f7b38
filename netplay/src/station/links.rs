//! A peer's open links, each with its channel.

use std::collections::{BTreeMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use phalanx_engine::codec;
use phalanx_transport::{Address, Contact, LinkId, Output, Parcel};
use serde::Serialize;

use crate::Stats;
use crate::channel::Channel;
use crate::message::ToClient;

/// How long a last message has to be acknowledged.
const LINGER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Links {
    pub(super) open: BTreeMap<LinkId, Link>,
    outputs: VecDeque<Output>,
    calls: u64,
    /// Counted where parcels are packed, which is on another thread.
    parcel_bytes: Arc<AtomicU64>,
}

pub(crate) struct Link {
    pub(crate) channel: Channel,
    pub(crate) contact: Contact,
    /// When it was sent its last message.
    pub(super) dismissed_at: Option<Duration>,
}

impl Links {
    pub(crate) fn get(&self, link: LinkId) -> Option<&Link> {
        self.open.get(&link)
    }

    /// Whether a last message has yet to be acknowledged.
    pub(crate) fn is_lingering(&self) -> bool {
        self.open.values().any(|link| link.dismissed_at.is_some())
    }

    pub(crate) fn send(&mut self, link: LinkId, message: &impl Serialize) {
        self.send_encoded(link, &codec::encode(message));
    }

    pub(crate) fn send_encoded(&mut self, link: LinkId, message: &[u8]) {
        if let Some(link) = self.open.get_mut(&link) {
            link.channel.send_encoded(message);
        }
    }

    /// For what every member is sent about every other, which early repeats would multiply.
    pub(crate) fn send_low_priority(&mut self, link: LinkId, message: &impl Serialize) {
        if let Some(link) = self.open.get_mut(&link) {
            link.channel.send_low_priority(message);
        }
    }

    pub(crate) fn send_parcel(
        &mut self,
        link: LinkId,
        pack: impl FnOnce() -> Vec<u8> + Send + 'static,
    ) {
        let total = self.parcel_bytes.clone();
        let count = move |packed: Vec<u8>| {
            total.fetch_add(packed.len() as u64, Ordering::Relaxed);
            packed
        };
        self.outputs.push_back(Output::Parcel(link, Parcel::new(move || count(pack()))));
    }

    /// Sends a last message. Nothing more is heard, and the link closes once it is acknowledged.
    pub(crate) fn dismiss(&mut self, now: Duration, link: LinkId, last: &ToClient) {
        if let Some(link) = self.open.get_mut(&link) {
            link.channel.send(last);
            link.dismissed_at.get_or_insert(now);
        }
    }

    pub(crate) fn refuse(&mut self, now: Duration, link: LinkId, reason: &str) {
        tracing::debug!("a peer was refused: {reason}");
        self.dismiss(now, link, &ToClient::Refused(reason.to_owned()));
    }

    pub(super) fn call(&mut self, addresses: Vec<Address>) -> LinkId {
        self.calls += 1;
        let link = LinkId::Outgoing(self.calls);
        self.outputs.push_back(Output::Call(link, addresses));
        link
    }

    pub(super) fn close(&mut self, now: Duration, id: LinkId, reason: &str, stats: &mut Stats) {
        if let Some(mut link) = self.open.remove(&id) {
            // The acknowledgement lets the other end go without waiting, should the close be lost.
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

    pub(super) fn parcel_bytes(&self) -> u64 {
        self.parcel_bytes.load(Ordering::Relaxed)
    }
}

impl Link {
    /// Where the other end might be called, if its own socket has this port: as it is seen from
    /// here, and as it would be without a relay or a router that changes ports. The second
    /// is also how a peer with no invites might reach an invited one.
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

    /// The other end's IP address, or for IPv6 its network, which one machine can have all of.
    ///
    /// A relay hides it. The key of an invite cannot stand in for it, since a new one costs nothing.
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
        self.dismissed_at.is_some_and(|at| self.channel.backlog() == 0 || now >= at + LINGER)
    }
}
