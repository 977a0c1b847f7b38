//! Agreeing on a successor to a host that is lost.
//!
//! Clients without a host call each other. One who is called by enough players stands: it asks
//! each for a pledge, and for the turns that it lacks. A player is pledged to one candidate at a
//! time, and stops listening to the old host, so at most one candidate gets a majority. That one
//! runs the longest log that it was shown, and hosts from there.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use phalanx_engine::{Game, Turn};
use phalanx_transport::LinkId;

use super::search::CALL_AFTER;
use super::{Following, Stream};
use crate::host::Mandate;
use crate::lobby::MemberId;
use crate::message::{Canvass, Plea, ToClient, ToHost};
use crate::migration::majority_of;
use crate::station::{Heard, Visitor};
use crate::turn_log::size;

/// How much later each player may stand than the one before in the succession.
const RANK_DELAY: Duration = Duration::from_millis(300);
/// How long a candidate with a majority waits for the rest, whose logs may be longer.
const GRACE: Duration = Duration::from_millis(700);
/// How long it has to win. A voter outwaits that, so no pledge is counted after it has lapsed.
const CANDIDACY: Duration = Duration::from_millis(2500);
const PLEDGE_LAPSES_AFTER: Duration = Duration::from_secs(3);
/// The most turns that a candidate takes from its voters.
const MAX_LACKED_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Election {
    /// The members who are calling this client.
    visitors: BTreeMap<LinkId, (MemberId, Visitor)>,
    /// The host that each of them was last referred to.
    referred: BTreeMap<LinkId, MemberId>,
    /// The candidates who await an answer.
    canvasses: BTreeMap<LinkId, Canvass>,
    stance: Stance,
    ballot: u32,
    rests_until: Duration,
}

#[derive(Default)]
enum Stance {
    #[default]
    Free,
    Pledged(LinkId),
    Standing(Candidacy),
}

#[derive(Default)]
struct Candidacy {
    since: Duration,
    asked: BTreeSet<LinkId>,
    pledged: BTreeSet<MemberId>,
    lacked: Vec<Turn>,
    lacked_bytes: usize,
}

impl Election {
    pub(super) fn has_pledged(&self) -> bool {
        matches!(self.stance, Stance::Pledged(_))
    }

    pub(super) fn is_under_way(&self) -> bool {
        !matches!(self.stance, Stance::Free)
    }

    pub(super) fn into_visitors(self) -> Vec<(LinkId, Visitor)> {
        self.visitors.into_iter().map(|(link, (_, visitor))| (link, visitor)).collect()
    }

    pub(super) fn forget_candidate(&mut self, link: LinkId) {
        self.canvasses.remove(&link);
        if matches!(self.stance, Stance::Pledged(to) if to == link) {
            self.stance = Stance::Free;
        }
    }
}

impl<G: Game> Following<G> {
    pub(super) fn hear_visitor(&mut self, now: Duration, link: LinkId, heard: Heard) {
        let (last, election) = (self.last_turn(), &mut self.election);
        let voter = election.visitors.get(&link).map(|(id, _)| *id);
        match (heard, voter, &mut election.stance) {
            (Heard::Visitor(visitor), ..) => self.keep_waiting(now, link, visitor),
            (Heard::Lost(_), ..) => drop(election.visitors.remove(&link)),
            (Heard::FromCaller(message), Some(voter), Stance::Standing(own))
                if own.asked.contains(&link) =>
            {
                match message {
                    ToHost::Lacked(turn) if turn.step == last + own.lacked.len() as u64 + 1 => {
                        own.lacked_bytes += size(&turn);
                        own.lacked.extend((own.lacked_bytes <= MAX_LACKED_BYTES).then_some(turn));
                    }
                    ToHost::Pledge { ballot } if ballot == election.ballot => {
                        own.pledged.insert(voter);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// A member who calls is kept waiting, in case this client becomes their host.
    fn keep_waiting(&mut self, now: Duration, link: LinkId, visitor: Visitor) {
        let form = match &visitor.plea {
            Plea::Join(form) => form,
            Plea::Claim(claim) => return self.hear_claim(now, link, &visitor, claim),
        };
        let mut members = self.lobby.members.iter().filter(|_| self.can_migrate());
        let member = members.find(|member| member.is_person(visitor.key, &form.name));
        let Some(id) = member.map(|member| member.id) else {
            return self.station.links.refuse(now, link, "this peer is not the host");
        };
        let earlier: Vec<_> =
            self.election.visitors.extract_if(.., |_, (known, _)| *known == id).collect();
        earlier
            .into_iter()
            .for_each(|(old, _)| self.station.close(now, old, "a newer link replaces it"));
        self.station.trust(link);
        self.election.visitors.insert(link, (id, visitor));
    }

    /// Tells each caller where the host is. One who was cut off may hold an old address for it.
    pub(super) fn refer_visitors(&mut self) {
        if self.election.visitors.is_empty() {
            return self.election.referred.clear();
        }
        let Some(referral) = self.referral() else { return };
        let Election { visitors, referred, .. } = &mut self.election;
        referred.retain(|link, _| visitors.contains_key(link));
        let Some(host) = referral.member else { return };
        for &link in visitors.keys().filter(|&&link| referred.insert(link, host) != Some(host)) {
            self.station.links.send(link, &ToClient::Referral(referral.clone()));
        }
    }

    pub(super) fn hear_candidate(&mut self, link: LinkId, message: ToClient) {
        match message {
            ToClient::Canvass(canvass) => {
                self.election.canvasses.insert(link, canvass);
            }
            ToClient::Release => self.election.forget_candidate(link),
            _ => {}
        }
    }

    pub(super) fn hold_election(&mut self, now: Duration) {
        let Some(lost_at) = self.search.as_ref().map(|it| it.lost_at()).filter(|&at| now >= at)
        else {
            return;
        };
        // The old link may have come back to life while a call to the host is still open.
        if self.link.is_some_and(|link| self.silence(now, link) < CALL_AFTER) {
            return self.stand_down(now);
        }
        match &self.election.stance {
            Stance::Pledged(link) if self.silence(now, *link) >= PLEDGE_LAPSES_AFTER => {
                self.hang_up(now, *link)
            }
            Stance::Free | Stance::Standing(_) if let Some(link) = self.best_candidate() => {
                self.pledge(now, link)
            }
            Stance::Free if self.may_stand(now, lost_at) => {
                self.election.ballot += 1;
                self.election.stance =
                    Stance::Standing(Candidacy { since: now, ..Candidacy::default() });
                self.campaign(now);
            }
            Stance::Standing(_) => self.campaign(now),
            _ => {}
        }
    }

    fn silence(&self, now: Duration, link: LinkId) -> Duration {
        self.station.links.get(link).map_or(Duration::MAX, |link| link.channel.silence(now))
    }

    fn last_turn(&self) -> u64 {
        self.stream.as_ref().map_or(0, |stream| stream.log.last())
    }

    /// Of two who stand at once, the senior wins the other over. Both agree on who that is, even
    /// if their lobbies differ.
    fn best_candidate(&self) -> Option<LinkId> {
        let search = self.search.as_ref()?;
        let is_standing = matches!(self.election.stance, Stance::Standing(_));
        let worthy = self.election.canvasses.iter().filter(|(_, canvass)| self.is_worthy(canvass));
        let (id, link) =
            worthy.filter_map(|(&link, _)| Some((search.callee(link)?, link))).min()?;
        (!is_standing || Some(id) < self.me).then_some(link)
    }

    /// Whether a candidate has gone at least as far as this client, or can be brought there.
    fn is_worthy(&self, canvass: &Canvass) -> bool {
        match self.stream.as_ref().filter(|stream| stream.is_playable) {
            Some(Stream { term, log, .. }) if *term == canvass.term => {
                canvass.last_turn >= log.last() || log.follows(canvass.last_turn)
            }
            // One who streams has no turns to give, and its host may have confirmed that end.
            None if let Some(end) = self.end_step() => canvass.last_turn >= end,
            stream => stream.is_none_or(|stream| stream.term.epoch < canvass.term.epoch),
        }
    }

    fn pledge(&mut self, now: Duration, link: LinkId) {
        let Some(canvass) = self.election.canvasses.remove(&link) else { return };
        self.withdraw(now);
        self.forsake_host(now, Some(link));
        self.election.stance = Stance::Pledged(link);
        let stream = self.stream.iter().filter(|stream| stream.term == canvass.term);
        for turn in stream.flat_map(|stream| stream.log.turns_after(canvass.last_turn)) {
            self.station.links.send(link, &ToHost::Lacked(turn.clone()));
        }
        self.station.links.send(link, &ToHost::Pledge { ballot: canvass.ballot });
    }

    /// The players who are calling, and can be heard. Those of an earlier term count too, since
    /// a successor can be lost before they have all heard from it.
    fn voters(&self, now: Duration) -> Vec<LinkId> {
        let Some(Stream { term: own, .. }) = self.stream else { return Vec::new() };
        let votes = |(link, (id, visitor)): &(&LinkId, &(MemberId, Visitor))| {
            let Plea::Join(form) = &visitor.plea else { return false };
            form.holding.term.is_none_or(|term| term == own || term.epoch < own.epoch)
                && self.lobby.by_id(*id).is_some_and(|member| member.votes())
                && self.silence(now, **link) < CALL_AFTER
        };
        self.election.visitors.iter().filter(votes).map(|(&link, _)| link).collect()
    }

    /// Who has a vote. Once the host has handed over, its heir counts in its place.
    fn electorate(&self) -> impl Iterator<Item = MemberId> {
        let heir = self.search.as_ref().and_then(|search| search.heir);
        let voters = self.lobby.members.iter().filter(|member| member.votes());
        voters.map(|member| member.id).filter(move |&id| Some(id) != heir)
    }

    fn majority(&self) -> usize {
        majority_of(self.electorate().count())
    }

    fn may_stand(&self, now: Duration, lost_at: Duration) -> bool {
        let rank = self.lobby.succession.iter().position(|&id| Some(id) == self.me);
        let from = |rank| lost_at.max(self.election.rests_until) + RANK_DELAY * rank as u32;
        rank.is_some_and(|rank| now >= from(rank))
            && self.can_migrate()
            && self.can_host()
            && 1 + self.voters(now).len() >= self.majority()
    }

    fn campaign(&mut self, now: Duration) {
        let Some(Stream { term, .. }) = self.stream else { return };
        let canvass = Canvass { ballot: self.election.ballot, term, last_turn: self.last_turn() };
        let (voters, majority) = (self.voters(now), self.majority());
        let Stance::Standing(own) = &mut self.election.stance else { return };
        for link in voters.into_iter().filter(|&link| own.asked.insert(link)) {
            self.station.links.send(link, &ToClient::Canvass(canvass));
        }
        let (votes, age) = (1 + own.pledged.len(), now - own.since);
        let is_everyone = votes >= self.lobby.members.iter().filter(|it| it.votes()).count();
        if age >= CANDIDACY {
            self.withdraw(now);
        } else if votes >= majority && (is_everyone || age >= GRACE) {
            let lacked = std::mem::take(&mut own.lacked);
            for turn in lacked {
                self.stream.iter_mut().for_each(|stream| stream.log.push(now, turn.clone()));
                // It is past the limit only if this client already holds about as much.
                let _ = self.playout.push_overdue(now, turn);
            }
            // Its voters stay pledged, so they are not released.
            self.election.stance = Stance::Free;
            let voters = self.electorate().collect();
            let host = self.lobby.members.iter().find(|it| it.is_host).map(|it| it.id);
            let member = self.search.as_ref().and_then(|search| search.heir).or(host);
            self.accede(now, Mandate::Elected { voters, replaced: member });
        }
    }

    /// Gives up a candidacy, if there is one.
    fn withdraw(&mut self, now: Duration) {
        if let Stance::Standing(own) = &self.election.stance {
            own.asked.iter().for_each(|&link| self.station.links.send(link, &ToClient::Release));
            (self.election.stance, self.election.rests_until) = (Stance::Free, now + RANK_DELAY);
        }
    }

    /// There is a host again.
    pub(super) fn stand_down(&mut self, now: Duration) {
        self.withdraw(now);
        self.election.canvasses.clear();
        self.election.stance = Stance::Free;
    }
}
