//! The host: it seals one turn a step on its own clock, and waits for no client.

mod admission;
mod attempt;
mod backoff;
mod confirmation;
mod controls;
mod ending;
mod entry;
mod errand;
mod guard;
mod hearing;
mod judge;
mod loading;
mod mending;
mod opening;
mod play;
mod programme;
mod publishing;
mod rivals;
#[cfg(test)]
pub(crate) mod rogue;
#[cfg(test)]
mod rogue_repairs;
mod seating;
mod self_check;
mod self_repair;
mod stepping;
mod streaming;
mod succession;
#[cfg(test)]
mod tests;
mod throttle;
mod ward;
mod watchdog;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use entry::Entry;
use guard::Guard;
use phalanx_engine::{Authority, Game, GameCommand, Issuer, Refusal, StepClock, Turn};
use phalanx_transport::LinkId;
use play::Play;
pub(crate) use programme::Programme;
pub(crate) use succession::{Estate, Mandate};

use crate::bans::BanList;
use crate::lobby::{Charter, MemberId};
use crate::lobby_updates::PublishedLobby;
use crate::message::ToClient;
use crate::migration::{HostSearch, Referral};
use crate::news::News;
use crate::peer::POLL_PERIOD;
use crate::role::Part;
use crate::station::{Heard, Station};
use crate::{Control, Event, Failure, HostOptions, LastStep, Lobby, Member, Outcome, Stats};

/// The most remote peers in a match, spectators included.
pub const MAX_PEERS: usize = 64;
/// The longest that spectators can be kept behind the players.
pub const MAX_SPECTATOR_DELAY_SECONDS: u16 = 600;

/// How often the watchdog looks, and a lobby that has changed is sent out.
const ROUND_PERIOD: Duration = Duration::from_millis(100);

pub(crate) struct Hosting<G: Game> {
    station: Station<G>,
    charter: Charter,
    programme: Programme<G>,
    play: Play<G>,
    phase: Phase,
    entries: BTreeMap<MemberId, Entry<G>>,
    next_member: u32,
    local: Option<MemberId>,
    guard: Guard,
    bans: BanList,
    /// As it was last sent.
    lobby: Arc<Lobby>,
    published: PublishedLobby,
    next_round: Duration,
    /// The step after which this machine's user leaves, if they came as a client.
    own_last_step: u64,
    /// When this machine's user asked it to stop.
    quitting_since: Option<Duration>,
    hosting_since: Duration,
    search: HostSearch,
    /// The host that this one is about to step down for.
    successor: Option<Referral>,
    /// How the last match ended, until the next starts.
    finished: Option<Outcome<G>>,
    failure: Option<Failure>,
}

/// What the host is waiting for.
enum Phase {
    /// For people to be ready.
    Lobby,
    /// For them to have the state.
    Loading {
        since: Duration,
    },
    /// For the clock.
    Running(StepClock),
    /// For the driver to hand this turn to the network.
    Sealed(StepClock, Turn),
    /// For the clients' last reports. Those who are away have until this time to come back.
    Ending {
        since: Duration,
        until: Duration,
    },
    /// For people to see how it ended, and for the next match to be opened.
    Results {
        until: Duration,
    },
    /// For the links to close.
    Closing,
    Ended,
}

impl<G: Game> Hosting<G> {
    pub(crate) fn new(authority: Authority<G>, options: HostOptions<G>) -> Result<Self, Refusal> {
        let HostOptions { profile, mut charter, mut programme, bot_seats } = options;
        programme.complete()?;
        if charter.spectator_delay_s > MAX_SPECTATOR_DELAY_SECONDS {
            let most = MAX_SPECTATOR_DELAY_SECONDS;
            return Err(Refusal::new(format!("spectators can be delayed by at most {most} s")));
        }
        if charter.streams_all && charter.spectator_delay_s > 0 {
            return Err(Refusal::new("a host that streams to everyone has no spectators to delay"));
        }
        charter.has_password = profile.password.is_some();
        let station = Station::new(authority.simulation().game(), profile);
        let mut host = Self::of(station, charter, programme, Play::new(authority));
        host.seat_saved_bots();
        host.seat_local_player()?;
        bot_seats.into_iter().try_for_each(|seat| host.give_to_bot(seat))?;
        Ok(host)
    }

    fn of(
        mut station: Station<G>,
        charter: Charter,
        programme: Programme<G>,
        play: Play<G>,
    ) -> Self {
        let mut bans = BanList::default();
        bans.extend(std::mem::take(&mut station.profile.bans));
        Self {
            station,
            charter,
            programme,
            play,
            phase: Phase::Lobby,
            entries: BTreeMap::new(),
            next_member: 0,
            local: None,
            guard: Guard::default(),
            bans,
            lobby: Arc::default(),
            published: PublishedLobby::default(),
            next_round: Duration::ZERO,
            own_last_step: u64::MAX,
            quitting_since: None,
            hosting_since: Duration::ZERO,
            search: HostSearch::default(),
            successor: None,
            finished: None,
            failure: None,
        }
    }

    /// Whether those who come are put into the match.
    fn is_on(&self) -> bool {
        matches!(self.phase, Phase::Loading { .. } | Phase::Running(_) | Phase::Sealed(..))
    }

    fn ids(&self) -> Vec<MemberId> {
        self.entries.keys().copied().collect()
    }

    fn tell(&mut self, id: MemberId, message: &ToClient) {
        if let Some(link) = self.entries.get(&id).and_then(Entry::link) {
            self.station.links.send(link, message);
        }
    }

    /// Tells the members whom it `concerns`, and this machine's user if they are one or have no
    /// player.
    fn announce(&mut self, news: News, concerns: impl Fn(&Member) -> bool) {
        if self.local.is_none_or(|id| concerns(&self.entries[&id].card)) {
            self.station.events.push_back(news.event());
        }
        self.tell_all(news, concerns);
    }

    /// Tells the remote members whom it `concerns`.
    fn tell_all(&mut self, news: News, concerns: impl Fn(&Member) -> bool) {
        let message = ToClient::News(news);
        for link in self.entries.values().filter(|it| concerns(&it.card)).filter_map(Entry::link) {
            self.station.links.send_low_priority(link, &message);
        }
    }
}

impl<G: Game> Part<G> for Hosting<G> {
    fn station(&mut self) -> &mut Station<G> {
        &mut self.station
    }

    fn settle(&mut self, now: Duration) {
        self.run_sealed(now);
    }

    fn hear(&mut self, now: Duration, link: LinkId, heard: Heard) {
        self.take_heard(now, link, heard);
    }

    fn command(&mut self, now: Duration, command: GameCommand) -> Result<(), Refusal> {
        if !self.is_on() {
            return Err(Refusal::new("the match is not taking commands"));
        }
        let Some(player) = self.local_player() else {
            return match command {
                GameCommand::Pause | GameCommand::Resume | GameCommand::Speed(_) => {
                    self.play.authority.issue(Issuer::Host, command).map(drop)
                }
                _ => Err(Refusal::new("a host with no seat can only pause, resume and set speed")),
            };
        };
        let seq = self.play.authority.issue(Issuer::Player(player), command)?;
        // Time spent waiting for the start is not delay.
        if matches!(self.phase, Phase::Running(_)) {
            self.station.delays.player_issued(now, seq);
        }
        Ok(())
    }

    fn control(&mut self, now: Duration, control: Control) -> Result<(), Refusal> {
        self.obey(now, self.local, control)
    }

    fn stop(&mut self, now: Duration) {
        self.quit(now);
    }

    fn tick(&mut self, now: Duration) {
        if matches!(self.phase, Phase::Sealed(..)) {
            return self.run_sealed(now);
        }
        if now >= self.next_round {
            self.next_round = now + ROUND_PERIOD;
            self.watch(now);
            self.count_voters(now);
            self.search_for_hosts(now);
            self.keep_agreed_state();
            self.publish();
        }
        self.tend_self_check(now);
        self.ids().into_iter().for_each(|id| self.serve(now, id));
        self.send_views(now);
        match self.phase {
            Phase::Lobby => self.tend_lobby(now),
            Phase::Loading { since } => self.tend_loading(now, since),
            Phase::Running(_) if self.quitting_since.is_some() => self.quit(now),
            Phase::Running(clock) if self.play.latest().step() >= self.own_last_step => {
                self.leave_at_own_end(now, clock.due())
            }
            Phase::Running(clock) if self.is_due(now, clock) => self.seal(now, clock),
            Phase::Running(_) => self.plan(now),
            Phase::Ending { until, .. } => self.tend_ending(now, until),
            Phase::Results { until } => self.tend_results(now, until),
            // Callers keep coming, so only those who are owed a last word are waited for.
            Phase::Closing if self.successor.is_none() && !self.station.links.is_lingering() => {
                self.station.close_all(now, "it quit");
                self.phase = Phase::Ended;
                self.station.events.push_back(Event::Ended);
            }
            Phase::Sealed(..) | Phase::Closing | Phase::Ended => {}
        }
        self.ids().into_iter().for_each(|id| self.judge_reports(id, true));
    }

    fn next_wake(&self, now: Duration) -> Duration {
        match self.phase {
            Phase::Sealed(..) => now,
            Phase::Running(_) | Phase::Ending { .. } if self.play.check.is_repairing() => now,
            Phase::Running(_)
                if self.quitting_since.is_some()
                    || self.play.latest().step() >= self.own_last_step =>
            {
                now + POLL_PERIOD
            }
            Phase::Running(clock) if !self.waits_for_a_player(now) => {
                clock.due().min(now + POLL_PERIOD)
            }
            _ => now + POLL_PERIOD,
        }
    }

    fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended)
    }

    fn stats(&self) -> Stats {
        let period = self.play.latest().step_period();
        let horizon_ms = self.play.authority.horizon() * period.as_micros() as u64 / 1000;
        Stats {
            horizon_ms,
            round_trip_ms: 0,
            buffer_ms: 0,
            links: self.link_stats(),
            ..self.station.measured()
        }
    }

    fn planners(&self) -> Vec<phalanx_engine::PlannerReport> {
        self.play.authority.planner_reports()
    }

    fn outcome(&self) -> Outcome<G> {
        let (failure, stats) = (self.failure.clone(), self.stats());
        if let Some(finished) = &self.finished {
            return Outcome {
                failure: failure.or(finished.failure.clone()),
                stats,
                ..finished.clone()
            };
        }
        let authority = &self.play.authority;
        Outcome {
            last: Some(LastStep::new(authority.simulation(), authority.save())),
            view: None,
            is_fogged: false,
            desynced: self.play.left_desynced || self.entries.values().any(Entry::is_desynced),
            failure: None,
            went_on_alone: self.charter.went_on_alone,
            stats,
        }
        .with_failure(failure)
    }

    fn go_on(mut self: Box<Self>, now: Duration) -> Box<dyn Part<G>> {
        match self.successor.take() {
            Some(successor) => Box::new(self.step_down(now, successor)),
            None => self,
        }
    }
}
