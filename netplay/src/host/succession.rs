//! A change of host, as the old one and the new one see it.

use std::time::Duration;

use phalanx_engine::{
    Authority, Game, GameCommand, HostState, Pace, Planners, PlayerId, Simulation, StepClock, codec,
};
use phalanx_transport::{Address, LinkId};

use super::entry::{Entry, Remote};
use super::judge::Roots;
use super::play::Play;
use super::watchdog::SILENT_AFTER;
use super::{Hosting, Phase, Programme};
use crate::client::Following;
use crate::history::History;
use crate::lobby::MemberId;
use crate::message::{MAX_TO_HOST_BYTES, Plea, Reign, ToClient};
use crate::station::{Heard, Station, Visitor};
use crate::turn_log::TurnLog;
use crate::{Condition, Event, Failure, Lobby, PublicKey};

/// How long a host that was elected tries to tell the old one, and how often.
const DEPOSING_FOR: Duration = Duration::from_secs(300);
const DEPOSING_EVERY: Duration = Duration::from_secs(1);

/// All that a client brings when it takes over.
pub(crate) struct Estate<G: Game> {
    pub(crate) station: Station<G>,
    pub(crate) simulation: Simulation<G>,
    pub(crate) history: History<G>,
    pub(crate) log: TurnLog,
    pub(crate) reign: Reign,
    pub(crate) pace: Pace,
    pub(crate) lobby: Lobby,
    pub(crate) me: MemberId,
    pub(crate) player: PlayerId,
    pub(crate) bots: Planners<G>,
    /// Its own commands that may not have reached a turn.
    pub(crate) commands: Vec<(u64, GameCommand)>,
    pub(crate) own_last_step: u64,
    /// What the old host left, if it quit.
    pub(crate) handed: Option<HostState>,
    /// The old host, if it should be told that it has been replaced.
    pub(crate) deposed: Option<(Vec<Address>, Option<PublicKey>)>,
    pub(crate) visitors: Vec<(LinkId, Visitor)>,
}

/// The call to an old host, which may only have been cut off.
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

impl<G: Game> Hosting<G> {
    /// Who should host next: those in step and in agreement first, and then by seniority.
    pub(super) fn succession(&self) -> Vec<MemberId> {
        let can = |entry: &&Entry<G>| entry.card.votes() && !entry.card.addresses.is_empty();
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
        self.station.events.push_back(Event::NewHost { name, is_local: false });
        self.close(now, &ToClient::Handover { successor, state: None });
        // Their desyncs are the successor's to repair.
        self.entries.retain(|_, entry| entry.remote.is_none());
        true
    }

    pub(crate) fn take_over(now: Duration, estate: Estate<G>) -> Self {
        let Estate { mut station, simulation, history, log, reign, lobby, me, .. } = estate;
        let (has_quit, last) = (estate.handed.is_some(), simulation.snapshot().step());
        let handed = estate.handed.unwrap_or_default();
        let mut authority = Authority::succeed(simulation, handed, log.epoch(), estate.pace);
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
        host.deposing = estate.deposed.map(|whom| Deposing {
            whom,
            reign,
            until: now + DEPOSING_FOR,
            call: Err(now),
        });

        let mut gone = None;
        for mut card in lobby.members {
            let (id, was_host) = (card.id, card.is_host);
            (card.is_host, host.next_member) =
                (id == me, host.next_member.max(id.0.saturating_add(1)));
            let remote =
                (id != me && !card.is_bot()).then(|| Remote::new(now, host.play.build.clone()));
            card.condition = match card.condition {
                _ if remote.is_none() => Condition::Fine,
                _ if was_host => Condition::Silent,
                Condition::Away => Condition::Away,
                _ => Condition::Loading,
            };
            if id == me {
                host.station
                    .events
                    .push_back(Event::NewHost { name: card.name.clone(), is_local: true });
            }
            gone = gone.or((was_host && has_quit).then_some(id));
            host.entries.insert(id, Entry { card, player: None, remote });
            host.enrol(id);
        }
        gone.into_iter().for_each(|id| host.remove(id, None));
        host.resume_local_play(estate.player, estate.bots, estate.commands);
        for (link, visitor) in estate.visitors {
            host.take_heard(now, link, Heard::Visitor(visitor));
        }
        if host.has_reached_its_end() {
            host.end(now);
        }
        host
    }

    fn resume_local_play(
        &mut self,
        player: PlayerId,
        bots: Planners<G>,
        commands: Vec<(u64, GameCommand)>,
    ) {
        let is_same = self.local_player() == Some(player);
        for id in self
            .ids()
            .into_iter()
            .filter(|&id| !is_same || Some(id) != self.local)
            .collect::<Vec<_>>()
        {
            self.start_bot(id);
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
    /// have gone.
    pub(super) fn hear_deposition(
        &mut self,
        now: Duration,
        link: LinkId,
        visitor: &Visitor,
        reign: Reign,
    ) {
        let players =
            self.entries.values().filter(|it| it.remote.is_some() && it.card.seat.is_some());
        let is_theirs =
            |entry: &&Entry<G>| entry.card.who.is_some_and(|(key, _)| key == visitor.key);
        let is_gone = |entry: &&Entry<G>| {
            let link = entry.link().and_then(|link| self.station.links.get(link));
            link.is_none_or(|link| link.channel.silence(now) >= SILENT_AFTER)
        };
        let claimant =
            players.clone().find(is_theirs).filter(|_| reign == self.play.reign && self.is_on());
        let Some(name) = claimant.map(|entry| entry.card.name.clone()) else {
            return self.station.links.refuse(now, link, "that reign is over");
        };
        if !self.charter.migrates
            || 2 * players.clone().filter(is_gone).count() <= 1 + players.count()
        {
            return self.station.close(now, link, "most players are still here");
        }
        let addresses = self.station.links.get(link).map(|link| link.addresses(visitor.port));
        if self.local.is_some() {
            self.usurper =
                Some(Usurper { name, addresses: addresses.unwrap_or_default(), key: visitor.key });
        } else {
            self.station.close_all(now, "the host has stepped down");
            (self.phase, self.failure) = (Phase::Closing, Some(Failure::Deposed(name)));
        }
    }

    pub(super) fn step_down(mut self, now: Duration, usurper: Usurper) -> Following<G> {
        self.run_sealed(now);
        self.station.close_all(now, "the host has stepped down");
        self.station.events.push_back(Event::NewHost { name: usurper.name, is_local: false });
        self.station.stats.migrations += 1;
        let (pace, lobby) = (self.play.authority.pace(), (*self.lobby).clone());
        let simulation = self.play.authority.into_simulation();
        let host = (usurper.addresses, usurper.key);
        Following::stepped_down(
            now,
            self.station,
            simulation,
            pace,
            lobby,
            host,
            self.own_last_step,
        )
    }
}
