//! A client: it plays the host's turns, and reports its checksum of each.

mod accession;
mod calls;
mod election;
mod ending;
mod hearing;
mod horizon;
mod loading;
mod mending;
mod outbox;
mod pilot;
mod playing;
mod playout;
mod resimulation;
mod search;
#[cfg(test)]
mod tests;
mod watching;

use std::sync::Arc;
use std::time::Duration;

use election::Election;
use horizon::Horizon;
use loading::Loading;
use mending::Pinned;
use outbox::Outbox;
use phalanx_engine::view::Focus;
use phalanx_engine::{Game, GameCommand, Pace, Refusal, Simulation, Workers};
use phalanx_transport::{Address, LinkId};
use playing::Replica;
use playout::Playout;
use resimulation::Resimulation;
use search::Search;
use watching::Watching;

use crate::case::Case;
use crate::host::Mandate;
use crate::lobby::MemberId;
use crate::lobby_updates::LobbyParts;
use crate::message::{REPAIR_TIMEOUT, Term, ToHost};
use crate::migration::Endpoint;
use crate::names::check_name;
use crate::options::JoinSettings;
use crate::peer::POLL_PERIOD;
use crate::role::Part;
use crate::station::{Heard, Station};
use crate::text::check;
use crate::turn_log::TurnLog;
use crate::{
    ClientOptions, Control, Event, Failure, LastStep, Lobby, MAX_TEXT_CHARS, Member, Outcome,
    PublicKey, Stats,
};

/// How long the host has to say farewell to a client that is leaving.
const FAREWELL_PATIENCE: Duration = Duration::from_secs(15);

pub(crate) struct Following<G: Game> {
    station: Station<G>,
    game: G,
    workers: Workers,
    pace: Pace,
    settings: JoinSettings,
    /// Where the host is, and its key once that is known.
    host: (Vec<Address>, Option<PublicKey>),
    link: Option<LinkId>,
    search: Option<Search>,
    election: Election,
    /// Why this client is about to be the host, if it is.
    mandate: Option<Mandate>,
    /// Who this client is at the host, from its first welcome on.
    me: Option<MemberId>,
    lobby: Arc<Lobby>,
    lobby_parts: LobbyParts,
    /// The electorate that it has last acknowledged on this link.
    acknowledged: Option<u32>,
    stream: Option<Stream>,
    playout: Playout,
    replica: Option<Replica<G>>,
    /// In place of the three above.
    watching: Option<Watching<G>>,
    focus: Option<Focus>,
    loading: Option<Loading<G>>,
    /// A state or a patch, with its link. Either may come before the message that it belongs to.
    parcel: Option<(LinkId, Vec<u8>)>,
    outbox: Outbox,
    horizon: Horizon,
    /// The host judges every report. A client only follows its verdicts.
    desynced: bool,
    case: Option<Case<G>>,
    pinned: Option<Pinned<G>>,
    resimulation: Option<Resimulation<G>>,
    /// Since when it has been waiting for a farewell.
    leaving: Option<Duration>,
    /// Whether its user has asked it to stop.
    is_quitting: bool,
    has_ended: bool,
    /// How the last match ended, until the next is loaded.
    finished: Option<Outcome<G>>,
    failure: Option<Failure>,
}

/// The turns that have come.
struct Stream {
    term: Term,
    log: TurnLog,
    /// Whether they lead on from this client's state, and not from one that is on its way.
    is_playable: bool,
    /// Whether the host has said that no more will come.
    is_over: bool,
}

impl<G: Game> Following<G> {
    pub(crate) fn new(
        game: G,
        workers: Workers,
        pace: Pace,
        host: Vec<Address>,
        options: ClientOptions<G>,
    ) -> Result<Self, Refusal> {
        let ClientOptions { profile, settings, host_key } = options;
        check_name(profile.name.as_deref().unwrap_or_default())?;
        let station = Station::new(&game, profile);
        Ok(Self::of(Duration::ZERO, station, game, workers, pace, settings, (host, host_key)))
    }

    /// A host that has been replaced. Its state is only something to patch.
    pub(crate) fn stepped_down(
        now: Duration,
        station: Station<G>,
        simulation: Simulation<G>,
        pace: Pace,
        lobby: Lobby,
        Endpoint { key, addresses }: Endpoint,
        last_step: u64,
    ) -> Self {
        let (game, workers) = (simulation.game().clone(), simulation.workers().clone());
        let settings = JoinSettings { last_step, ..JoinSettings::default() };
        Self {
            me: lobby.members.iter().find(|member| member.is_host).map(|member| member.id),
            lobby: Arc::new(lobby.printable()),
            replica: Some(Replica::new(simulation, pace)),
            ..Self::of(now, station, game, workers, pace, settings, (addresses, Some(key)))
        }
    }

    fn of(
        now: Duration,
        station: Station<G>,
        game: G,
        workers: Workers,
        pace: Pace,
        settings: JoinSettings,
        host: (Vec<Address>, Option<PublicKey>),
    ) -> Self {
        Self {
            station,
            game,
            workers,
            pace,
            settings,
            host,
            link: None,
            search: Some(Search::new(now)),
            election: Election::default(),
            mandate: None,
            me: None,
            lobby: Arc::default(),
            lobby_parts: LobbyParts::default(),
            acknowledged: None,
            stream: None,
            playout: Playout::default(),
            replica: None,
            watching: None,
            focus: None,
            loading: None,
            parcel: None,
            outbox: Outbox::default(),
            horizon: Horizon::default(),
            desynced: false,
            case: None,
            pinned: None,
            resimulation: None,
            leaving: None,
            is_quitting: false,
            has_ended: false,
            finished: None,
            failure: None,
        }
    }

    fn send(&mut self, message: &ToHost) {
        if let Some(link) = self.link {
            self.station.links.send(link, message);
        }
    }

    fn card(&self) -> Option<&Member> {
        self.lobby.by_id(self.me?)
    }

    fn name(&self) -> String {
        self.card().map(|card| card.name.clone()).unwrap_or_default()
    }

    fn take_time(&mut self, now: Duration) -> Result<(), Failure> {
        self.look_for_host(now)?;
        self.hold_election(now);
        self.refer_visitors();
        if self.resimulation.is_none() {
            self.mend(now);
        }
        if self.resimulation.is_some() {
            return self.resimulate();
        }
        // Its last repair may have to wait for other clients', and may take several attempts.
        // At the end of the match, it also waits for the other players' last reports.
        let may_wait = self.desynced || self.has_seen_it_out();
        let patience = if may_wait { REPAIR_TIMEOUT } else { FAREWELL_PATIENCE };
        match self.leaving {
            Some(since) if now >= since + patience => {
                Err(Failure::HostLost(format!("it did not say farewell in {patience:?}")))
            }
            Some(_) => Ok(()),
            None if self.watching.is_some() => {
                self.watch(now);
                Ok(())
            }
            None if self.loading.is_some() => self.load(now),
            None => self.play(now),
        }
    }
}

impl<G: Game> Part<G> for Following<G> {
    fn station(&mut self) -> &mut Station<G> {
        &mut self.station
    }

    fn hear(&mut self, now: Duration, link: LinkId, heard: Heard) {
        if !self.has_ended {
            let result = self.take_heard(now, link, heard);
            self.end_on(now, result);
        }
    }

    fn command(&mut self, now: Duration, command: GameCommand) -> Result<(), Refusal> {
        self.issue(now, command)
    }

    fn control(&mut self, now: Duration, control: Control) -> Result<(), Refusal> {
        match &control {
            Control::GoOnAlone => return self.go_on_alone(now),
            &Control::Look(focus) => {
                self.look(focus);
                return Ok(());
            }
            Control::Save if self.watching.is_some() => {
                return Err(Refusal::new(
                    "a machine that streams has no match to save; the host has",
                ));
            }
            Control::Save => {
                let replica = self.replica.as_ref();
                let replica = replica.ok_or_else(|| Refusal::new("no match is being played"))?;
                self.station.events.push_back(Event::Saved(Box::new(replica.save())));
                return Ok(());
            }
            Control::Chat(text) | Control::TeamChat(text) => {
                check("a line of chat", text, MAX_TEXT_CHARS)?
            }
            _ => {}
        }
        if self.link.is_none() || self.has_ended {
            return Err(Refusal::new("the host cannot be reached"));
        }
        self.send(&ToHost::Control(control));
        Ok(())
    }

    fn stop(&mut self, now: Duration) {
        self.is_quitting = true;
        match self.search {
            _ if self.has_ended || self.leaving.is_some() => {}
            Some(_) => self.end_without_farewell(now),
            None => self.leave(now),
        }
    }

    fn tick(&mut self, now: Duration) {
        if !self.has_ended {
            let result = self.take_time(now);
            self.end_on(now, result);
        }
    }

    fn next_wake(&self, now: Duration) -> Duration {
        if self.resimulation.is_some() {
            return now;
        }
        let turn = self.playout_period().and_then(|period| self.playout.next_wake(period));
        let view =
            self.watching.as_ref().filter(|_| self.leaving.is_none()).and_then(Watching::next_wake);
        turn.or(view).unwrap_or(Duration::MAX).min(now + POLL_PERIOD)
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn stats(&self) -> Stats {
        let buffer = self.watching.as_ref().map_or(self.playout.buffer(), Watching::buffer);
        Stats {
            stalled_ms: self.station.stats.stalled_ms + self.playout.stalled().as_millis() as u64,
            round_trip_ms: self.horizon.round_trip.as_millis() as u64,
            buffer_ms: buffer.as_millis() as u64,
            horizon_ms: self.horizon.time.as_millis() as u64,
            ..self.station.measured()
        }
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
        let last = self.replica.as_ref().map(|it| LastStep::new(&it.simulation, it.save()));
        let view = self.shown().filter(|_| last.is_none()).cloned();
        let is_fogged = view.is_some() && self.watching.as_ref().is_some_and(|it| !it.sees_all);
        let (desynced, went_on_alone) = (self.desynced, self.lobby.charter.went_on_alone);
        Outcome { last, view, is_fogged, desynced, failure: None, went_on_alone, stats }
            .with_failure(failure)
    }

    fn go_on(self: Box<Self>, now: Duration) -> Box<dyn Part<G>> {
        if self.is_ready_to_host() { Box::new(self.take_over(now)) } else { self }
    }
}
