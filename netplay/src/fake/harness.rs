//! A host and its clients, run in virtual time.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use phalanx_engine::{Game, GameCommand};
use phalanx_transport::fake::Network;
use phalanx_transport::{Address, Output};

use super::running::Running;
use super::{Conditions, Log, Node};
use crate::{Control, Event, Host, Outcome, Peer, Stats};

/// The peer that a [`Harness`] starts with.
pub const HOST: Node = Node(0);

/// How long [`Harness::run_until`] waits, in virtual time, before it decides that a match hangs.
const HUNG_AFTER: Duration = Duration::from_secs(2 * 3600);

/// A whole match on a fake network. Steps take no time, unless a peer is
/// [slowed](Self::set_step_time). The [crate's example](crate) uses one.
///
/// # Panics
/// Each method that takes a [`Node`] panics if it is not this match's.
pub struct Harness<G: Game> {
    now: Duration,
    network: Network,
    nodes: Vec<Running<G>>,
    /// The next wake-up time of each peer that is still running.
    wakes: BTreeSet<(Duration, Node)>,
    watcher: Watcher<G>,
    tap: Tap,
}

type Watcher<G> = Box<dyn FnMut(Node, &Event<G>)>;
type Tap = Box<dyn FnMut(Node, &Output)>;

impl<G: Game> Harness<G> {
    /// Creates a match with no clients yet, and a perfect link for its host. `seed` determines the
    /// network's faults.
    pub fn new(host: Host<G>, seed: u64) -> Self {
        let mut harness = Self {
            now: Duration::ZERO,
            network: Network::new(seed),
            nodes: Vec::new(),
            wakes: BTreeSet::new(),
            watcher: Box::new(|_, _| {}),
            tap: Box::new(|_, _| {}),
        };
        harness.add(host, Conditions::new());
        harness
    }

    /// Returns the addresses at which a peer can be called.
    pub fn address(&self, node: Node) -> Vec<Address> {
        vec![self.network.address(node)]
    }

    /// Starts a peer, now, on a machine of its own with this link to the network.
    pub fn add(&mut self, peer: impl Into<Peer<G>>, link: Conditions) -> Node {
        let node = self.network.add(link);
        self.nodes.push(Running::new(self.now, peer.into()));
        self.wakes.insert((self.now, node));
        node
    }

    /// Starts a peer, now, in place of one that has not been [killed](Self::kill). It has the same
    /// address, and a log of its own.
    pub fn restart(&mut self, node: Node, peer: impl Into<Peer<G>>) {
        let new = Running::new(self.now, peer.into());
        let old = std::mem::replace(&mut self.nodes[node.0 as usize], new);
        for link in old.calls {
            self.network.send(self.now, node, Output::Close(link, "it has restarted".into()));
        }
        self.wakes.remove(&(old.wake, node));
        self.wakes.insert((self.now, node));
    }

    /// Passes every later network output of every peer to `tap`.
    pub fn tap(&mut self, tap: impl FnMut(Node, &Output) + 'static) {
        self.tap = Box::new(tap);
    }

    /// Passes every later event to `watcher`.
    pub fn watch(&mut self, watcher: impl FnMut(Node, &Event<G>) + 'static) {
        self.watcher = Box::new(watcher);
    }

    /// Passes every later network input of a peer to `deliver`, which must hand it on.
    #[cfg(test)]
    pub(crate) fn intercept(&mut self, node: Node, deliver: super::running::Deliver<G>) {
        self.nodes[node.0 as usize].deliver = deliver;
    }

    /// Changes a peer's link.
    pub fn set(&mut self, node: Node, link: Conditions) {
        self.network.set(node, link);
    }

    /// Changes the IP address of a peer that has no links yet. Every peer starts on a private
    /// network.
    pub fn set_ip(&mut self, node: Node, ip: IpAddr) {
        self.network.set_ip(node, ip);
    }

    /// Cuts or restores the path between two peers. Other paths are not affected.
    pub fn partition(&mut self, a: Node, b: Node, is_cut: bool) {
        self.network.partition(a, b, is_cut);
    }

    /// Cuts or restores the path from one peer to another, in that direction only.
    pub fn block(&mut self, from: Node, to: Node, is_blocked: bool) {
        self.network.block(from, to, is_blocked);
    }

    /// Stops a peer for this long, as SIGSTOP would. What is sent to it meanwhile waits for it.
    pub fn freeze(&mut self, node: Node, time: Duration) {
        let running = &mut self.nodes[node.0 as usize];
        running.busy_until = running.busy_until.max(self.now + time);
        let wake = running.busy_until;
        self.set_wake(node, wake);
    }

    /// Gives a peer another port. Its links follow it there, or else go silent.
    pub fn change_port(&mut self, node: Node, links_follow: bool) {
        self.network.change_port(self.now, node, links_follow);
    }

    /// Ends a peer without notifying anybody, as `kill -9` would.
    pub fn kill(&mut self, node: Node) {
        self.network.kill(node);
        let running = &mut self.nodes[node.0 as usize];
        running.is_killed = true;
        self.wakes.remove(&(running.wake, node));
    }

    /// Makes a peer's clock run fast by this many parts per million, or slow if that is negative.
    pub fn set_drift(&mut self, node: Node, parts_per_million: i32) {
        self.nodes[node.0 as usize].set_drift(self.now, parts_per_million);
    }

    /// Makes each step take a peer this long. Meanwhile it receives and sends nothing.
    pub fn set_step_time(&mut self, node: Node, time: Duration) {
        self.nodes[node.0 as usize].step_time = time;
    }

    /// Delivers raw bytes to a peer, on each of its links.
    pub fn inject(&mut self, to: Node, datagram: &[u8]) {
        self.network.inject(self.now, to, datagram.to_vec());
    }

    /// Gives a command as a peer's local player.
    pub fn issue(&mut self, node: Node, command: GameCommand) {
        self.act(node, |it, now| it.peer.handle_command(now, command));
    }

    /// Gives a control as a peer's local user.
    pub fn control(&mut self, node: Node, control: Control) {
        self.act(node, |it, now| it.peer.handle_control(now, control));
    }

    /// Asks a peer to stop.
    pub fn stop(&mut self, node: Node) {
        self.act(node, |it, now| it.peer.handle_stop(now));
    }

    /// Virtual time since the host started.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The host, then the others in the order that they were added.
    pub fn nodes(&self) -> Vec<Node> {
        (0..self.nodes.len() as u32).map(Node).collect()
    }

    /// What has happened to a peer.
    pub fn log(&self, node: Node) -> &Log<G> {
        &self.nodes[node.0 as usize].log
    }

    /// The step that a peer is on, or 0 before it has a state.
    pub fn step(&self, node: Node) -> u64 {
        self.log(node).snapshot.as_ref().map_or(0, |snapshot| snapshot.step())
    }

    /// Whether a peer has ended, or was killed.
    pub fn has_ended(&self, node: Node) -> bool {
        self.nodes[node.0 as usize].has_ended()
    }

    /// What a peer has measured so far.
    pub fn stats(&self, node: Node) -> Stats {
        self.nodes[node.0 as usize].peer.stats()
    }

    /// How the match stands for a peer, or how it ended.
    pub fn outcome(&self, node: Node) -> Outcome<G> {
        self.nodes[node.0 as usize].peer.outcome()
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
            assert!(self.advance(end), "the match hangs, on step {}", self.step(HOST));
        }
    }

    /// Runs until every peer has ended, as [`run_until`](Self::run_until) does.
    pub fn finish(&mut self) {
        self.run_until(|harness| harness.wakes.is_empty());
    }

    /// Handles the next arrival or wake-up, if there is one by `end`. At equal times, arrivals come
    /// first.
    fn advance(&mut self, end: Duration) -> bool {
        let wake = self.wakes.first().map(|&(at, node)| (at, Some(node)));
        let arrival = self.network.next_arrival().map(|at| (at, None));
        let Some((at, woken)) = wake.into_iter().chain(arrival).min().filter(|&(at, _)| at <= end)
        else {
            self.now = end;
            return false;
        };
        self.now = self.now.max(at);
        if let Some(node) = woken {
            while let Some(input) = self.nodes[node.0 as usize].waiting.pop_front() {
                self.act(node, |it, now| it.handle_input(now, input));
            }
            self.set_wake(node, Duration::MAX);
            self.act(node, |it, now| it.peer.handle_time(now));
        } else if let Some((node, input)) = self.network.poll(self.now) {
            let running = &mut self.nodes[node.0 as usize];
            if self.now < running.busy_until || !running.waiting.is_empty() {
                running.waiting.push_back(input);
            } else {
                self.act(node, |it, now| it.handle_input(now, input));
            }
        }
        true
    }

    fn act(&mut self, node: Node, action: impl FnOnce(&mut Running<G>, Duration)) {
        let running = &mut self.nodes[node.0 as usize];
        if running.has_ended() {
            return;
        }
        let own_time = running.own_time(self.now);
        action(running, own_time);
        while let Some(output) = running.peer.poll_output(own_time) {
            if let Output::Call(link, _) = output {
                running.calls.push(link);
            }
            (self.tap)(node, &output);
            self.network.send(self.now, node, output);
        }
        while let Some(event) = running.peer.poll_event() {
            if matches!(event, Event::Stepped(_)) {
                running.busy_until = self.now + running.step_time;
            }
            (self.watcher)(node, &event);
            running.log.note(event);
        }
        let wake = running.true_time(running.peer.next_wake(own_time));
        let wake = wake.min(running.wake).max(running.busy_until);
        self.set_wake(node, wake);
    }

    fn set_wake(&mut self, node: Node, wake: Duration) {
        let running = &mut self.nodes[node.0 as usize];
        self.wakes.remove(&(std::mem::replace(&mut running.wake, wake), node));
        if !running.has_ended() {
            self.wakes.insert((wake, node));
        }
    }
}
