//! Agreeing on a successor to a host that is lost.
//!
//! Clients without a host call each other. One that is called by enough players becomes a
//! candidate: it asks each for a vote, and for the turns that it lacks. A player votes for one
//! candidate at a time and then stops listening to the old host, so at most one candidate gets a
//! majority. The winner runs the longest log that it was shown, and hosts from there.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use phalanx_engine::{Game, HostState, Turn};
use phalanx_transport::LinkId;

use super::message::{ElectionInfo, RequestVote, ToClient, ToHost};
use super::quorum::majority_of;
use super::search::{CALL_AFTER, Callee, Search};
use crate::api::MemberId;
use crate::connection::Caller;
use crate::lockstep::TurnFeed;
use crate::shared::turn_log::size;
use crate::shared::{ClientCtx, JoinRequest};

/// How much later each player may become a candidate than the previous one in the succession.
const RANK_DELAY: Duration = Duration::from_millis(300);
/// How long a candidate with a majority waits for the other voters, whose logs may be longer.
const GRACE: Duration = Duration::from_millis(700);
/// How long a candidate has to win. A vote lasts longer, so none is counted after it has lapsed.
const CANDIDACY: Duration = Duration::from_millis(2500);
const VOTE_LAPSES_AFTER: Duration = Duration::from_secs(3);
/// The most turns that a candidate takes from its voters.
const MAX_MISSING_BYTES: usize = 16 << 20;

/// Why a client takes over.
pub(crate) enum MigrationReason {
    /// The old host has quit, and has left this state.
    Handover(HostState),
    /// It has won an election among these voters, who have sent it the turns that it was missing.
    /// The old host, whose player is `replaced`, may only be cut off.
    Election { voters: BTreeSet<MemberId>, missing: Vec<Turn>, replaced: Option<MemberId> },
    /// Its user has chosen to go on alone.
    Alone,
}

/// How much of the match a client has, which decides whom it can vote for and whether it can be a
/// candidate.
#[derive(Clone, Copy)]
pub(crate) struct LocalProgress<'a> {
    pub(crate) feed: Option<&'a TurnFeed>,
    /// The step on which it has seen the match end, if it has.
    pub(crate) end_step: Option<u64>,
    pub(crate) can_host: bool,
}

#[derive(Default)]
pub(super) struct Election {
    /// The members who are calling this client.
    pub(super) callers: BTreeMap<LinkId, WaitingCaller>,
    /// The candidates who await an answer.
    requests: BTreeMap<LinkId, RequestVote>,
    role: Role,
    ballot: u32,
    /// After a failed candidacy, this client does not become a candidate again before this time.
    retry_at: Duration,
}

pub(crate) struct WaitingCaller {
    id: MemberId,
    pub(crate) caller: Caller,
    pub(crate) request: JoinRequest,
    /// The host that they were last referred to.
    pub(super) referred_to: Option<MemberId>,
}

#[derive(Default)]
enum Role {
    #[default]
    Undecided,
    VotedFor(LinkId),
    Candidate(Candidacy),
}

#[derive(Default)]
struct Candidacy {
    since: Duration,
    /// The last turn that it had itself.
    last_turn: u64,
    asked: BTreeSet<LinkId>,
    votes: BTreeSet<MemberId>,
    missing: Vec<Turn>,
    missing_bytes: usize,
}

impl Election {
    pub(super) fn has_voted(&self) -> bool {
        matches!(self.role, Role::VotedFor(_))
    }

    pub(super) fn is_under_way(&self) -> bool {
        !matches!(self.role, Role::Undecided)
    }

    /// Keeps a member who has called waiting, in case this client becomes their host.
    pub(super) fn add_caller<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        info: &ElectionInfo,
        link: LinkId,
        caller: Caller,
        request: JoinRequest,
    ) {
        let member = cx.lobby.members.iter().find(|it| it.is_person(caller.key, &request.name));
        let Some(id) = member.filter(|_| info.can_migrate).map(|member| member.id) else {
            return cx.local.net.refuse(link, "this peer is not the host");
        };
        for (old, _) in self.callers.extract_if(.., |_, known| known.id == id) {
            cx.local.net.close(old, "a newer link replaces it");
        }
        cx.local.net.trust(link);
        self.callers.insert(link, WaitingCaller { id, caller, request, referred_to: None });
    }

    /// Forgets the caller or the candidate on a link.
    pub(super) fn forget(&mut self, link: LinkId) {
        self.callers.remove(&link);
        self.requests.remove(&link);
        if matches!(self.role, Role::VotedFor(to) if to == link) {
            self.role = Role::Undecided;
        }
    }

    pub(super) fn on_request(&mut self, link: LinkId, request: RequestVote) {
        self.requests.insert(link, request);
    }

    pub(super) fn on_voter_message(&mut self, link: LinkId, message: ToHost) {
        let (Some(voter), Role::Candidate(own)) = (self.callers.get(&link), &mut self.role) else {
            return;
        };
        let next_step = own.last_turn + own.missing.len() as u64 + 1;
        match message {
            _ if !own.asked.contains(&link) => {}
            ToHost::MissingTurn(turn) if turn.step == next_step => {
                own.missing_bytes += size(&turn);
                own.missing.extend((own.missing_bytes <= MAX_MISSING_BYTES).then_some(turn));
            }
            ToHost::Vote { ballot } if ballot == self.ballot => drop(own.votes.insert(voter.id)),
            _ => {}
        }
    }

    /// Votes, becomes a candidate or counts votes. It returns a reason to take over if this
    /// client has won.
    pub(super) fn poll<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        search: &mut Search,
        info: &ElectionInfo,
        progress: LocalProgress<'_>,
    ) -> Option<MigrationReason> {
        if cx.now < search.lost_at() {
            return None;
        }
        match self.role {
            // The old link may have come back to life while a call to the host is still open.
            _ if cx.host_silence().is_some_and(|silence| silence < CALL_AFTER) => self.reset(cx),
            Role::VotedFor(link) if silence(cx, link) >= VOTE_LAPSES_AFTER => {
                search.hang_up(cx, link);
                self.forget(link);
            }
            Role::VotedFor(_) => {}
            _ if let Some(link) = self.best_candidate(cx.me, search, progress) => {
                self.vote(cx, search, link, progress.feed)
            }
            Role::Undecided if !self.may_stand(cx, search, info, progress) => {}
            _ => return self.campaign(cx, search, info, progress.feed?),
        }
        None
    }

    /// Withdraws any candidacy or vote, because there is a host again.
    pub(super) fn reset<G: Game>(&mut self, cx: &mut ClientCtx<G>) {
        self.withdraw(cx);
        self.requests.clear();
        self.role = Role::Undecided;
    }

    /// The candidate to vote for, if any. Of two candidates, the one with the lower id wins the
    /// other's vote. Both agree on which that is, even if their lobbies differ.
    fn best_candidate(
        &self,
        me: Option<MemberId>,
        search: &Search,
        own: LocalProgress<'_>,
    ) -> Option<LinkId> {
        let eligible = self.requests.iter().filter(|(_, request)| own.can_vote_for(request));
        let (id, link) = eligible.filter_map(|(&it, _)| Some((search.player_at(it)?, it))).min()?;
        (!matches!(self.role, Role::Candidate(_)) || Some(id) < me).then_some(link)
    }

    fn vote<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        search: &mut Search,
        link: LinkId,
        feed: Option<&TurnFeed>,
    ) {
        let Some(request) = self.requests.remove(&link) else { return };
        self.withdraw(cx);
        cx.close_link("it went silent");
        if let Some((call, _)) = search.calls.to(&Callee::Host).filter(|&(call, _)| call != link) {
            search.hang_up(cx, call);
            self.forget(call);
        }
        self.role = Role::VotedFor(link);
        let feed = feed.filter(|feed| feed.term == request.term);
        for turn in feed.iter().flat_map(|feed| feed.log.turns_after(request.last_turn)) {
            cx.local.net.send(link, &ToHost::MissingTurn(turn.clone()));
        }
        cx.local.net.send(link, &ToHost::Vote { ballot: request.ballot });
    }

    /// The voters who are calling and can be heard. Those from an earlier term count too, since a
    /// successor can be lost before they have all heard from it.
    fn reachable_voters<G: Game>(
        &self,
        cx: &ClientCtx<G>,
        info: &ElectionInfo,
        feed: &TurnFeed,
    ) -> Vec<LinkId> {
        let can_vote = |(link, caller): &(&LinkId, &WaitingCaller)| {
            let term = caller.request.resume.term;
            term.is_none_or(|term| term == feed.term || term.epoch < feed.term.epoch)
                && info.voters.contains(&caller.id)
                && silence(cx, **link) < CALL_AFTER
        };
        self.callers.iter().filter(can_vote).map(|(&link, _)| link).collect()
    }

    fn may_stand<G: Game>(
        &self,
        cx: &ClientCtx<G>,
        search: &Search,
        info: &ElectionInfo,
        progress: LocalProgress<'_>,
    ) -> bool {
        let Some(rank) = info.succession.iter().position(|&id| Some(id) == cx.me) else {
            return false;
        };
        let majority = majority_of(electorate(info, search).len());
        let has_voters = |feed| 1 + self.reachable_voters(cx, info, feed).len() >= majority;
        let is_due = cx.now >= search.lost_at().max(self.retry_at) + RANK_DELAY * rank as u32;
        is_due && info.can_migrate && progress.can_host && progress.feed.is_some_and(has_voters)
    }

    fn campaign<G: Game>(
        &mut self,
        cx: &mut ClientCtx<G>,
        search: &Search,
        info: &ElectionInfo,
        feed: &TurnFeed,
    ) -> Option<MigrationReason> {
        if matches!(self.role, Role::Undecided) {
            self.ballot += 1;
            let (since, last_turn) = (cx.now, feed.log.last());
            self.role = Role::Candidate(Candidacy { since, last_turn, ..Candidacy::default() });
        }
        let (reachable, voters) = (self.reachable_voters(cx, info, feed), electorate(info, search));
        let Role::Candidate(own) = &mut self.role else { return None };
        let request =
            RequestVote { ballot: self.ballot, term: feed.term, last_turn: own.last_turn };
        for link in reachable.into_iter().filter(|&link| own.asked.insert(link)) {
            cx.local.net.send(link, &ToClient::RequestVote(request));
        }
        let (votes, age) = (1 + own.votes.len(), cx.now - own.since);
        if age >= CANDIDACY || own.last_turn != feed.log.last() {
            self.withdraw(cx);
        } else if votes >= majority_of(voters.len()) && (votes >= info.voters.len() || age >= GRACE)
        {
            let missing = std::mem::take(&mut own.missing);
            // Its voters are not released, because it is about to admit them.
            self.role = Role::Undecided;
            let replaced = search.successor_id.or(cx.lobby.host().map(|member| member.id));
            return Some(MigrationReason::Election { voters, missing, replaced });
        }
        None
    }

    fn withdraw<G: Game>(&mut self, cx: &mut ClientCtx<G>) {
        if let Role::Candidate(own) = &self.role {
            own.asked.iter().for_each(|&link| cx.local.net.send(link, &ToClient::Release));
            (self.role, self.retry_at) = (Role::Undecided, cx.now + RANK_DELAY);
        }
    }
}

impl LocalProgress<'_> {
    /// Whether a candidate has gone at least as far as this client, or can be sent the rest.
    fn can_vote_for(self, request: &RequestVote) -> bool {
        match self.feed.filter(|feed| feed.is_playable) {
            Some(TurnFeed { term, log, .. }) if *term == request.term => {
                request.last_turn >= log.last() || log.follows(request.last_turn)
            }
            Some(feed) => feed.term.epoch < request.term.epoch,
            // A streaming client has no turns to give, and its host may have confirmed that end.
            None => self.end_step.is_none_or(|end| request.last_turn >= end),
        }
    }
}

/// Returns the members who have a vote. After a handover, the successor counts as the host and not
/// as a voter.
fn electorate(info: &ElectionInfo, search: &Search) -> BTreeSet<MemberId> {
    info.voters.iter().copied().filter(|&id| Some(id) != search.successor_id).collect()
}

fn silence<G: Game>(cx: &ClientCtx<G>, link: LinkId) -> Duration {
    cx.local.net.silence(link).unwrap_or(Duration::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shared::{Term, TurnLog};

    #[test]
    fn a_client_votes_only_for_a_candidate_who_has_or_can_get_all_its_turns() {
        let term = |epoch| Term { epoch, ..Term::default() };
        let mut log = TurnLog::after(10);
        (11..=20).for_each(|step| log.push(Duration::ZERO, Turn { step, ..Turn::default() }));
        let feed = TurnFeed { term: term(2), log, is_playable: true, is_over: false };
        let votes = |feed, end_step, epoch, last_turn| {
            let request = RequestVote { ballot: 1, term: term(epoch), last_turn };
            LocalProgress { feed, end_step, can_host: false }.can_vote_for(&request)
        };
        assert_eq!([9, 10, 25].map(|last| votes(Some(&feed), None, 2, last)), [false, true, true]);
        assert_eq!([1, 3].map(|epoch| votes(Some(&feed), None, epoch, 25)), [false, true]);
        assert_eq!([19, 20].map(|last| votes(None, Some(20), 2, last)), [false, true]);
    }
}
