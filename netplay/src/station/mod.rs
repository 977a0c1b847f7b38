//! What a peer keeps whether it hosts or follows: its links, who it is, and what it has measured.
//!
//! A station shakes hands on every link, in either direction, and passes on only what comes from
//! an end that has proved who it is.

mod greeting;
mod handshake;
mod links;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

pub(crate) use handshake::{Challenge, Edition, Proof, Visitor};
use handshake::{Challenged, Greeting};
use links::Link;
pub(crate) use links::Links;
use phalanx_engine::{Game, Stepped};
use phalanx_transport::{Address, Contact, Input, LinkId, Output};

use crate::channel::{Channel, Fault};
use crate::delay::Delays;
use crate::message::{
    MAX_GREETING_BYTES, MAX_TO_CLIENT_BYTES, MAX_TO_HOST_BYTES, Plea, ToClient, ToHost,
};
use crate::options::Profile;
use crate::text::printable;
use crate::{Event, Failure, MAX_PEERS, PublicKey, Stats};

/// The most links, with those that are coming and going.
const MAX_LINKS: usize = 4 * MAX_PEERS;
/// How long a caller has to prove who it is.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// A gap this long between two looks at the clock means that this peer itself was not running.
const OWN_STALL: Duration = Duration::from_millis(500);

pub(crate) struct Station<G: Game> {
    pub(crate) profile: Profile<G>,
    pub(crate) edition: Edition,
    pub(crate) links: Links,
    pub(crate) events: VecDeque<Event<G>>,
    pub(crate) delays: Delays,
    pub(crate) stats: Stats,
    handshakes: BTreeMap<LinkId, Handshake>,
    ticked_at: Duration,
    stepped_at: Option<Duration>,
}

enum Handshake {
    Calling { expected: Option<PublicKey>, plea: Box<Plea>, greeting: Option<Greeting> },
    Called { since: Duration, challenged: Option<Challenged> },
}

/// What a station passes on.
pub(crate) enum Heard {
    /// A caller has proved who it is.
    Visitor(Visitor),
    /// The end that was called has proved who it is, and has been sent the plea.
    Answered(PublicKey),
    /// It will not do, or will not have this peer. The link is closed.
    Failed(Failure),
    FromCaller(ToHost),
    FromCallee(ToClient),
    /// A message that was sent once.
    Loose(Vec<u8>),
    Parcel(Vec<u8>),
    Progress(u64, u64),
    /// The link is closed, for this reason.
    Lost(String),
}

impl<G: Game> Station<G> {
    pub(crate) fn new(game: &G, profile: Profile<G>) -> Self {
        Self {
            profile,
            edition: Edition::of(game),
            links: Links::default(),
            events: VecDeque::new(),
            delays: Delays::default(),
            stats: Stats::default(),
            handshakes: BTreeMap::new(),
            ticked_at: Duration::ZERO,
            stepped_at: None,
        }
    }

    /// Calls until somebody answers, and makes a plea to them if they have the `expected` key.
    pub(crate) fn call(
        &mut self,
        to: Vec<Address>,
        expected: Option<PublicKey>,
        plea: Plea,
    ) -> LinkId {
        let link = self.links.call(to);
        self.handshakes
            .insert(link, Handshake::Calling { expected, plea: Box::new(plea), greeting: None });
        link
    }

    /// Closes a link, or gives up a call.
    pub(crate) fn close(&mut self, now: Duration, link: LinkId, reason: &str) {
        self.handshakes.remove(&link);
        self.links.close(now, link, reason, &mut self.stats);
    }

    pub(crate) fn close_all(&mut self, now: Duration, reason: &str) {
        let calls = self.handshakes.keys().filter(|link| self.links.get(**link).is_none());
        let all: Vec<_> = calls.chain(self.links.open.keys()).copied().collect();
        all.into_iter().for_each(|link| self.close(now, link, reason));
    }

    /// Sends a message once, so that it is never late.
    pub(crate) fn send_loose(&mut self, link: LinkId, message: &impl serde::Serialize) {
        if let Some(link) = self.links.open.get_mut(&link) {
            link.channel.send_loose(phalanx_engine::codec::encode(message));
        }
    }

    /// Lets a caller that has been let in send messages of full size.
    pub(crate) fn trust(&mut self, link: LinkId) {
        if let Some(link) = self.links.open.get_mut(&link) {
            link.channel.set_max_incoming(MAX_TO_HOST_BYTES);
        }
    }

    pub(crate) fn hear(&mut self, now: Duration, input: Input) -> Vec<(LinkId, Heard)> {
        let (link, heard) = match input {
            Input::Datagram(link, datagram) => return self.receive(now, link, &datagram),
            Input::Connected(link, contact) => {
                self.open(now, link, contact);
                (link, None)
            }
            Input::Moved(link, address) => {
                self.links.open.entry(link).and_modify(|link| link.contact.address = address);
                (link, None)
            }
            Input::Progress(link, got, total) => (link, Some(Heard::Progress(got, total))),
            Input::Parcel(link, bytes) => {
                self.stats.bytes_in += bytes.len() as u64;
                (link, Some(Heard::Parcel(bytes)))
            }
            Input::Closed(link, reason) => {
                self.handshakes.remove(&link);
                let (was_open, reason) = (self.links.open.remove(&link), printable(&reason));
                let heard = match (link, was_open) {
                    (LinkId::Outgoing(_), None) => Heard::Failed(Failure::CallFailed(reason)),
                    _ => Heard::Lost(reason),
                };
                (link, Some(heard))
            }
            _ => return Vec::new(),
        };
        heard.map(|heard| (link, heard)).into_iter().collect()
    }

    /// Closes the links that are done or lost.
    pub(crate) fn tick(&mut self, now: Duration) -> Vec<(LinkId, Heard)> {
        let gap = now.saturating_sub(std::mem::replace(&mut self.ticked_at, now));
        let mut closing = Vec::new();
        for (&id, link) in &mut self.links.open {
            if gap >= OWN_STALL {
                link.channel.excuse(now, gap);
            }
            let is_dawdling = matches!(self.handshakes.get(&id),
                Some(Handshake::Called { since, .. }) if now >= *since + HANDSHAKE_TIMEOUT);
            match link.channel.check(now) {
                _ if link.is_done(now) => closing.push((id, "farewell".into())),
                _ if is_dawdling => {
                    closing.push((id, format!("it did not say hello in {HANDSHAKE_TIMEOUT:?}")));
                }
                Err(fault) => closing.push((id, fault.to_string())),
                Ok(()) => {}
            }
        }
        let lose = |(link, reason): (LinkId, String)| {
            self.close(now, link, &reason);
            (link, Heard::Lost(reason))
        };
        closing.into_iter().map(lose).collect()
    }

    pub(crate) fn poll_output(&mut self, now: Duration) -> Option<Output> {
        self.links.poll_output(now, &mut self.stats)
    }

    /// Tells the driver of a step, and times the gap since the last.
    pub(crate) fn show_step(&mut self, now: Duration, stepped: Stepped<G>) {
        self.time_gap(now);
        self.events.push_back(Event::Stepped(stepped));
    }

    pub(crate) fn time_gap(&mut self, now: Duration) {
        let gap = self.stepped_at.replace(now).map_or(Duration::ZERO, |at| now.saturating_sub(at));
        self.stats.longest_gap_ms = self.stats.longest_gap_ms.max(gap.as_millis() as u64);
    }

    /// Nothing is timed from one match into the next.
    pub(crate) fn start_match(&mut self) {
        self.stepped_at = None;
        self.delays.forget_pending();
    }

    pub(crate) fn measured(&self) -> Stats {
        Stats {
            command_delay_ms: self.delays.percentiles(),
            bytes_out: self.stats.bytes_out + self.links.parcel_bytes(),
            ..self.stats.clone()
        }
    }

    fn open(&mut self, now: Duration, id: LinkId, contact: Contact) {
        let mut channel = Channel::new(now, MAX_GREETING_BYTES);
        match (id, self.handshakes.get_mut(&id)) {
            (LinkId::Outgoing(_), Some(Handshake::Calling { greeting, .. })) => {
                let (said, hello) =
                    Greeting::new(self.edition.clone(), self.profile.password.as_deref());
                *greeting = Some(said);
                channel.set_max_incoming(MAX_TO_CLIENT_BYTES);
                channel.send(&hello);
            }
            (LinkId::Incoming(_), None) => {
                self.make_room(now);
                self.handshakes.insert(id, Handshake::Called { since: now, challenged: None });
            }
            // The call was given up as it was answered.
            _ => return,
        }
        self.links.open.insert(id, Link { channel, contact, dismissed_at: None });
    }

    /// The oldest stranger goes, so that idle ones cannot keep out a caller that means it.
    fn make_room(&mut self, now: Duration) {
        let is_stranger = |id: &LinkId, link: &Link| {
            link.dismissed_at.is_some()
                || matches!(self.handshakes.get(id), Some(Handshake::Called { .. }))
        };
        if self.links.open.len() >= MAX_LINKS
            && let Some((&oldest, _)) = self.links.open.iter().find(|(id, it)| is_stranger(id, it))
        {
            self.close(now, oldest, "the host is too busy");
        }
    }

    fn receive(&mut self, now: Duration, id: LinkId, datagram: &[u8]) -> Vec<(LinkId, Heard)> {
        let mut all = Vec::new();
        if let Some(link) = self.links.open.get_mut(&id) {
            let is_open = link.dismissed_at.is_none() && !self.handshakes.contains_key(&id);
            let loose = link.channel.handle_datagram(now, datagram, &mut self.stats);
            all.extend(loose.filter(|_| is_open).map(|loose| (id, Heard::Loose(loose))));
        }
        while let Some(link) = self.links.open.get_mut(&id) {
            let is_dismissed = link.dismissed_at.is_some();
            let heard = match next_message(id, &mut link.channel) {
                Ok(None) => break,
                Ok(Some(_)) if is_dismissed => None,
                Ok(Some(heard)) => self.shake_hands(now, id, heard),
                Err(fault) => {
                    self.close(now, id, &fault.to_string());
                    Some(Heard::Lost(fault.to_string()))
                }
            };
            all.extend(heard.map(|heard| (id, heard)));
        }
        all
    }
}

fn next_message(link: LinkId, channel: &mut Channel) -> Result<Option<Heard>, Fault> {
    Ok(match link {
        LinkId::Incoming(_) => channel.poll_message()?.map(Heard::FromCaller),
        LinkId::Outgoing(_) => channel.poll_message()?.map(Heard::FromCallee),
    })
}
