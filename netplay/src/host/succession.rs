//! A change of host, as the old one and the new one see it.

use std::collections::BTreeSet;
use std::time::Duration;

use phalanx_engine::{
    Authority, Game, GameCommand, HostState, Pace, Planners, PlayerId, Simulation, StepClock, codec,
};
use phalanx_transport::LinkId;

use super::confirmation::NOT_CONFIRMED;
use super::entry::{Entry, Remote};
use super::judge::Roots;
use super::play::Play;
use super::{Hosting, Phase, Programme};
use crate::history::History;
use crate::lobby::MemberId;
use crate::message::{MAX_TO_HOST_BYTES, Term, ToClient};
use crate::migration::{Doubt, Endpoint, FormerHost, Referral};
use crate::station::{Heard, Station, Visitor};
use crate::turn_log::TurnLog;
use crate::{Condition, Event, Failure, Lobby, Member};

/// All that a client brings when it takes over.
pub(crate) struct Estate<G: Game> {
    pub(crate) station: Station<G>,
    pub(crate) simulation: Simulation<G>,
    pub(crate) history: History<G>,
    pub(crate) log: TurnLog,
    pub(crate) term: Term,
    /// Whether the old host had ended the match.
    pub(crate) is_over: bool,
    pub(crate) pace: Pace,
    pub(crate) lobby: Lobby,
    pub(crate) me: MemberId,
    pub(crate) player: PlayerId,
    pub(crate) bots: Planners<G>,
    /// Its own commands that may not have reached a turn.
    pub(crate) commands: Vec<(u64, GameCommand)>,
    pub(crate) own_last_step: u64,
    pub(crate) mandate: Mandate,
    pub(crate) old_host: Option<Endpoint>,
    pub(crate) visitors: Vec<(LinkId, Visitor)>,
}

/// Why a client takes over.
pub(crate) enum Mandate {
    /// The old host has quit, and left this.
    Handed(HostState),
    /// The old host may only be cut off, and is to be told.
    Elected {
        /// Who had a vote.
        voters: BTreeSet<MemberId>,
        /// The old host's player, if it has one.
        replaced: Option<MemberId>,
    },
    /// Its user has chosen to.
    Alone,
}

impl<G: Game> Hosting<G> {
    /// Who should host next: those in step and in agreement first, and then by seniority.
    pub(super) fn succession(&self) -> Vec<MemberId> {
        let can = |entry: &&Entry<G>| {
            let can_host = entry.remote.as_ref().is_some_and(|remote| remote.can_host);
            can_host
                && entry.card.votes()
                && entry.card.has_state
                && !entry.card.addresses.is_empty()
        };
        let mut heirs: Vec<_> = self.entries.values().filter(can).collect();
        heirs.sort_by_key(|entry| (entry.card.condition != Condition::Fine, entry.is_desynced()));
        heirs.into_iter().map(|entry| entry.card.id).collect()
    }

    /// Leaves the match to a successor. False if nobody can be that.
    pub(super) fn hand_over(&mut self, now: Duration) -> bool {
        self.watch(now);
        self.count_voters(now);
        let is_able = |id: &MemberId| {
            let entry = &self.entries[id];
            entry.is_following()
                && entry.card.condition != Condition::Silent
                && self.end_of(*id).is_none()
        };
        let Some(successor) = self.succession().into_iter().find(is_able) else { return false };
        let card = &self.entries[&successor].card;
        let (name, Some(endpoint)) = (card.name.clone(), card.endpoint()) else { return false };
        let referral = Referral { member: Some(successor), name: name.clone(), endpoint };
        if self.is_in_doubt() {
            self.failure = Some(Failure::Unconfirmed(NOT_CONFIRMED));
        }
        self.publish();
        // Without it the planners start afresh, and the players send their commands again.
        let fits = |state: &HostState| codec::encode(state).len() <= MAX_TO_HOST_BYTES;
        let state = Some(self.play.authority.save().host).filter(fits);
        self.feed(now, successor, usize::MAX);
        if let Some(link) = self.entries[&successor].link() {
            let handover = ToClient::Handover { successor: referral.clone(), state };
            self.station.links.dismiss(now, link, &handover);
            self.unlink(now, successor, String::new());
        }
        self.station.events.push_back(Event::NewHost { name, is_local: false, address: None });
        self.close(now, &ToClient::Handover { successor: referral, state: None });
        // Their desyncs are the successor's to repair.
        self.entries.retain(|_, entry| entry.remote.is_none());
        true
    }

    pub(crate) fn take_over(now: Duration, estate: Estate<G>) -> Self {
        let Estate { mut station, simulation, history, log, term, mut lobby, me, .. } = estate;
        let (doubt, handed) = inherit(now, &mut lobby, me, estate.mandate, estate.old_host);
        let (has_quit, last) = (handed.is_some(), simulation.snapshot().step());
        let handed = handed.unwrap_or_default();
        let mut authority = Authority::succeed(simulation, handed, term.epoch, estate.pace);
        let planners = station.profile.staff.iter().flat_map(|staff| staff.planners());
        planners.for_each(|planner| authority.add_planner(planner));
        let mut play = Play::new(authority);
        if let Some(roots) = Roots::of(history.checksums()) {
            play.roots = roots;
        }
        play.keyframes[0].0 = now + lobby.charter.spectator_delay();
        (play.history, play.log, play.inherited) = (history, log, Some((term, last)));
        (play.term.match_id, play.doubt) = (term.match_id, doubt);
        play.expected.clear();

        station.profile.password.take_if(|_| !lobby.charter.has_password);
        station.stats.migrations += 1;
        let mut programme = Programme::single();
        (programme.settings, programme.number) = (lobby.settings, lobby.number);
        let mut host = Self::of(station, lobby.charter, programme, play);
        (host.local, host.own_last_step) = (Some(me), estate.own_last_step);
        host.phase = Phase::Running(StepClock::starting_at(now));
        host.hosting_since = now;
        // A voter who has lapsed is in no list of members, and no newcomer may have their id.
        let last_voter = host.play.doubt.quorum.last_voter();
        host.next_member = last_voter.map_or(0, |id| id.0.saturating_add(1));
        host.bans.extend(lobby.bans);
        host.adopt_members(now, lobby.members, &lobby.succession, has_quit);
        host.resume_local_play(estate.player, estate.bots, estate.commands);
        for (link, visitor) in estate.visitors {
            host.take_heard(now, link, Heard::Visitor(visitor));
        }
        if estate.is_over || host.has_reached_its_end() {
            host.end(now);
        }
        host
    }

    /// Keeps every member's place, until they have found this host.
    fn adopt_members(
        &mut self,
        now: Duration,
        members: Vec<Member>,
        succession: &[MemberId],
        host_has_quit: bool,
    ) {
        let old_host = members.iter().find(|card| card.is_host).map(|card| card.id);
        for mut card in members {
            let (id, is_local) = (card.id, Some(card.id) == self.local);
            let is_remote = !is_local && !card.is_bot();
            card.condition = match card.condition {
                _ if !is_remote => Condition::Fine,
                _ if card.is_host => Condition::Silent,
                Condition::Away => Condition::Away,
                _ => Condition::Loading,
            };
            card.is_host = is_local;
            if is_local {
                self.station.events.push_back(Event::NewHost {
                    name: card.name.clone(),
                    is_local,
                    address: None,
                });
            }
            let mut remote = is_remote.then(|| Remote::new(now, self.play.build.clone()));
            remote.iter_mut().for_each(|remote| remote.can_host = succession.contains(&id));
            self.next_member = self.next_member.max(id.0.saturating_add(1));
            self.entries.insert(id, Entry { card, player: None, remote });
            self.enrol(id);
        }
        if let Some(id) = old_host.filter(|_| host_has_quit) {
            self.remove(id, None);
        }
    }

    fn resume_local_play(
        &mut self,
        player: PlayerId,
        bots: Planners<G>,
        commands: Vec<(u64, GameCommand)>,
    ) {
        let is_same = self.local_player() == Some(player);
        for id in self.ids() {
            if !is_same || Some(id) != self.local {
                self.start_bot(id);
            }
        }
        if is_same {
            self.play.authority.adopt_bots(bots);
            for (seq, command) in commands {
                if let Err(reason) = self.play.authority.submit(player, seq, 0, command) {
                    self.station.events.push_back(Event::Rejected { reason });
                }
            }
        }
    }
}

/// What `me` knows of other hosts as it takes over, and the old host's state if that has quit.
/// The lobby's addresses become those that this machine would call.
fn inherit(
    now: Duration,
    lobby: &mut Lobby,
    me: MemberId,
    mandate: Mandate,
    old_host: Option<Endpoint>,
) -> (Doubt, Option<HostState>) {
    let source = old_host.as_ref().and_then(|host| host.addresses.first().cloned());
    for card in &mut lobby.members {
        let endpoint = card.endpoint().filter(|_| card.id != me);
        card.addresses =
            endpoint.map_or(Vec::new(), |it| it.seen_through(source.as_ref()).addresses);
    }
    let mut doubt = Doubt::default();
    doubt.quorum = std::mem::take(&mut lobby.quorum);
    for former in lobby.former_hosts.drain(..).rev() {
        let endpoint = former.endpoint.seen_through(source.as_ref());
        doubt.add_former_host(now, FormerHost { endpoint, ..former });
    }
    match mandate {
        Mandate::Handed(state) => {
            doubt.quorum.inherit(me);
            return (doubt, Some(state));
        }
        Mandate::Elected { voters, replaced: member } => {
            doubt.quorum.win_election(me, voters, lobby.term);
            if let Some(endpoint) = old_host {
                doubt.add_former_host(now, FormerHost { term: lobby.term, member, endpoint });
            }
        }
        Mandate::Alone => {
            lobby.charter.went_on_alone = true;
            return (Doubt::default(), None);
        }
    }
    (doubt, None)
}
