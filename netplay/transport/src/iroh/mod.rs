//! iroh as a carrier, alongside a carrier on plain UDP. Each frame is a QUIC datagram, which iroh
//! sends through a relay until hole punching has opened a direct path.
//!
//! iroh does its own I/O on a thread of its own, so unlike the other carriers this one cannot run
//! in virtual time.

mod config;
mod links;
mod node;
mod sender;
mod tasks;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use iroh::endpoint::Connection;
use links::Links;
use mio::Waker;
pub(crate) use node::Node;
use tasks::{EventSender, MAX_EVENTS, TaskEvent};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::carrier::{Carrier, Outbox};
use crate::timer_queue::earlier;
use crate::udp::Packet;
use crate::{Address, Conditions, Input, Invite, LinkId};

/// How soon to poll again if events from iroh's thread were left unread.
const EVENT_POLL_INTERVAL: Duration = Duration::from_millis(1);

pub(crate) struct Iroh<C> {
    udp: C,
    links: Links,
    /// The calls in progress. The UDP carrier makes each call too, and the first to be answered
    /// ends both.
    calls: BTreeMap<LinkId, JoinHandle<()>>,
    events: mpsc::Receiver<TaskEvent>,
    event_sender: EventSender,
    own_port: u16,
    /// The time that was most recently passed in.
    now: Duration,
    node: Node,
}

impl<C: Carrier> Iroh<C> {
    pub(crate) fn new(
        udp: C,
        node: Node,
        own_port: u16,
        conditions: Conditions,
        waker: Arc<Waker>,
    ) -> Self {
        let (event_sender, events) = EventSender::new(waker);
        node.runtime.spawn(tasks::answer(node.endpoint.clone(), event_sender.clone()));
        let (links, calls) = (Links::new(node.runtime.clone(), conditions), BTreeMap::new());
        Self { udp, links, calls, events, event_sender, own_port, now: Duration::ZERO, node }
    }

    /// Turns a connection into a link. A connection that is no longer wanted is dropped, which
    /// closes it.
    fn open(&mut self, call: Option<LinkId>, connection: Connection, out: &mut Outbox) {
        let link = match call {
            Some(link) if self.calls.remove(&link).is_some() => {
                self.udp.close(self.now, link, "", out);
                link
            }
            None if !self.links.is_full() => self.udp.next_incoming_id(),
            _ => return,
        };
        let invite = Invite { key: *connection.remote_id().as_bytes(), ..self.node.invite.clone() };
        self.node.runtime.spawn(tasks::read(connection.clone(), link, self.event_sender.clone()));
        let contact = self.links.add(link, connection, invite, self.own_port);
        out.inputs.push(Input::Connected(link, contact));
    }

    fn end_call(&mut self, link: LinkId) {
        self.calls.remove(&link).iter().for_each(JoinHandle::abort);
    }

    /// Runs `work` on the UDP carrier, and cancels the iroh calls that it has connected or closed.
    fn with_udp<T>(&mut self, out: &mut Outbox, work: impl FnOnce(&mut C, &mut Outbox) -> T) -> T {
        let known = out.inputs.len();
        let result = work(&mut self.udp, out);
        for input in &out.inputs[known..] {
            if let Input::Connected(link, _) | Input::Closed(link, _) = input {
                self.end_call(*link);
            }
        }
        result
    }
}

impl<C: Carrier> Carrier for Iroh<C> {
    fn call(&mut self, now: Duration, link: LinkId, addresses: &[Address]) {
        self.udp.call(now, link, addresses);
        self.end_call(link);
        if let Some(peer) = self.node.locate(addresses) {
            let call =
                tasks::call(self.node.endpoint.clone(), peer, link, self.event_sender.clone());
            self.calls.insert(link, self.node.runtime.spawn(call));
        }
    }

    fn send(&mut self, link: LinkId, frame: Vec<u8>, out: &mut Outbox) {
        match self.links.has(link) {
            true => self.links.send(self.now, link, frame),
            false => self.udp.send(link, frame, out),
        }
    }

    fn close(&mut self, now: Duration, link: LinkId, reason: &str, out: &mut Outbox) {
        self.end_call(link);
        self.links.close(now, link, reason);
        self.udp.close(now, link, reason, out);
    }

    fn handle(&mut self, now: Duration, packet: Packet, out: &mut Outbox) {
        self.with_udp(out, |udp, out| udp.handle(now, packet, out));
    }

    fn listen(&mut self, now: Duration, out: &mut Outbox) {
        self.now = now;
        for _ in 0..MAX_EVENTS {
            match self.events.try_recv() {
                Ok(TaskEvent::Opened(call, connection)) => self.open(call, connection, out),
                Ok(TaskEvent::Received(link, item)) => self.links.receive(now, link, item),
                Err(_) => break,
            }
        }
        self.links.read(now, out);
    }

    fn poll(&mut self, now: Duration, out: &mut Outbox) -> Option<Duration> {
        self.now = now;
        self.links.read(now, out);
        let udp_at = self.with_udp(out, |udp, out| udp.poll(now, out));
        let events_at = (!self.events.is_empty()).then_some(now + EVENT_POLL_INTERVAL);
        earlier(self.links.flush(now), earlier(udp_at, events_at))
    }

    fn next_incoming_id(&mut self) -> LinkId {
        self.udp.next_incoming_id()
    }

    fn is_closing(&self) -> bool {
        self.links.is_closing() || self.udp.is_closing()
    }
}
