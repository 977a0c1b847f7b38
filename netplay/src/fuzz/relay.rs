//! A host and a client, and between them a relay that changes what one of the two is sent.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::{Authority, Frame, Game, Pace, Planner, Workers};
use phalanx_transport::{Address, Contact, Input, LinkId, Output};

use crate::connection::{Connections, Incoming};
use crate::message::{ToClient, ToHost};
use crate::shared::{LocalPeer, POLL_PERIOD};
use crate::{Client, ClientOptions, Host, HostOptions, Peer, Staff};

pub(super) const CLIENT: &str = "Ada";
/// A script is cut off here, so that each is quick.
const LONGEST: Duration = Duration::from_secs(45);
/// A fault that keeps the client being repaired.
const FAULT: &str = "key-counter@20..";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Host,
    Client,
}

/// A change to a byte string. Its position is taken modulo the length.
pub(super) enum Change {
    None,
    Flip(usize, u8),
    /// Replaces one byte with these bytes.
    Splice(usize, Vec<u8>),
}

pub(super) struct Relay<G: Game> {
    game: G,
    now: Duration,
    host: End<G>,
    client: End<G>,
    target: Side,
    /// Holds the links to both ends.
    net: Connections,
    /// How many calls the client has made.
    number: u64,
    /// The latest message of each kind that the target has been sent, by its first two bytes.
    samples: BTreeMap<[u8; 2], Vec<u8>>,
    last_datagram: Vec<u8>,
    /// A change to apply after this many more messages have passed.
    pending_change: Option<(u8, Change)>,
    /// Whether each generated message could be decoded.
    pub(super) decoded: Vec<bool>,
}

struct End<G: Game> {
    peer: Peer<G>,
    started_at: Duration,
    /// The id of the current link at this end, and its id at the relay.
    link: Option<(LinkId, LinkId)>,
}

/// A staff with no planners. The client needs one to be able to take over.
struct NoPlanners;

impl<G: Game> Staff<G> for NoPlanners {
    fn planners(&self) -> Vec<Box<dyn Planner<G>>> {
        Vec::new()
    }
}

impl<G: Game> Relay<G> {
    pub(super) fn new(game: G, start: Frame<G>, target: Side) -> Self {
        let authority = Authority::new(game.clone(), start.into(), Workers::inline(), Pace::Inline);
        let host = Host::new(authority, HostOptions::new()).expect("the options are sound");
        Self {
            now: Duration::ZERO,
            host: End { peer: host.into(), started_at: Duration::ZERO, link: None },
            client: new_client(game.clone(), Duration::ZERO),
            target,
            net: LocalPeer::new(&game, ClientOptions::new("Relay").profile).net,
            number: 0,
            samples: BTreeMap::new(),
            last_datagram: Vec::new(),
            pending_change: None,
            decoded: Vec::new(),
            game,
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.now < LONGEST && !(self.target == Side::Host && self.host.peer.has_ended())
    }

    /// One end, and the time by its clock.
    pub(super) fn peer(&mut self, side: Side) -> (&mut Peer<G>, Duration) {
        let (now, end) = (self.now, self.end(side));
        (&mut end.peer, now - end.started_at)
    }

    pub(super) fn send_datagram(&mut self, datagram: Vec<u8>) {
        self.deliver(self.target, |link| Input::Datagram(link, datagram));
    }

    pub(super) fn send_blob(&mut self, blob: Vec<u8>) {
        self.deliver(self.target, |link| Input::Blob(link, blob));
    }

    pub(super) fn send_message(&mut self, message: &[u8]) {
        if let Some((_, link)) = self.end(self.target).link {
            self.net.send_encoded(link, message);
        }
    }

    pub(super) fn repeat_packet(&mut self, change: Change) {
        let body = self.last_datagram.get(size_of::<u32>()..).unwrap_or_default();
        self.send_datagram(crate::connection::channel::seal(&change.apply(body.to_vec())));
    }

    pub(super) fn repeat_message(&mut self, kind: usize, change: Change) {
        let Some(sample) = self.samples.values().cycle().nth(kind) else { return };
        // The first byte names the feature. Changing it would only make the message malformed.
        let message = [&sample[..1], &change.apply(sample[1..].to_vec())].concat();
        self.decoded.push(match self.target {
            Side::Host => ToHost::decode(&message).is_some(),
            Side::Client => ToClient::decode(&message).is_some(),
        });
        self.send_message(&message);
    }

    /// Changes a message, a request or a blob on its way to the target, after this many others.
    pub(super) fn tamper(&mut self, after: u8, change: Change) {
        self.pending_change = Some((after, change));
    }

    pub(super) fn hang_up(&mut self) {
        for side in [Side::Host, Side::Client] {
            self.deliver(side, |link| Input::Closed(link, "the relay hung up".into()));
            if let Some((_, link)) = self.end(side).link.take() {
                self.net.close(link, "it hung up");
            }
        }
    }

    pub(super) fn wait(&mut self, polls: u32) {
        for _ in 0..polls {
            self.now += POLL_PERIOD;
            self.net.set_time(self.now);
            if self.client.peer.has_ended() {
                self.hang_up();
                self.client = new_client(self.game.clone(), self.now);
            }
            while let Some(output) = self.net.poll_output() {
                self.take_from_relay(output);
            }
            for side in [Side::Host, Side::Client] {
                let (peer, now) = self.peer(side);
                peer.handle_time(now);
                while peer.poll_event().is_some() {}
                let outputs: Vec<_> = std::iter::from_fn(|| peer.poll_output(now)).collect();
                outputs.into_iter().for_each(|output| self.take_from_end(side, output));
            }
        }
    }

    fn end(&mut self, side: Side) -> &mut End<G> {
        if side == Side::Host { &mut self.host } else { &mut self.client }
    }

    fn deliver(&mut self, side: Side, input: impl FnOnce(LinkId) -> Input) {
        if let Some((link, _)) = self.end(side).link {
            let (peer, now) = self.peer(side);
            peer.handle_input(now, input(link));
        }
    }

    fn connect(&mut self, side: Side, theirs: LinkId, ours: LinkId) {
        let contact = || Contact::new(Address::Udp(([10, 0, 2, 1], 1).into()), 1, [7; 32]);
        self.end(side).link = Some((theirs, ours));
        self.net.handle_input(Input::Connected(ours, contact()));
        self.deliver(side, |link| Input::Connected(link, contact()));
    }

    fn take_from_relay(&mut self, output: Output) {
        let Output::Datagram(link, datagram) = output else { return };
        let side = if matches!(link, LinkId::Outgoing(_)) { Side::Host } else { Side::Client };
        if side == self.target {
            self.last_datagram.clone_from(&datagram);
        }
        if self.end(side).link.is_some_and(|(_, ours)| ours == link) {
            self.deliver(side, |link| Input::Datagram(link, datagram));
        }
    }

    fn take_from_end(&mut self, side: Side, output: Output) {
        match (output, self.end(side).link) {
            (Output::Call(link, _), _) if side == Side::Client => {
                self.hang_up();
                self.number += 1;
                self.connect(side, link, LinkId::Incoming(self.number));
            }
            (Output::Datagram(link, datagram), Some((theirs, ours))) if link == theirs => {
                let all = self.net.handle_input(Input::Datagram(ours, datagram));
                all.into_iter().for_each(|(_, heard)| self.pass_on(side, heard));
            }
            (Output::Blob(link, blob), Some((theirs, _))) if link == theirs => {
                let blob = self.intercept(Side::Client, blob.pack());
                self.deliver(Side::Client, |link| Input::Blob(link, blob));
            }
            (Output::Close(link, _), Some((theirs, _))) if link == theirs => self.hang_up(),
            _ => {}
        }
    }

    fn pass_on(&mut self, from: Side, incoming: Incoming) {
        let side = if from == Side::Host { Side::Client } else { Side::Host };
        let message = match incoming {
            Incoming::Caller(caller) => {
                let request = self.intercept(Side::Host, caller.request);
                let link = self.net.call(&[], None, request);
                return self.connect(Side::Host, LinkId::Incoming(self.number), link);
            }
            Incoming::Message(message) => message,
            Incoming::Failed(_) | Incoming::Lost(_) => return self.hang_up(),
            _ => return,
        };
        if side == self.target {
            self.samples.insert([message[0], message[1]], message.clone());
        }
        let message = self.intercept(side, message);
        if let Some((_, link)) = self.end(side).link {
            self.net.trust(link);
            self.net.send_encoded(link, &message);
        }
    }

    fn intercept(&mut self, to: Side, bytes: Vec<u8>) -> Vec<u8> {
        match self.pending_change.take_if(|_| to == self.target) {
            Some((0, change)) => return change.apply(bytes),
            Some((after, change)) => self.pending_change = Some((after - 1, change)),
            None => {}
        }
        bytes
    }
}

fn new_client<G: Game>(game: G, now: Duration) -> End<G> {
    let fault = FAULT.parse().expect("the fault is well formed");
    let options = ClientOptions::new(CLIENT).staff(NoPlanners).corrupt(fault);
    let client = Client::new(game, Workers::inline(), Pace::Inline, Vec::new(), options);
    End { peer: client.expect("the name is sound").into(), started_at: now, link: None }
}

impl Change {
    fn apply(self, mut bytes: Vec<u8>) -> Vec<u8> {
        match (self, bytes.len()) {
            (Self::None, _) | (_, 0) => {}
            (Self::Flip(place, bits), len) => bytes[place % len] ^= bits,
            (Self::Splice(place, new), len) => drop(bytes.splice(place % len..=place % len, new)),
        }
        bytes
    }
}
