//! Agreeing on a successor to a host that is lost.
//!
//! Clients without a host call each other. One who is called by enough players stands: it asks
//! each for a pledge, and for the turns that it lacks. A player is pledged to one candidate at a
//! time, and stops listening to the old host, so at most one candidate gets a majority. That one
//! runs the longest log that it was shown, and hosts from there.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use phalanx_engine::{Game, HostState, Refusal, Turn};
use phalanx_transport::LinkId;

use super::Following;
use super::search::CALL_AFTER;
use crate::host::{Estate, Hosting};
use crate::lobby::MemberId;
use crate::message::{Plea, ToClient, ToHost};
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
    /// The candidates who await an answer, each with its ballot and its last turn.
    canvasses: BTreeMap<LinkId, (u32, u64)>,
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
    /// It hosts as soon as it has run every turn.
    Won {
        handed: Option<HostState>,
        deposes: bool,
    },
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
    pub(super) fn is_won(&self) -> bool {
        matches!(self.stance, Stance::Won { .. })
    }

    pub(super) fn has_pledged(&self) -> bool {
        matches!(self.stance, Stance::Pledged(_))
    }

    pub(super) fn is_under_way(&self) -> bool {
        !matches!(self.stance, Stance::Free)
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
                        drop(own.pledged.insert(voter))
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// A member who calls is kept waiting, in case this client becomes their host.
    fn keep_waiting(&mut self, now: Duration, link: LinkId, visitor: Visitor) {
        let Plea::Join(form) = &visitor.plea else {
            return self.station.links.refuse(now, link, "this peer is not the host");
        };
        let who = Some((visitor.key, visitor.key.person(&form.name)));
        let member = self.lobby.members.iter().find(|it| it.who == who && self.can_migrate());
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

    pub(super) fn hear_candidate(&mut self, link: LinkId, message: ToClient) {
        match message {
            ToClient::Canvass { ballot, last_turn } => {
                drop(self.election.canvasses.insert(link, (ballot, last_turn)))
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
        let (search, log) = (self.search.as_ref()?, &self.stream.as_ref()?.log);
        let is_standing = matches!(self.election.stance, Stance::Standing(_));
        let canvasses = self.election.canvasses.iter();
        let can_help = canvasses.filter(|(_, (_, last))| *last >= log.last() || log.follows(*last));
        let (id, link) =
            can_help.filter_map(|(&link, _)| Some((search.callee(link)?, link))).min()?;
        (!is_standing || Some(id) < self.me).then_some(link)
    }

    fn pledge(&mut self, now: Duration, link: LinkId) {
        let Some((ballot, last_turn)) = self.election.canvasses.remove(&link) else { return };
        self.withdraw(now);
        self.forsake_host(now, Some(link));
        self.election.stance = Stance::Pledged(link);
        if let Some(stream) = &self.stream {
            for (_, turn) in
                (last_turn..stream.log.last()).filter_map(|step| stream.log.get(step + 1))
            {
                self.station.links.send(link, &ToHost::Lacked(turn.clone()));
            }
        }
        self.station.links.send(link, &ToHost::Pledge { ballot });
    }

    /// The players of this reign who are calling, and can be heard.
    fn voters(&self, now: Duration) -> Vec<LinkId> {
        let reign = self.stream.as_ref().map(|stream| stream.reign);
        let votes = |(link, (id, visitor)): &(&LinkId, &(MemberId, Visitor))| {
            matches!(&visitor.plea, Plea::Join(form) if form.holding.reign == reign)
                && self.lobby.by_id(*id).is_some_and(|member| member.votes())
                && self.silence(now, **link) < CALL_AFTER
        };
        self.election.visitors.iter().filter(votes).map(|(&link, _)| link).collect()
    }

    fn can_host(&self) -> bool {
        let has_match = self.stream.as_ref().is_some_and(|stream| stream.is_playable);
        has_match
            && self.card().is_some()
            && self.outbox.player.is_some()
            && self.station.profile.staff.is_some()
    }

    fn may_stand(&self, now: Duration, lost_at: Duration) -> bool {
        let rank = self.lobby.succession.iter().position(|&id| Some(id) == self.me);
        let from = |rank| lost_at.max(self.election.rests_until) + RANK_DELAY * rank as u32;
        rank.is_some_and(|rank| now >= from(rank))
            && self.can_migrate()
            && self.can_host()
            && 1 + self.voters(now).len() >= self.lobby.majority()
    }

    fn campaign(&mut self, now: Duration) {
        let (voters, last_turn, ballot) =
            (self.voters(now), self.last_turn(), self.election.ballot);
        let Stance::Standing(own) = &mut self.election.stance else { return };
        for link in voters.into_iter().filter(|&link| own.asked.insert(link)) {
            self.station.links.send(link, &ToClient::Canvass { ballot, last_turn });
        }
        let (votes, age) = (1 + own.pledged.len(), now - own.since);
        let is_everyone = votes >= self.lobby.members.iter().filter(|it| it.votes()).count();
        if age >= CANDIDACY {
            self.withdraw(now);
        } else if votes >= self.lobby.majority() && (is_everyone || age >= GRACE) {
            let lacked = std::mem::take(&mut own.lacked);
            for turn in lacked {
                self.stream.iter_mut().for_each(|stream| stream.log.push(now, turn.clone()));
                // It is past the limit only if this client already holds about as much.
                let _ = self.playout.push_overdue(now, turn);
            }
            self.win(now, None, true);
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

    pub(super) fn inherit(&mut self, now: Duration, handed: HostState) {
        if self.can_host() && !self.has_ended {
            self.win(now, Some(handed), false);
        }
    }

    pub(super) fn go_on_alone(&mut self, now: Duration) -> Result<(), Refusal> {
        if self.search.as_ref().is_none_or(|search| now < search.lost_at()) || self.has_ended {
            return Err(Refusal::new("the host is not lost"));
        }
        if !self.can_host() {
            return Err(Refusal::new("this peer has no match that it can host"));
        }
        self.withdraw(now);
        self.win(now, None, false);
        Ok(())
    }

    fn win(&mut self, now: Duration, handed: Option<HostState>, deposes: bool) {
        // Its voters stay pledged, so they are not released.
        self.election.stance = Stance::Free;
        self.drop_link(now, "the host has been replaced");
        self.end_search(now, None);
        self.election.stance = Stance::Won { handed, deposes };
    }

    pub(super) fn is_ready_to_host(&self) -> bool {
        self.election.is_won()
            && self.playout.held() == 0
            && self.resimulation.is_none()
            && !self.has_ended
    }

    pub(super) fn take_over(mut self, now: Duration) -> Hosting<G> {
        self.drop_desync();
        self.playout.stop_waiting(now);
        self.station.stats.stalled_ms += self.playout.stalled().as_millis() as u64;
        let (Stance::Won { handed, deposes }, Some(replica), Some(stream), Some(me), Some(player)) =
            (self.election.stance, self.replica, self.stream, self.me, self.outbox.player)
        else {
            unreachable!("only a client that can host wins");
        };
        let visitors = self.election.visitors.into_iter().map(|(link, (_, it))| (link, it));
        let estate = Estate {
            station: self.station,
            simulation: replica.simulation,
            history: replica.history,
            log: stream.log,
            reign: stream.reign,
            pace: self.pace,
            lobby: (*self.lobby).clone(),
            me,
            player,
            bots: replica.bots,
            commands: self.outbox.into_commands(),
            own_last_step: self.terms.last_step,
            handed,
            deposed: deposes.then_some(self.host),
            visitors: visitors.collect(),
        };
        Hosting::take_over(now, estate)
    }
}
