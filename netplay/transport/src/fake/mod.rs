//! A simulated network in virtual time. A seed determines all of its faults.
//!
//! ```
//! use std::time::Duration;
//! use phalanx_transport::fake::Network;
//! use phalanx_transport::{Conditions, Input, LinkId, Output};
//!
//! let mut network = Network::new(7);
//! let host = network.add(Conditions::new());
//! let ada = network.add(Conditions::new().delay_ms(50));
//! let call = Output::Call(LinkId::Outgoing(0), vec![network.address(host)]);
//! network.send(Duration::ZERO, ada, call);
//! let (node, input) = network.poll(Duration::from_millis(100)).unwrap();
//! assert!(node == ada && matches!(input, Input::Connected(..)));
//! ```

mod links;
mod mesh;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::time::Duration;

use links::{Body, End};
use mesh::{Mesh, Packet};

use crate::timer_queue::{TimerQueue, earlier};
use crate::{Address, Conditions, Input, LinkId, MAX_DATAGRAM_BYTES, Output};

/// A simulated network of nodes. A packet passes its sender's access link, and then its receiver's.
///
/// Blobs travel as they do on a real transport, in packets among the datagrams. But nothing
/// keeps a link alive, and silence alone never closes one. Methods panic on a [`Node`] that this
/// network did not give out.
pub struct Network {
    mesh: Mesh,
    events: TimerQueue<Event>,
    calls: BTreeMap<(Node, LinkId), Vec<Address>>,
    ends: BTreeMap<(Node, LinkId), End>,
    /// The inputs that `poll` has not returned yet, each with its time.
    inputs: VecDeque<(Duration, Node, Input)>,
}

/// A machine on the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub u32);

enum Event {
    /// A packet has passed its sender's access link, and comes to its receiver's.
    Midway(Packet),
    Arrival(Packet),
    Injection(Node, Vec<u8>),
    ConnectRequest(Node, LinkId),
    Greet(Node, LinkId),
    Flow(Node, LinkId),
}

impl Network {
    /// Creates an empty network. `seed` determines all of its faults.
    pub fn new(seed: u64) -> Self {
        Self {
            mesh: Mesh::new(seed),
            events: TimerQueue::new(),
            calls: BTreeMap::new(),
            ends: BTreeMap::new(),
            inputs: VecDeque::new(),
        }
    }

    /// Adds a node behind an access link. Nodes count from 0, and each has its own IPv4 address.
    pub fn add(&mut self, access: Conditions) -> Node {
        self.mesh.add(access)
    }

    /// Where a node can be called.
    pub fn address(&self, node: Node) -> Address {
        Address::Udp(self.mesh.machine(node).address)
    }

    /// Changes the IP address of a node that has no links yet. Every node starts on a private
    /// network.
    pub fn set_ip(&mut self, node: Node, ip: IpAddr) {
        self.mesh.machine_mut(node).address.set_ip(ip);
    }

    /// Changes a node's access link. Cutting the link also drops the packets that are in flight on
    /// it.
    pub fn set(&mut self, node: Node, access: Conditions) {
        self.mesh.machine_mut(node).access = access;
    }

    /// Stops all packets between two nodes, or lets them pass again.
    pub fn partition(&mut self, a: Node, b: Node, is_cut: bool) {
        self.block(a, b, is_cut);
        self.block(b, a, is_cut);
    }

    /// Stops the packets that go from one node to another, or lets them pass again. The other
    /// direction stays as it is.
    pub fn block(&mut self, from: Node, to: Node, is_blocked: bool) {
        if is_blocked {
            self.mesh.blocked.insert((from, to));
        } else {
            self.mesh.blocked.remove(&(from, to));
        }
    }

    /// Gives a node a new port. If its links follow, their other ends get [`Input::Moved`].
    /// If not, they go silent in both directions.
    pub fn change_port(&mut self, now: Duration, node: Node, links_follow: bool) {
        let address = &mut self.mesh.machine_mut(node).address;
        address.set_port(address.port().checked_add(1).unwrap_or(1024));
        for link in self.links_of(node) {
            if links_follow {
                self.greet(now, node, link);
            } else {
                self.break_link(node, link);
            }
        }
    }

    /// Stops a node permanently, without notifying the others. What it has already sent still
    /// arrives.
    pub fn kill(&mut self, node: Node) {
        self.mesh.machine_mut(node).alive = false;
        self.calls.retain(|&(owner, _), _| owner != node);
        self.ends.retain(|&(owner, _), _| owner != node);
        self.inputs.retain(|&(_, owner, _)| owner != node);
    }

    /// Takes a peer's output. A blob is packed at once.
    pub fn send(&mut self, now: Duration, from: Node, output: Output) {
        match output {
            Output::Call(link, addresses) => self.call(now, from, link, addresses),
            Output::Datagram(_, datagram) if datagram.len() > MAX_DATAGRAM_BYTES => {}
            Output::Datagram(link, datagram) => self.say(now, from, link, Body::Datagram(datagram)),
            Output::Blob(link, blob) => self.send_blob(now, from, link, blob),
            Output::Close(link, reason) => self.close(now, from, link, reason),
        }
    }

    /// Delivers raw bytes on each open link of a node, as if the other end had sent them.
    pub fn inject(&mut self, now: Duration, to: Node, datagram: Vec<u8>) {
        self.events.push(now, Event::Injection(to, datagram));
    }

    /// The next time at which [`poll`](Self::poll) has work, which may yield no input.
    pub fn next_arrival(&self) -> Option<Duration> {
        earlier(self.inputs.front().map(|&(at, ..)| at), self.events.next_time())
    }

    /// Returns the next input that has arrived by `now`, and the node that receives it.
    pub fn poll(&mut self, now: Duration) -> Option<(Node, Input)> {
        loop {
            if let Some((_, node, input)) = self.inputs.pop_front() {
                return Some((node, input));
            }
            let (at, event) = self.events.pop(now)?;
            match event {
                Event::Midway(packet) => self.mesh.enter(at, packet, &mut self.events),
                Event::Arrival(packet) => self.arrive(at, packet),
                Event::Injection(node, datagram) => self.deliver_to_all(at, node, &datagram),
                Event::ConnectRequest(node, link) => self.request_connection(at, node, link),
                Event::Greet(node, link) => self.greet(at, node, link),
                Event::Flow(node, link) => self.run_flow(at, node, link),
            }
        }
    }
}
