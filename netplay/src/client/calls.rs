//! The calls that a client makes while it looks for a host.

use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::Game;
use phalanx_engine::files::Build;
use phalanx_transport::{Address, LinkId};

use super::Following;
use super::search::CALL_AFTER;
use crate::lobby::MemberId;
use crate::message::{Application, Holding, Plea, ToClient};
use crate::migration::{Claim, Endpoint, Referral};
use crate::station::{Heard, Visitor};
use crate::{Failure, PublicKey};

/// How much later each player is called than the one before in the succession.
const STAGGER: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_millis(500);

pub(super) enum Call {
    Open { link: LinkId, addresses: Vec<Address>, answered_by: Option<PublicKey> },
    Resting { until: Duration },
}

impl Call {
    pub(super) fn link(&self) -> Option<LinkId> {
        if let Self::Open { link, .. } = self { Some(*link) } else { None }
    }
}

impl<G: Game> Following<G> {
    pub(super) fn make_calls(&mut self, now: Duration) {
        let Some(search) = &self.search else { return };
        let others = self
            .lobby
            .succession
            .iter()
            .filter(|&&id| Some(id) != self.me && Some(id) != search.heir);
        let count = (now - search.since).checked_sub(CALL_AFTER).filter(|_| self.can_migrate());
        let count = count.map_or(0, |time| 1 + time.div_duration_f64(STAGGER) as usize);
        // A voter that went back to the old host would leave its candidate with a false count.
        let host = (!self.election.has_pledged()).then_some(None);
        let is_due = |target: &Option<MemberId>| match search.calls.get(target) {
            Some(Call::Resting { until }) => now >= *until,
            call => call.is_none(),
        };
        let due: Vec<_> =
            host.into_iter().chain(others.take(count).copied().map(Some)).filter(is_due).collect();
        for target in due {
            let (addresses, key) = match target.map(|id| self.whereabouts(id)) {
                None => self.host.clone(),
                Some(Some(Endpoint { key, addresses })) => (addresses, Some(key)),
                Some(None) => continue,
            };
            let link = self.station.call(addresses.clone(), key, self.plea());
            let call = Call::Open { link, addresses, answered_by: None };
            self.search.as_mut().map(|search| search.calls.insert(target, call));
        }
    }

    /// Where to call a player. A spectator does not know, until that player calls it.
    fn whereabouts(&self, id: MemberId) -> Option<Endpoint> {
        let endpoint = self.lobby.by_id(id)?.endpoint().filter(|it| !it.addresses.is_empty())?;
        Some(endpoint.seen_through(self.host.0.first()))
    }

    pub(super) fn has_key(&self, id: MemberId, key: PublicKey) -> bool {
        self.lobby.by_id(id).and_then(|card| card.who).is_some_and(|(own, _)| own == key)
    }

    /// Who this client's host is, unless it is looking for one.
    pub(super) fn referral(&self) -> Option<Referral> {
        let card = self.lobby.members.iter().find(|member| member.is_host);
        Some(Referral {
            member: card.map(|card| card.id),
            name: card.map_or("the host".into(), |card| card.name.clone()),
            endpoint: Endpoint { key: self.host.1?, addresses: self.host.0.clone() },
        })
        .filter(|_| self.search.is_none() && self.mandate.is_none())
    }

    /// A host has called. It is told who this client's host is, or with none, is called back.
    pub(super) fn hear_claim(
        &mut self,
        now: Duration,
        link: LinkId,
        from: &Visitor,
        claim: &Claim,
    ) {
        if self.me.is_none() || claim.term.match_id != self.lobby.term.match_id {
            return self.station.links.refuse(now, link, "this peer is not in that match");
        }
        if let Some(referral) = self.referral() {
            return self.station.links.dismiss(now, link, &ToClient::Referral(referral));
        }
        let addresses = self.station.links.get(link).map(|link| link.addresses(from.port));
        let endpoint = Endpoint { key: from.key, addresses: addresses.unwrap_or_default() };
        self.station.close(now, link, "it is looking for a host");
        // It may have been away when this client's lobby was made, and so not in the succession.
        let is_later = claim.term.epoch > self.lobby.term.epoch;
        if let Some(id) = claim.member.filter(|&id| is_later && self.has_key(id, from.key))
            && !self.lobby.succession.contains(&id)
        {
            Arc::make_mut(&mut self.lobby).succession.push(id);
        }
        self.hear_referral(now, Referral { member: claim.member, name: String::new(), endpoint });
    }

    fn plea(&self) -> Plea {
        let (profile, settings, stream) =
            (&self.station.profile, &self.settings, self.stream.as_ref());
        Plea::Join(Application {
            name: profile.name.clone().unwrap_or_default(),
            is_lasting: profile.is_lasting,
            process: profile.process,
            wish: settings.wish,
            is_ready: settings.is_ready,
            repair: settings.repair,
            streams: settings.streams,
            last_step: settings.last_step,
            build: Build::current(self.workers.threads(), Vec::new()),
            can_host: profile.staff.is_some(),
            holding: Holding {
                term: stream.map(|stream| stream.term),
                last_turn: stream.filter(|it| it.is_playable).map(|it| it.log.last()),
                has_state: self.replica.is_some(),
                has_views: self.watching.is_some(),
                lobby_term: self.me.map(|_| self.lobby.term),
                end_step: self.end_step(),
            },
        })
    }

    pub(super) fn hear_call(
        &mut self,
        now: Duration,
        link: LinkId,
        heard: Heard,
    ) -> Result<(), Failure> {
        let has_seen_it_out = self.has_seen_it_out();
        let Some(search) = &mut self.search else { return Ok(()) };
        let Some(target) = search.target(link) else { return Ok(()) };
        let is_host = target.is_none() && search.heir.is_none();
        match heard {
            Heard::Answered(key) => {
                if let Some(Call::Open { answered_by, .. }) = search.calls.get_mut(&target) {
                    *answered_by = Some(key);
                }
            }
            Heard::FromCallee(ToClient::Welcome(me)) => self.follow(now, target, me),
            Heard::FromCallee(ToClient::Referral(referral)) => self.hear_referral(now, referral),
            Heard::FromCallee(message) => self.hear_candidate(link, message),
            Heard::Failed(Failure::Refused(_)) if is_host && has_seen_it_out => {
                self.end_without_farewell(now)
            }
            Heard::Failed(failure)
                if is_host && (self.me.is_none() || matches!(failure, Failure::Refused(_))) =>
            {
                return Err(failure);
            }
            Heard::Failed(_) | Heard::Lost(_) => {
                if let (Heard::Failed(failure), true) = (&heard, is_host) {
                    search.cause = failure.to_string();
                }
                self.hang_up(now, link);
            }
            _ => {}
        }
        Ok(())
    }

    /// Calls a player at a new address too. Whoever answers there must still have that one's key.
    fn hear_referral(&mut self, now: Duration, Referral { member, endpoint, .. }: Referral) {
        let Some(id) = member.filter(|&id| self.has_key(id, endpoint.key)) else { return };
        let mut members = Arc::make_mut(&mut self.lobby).members.iter_mut();
        let (Some(card), Some(address)) =
            (members.find(|it| it.id == id), endpoint.addresses.into_iter().next())
        else {
            return;
        };
        if card.addresses.contains(&address) {
            return;
        }
        card.addresses.truncate(1);
        card.addresses.push(address);
        let call = self.search.as_ref().and_then(|search| search.calls.get(&Some(id)));
        if let Some(&Call::Open { link, answered_by: None, .. }) = call {
            self.hang_up(now, link);
        }
    }

    /// Ends a call, to make it again in a moment.
    pub(super) fn hang_up(&mut self, now: Duration, link: LinkId) {
        self.station.close(now, link, "it hung up");
        self.election.forget_candidate(link);
        if let Some(search) = &mut self.search
            && let Some(target) = search.target(link)
        {
            search.calls.insert(target, Call::Resting { until: now + RETRY });
        }
    }
}
