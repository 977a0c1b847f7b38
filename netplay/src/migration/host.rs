//! The host's half: it tells clients who can vote, keeps track of which voters are present, and
//! looks for another host of its match.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::{Game, Refusal};
use phalanx_transport::LinkId;

use super::calls::Calls;
use super::claim::{Claim, Endpoint, FormerHost, Referral};
use super::client::MigrationClient;
use super::doubt::Doubt;
use super::election::MigrationReason;
use super::message::{ElectionInfo, ToClient, ToHost};
use super::quorum::Presence;
use crate::api::MemberId;
use crate::connection::{Caller, Incoming, parse};
use crate::shared::{ClientCtx, Entry, HostCtx, Notice, SILENT_AFTER};
use crate::text::printable;
use crate::{Condition, Event, Failure, Member, PublicKey};

/// How long the members have to find a new host by themselves, before it calls them.
const CALL_AFTER: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_secs(1);
/// How long a voter who has restarted still counts as absent. A host that has just woken from a
/// freeze needs this long to find out which of its other links are dead.
const RESTART_DELAY: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct MigrationHost {
    doubt: Doubt,
    voters: BTreeMap<MemberId, Voter>,
    /// Its calls, each with whether the callee is believed when they say who hosts. A spectator
    /// is not.
    calls: Calls<(Endpoint, bool)>,
    hosting_since: Duration,
    for_players: Arc<ElectionInfo>,
    for_spectators: Arc<ElectionInfo>,
}

/// What is known of a member who has called this host.
#[derive(Default)]
struct Voter {
    /// What they were last sent on their present link.
    sent: Option<Arc<ElectionInfo>>,
    /// The newest electorate that they have acknowledged on that link.
    acknowledged: Option<u32>,
    /// Whether they have acknowledged any of this host's.
    has_ever_acknowledged: bool,
    /// When a new process took their place. It is kept for as long as that may matter.
    restarted_at: Option<Duration>,
    /// Whether an earlier host has shown them an end of the match that this one does not have.
    has_seen_another_end: bool,
}

impl MigrationHost {
    /// Creates the state of a new host from what it knew as a client. The roster already has the
    /// old host's members.
    pub(crate) fn inherit<G: Game>(
        cx: &mut HostCtx<G>,
        client: &MigrationClient,
        reason: MigrationReason,
    ) -> Self {
        let (info, source, now) = (client.info.clone(), client.host.addresses.first(), cx.now);
        let me = cx.roster.local.expect("only a player takes over");
        for Entry { member, remote, .. } in cx.roster.iter_mut() {
            let endpoint = Endpoint::of(member).filter(|_| member.id != me);
            member.addresses = endpoint.map_or(Vec::new(), |it| it.seen_through(source).addresses);
            if let Some(remote) = remote {
                remote.has_state = info.voters.contains(&member.id) && !member.is_streaming;
                remote.request.can_host = info.succession.contains(&member.id);
            }
        }
        // A voter whose seat has lapsed is not on the roster, and no newcomer may get their id.
        info.quorum.last_voter().into_iter().for_each(|id| cx.roster.reserve(id));

        let mut doubt = Doubt::default();
        doubt.quorum = info.quorum;
        for former in info.former_hosts.into_iter().rev() {
            let endpoint = former.endpoint.seen_through(source);
            doubt.add_former_host(now, FormerHost { endpoint, ..former });
        }
        match reason {
            MigrationReason::Handover(_) => doubt.quorum.inherit(me),
            MigrationReason::Election { voters, replaced: member, .. } => {
                doubt.quorum.win_election(me, voters, info.term);
                if let Some(endpoint) = client.host.endpoint() {
                    doubt.add_former_host(now, FormerHost { term: info.term, member, endpoint });
                }
            }
            MigrationReason::Alone => (doubt, cx.policy.went_on_alone) = (Doubt::default(), true),
        }
        Self { doubt, hosting_since: now, ..Self::default() }
    }

    /// Forgets the voters of a match that is over.
    pub(crate) fn end_match(&mut self) {
        self.doubt = Doubt::default();
        self.voters.values_mut().for_each(|it| it.acknowledged = it.acknowledged.and(Some(0)));
    }

    /// Whether the match may be going on under another host.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.doubt.quorum.is_in_doubt()
    }

    /// Whether every possible successor would have a step, given the members who have it.
    pub(crate) fn is_committed(&self, has_step: impl Fn(MemberId) -> bool) -> bool {
        self.doubt.quorum.is_committed(has_step)
    }

    /// Notes that the last step is the match's result, whatever becomes of the voters.
    pub(crate) fn confirm<G: Game>(&mut self, cx: &mut HostCtx<G>) {
        cx.game.is_confirmed = true;
        self.doubt.quorum.clear();
    }

    pub(crate) fn go_on_alone<G: Game>(&mut self, cx: &mut HostCtx<G>) -> Result<(), Refusal> {
        if !self.is_in_doubt() {
            return Err(Refusal::new("the host is not lost, and has not lost its players"));
        }
        self.doubt.quorum.clear();
        cx.policy.went_on_alone = true;
        self.count_voters(cx);
        Ok(())
    }

    /// Whether a key is that of a former host of this match, or of a voter whose seat has lapsed.
    pub(crate) fn knows(&self, key: PublicKey) -> bool {
        self.doubt.knows(key)
    }

    /// The id that such a voter had. They must get it again, because the quorum knows them by it.
    pub(crate) fn lapsed_id(&self, key: PublicKey, name: &str) -> Option<MemberId> {
        self.doubt.lapsed_id(key, name)
    }

    /// Notes what a member who has just called can tell of earlier hosts.
    pub(crate) fn connect<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId) {
        note_addresses(cx, id);
        let Some(resume) = cx.roster.remote(id).map(|remote| remote.request.resume) else { return };
        let (own, voter) = (cx.game.term, self.voters.entry(id).or_default());
        // A client that comes from a later term says as little about this one as a new process does.
        let earlier = resume.admitted_in.filter(|it| it.epoch < own.epoch || *it == own);
        let Some(term) = earlier.filter(|it| it.match_id == own.match_id) else {
            voter.restarted_at = self.doubt.quorum.counts(id).then_some(cx.now);
            return;
        };
        voter.has_seen_another_end |=
            term != own && resume.end_step > cx.game.inherited.map(|(_, last)| last);
        let key = cx.roster.member(id).key();
        self.doubt.retire(|former| {
            (former.term, former.member, Some(former.endpoint.key)) == (term, Some(id), key)
        });
    }

    pub(crate) fn disconnect(&mut self, id: MemberId) {
        self.voters.entry(id).and_modify(|voter| (voter.sent, voter.acknowledged) = (None, None));
    }

    /// Notes that a member who is being sent away will not vote. An earlier process of theirs may
    /// already have voted, so this counts only if they have not restarted.
    pub(crate) fn release<G: Game>(&mut self, cx: &HostCtx<G>, id: MemberId) {
        let presence = presence(cx, &self.voters, id);
        if presence.is_some_and(|it| !it.has_restarted && !it.has_seen_another_end) {
            self.doubt.quorum.remove(id);
        }
    }

    pub(crate) fn remove(&mut self, member: &Member) {
        self.voters.remove(&member.id);
        self.doubt.add_lapsed(member);
    }

    pub(crate) fn on_message<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId, it: ToHost) {
        // The others are a voter's messages, which can cross the one that admits it.
        if let (ToHost::HasElectionInfo(serial), Some(voter)) = (it, self.voters.get_mut(&id)) {
            (voter.acknowledged, voter.has_ever_acknowledged) = (Some(serial), true);
            self.count_voters(cx);
        }
    }

    /// Brings the quorum up to date, and tells everyone when isolation begins or ends.
    pub(crate) fn count_voters<G: Game>(&mut self, cx: &mut HostCtx<G>) {
        let has_changed = self.doubt.update(cx.now, |id| presence(cx, &self.voters, id));
        if !self.is_in_doubt() {
            for voter in self.voters.values_mut() {
                voter.restarted_at.take_if(|at| cx.now >= *at + RESTART_DELAY);
                voter.has_seen_another_end = false;
            }
        }
        if has_changed {
            let is_isolated = self.doubt.is_isolated();
            cx.local.emit(Event::Isolation { is_isolated, is_local: true });
            for id in cx.roster.ids() {
                cx.send_low_priority(id, &Notice::Isolation { is_isolated });
            }
            if is_isolated {
                cx.autosave();
            }
        }
    }

    /// The members who could host next. Those who are keeping up and not desynced come first, and
    /// then those who joined earlier.
    pub(crate) fn succession<G: Game>(
        cx: &HostCtx<G>,
        is_desynced: impl Fn(MemberId) -> bool,
    ) -> Vec<MemberId> {
        let can_host = |entry: &&Entry| {
            let is_able =
                entry.remote.as_ref().is_some_and(|it| it.request.can_host && it.has_state);
            is_able && has_vote(entry) && !entry.member.addresses.is_empty()
        };
        let mut members: Vec<_> = cx.roster.iter().filter(can_host).map(|it| &it.member).collect();
        members.sort_by_key(|member| (member.condition != Condition::Fine, is_desynced(member.id)));
        members.into_iter().map(|member| member.id).collect()
    }

    /// Sets the electorate that is sent from now on.
    pub(crate) fn set_electorate<G: Game>(&mut self, cx: &HostCtx<G>, succession: Vec<MemberId>) {
        let mut info = ElectionInfo { term: cx.game.term, ..ElectionInfo::default() };
        if cx.is_playing() && cx.policy.migrates && !cx.game.is_confirmed {
            let voters = cx.roster.iter().filter(|it| has_vote(it)).map(|it| it.member.id);
            (info.can_migrate, info.voters, info.succession) = (true, voters.collect(), succession);
            let reached =
                info.succession.iter().copied().filter(|&id| cx.roster.link(id).is_some());
            self.doubt.quorum.publish(info.voters.clone(), reached.collect());
        }
        let for_spectators =
            ElectionInfo { quorum: self.doubt.quorum.without_electorates(), ..info.clone() };
        (info.quorum, info.former_hosts) =
            (self.doubt.quorum.clone(), self.doubt.former_hosts().cloned().collect());
        (self.for_players, self.for_spectators) = (Arc::new(info), Arc::new(for_spectators));
    }

    /// Sends a member the electorate, if it has changed for them.
    pub(crate) fn send_electorate<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId) {
        let is_sent = cx.policy.migrates && cx.roster.link(id).is_some();
        let Some(voter) = self.voters.get_mut(&id).filter(|_| is_sent) else { return };
        let is_player = cx.roster.member(id).seat.is_some();
        let info = if is_player { &self.for_players } else { &self.for_spectators };
        let earlier = voter.sent.replace(info.clone());
        if earlier.is_none() && self.doubt.is_isolated() {
            cx.send_low_priority(id, &Notice::Isolation { is_isolated: true });
        }
        if earlier.as_ref() != Some(info) {
            cx.send_low_priority(id, &ToClient::ElectionInfo(ElectionInfo::clone(info)));
        }
    }

    /// Becomes the half of a client that calls the `successor`.
    pub(crate) fn step_down<G: Game>(
        self,
        cx: &mut ClientCtx<G>,
        successor: Referral,
    ) -> MigrationClient {
        let Referral { name, endpoint: Endpoint { key, addresses }, .. } = successor;
        cx.local.stats.migrations += 1;
        let address = addresses.first().cloned();
        cx.local.emit(Event::NewHost { name, is_local: false, address });
        let mut client = MigrationClient::new(cx, addresses, Some(key));
        client.info = Arc::unwrap_or_clone(self.for_players);
        client
    }

    /// Calls former hosts, the members who have not found this host, and while it is in doubt, the
    /// voters that it has lost.
    pub(crate) fn make_calls<G: Game>(&mut self, cx: &mut HostCtx<G>) {
        cx.roster.ids().into_iter().for_each(|id| note_addresses(cx, id));
        let target = |entry: &Entry| {
            let (id, is_voter) = (entry.member.id, self.doubt.quorum.counts(entry.member.id));
            let is_lost =
                is_voter && self.is_in_doubt() && presence(cx, &self.voters, id).is_none();
            let is_expected =
                entry.is_away() && !self.voters.get(&id).is_some_and(|it| it.has_ever_acknowledged);
            Some((Endpoint::of(&entry.member).filter(|_| is_lost || is_expected)?, is_voter))
        };
        let mut targets = Vec::new();
        if cx.is_playing() && cx.now >= self.hosting_since + CALL_AFTER {
            let others = self.doubt.endpoints(self.is_in_doubt()).map(|endpoint| (endpoint, true));
            targets.extend(others.chain(cx.roster.iter().filter_map(target)));
        }
        self.calls.retain(&mut cx.local.net, &targets);
        for target in targets {
            if !target.0.addresses.is_empty() && self.calls.is_due(cx.now, &target) {
                let (claim, to) = (self.claim(cx), target.0.clone().into());
                self.calls.dial(&mut cx.local.net, target, to, &claim);
            }
        }
    }

    /// Handles one of those calls, or a caller who does not ask to join. It returns any host that
    /// this one must step down for.
    pub(crate) fn on_non_member<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        link: LinkId,
        incoming: Incoming,
    ) -> Option<Referral> {
        let (answer, retry_at) = match incoming {
            Incoming::Caller(caller) => return self.on_claim(cx, link, &caller),
            Incoming::Message(bytes) => (Some(parse(&bytes)?), cx.now + RETRY),
            // A peer that refuses the call is not part of this match.
            Incoming::Failed(Failure::Refused(_)) => (None, Duration::MAX),
            Incoming::Failed(_) | Incoming::Lost(_) => (None, cx.now + RETRY),
            _ => return None,
        };
        let (endpoint, is_trusted) = self.calls.hang_up(&mut cx.local.net, link, retry_at)?;
        let own = (cx.roster.local, cx.local.profile.identity.public_key());
        match answer.filter(|_| is_trusted)? {
            ToClient::Claim(claim) => return self.compare(cx, claim, endpoint),
            ToClient::Referral(host) if (host.member, host.endpoint.key) == own => {
                self.doubt.retire(|former| former.endpoint == endpoint)
            }
            ToClient::Referral(host) => {
                self.doubt.add_referred_host(host.endpoint.seen_through(endpoint.addresses.first()))
            }
            _ => {}
        }
        None
    }

    /// Answers another host that has called, and returns it if this one must step down for it. Only
    /// a player of this match, or a host that a player has named, is believed.
    fn on_claim<G: Game>(
        &self,
        cx: &mut HostCtx<G>,
        link: LinkId,
        by: &Caller,
    ) -> Option<Referral> {
        let Some(claim) = parse::<Claim>(&by.request) else {
            cx.local.net.refuse(link, "your request is malformed");
            return None;
        };
        let is_player = |member: &Member| {
            (member.seat.is_some() || self.doubt.quorum.counts(member.id))
                && member.key() == Some(by.key)
        };
        if claim.term.match_id != cx.game.term.match_id {
            cx.local.net.refuse(link, "this peer is not in that match");
            return None;
        }
        if !cx.is_playing() || !self.knows(by.key) && !cx.roster.members().any(is_player) {
            cx.local.net.close(link, "this peer cannot take part in an election now");
            return None;
        }
        let answer = ToClient::Claim(self.claim(cx));
        cx.local.net.send_last(link, &answer);
        // The call may have waited for a long time, so the caller may be in doubt by now.
        let claim = Claim { is_in_doubt: true, is_isolated: false, ..claim };
        self.compare(cx, claim, Endpoint::of_caller(by))
    }

    fn claim<G: Game>(&self, cx: &HostCtx<G>) -> Claim {
        let (term, member, is_in_doubt) = (cx.game.term, cx.roster.local, self.is_in_doubt());
        let is_isolated = is_in_doubt && self.doubt.is_isolated();
        Claim { term, member, name: cx.own_name(), is_in_doubt, is_isolated }
    }

    fn compare<G: Game>(&self, cx: &HostCtx<G>, other: Claim, at: Endpoint) -> Option<Referral> {
        let other = Some(other).filter(|it| cx.is_playing() && self.claim(cx).yields_to(it))?;
        Some(Referral { member: other.member, name: printable(&other.name), endpoint: at })
    }
}

/// Whether a member has a vote. A member who is still loading has no vote, since they may not know
/// yet whom to call.
fn has_vote(Entry { member, remote, .. }: &Entry) -> bool {
    remote.as_ref().is_some_and(|remote| remote.has_state || member.is_streaming)
        && member.seat.is_some()
        && member.condition != Condition::Away
}

/// A member is present once they have acknowledged an electorate on a link that is alive. A join
/// request alone proves nothing, since they may have voted for a successor after they sent it.
fn presence<G: Game>(
    cx: &HostCtx<G>,
    voters: &BTreeMap<MemberId, Voter>,
    id: MemberId,
) -> Option<Presence> {
    let (voter, is_alive) = (voters.get(&id)?, cx.silence_of(id)? < SILENT_AFTER);
    let is_counted = voter.restarted_at.is_none_or(|at| cx.now >= at + RESTART_DELAY);
    Some(Presence {
        serial: voter.acknowledged.filter(|_| is_alive && is_counted)?,
        has_restarted: voter.restarted_at.is_some(),
        has_seen_another_end: voter.has_seen_another_end,
    })
}

/// Puts into the lobby where a member can be called, unless no client may take over.
fn note_addresses<G: Game>(cx: &mut HostCtx<G>, id: MemberId) {
    if let Some(Entry { member, remote: Some(remote), .. }) =
        cx.roster.get_mut(id).filter(|_| cx.policy.migrates)
        && let Some(link) = remote.link.and_then(|link| cx.local.net.link(link))
    {
        member.addresses = link.addresses(remote.port);
    }
}
