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
use crate::station::Heard;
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
            let (addresses, key) =
                target.map_or_else(|| self.host.clone(), |id| self.whereabouts(id));
            let link = self.station.call(addresses.clone(), key, self.plea());
            let call = Call::Open { link, addresses, answered_by: None };
            self.search.as_mut().map(|search| search.calls.insert(target, call));
        }
    }

    /// A player whom the host sees on its own machine is, from here, where the host is.
    pub(super) fn whereabouts(&self, id: MemberId) -> (Vec<Address>, Option<PublicKey>) {
        let Some(card) = self.lobby.by_id(id) else { return (Vec::new(), None) };
        let place = |address: &Address| match (address, self.host.0.first()) {
            (Address::Udp(own), Some(Address::Udp(host))) if own.ip().is_loopback() => {
                Address::Udp((host.ip(), own.port()).into())
            }
            _ => address.clone(),
        };
        (card.addresses.iter().take(2).map(place).collect(), card.who.map(|(key, _)| key))
    }

    fn plea(&self) -> Plea {
        let (profile, terms, stream) = (&self.station.profile, &self.terms, self.stream.as_ref());
        Plea::Join(Application {
            name: profile.name.clone().unwrap_or_default(),
            is_lasting: profile.is_lasting,
            process: profile.process,
            wish: terms.wish,
            is_ready: terms.is_ready,
            repair: terms.repair,
            streams: terms.streams,
            last_step: terms.last_step,
            build: Build::current(self.workers.threads(), Vec::new()),
            can_host: profile.staff.is_some(),
            holding: Holding {
                reign: stream.map(|stream| stream.reign),
                last_turn: stream.filter(|it| it.is_playable).map(|it| it.log.last()),
                has_state: self.replica.is_some(),
                has_views: self.watching.is_some(),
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
            Heard::FromCallee(ToClient::Referral(host, at)) => self.hear_referral(now, host, at),
            Heard::FromCallee(message) => self.hear_candidate(link, message),
            Heard::Failed(Failure::Refused(_)) if is_host && has_seen_it_out => self.end(now, None),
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
    fn hear_referral(&mut self, now: Duration, id: MemberId, address: Address) {
        let mut members = Arc::make_mut(&mut self.lobby).members.iter_mut();
        let Some(card) = members.find(|it| it.id == id && !it.addresses.contains(&address)) else {
            return;
        };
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
