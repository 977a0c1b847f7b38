//! A change of host, as the old one and the new one see it.

use std::time::Duration;

use phalanx_engine::{
    Authority, Game, GameCommand, HostState, Pace, Planners, PlayerId, Simulation, StepClock, codec,
};
use phalanx_transport::{Address, LinkId};

use super::deposition::Deposing;
use super::entry::{Entry, Remote};
use super::judge::Roots;
use super::play::Play;
use super::{Hosting, Phase, Programme};
use crate::history::History;
use crate::lobby::MemberId;
use crate::message::{MAX_TO_HOST_BYTES, Reign, ToClient};
use crate::station::{Heard, Station, Visitor};
use crate::turn_log::TurnLog;
use crate::{Condition, Event, Lobby, Member, PublicKey};

/// All that a client brings when it takes over.
pub(crate) struct Estate<G: Game> {
    pub(crate) station: Station<G>,
    pub(crate) simulation: Simulation<G>,
    pub(crate) history: History<G>,
    pub(crate) log: TurnLog,
    pub(crate) reign: Reign,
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
    pub(crate) old_host: (Vec<Address>, Option<PublicKey>),
    pub(crate) visitors: Vec<(LinkId, Visitor)>,
}

/// Why a client takes over.
pub(crate) enum Mandate {
    /// The old host has quit, and left this.
    Handed(HostState),
    /// The old host may only be cut off, and is to be told.
    Elected,
    /// Its user has chosen to.
    Alone,
}

impl<G: Game> Hosting<G> {
    /// Who should host next: those in step and in agreement first, and then by seniority.
    pub(super) fn succession(&self) -> Vec<MemberId> {
        let can = |entry: &&Entry<G>| {
            entry.card.votes() && entry.card.has_state && !entry.card.addresses.is_empty()
        };
        let mut heirs: Vec<_> = self.entries.values().filter(can).collect();
        heirs.sort_by_key(|entry| (entry.card.condition != Condition::Fine, entry.is_desynced()));
        heirs.into_iter().map(|entry| entry.card.id).collect()
    }

    /// Leaves the match to a successor. False if nobody can be that.
    pub(super) fn hand_over(&mut self, now: Duration) -> bool {
        self.watch(now);
        let is_able = |id: &MemberId| {
            let entry = &self.entries[id];
            entry.is_following()
                && entry.card.condition != Condition::Silent
                && self.end_of(*id).is_none()
        };
        let Some(successor) = self.succession().into_iter().find(is_able) else { return false };
        self.publish();
        // Without it the planners start afresh, and the players send their commands again.
        let fits = |state: &HostState| codec::encode(state).len() <= MAX_TO_HOST_BYTES;
        let state = Some(self.play.authority.save().host).filter(fits);
        self.feed(now, successor, usize::MAX);
        if let Some(link) = self.entries[&successor].link() {
            self.station.links.dismiss(now, link, &ToClient::Handover { successor, state });
            self.unlink(now, successor, String::new());
        }
        let name = self.entries[&successor].card.name.clone();
        self.station.events.push_back(Event::NewHost { name, is_local: false, address: None });
        self.close(now, &ToClient::Handover { successor, state: None });
        // Their desyncs are the successor's to repair.
        self.entries.retain(|_, entry| entry.remote.is_none());
        true
    }

    pub(crate) fn take_over(now: Duration, estate: Estate<G>) -> Self {
        let Estate { mut station, simulation, history, log, reign, lobby, me, .. } = estate;
        let (handed, deposing) = match estate.mandate {
            Mandate::Handed(state) => (Some(state), None),
            Mandate::Elected => (None, Some(Deposing::new(now, estate.old_host, reign))),
            Mandate::Alone => (None, None),
        };
        let (has_quit, last) = (handed.is_some(), simulation.snapshot().step());
        let handed = handed.unwrap_or_default();
        let mut authority = Authority::succeed(simulation, handed, reign.epoch, estate.pace);
        let planners = station.profile.staff.iter().flat_map(|staff| staff.planners());
        planners.for_each(|planner| authority.add_planner(planner));
        let mut play = Play::new(authority);
        if let Some(roots) = Roots::of(history.checksums()) {
            play.roots = roots;
        }
        play.keyframes[0].0 = now + lobby.charter.spectator_delay();
        (play.history, play.log, play.inherited) = (history, log, Some((reign, last)));
        play.expected.clear();

        station.profile.password.take_if(|_| !lobby.charter.has_password);
        station.stats.migrations += 1;
        let mut programme = Programme::single();
        (programme.settings, programme.number) = (lobby.settings, lobby.number);
        let mut host = Self::of(station, lobby.charter, programme, play);
        (host.local, host.own_last_step) = (Some(me), estate.own_last_step);
        host.phase = Phase::Running(StepClock::starting_at(now));
        host.deposing = deposing;
        host.adopt_members(now, lobby.members, has_quit);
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
    fn adopt_members(&mut self, now: Duration, members: Vec<Member>, host_has_quit: bool) {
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
            let remote = is_remote.then(|| Remote::new(now, self.play.build.clone()));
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
