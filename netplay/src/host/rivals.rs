//! Looking for another host of this match, and stepping down for it. [`crate::migration`] has the
//! rules.

use std::time::Duration;

use phalanx_engine::{Game, Refusal};
use phalanx_transport::LinkId;

use super::admission::OPERATOR;
use super::entry::Entry;
use super::watchdog::SILENT_AFTER;
use super::{Hosting, Phase};
use crate::client::Following;
use crate::lobby::MemberId;
use crate::message::ToClient;
use crate::migration::{Claim, Endpoint, Presence, Referral, Target};
use crate::news::News;
use crate::station::{Heard, Visitor};
use crate::text::printable;
use crate::{Event, Failure};

/// How long the members have to find a new host by themselves, before it calls them.
const CALL_AFTER: Duration = Duration::from_millis(500);
/// How long a voter who has restarted still counts as absent. A host that has just woken from a
/// freeze needs this long to find out which of its other links are dead.
const RESTART_DELAY: Duration = Duration::from_secs(3);

impl<G: Game> Hosting<G> {
    /// Whether the match may be going on under another host.
    pub(super) fn is_in_doubt(&self) -> bool {
        self.play.doubt.quorum.is_in_doubt()
    }

    /// Brings the quorum up to date, and tells everyone when isolation begins or ends.
    pub(super) fn count_voters(&mut self, now: Duration) {
        if self.play.is_confirmed {
            self.play.doubt.quorum.clear();
        }
        let mut doubt = std::mem::take(&mut self.play.doubt);
        let has_changed = doubt.update(now, |id| self.presence(now, id));
        let (is_in_doubt, is_isolated) = (doubt.quorum.is_in_doubt(), doubt.is_isolated());
        self.play.doubt = doubt;
        if !is_in_doubt {
            for remote in self.entries.values_mut().filter_map(|entry| entry.remote.as_mut()) {
                remote.restarted_at.take_if(|at| now >= *at + RESTART_DELAY);
                remote.has_seen_another_end = false;
            }
        }
        if has_changed {
            self.station.events.push_back(Event::Isolation { is_isolated, is_local: true });
            self.tell_all(News::Isolation { is_isolated }, |_| true);
        }
        if has_changed && is_isolated {
            self.autosave();
        }
    }

    /// A member is present once they have acknowledged a lobby on a link that is alive. A plea
    /// alone shows nothing, since they may have voted for a successor after they sent it.
    pub(super) fn presence(&self, now: Duration, id: MemberId) -> Option<Presence> {
        let remote = self.entries.get(&id)?.remote.as_ref()?;
        let is_alive = self.station.links.get(remote.link?)?.channel.silence(now) < SILENT_AFTER;
        let is_counted = remote.restarted_at.is_none_or(|at| now >= at + RESTART_DELAY);
        Some(Presence {
            serial: remote.electorate.filter(|_| is_alive && is_counted)?,
            has_restarted: remote.restarted_at.is_some(),
            has_seen_another_end: remote.has_seen_another_end,
        })
    }

    /// Notes that a member who is being sent away will not vote. That says nothing of what an
    /// earlier process of theirs has done.
    pub(super) fn release_voter(&mut self, now: Duration, id: MemberId) {
        if self.presence(now, id).is_some_and(|it| !it.has_restarted && !it.has_seen_another_end) {
            self.play.doubt.quorum.remove(id);
        }
    }

    pub(super) fn go_on_alone(&mut self, now: Duration) -> Result<(), Refusal> {
        if !self.is_in_doubt() {
            return Err(Refusal::new("the host is not lost, and has not lost its players"));
        }
        self.play.doubt.quorum.clear();
        self.charter.went_on_alone = true;
        self.count_voters(now);
        Ok(())
    }

    /// Calls former hosts, members who have not found this host, and while it is in doubt, the
    /// voters that it has lost.
    pub(super) fn search_for_hosts(&mut self, now: Duration) {
        let (doubt, is_in_doubt) = (&self.play.doubt, self.is_in_doubt());
        let target = |Entry { card, remote, .. }: &Entry<G>| {
            let is_voter = doubt.quorum.counts(card.id);
            let is_lost = is_in_doubt && is_voter && self.presence(now, card.id).is_none();
            let is_expected = remote.as_ref().is_some_and(|it| !it.has_come && it.link.is_none());
            let endpoint = card.endpoint().filter(|_| is_lost || is_expected)?;
            Some(Target { endpoint, is_trusted: is_voter })
        };
        let mut targets = Vec::new();
        if self.is_playing() && now >= self.hosting_since + CALL_AFTER {
            targets.extend(doubt.targets().chain(self.entries.values().filter_map(target)));
        }
        let claim = self.claim();
        self.search.call(now, &mut self.station, &targets, &claim);
    }

    /// Takes the answer to one of those calls.
    pub(super) fn hear_answer(&mut self, now: Duration, link: LinkId, heard: Heard) {
        let (answer, was_refused) = match heard {
            Heard::FromCallee(answer) => (Some(answer), false),
            Heard::Failed(failure) => (None, matches!(failure, Failure::Refused(_))),
            Heard::Lost(_) => (None, false),
            _ => return,
        };
        let Some(Target { endpoint, is_trusted }) = self.search.end(now, link, was_refused) else {
            return;
        };
        let Some(answer) = answer else { return };
        self.station.close(now, link, "it has its answer");
        match answer {
            ToClient::Claim(claim) if is_trusted => self.meet(now, claim, endpoint),
            ToClient::Referral(Referral { member, endpoint: host, .. }) if is_trusted => {
                let own_key = self.station.profile.identity.public_key();
                if (member, host.key) == (self.local, own_key) {
                    self.play.doubt.retire(|former| former.endpoint == endpoint);
                } else {
                    self.play
                        .doubt
                        .add_referred_host(host.seen_through(endpoint.addresses.first()));
                }
            }
            _ => {}
        }
    }

    /// Another host has called. Only a player of this match, or one whom a player has named, is
    /// believed.
    pub(super) fn hear_claim(&mut self, now: Duration, link: LinkId, from: &Visitor, claim: Claim) {
        let doubt = &self.play.doubt;
        let is_theirs = |Entry { card, .. }: &Entry<G>| {
            (card.seat.is_some() || doubt.quorum.counts(card.id))
                && card.who.is_some_and(|(key, _)| key == from.key)
        };
        if claim.term.match_id != self.play.term.match_id {
            return self.station.links.refuse(now, link, "this peer is not in that match");
        }
        if !self.is_playing() || !doubt.knows(from.key) && !self.entries.values().any(is_theirs) {
            return self.station.close(now, link, "it cannot answer that now");
        }
        let addresses = self.station.links.get(link).map(|link| link.addresses(from.port));
        self.station.links.dismiss(now, link, &ToClient::Claim(self.claim()));
        // The call may have waited for long, so the caller may be in doubt by now.
        let claim = Claim { is_in_doubt: true, is_isolated: false, ..claim };
        let endpoint = Endpoint { key: from.key, addresses: addresses.unwrap_or_default() };
        self.meet(now, claim, endpoint);
    }

    fn claim(&self) -> Claim {
        Claim {
            term: self.play.term,
            member: self.local,
            name: self.own_name(),
            is_in_doubt: self.is_in_doubt(),
            is_isolated: self.play.doubt.is_isolated() && self.is_in_doubt(),
        }
    }

    pub(super) fn own_name(&self) -> String {
        self.local.map_or(OPERATOR.into(), |id| self.entries[&id].card.name.clone())
    }

    /// Steps down for another host, if the rules say so.
    fn meet(&mut self, now: Duration, other: Claim, endpoint: Endpoint) {
        if !self.is_playing() || !self.claim().yields_to(&other) {
            return;
        }
        let successor = Referral { member: other.member, name: printable(&other.name), endpoint };
        self.close(now, &ToClient::Replaced(successor.clone()));
        match self.local {
            Some(_) if self.quitting_since.is_none() => self.successor = Some(successor),
            _ => self.failure = Some(Failure::Deposed(successor.name)),
        }
    }

    pub(super) fn step_down(mut self, now: Duration, successor: Referral) -> Following<G> {
        self.station.events.push_back(Event::NewHost {
            name: successor.name,
            is_local: false,
            address: successor.endpoint.addresses.first().cloned(),
        });
        self.station.stats.migrations += 1;
        self.station.profile.bans = self.bans.into_bans();
        let (pace, lobby) = (self.play.authority.pace(), (*self.lobby).clone());
        let simulation = self.play.authority.into_simulation();
        let (host, last_step) = (successor.endpoint, self.own_last_step);
        Following::stepped_down(now, self.station, simulation, pace, lobby, host, last_step)
    }

    /// Whether steps are being run, or the last of them is being seen out.
    pub(super) fn is_playing(&self) -> bool {
        matches!(self.phase, Phase::Running(_) | Phase::Sealed(..) | Phase::Ending { .. })
    }
}
