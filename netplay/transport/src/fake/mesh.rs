//! The machines of the fake network, and the path of a packet between two of them.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use phalanx_engine::HostRng;

use super::links::Body;
use super::{Event, Node};
use crate::host_port::DEFAULT_PORT;
use crate::lane::Lane;
use crate::timer_queue::TimerQueue;
use crate::{Address, Conditions, LinkId};

const FIRST_IP: u32 = Ipv4Addr::new(10, 0, 0, 1).to_bits();

pub(super) struct Mesh {
    rng: HostRng,
    machines: Vec<Machine>,
    /// The pairs of sender and receiver whose packets are dropped.
    pub(super) blocked: BTreeSet<(Node, Node)>,
}

pub(super) struct Machine {
    pub(super) address: SocketAddr,
    pub(super) access: Conditions,
    pub(super) alive: bool,
    pub(super) calls_taken: u64,
    outbound: Lane,
    inbound: Lane,
}

#[derive(Clone)]
pub(super) struct Packet {
    pub(super) from: Node,
    pub(super) to: Node,
    /// The receiver's id for the link, or the caller's id while there is only a call.
    pub(super) link: LinkId,
    pub(super) body: Body,
}

impl Mesh {
    pub(super) fn new(seed: u64) -> Self {
        Self { rng: HostRng::from_seed(seed), machines: Vec::new(), blocked: BTreeSet::new() }
    }

    pub(super) fn add(&mut self, access: Conditions) -> Node {
        let node = Node(self.machines.len() as u32);
        self.machines.push(Machine {
            address: (Ipv4Addr::from_bits(FIRST_IP + node.0), DEFAULT_PORT).into(),
            access,
            alive: true,
            calls_taken: 0,
            outbound: Lane::default(),
            inbound: Lane::default(),
        });
        node
    }

    pub(super) fn machine(&self, node: Node) -> &Machine {
        &self.machines[node.0 as usize]
    }

    pub(super) fn machine_mut(&mut self, node: Node) -> &mut Machine {
        &mut self.machines[node.0 as usize]
    }

    /// The node that has this IP address and port.
    pub(super) fn find(&self, address: &Address) -> Option<Node> {
        let address = address.udp()?;
        let number = self.machines.iter().position(|machine| machine.address == address)?;
        Some(Node(number as u32))
    }

    /// Whether a packet can pass at this moment.
    pub(super) fn admits(&self, &Packet { from, to, .. }: &Packet) -> bool {
        let cut = self.machine(from).access.cut || self.machine(to).access.cut;
        self.machine(to).alive && !cut && !self.blocked.contains(&(from, to))
    }

    /// Carries a packet over its sender's access link.
    pub(super) fn send(&mut self, now: Duration, packet: Packet, events: &mut TimerQueue<Event>) {
        // Only a link with a queue must process its packets in time order.
        let queues = self.machine(packet.to).access.bytes_per_second.is_some();
        let (sender, bytes) = (&mut self.machines[packet.from.0 as usize], packet.body.bytes());
        for (at, copy) in sender.outbound.carry(now, sender.access, &mut self.rng, packet, bytes) {
            if queues {
                events.push(at, Event::Midway(copy));
            } else {
                self.enter(at, copy, events);
            }
        }
    }

    /// Carries a packet over its receiver's access link.
    pub(super) fn enter(&mut self, now: Duration, packet: Packet, events: &mut TimerQueue<Event>) {
        if self.admits(&packet) {
            let (receiver, bytes) = (&mut self.machines[packet.to.0 as usize], packet.body.bytes());
            let copies = receiver.inbound.carry(now, receiver.access, &mut self.rng, packet, bytes);
            copies.for_each(|(at, copy)| events.push(at, Event::Arrival(copy)));
        }
    }
}
