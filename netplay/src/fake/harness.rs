//! One host and its clients, run in virtual time.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::{Checksum, Game, GameCommand, Snapshot, Turn};

use super::{Conditions, Network, Node};
use crate::{Event, Host, LinkId, Outcome, Peer};

/// How long [`Harness::run_until`] waits, in virtual time, before it calls a match hung.
const HUNG_AFTER: Duration = Duration::from_secs(2 * 3600);

/// A whole match on a [`Network`]. Steps take no time. The [crate's example](crate) uses one.
///
/// # Panics
/// Each method that takes a [`Node`] panics if it is not this match's.
pub struct Harness<G: Game> {
    now: Duration,
    network: Network,
    nodes: BTreeMap<Node, Running<G>>,
    watcher: Watcher<G>,
}

type Watcher<G> = Box<dyn FnMut(Node, &Event<G>)>;

struct Running<G: Game> {
    peer: Box<dyn Peer<G>>,
    born: Duration,
    wake: Duration,
    log: Log<G>,
}

/// What has happened to one peer.
#[non_exhaustive]
pub struct Log<G: Game> {
    /// Its latest state. Earlier ones are not kept: see them with [`Harness::watch`].
    pub snapshot: Option<Snapshot<G>>,
    /// Its checksum of each step that it ran, as repairs have left it.
    pub checksums: BTreeMap<u64, Checksum>,
    /// The turns that it ran.
    pub turns: Vec<Turn>,
    /// Every event but [`Event::Stepped`].
    pub events: Vec<Event<G>>,
}

impl<G: Game> Harness<G> {
    /// A match with no clients yet. The network's faults follow from `seed`.
    pub fn new(host: Host<G>, seed: u64) -> Self {
        let (network, nodes) = (Network::new(seed), BTreeMap::new());
        let mut harness =
            Self { now: Duration::ZERO, network, nodes, watcher: Box::new(|_, _| {}) };
        harness.start(Node::Host, Box::new(host));
        harness
    }

    /// Connects a client, now.
    pub fn add(&mut self, client: impl Peer<G> + 'static, conditions: Conditions) -> Node {
        let node = Node::Client(self.network.connect(self.now, conditions));
        self.start(node, Box::new(client));
        node
    }

    /// Shows every event from now on to `watcher`.
    pub fn watch(&mut self, watcher: impl FnMut(Node, &Event<G>) + 'static) {
        self.watcher = Box::new(watcher);
    }

    /// Changes a client's link, or with [`Node::Host`] every link.
    pub fn set(&mut self, node: Node, conditions: Conditions) {
        self.links_of(node).into_iter().for_each(|link| self.network.set(link, conditions));
    }

    /// Delivers raw bytes to a peer, on each of its links.
    pub fn inject(&mut self, to: Node, datagram: &[u8]) {
        for link in self.links_of(to) {
            self.network.inject(self.now, link, to, datagram.to_vec());
        }
    }

    /// Gives a command as a peer's local player.
    pub fn issue(&mut self, node: Node, command: GameCommand) {
        self.act(node, |peer, now| peer.handle_command(now, command));
    }

    /// Asks a peer to stop.
    pub fn stop(&mut self, node: Node) {
        self.act(node, |peer, now| peer.handle_stop(now));
    }

    /// Virtual time since the host started.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The host, then the clients in the order that they were added.
    pub fn nodes(&self) -> Vec<Node> {
        self.nodes.keys().copied().collect()
    }

    /// What has happened to a peer.
    pub fn log(&self, node: Node) -> &Log<G> {
        &self.nodes[&node].log
    }

    /// The step that a peer is on, or 0 before it has a state.
    pub fn step(&self, node: Node) -> u64 {
        self.log(node).snapshot.as_ref().map_or(0, |snapshot| snapshot.step())
    }

    /// Whether a peer has ended.
    pub fn has_ended(&self, node: Node) -> bool {
        self.nodes[&node].peer.has_ended()
    }

    /// How the match stands for a peer, or how it ended.
    pub fn outcome(&self, node: Node) -> Outcome<G> {
        self.nodes[&node].peer.outcome()
    }

    /// Lets this much time pass.
    pub fn run_for(&mut self, time: Duration) {
        let end = self.now + time;
        while self.advance(end) {}
    }

    /// Runs until `done` holds.
    ///
    /// # Panics
    /// If it does not within two virtual hours.
    pub fn run_until(&mut self, mut done: impl FnMut(&Self) -> bool) {
        let end = self.now + HUNG_AFTER;
        while !done(self) {
            assert!(self.advance(end), "the match hangs, on step {}", self.step(Node::Host));
        }
    }

    /// Runs until every peer has ended, as [`run_until`](Self::run_until) does.
    pub fn finish(&mut self) {
        self.run_until(|harness| harness.nodes.values().all(|node| node.peer.has_ended()));
    }

    /// Does the next thing, if there is one by `end`. Arrivals come before clocks.
    fn advance(&mut self, end: Duration) -> bool {
        let awake = self.nodes.iter().filter(|(_, running)| !running.peer.has_ended());
        let wake = awake.map(|(&node, running)| (running.wake, Some(node)));
        let arrival = self.network.next_arrival().map(|at| (at, None));
        let Some((at, woken)) = wake.chain(arrival).min().filter(|&(at, _)| at <= end) else {
            self.now = end;
            return false;
        };
        self.now = self.now.max(at);
        if let Some(node) = woken {
            self.act(node, |peer, now| peer.handle_time(now));
            let running = self.nodes.get_mut(&node).expect("it just ran");
            running.wake = running.next_wake(self.now);
        } else if let Some((node, input)) = self.network.poll(self.now) {
            self.act(node, |peer, now| peer.handle_input(now, input));
        }
        true
    }

    fn start(&mut self, node: Node, peer: Box<dyn Peer<G>>) {
        let log = Log {
            snapshot: None,
            checksums: BTreeMap::new(),
            turns: Vec::new(),
            events: Vec::new(),
        };
        self.nodes.insert(node, Running { peer, born: self.now, wake: self.now, log });
    }

    fn act(&mut self, node: Node, action: impl FnOnce(&mut dyn Peer<G>, Duration)) {
        let running = self.nodes.get_mut(&node).expect("the node is in this match");
        if running.peer.has_ended() {
            return;
        }
        let age = self.now - running.born;
        action(&mut *running.peer, age);
        while let Some(output) = running.peer.poll_output(age) {
            self.network.send(self.now, node, output);
        }
        while let Some(event) = running.peer.poll_event() {
            (self.watcher)(node, &event);
            running.log.note(event);
        }
        running.wake = running.wake.min(running.next_wake(self.now));
    }

    fn links_of(&self, node: Node) -> Vec<LinkId> {
        let link = |&client: &Node| match client {
            Node::Client(link) if node == client || node == Node::Host => Some(link),
            _ => None,
        };
        self.nodes.keys().filter_map(link).collect()
    }
}

impl<G: Game> Running<G> {
    fn next_wake(&self, now: Duration) -> Duration {
        self.born + self.peer.next_wake(now - self.born)
    }
}

impl<G: Game> Log<G> {
    fn note(&mut self, event: Event<G>) {
        match event {
            Event::Stepped(stepped) => {
                self.checksums.insert(stepped.turn.step, stepped.checksum);
                self.turns.push(stepped.turn);
                self.snapshot = Some(stepped.snapshot);
            }
            Event::Loaded { ref snapshot, .. } => {
                self.snapshot = Some(snapshot.clone());
                self.events.push(event);
            }
            Event::Repaired { rewritten: Some(ref repair), .. } => {
                self.checksums.extend((repair.first_step..).zip(repair.checksums.iter().copied()));
                self.snapshot = Some(repair.latest.clone());
                self.events.push(event);
            }
            _ => self.events.push(event),
        }
    }
}
