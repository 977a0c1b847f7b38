//! The open links of an iroh endpoint, with the simulated bad link that `--net` asks for.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use iroh::TransportAddr;
use iroh::endpoint::Connection;
use phalanx_engine::HostRng;
use tokio::runtime;
use tokio::task::JoinHandle;

use super::sender::Sender;
use super::tasks::LinkItem;
use crate::address::canonical;
use crate::carrier::{MAX_INCOMING_LINKS, Outbox, shorten};
use crate::lane::DelayLine;
use crate::quic::BINDING_LABEL;
use crate::timer_queue::earlier;
use crate::{Address, Conditions, Contact, Input, Invite, LinkId, random};

/// What QUIC adds to a frame, at most.
const HEADER_BYTES: usize = 38;
/// How often to check whether a link has finished closing.
const CLOSE_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The open links. iroh does not expose its sockets, so simulated loss and delay apply to frames
/// instead of packets.
pub(super) struct Links {
    open: BTreeMap<LinkId, Link>,
    closing: Vec<JoinHandle<()>>,
    runtime: runtime::Handle,
    conditions: Conditions,
    rng: HostRng,
    inbound: DelayLine<(LinkId, LinkItem)>,
    outbound: DelayLine<(Sender, LinkItem)>,
}

struct Link {
    sender: Sender,
    invite: Invite,
    /// The direct address, as it was last reported to the peer.
    direct: Option<SocketAddr>,
}

impl Links {
    pub(super) fn new(runtime: runtime::Handle, conditions: Conditions) -> Self {
        Self {
            open: BTreeMap::new(),
            closing: Vec::new(),
            runtime,
            conditions,
            rng: HostRng::from_seed(random::number()),
            inbound: DelayLine::new(),
            outbound: DelayLine::new(),
        }
    }

    pub(super) fn has(&self, id: LinkId) -> bool {
        self.open.contains_key(&id)
    }

    pub(super) fn is_full(&self) -> bool {
        self.open.range(LinkId::Incoming(0)..).count() >= MAX_INCOMING_LINKS
    }

    /// Adds an open link. `invite` is that of the other end.
    pub(super) fn add(
        &mut self,
        id: LinkId,
        connection: Connection,
        invite: Invite,
        own_port: u16,
    ) -> Contact {
        let mut binding = [0; 32];
        connection
            .export_keying_material(&mut binding, BINDING_LABEL, &[])
            .expect("a finished handshake has keys");
        let direct = direct_path(&connection).flatten();
        let link = Link { sender: Sender::new(connection), invite, direct };
        let contact = Contact::new(link.address(), own_port, binding);
        self.open.insert(id, link);
        contact
    }

    pub(super) fn send(&mut self, now: Duration, id: LinkId, frame: Vec<u8>) {
        let Some(link) = self.open.get(&id) else { return };
        let bytes = frame.len() + HEADER_BYTES;
        let item = (link.sender.clone(), LinkItem::Frame(frame));
        self.outbound.carry(now, self.conditions, &mut self.rng, item, bytes);
    }

    pub(super) fn close(&mut self, now: Duration, id: LinkId, reason: &str) {
        if let Some(link) = self.open.remove(&id) {
            self.outbound.append(now, (link.sender, LinkItem::Close(shorten(reason).into())));
        }
    }

    pub(super) fn receive(&mut self, now: Duration, id: LinkId, item: LinkItem) {
        match &item {
            LinkItem::Frame(frame) => {
                let bytes = frame.len() + HEADER_BYTES;
                self.inbound.carry(now, self.conditions, &mut self.rng, (id, item), bytes);
            }
            LinkItem::Close(_) => self.inbound.append(now, (id, item)),
        }
    }

    /// Delivers the frames that have arrived by `now`, each after any change of path.
    pub(super) fn read(&mut self, now: Duration, out: &mut Outbox) {
        while let Some((id, item)) = self.inbound.pop(now) {
            let Some(link) = self.open.get_mut(&id) else { continue };
            match item {
                LinkItem::Frame(frame) => {
                    if let Some(path) = direct_path(link.sender.connection())
                        && std::mem::replace(&mut link.direct, path) != path
                    {
                        out.inputs.push(Input::Moved(id, link.address()));
                    }
                    out.inputs.push(Input::Datagram(id, frame));
                }
                LinkItem::Close(reason) => {
                    self.open.remove(&id);
                    out.inputs.push(Input::Closed(id, reason));
                }
            }
        }
    }

    /// Sends what is due by `now`, and says when there will be more to send or read.
    pub(super) fn flush(&mut self, now: Duration) -> Option<Duration> {
        while let Some((sender, item)) = self.outbound.pop(now) {
            match item {
                LinkItem::Frame(frame) => sender.send(frame),
                LinkItem::Close(reason) => {
                    self.closing.push(self.runtime.spawn(sender.close(reason)))
                }
            }
        }
        self.closing.retain(|task| !task.is_finished());
        let check_at = (!self.closing.is_empty()).then_some(now + CLOSE_POLL_INTERVAL);
        earlier(check_at, earlier(self.inbound.next_time(), self.outbound.next_time()))
    }

    pub(super) fn is_closing(&self) -> bool {
        !self.closing.is_empty() || self.outbound.next_time().is_some()
    }
}

impl Link {
    fn address(&self) -> Address {
        Address::Invited(self.invite.clone(), self.direct)
    }
}

/// The connection's direct address, or `Some(None)` if it goes through a relay. It is `None` while
/// no path is selected.
fn direct_path(connection: &Connection) -> Option<Option<SocketAddr>> {
    let paths = connection.paths();
    Some(match paths.iter().find(|path| path.is_selected())?.remote_addr() {
        TransportAddr::Ip(address) => Some(canonical(*address)),
        _ => None,
    })
}
