//! Telling a host that was only cut off that it has been replaced, and being told so.

use std::time::Duration;

use phalanx_engine::Game;
use phalanx_transport::{Address, LinkId};

use super::entry::Entry;
use super::watchdog::SILENT_AFTER;
use super::{Hosting, Phase};
use crate::client::Following;
use crate::message::{Plea, Reign, ToClient};
use crate::station::{Heard, Visitor};
use crate::{Event, Failure, PublicKey};

/// How long a host that was elected tries to tell the old one, and how often.
const DEPOSING_FOR: Duration = Duration::from_secs(300);
const DEPOSING_EVERY: Duration = Duration::from_secs(1);

/// The call to an old host.
pub(super) struct Deposing {
    whom: (Vec<Address>, Option<PublicKey>),
    reign: Reign,
    until: Duration,
    /// The call, or else when to make the next.
    call: Result<LinkId, Duration>,
}

/// The peer that has been elected in place of this one.
pub(super) struct Usurper {
    name: String,
    addresses: Vec<Address>,
    key: PublicKey,
}

impl Deposing {
    pub(super) fn new(
        now: Duration,
        whom: (Vec<Address>, Option<PublicKey>),
        reign: Reign,
    ) -> Self {
        Self { whom, reign, until: now + DEPOSING_FOR, call: Err(now) }
    }
}

impl<G: Game> Hosting<G> {
    pub(super) fn keep_deposing(&mut self, now: Duration) {
        let Some(Deposing { whom, reign, until, call }) = &mut self.deposing else { return };
        match *call {
            Ok(link) if now >= *until || matches!(self.phase, Phase::Closing) => {
                self.station.close(now, link, "it gave up");
                self.deposing = None;
            }
            Err(at) if now >= at => {
                *call = Ok(self.station.call(whom.0.clone(), whom.1, Plea::Depose(*reign)))
            }
            _ => {}
        }
    }

    /// The old host refuses the call once it knows, and hangs up while it is in doubt.
    pub(super) fn hear_deposed(&mut self, now: Duration, link: LinkId, heard: &Heard) {
        match (self.deposing.as_mut().filter(|it| it.call == Ok(link)), heard) {
            (Some(deposing), Heard::Lost(_)) => deposing.call = Err(now + DEPOSING_EVERY),
            (Some(_), Heard::Failed(_)) => self.deposing = None,
            _ => {}
        }
    }

    /// A player says that they have been elected. That is believed only if most players really
    /// have gone. Those who have stayed are sent after them.
    pub(super) fn hear_deposition(
        &mut self,
        now: Duration,
        link: LinkId,
        visitor: &Visitor,
        reign: Reign,
    ) {
        let is_theirs =
            |entry: &&Entry<G>| entry.card.who.is_some_and(|(key, _)| key == visitor.key);
        // People who share a machine share its key, and the claimant is one who has gone.
        let theirs = self.remote_players().filter(is_theirs);
        let claimant = theirs.max_by_key(|entry| self.has_gone(now, entry));
        let is_current = self.play.descends_from(reign) && self.is_on();
        let Some(card) = claimant.filter(|_| is_current).map(|entry| entry.card.clone()) else {
            return self.station.links.refuse(now, link, "that reign is over");
        };
        let gone = self.remote_players().filter(|entry| self.has_gone(now, entry)).count();
        if !self.charter.migrates || 2 * gone <= 1 + self.remote_players().count() {
            return self.station.close(now, link, "most players are still here");
        }
        let addresses = self.station.links.get(link).map(|link| link.addresses(visitor.port));
        self.station.links.refuse(now, link, "that reign is over");
        self.close(now, &ToClient::Handover { successor: card.id, state: None });
        if self.local.is_some() {
            let addresses = addresses.unwrap_or_default();
            self.usurper = Some(Usurper { name: card.name, addresses, key: visitor.key });
        } else {
            self.failure = Some(Failure::Deposed(card.name));
        }
    }

    fn remote_players(&self) -> impl Iterator<Item = &Entry<G>> {
        self.entries.values().filter(|it| it.remote.is_some() && it.card.seat.is_some())
    }

    fn has_gone(&self, now: Duration, entry: &Entry<G>) -> bool {
        let link = entry.link().and_then(|link| self.station.links.get(link));
        link.is_none_or(|link| link.channel.silence(now) >= SILENT_AFTER)
    }

    pub(super) fn step_down(mut self, now: Duration, usurper: Usurper) -> Following<G> {
        self.station.events.push_back(Event::NewHost {
            name: usurper.name,
            is_local: false,
            address: usurper.addresses.first().cloned(),
        });
        self.station.stats.migrations += 1;
        let (pace, lobby) = (self.play.authority.pace(), (*self.lobby).clone());
        let simulation = self.play.authority.into_simulation();
        let (host, last_step) = ((usurper.addresses, usurper.key), self.own_last_step);
        Following::stepped_down(now, self.station, simulation, pace, lobby, host, last_step)
    }
}
