//! Opening, moving and closing links on the fake network.
//!
//! A caller repeats its connection request until it is answered, which opens the link at its end.
//! It then repeats a greeting until any packet gets through, which opens the link at the other end
//! too. A node whose address changes sends greetings again.

use std::net::SocketAddr;
use std::time::Duration;

use super::mesh::Packet;
use super::{Event, Network, Node};
use crate::bulk::Flow;
use crate::{Address, Blob, Contact, Input, LinkId};

/// How often a connection request or a greeting is repeated.
const RETRY: Duration = Duration::from_millis(100);
/// The size that is charged for a packet without a payload.
const CONTROL_BYTES: usize = 32;

/// One end of a link.
pub(super) struct End {
    other: (Node, LinkId),
    binding: [u8; 32],
    /// The address of the other end, as it was last reported to the peer. It is `None` until the
    /// link is open.
    told: Option<SocketAddr>,
    /// Whether the link has gone silent, because it did not follow a change of port.
    is_broken: bool,
    flow: Flow,
    /// When the flow is next scheduled to be polled.
    flow_at: Option<Duration>,
}

#[derive(Clone)]
pub(super) enum Body {
    ConnectRequest,
    Answer,
    Greeting,
    Datagram(Vec<u8>),
    Bulk(Vec<u8>),
    Close(String),
}

impl Body {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Datagram(bytes) | Self::Bulk(bytes) => bytes.len(),
            _ => CONTROL_BYTES,
        }
    }
}

impl End {
    fn new(link: LinkId, other: (Node, LinkId), binding: [u8; 32]) -> Self {
        Self { other, binding, told: None, is_broken: false, flow: Flow::new(link), flow_at: None }
    }
}

impl Network {
    pub(super) fn call(&mut self, now: Duration, node: Node, link: LinkId, to: Vec<Address>) {
        if self.mesh.machine(node).alive && !self.ends.contains_key(&(node, link)) {
            self.calls.insert((node, link), to);
            self.request_connection(now, node, link);
        }
    }

    pub(super) fn request_connection(&mut self, now: Duration, from: Node, link: LinkId) {
        let Some(addresses) = self.calls.get(&(from, link)) else { return };
        let callees: Vec<_> = addresses.iter().filter_map(|it| self.mesh.find(it)).collect();
        for to in callees {
            let request = Packet { from, to, link, body: Body::ConnectRequest };
            self.mesh.send(now, request, &mut self.events);
        }
        self.events.push(now + RETRY, Event::ConnectRequest(from, link));
    }

    pub(super) fn greet(&mut self, now: Duration, node: Node, link: LinkId) {
        let Some(end) = self.ends.get(&(node, link)).filter(|end| !end.is_broken) else { return };
        let address = self.mesh.machine(node).address;
        if self.ends.get(&end.other).is_some_and(|other| other.told != Some(address)) {
            self.say(now, node, link, Body::Greeting);
            self.events.push(now + RETRY, Event::Greet(node, link));
        }
    }

    pub(super) fn say(&mut self, now: Duration, from: Node, link: LinkId, body: Body) {
        if let Some(&End { other: (to, link), is_broken: false, .. }) = self.ends.get(&(from, link))
        {
            self.mesh.send(now, Packet { from, to, link, body }, &mut self.events);
        }
    }

    pub(super) fn send_blob(&mut self, now: Duration, node: Node, link: LinkId, blob: Blob) {
        let Some(end) = self.ends.get_mut(&(node, link)) else { return };
        match end.flow.push(now, blob.pack()) {
            Ok(()) => self.run_flow(now, node, link),
            Err(reason) => self.fail(now, node, link, reason),
        }
    }

    pub(super) fn close(&mut self, now: Duration, node: Node, link: LinkId, reason: String) {
        self.say(now, node, link, Body::Close(reason));
        self.calls.remove(&(node, link));
        self.ends.remove(&(node, link));
    }

    pub(super) fn break_link(&mut self, node: Node, link: LinkId) {
        for key in [(node, link), self.ends[&(node, link)].other] {
            self.ends.entry(key).and_modify(|end| end.is_broken = true);
        }
    }

    pub(super) fn links_of(&self, node: Node) -> Vec<LinkId> {
        let all = (node, LinkId::Outgoing(0))..=(node, LinkId::Incoming(u64::MAX));
        self.ends.range(all).map(|(&(_, link), _)| link).collect()
    }

    pub(super) fn deliver_to_all(&mut self, now: Duration, node: Node, datagram: &[u8]) {
        for link in self.links_of(node) {
            if self.ends[&(node, link)].told.is_some() {
                self.inputs.push_back((now, node, Input::Datagram(link, datagram.to_vec())));
            }
        }
    }

    pub(super) fn arrive(&mut self, now: Duration, packet: Packet) {
        if !self.mesh.admits(&packet) {
            return;
        }
        let Packet { from, to: node, link, body } = packet;
        match body {
            Body::ConnectRequest => {
                let answer = Packet { from: node, to: from, link, body: Body::Answer };
                self.mesh.send(now, answer, &mut self.events);
            }
            Body::Answer => self.connect(now, node, link, from),
            Body::Close(reason) => {
                if self.note_arrival(now, node, link).is_some() {
                    self.ends.remove(&(node, link));
                    self.inputs.push_back((now, node, Input::Closed(link, reason)));
                }
            }
            Body::Greeting => drop(self.note_arrival(now, node, link)),
            Body::Datagram(datagram) => {
                if self.note_arrival(now, node, link).is_some() {
                    self.inputs.push_back((now, node, Input::Datagram(link, datagram)));
                }
            }
            Body::Bulk(packet) => {
                if let Some(end) = self.note_arrival(now, node, link) {
                    let input = end.flow.handle(now, &packet);
                    self.inputs.extend(input.map(|input| (now, node, input)));
                    self.run_flow(now, node, link);
                }
            }
        }
    }

    pub(super) fn run_flow(&mut self, now: Duration, node: Node, link: LinkId) {
        while let Some(end) = self.ends.get_mut(&(node, link)) {
            match end.flow.poll(now) {
                Some(Ok(packet)) => self.say(now, node, link, Body::Bulk(packet)),
                Some(Err(reason)) => self.fail(now, node, link, reason),
                None => {
                    if let Some(at) = end.flow.next_time()
                        && end.flow_at.is_none_or(|planned| planned <= now || planned > at)
                    {
                        end.flow_at = Some(at);
                        self.events.push(at, Event::Flow(node, link));
                    }
                    return;
                }
            }
        }
    }

    fn connect(&mut self, now: Duration, caller: Node, link: LinkId, called: Node) {
        if self.calls.remove(&(caller, link)).is_none() {
            return;
        }
        let machine = self.mesh.machine_mut(called);
        let (number, alive) = (machine.calls_taken, machine.alive);
        machine.calls_taken += 1;
        let mut binding = [0; 32];
        binding[..4].copy_from_slice(&called.0.to_le_bytes());
        binding[4..12].copy_from_slice(&number.to_le_bytes());

        let (near, far) = ((caller, link), (called, LinkId::Incoming(number)));
        self.ends.insert(near, End::new(near.1, far, binding));
        if alive {
            self.ends.insert(far, End::new(far.1, near, binding));
        }
        self.note_arrival(now, caller, link);
        self.greet(now, caller, link);
    }

    /// Returns the end at which a packet has arrived. It first tells the peer if the link has just
    /// opened or moved.
    fn note_arrival(&mut self, now: Duration, node: Node, link: LinkId) -> Option<&mut End> {
        let end = self.ends.get_mut(&(node, link)).filter(|end| !end.is_broken)?;
        let address = self.mesh.machine(end.other.0).address;
        let input = match end.told.replace(address) {
            Some(told) if told == address => return Some(end),
            Some(_) => Input::Moved(link, Address::Udp(address)),
            None => {
                let own_port = self.mesh.machine(node).address.port();
                Input::Connected(link, Contact::new(Address::Udp(address), own_port, end.binding))
            }
        };
        self.inputs.push_back((now, node, input));
        Some(end)
    }

    fn fail(&mut self, now: Duration, node: Node, link: LinkId, reason: &str) {
        self.close(now, node, link, reason.to_owned());
        self.inputs.push_back((now, node, Input::Closed(link, reason.to_owned())));
    }
}
