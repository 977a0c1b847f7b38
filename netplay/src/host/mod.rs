//! The host: it seals one turn a step on its own clock, and waits for no client.

mod admission;
mod attempt;
mod backoff;
mod errand;
mod judge;
mod links;
mod mending;
#[cfg(test)]
mod rogue_repairs;
mod stepping;
#[cfg(test)]
mod tests;
mod ward;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use judge::Roots;
use links::Remote;
use phalanx_engine::files::Build;
use phalanx_engine::{Authority, Game, GameCommand, Issuer, PlayerId, Refusal, StepClock, Turn};

use crate::delay::Delays;
use crate::history::History;
use crate::peer::POLL_PERIOD;
use crate::text::check_name;
use crate::{Event, Failure, HostOptions, Input, LastStep, LinkId, Outcome, Output, Peer, Stats};

/// The most remote peers in a match, spectators included.
pub const MAX_PEERS: usize = 64;

/// The end of a match that decides its turns. With no links it is solo play.
pub struct Host<G: Game> {
    authority: Authority<G>,
    phase: Phase,
    local: Option<PlayerId>,
    last_step: u64,
    /// The ticks from one autosave to the next, or 0 for none.
    autosave_ticks: u64,
    /// The tick of the last autosave, or else the one that the match was taken up on.
    saved_tick: u64,
    remotes: BTreeMap<LinkId, Remote<G>>,
    /// How many joins the next turn will carry.
    pending_joins: usize,
    roots: Roots,
    history: History<G>,
    build: Build,
    repair: bool,
    /// Whether a client has gone while it was desynced.
    left_desynced: bool,
    failure: Option<Failure>,
    outputs: VecDeque<Output>,
    events: VecDeque<Event<G>>,
    delays: Delays,
    stats: Stats,
    /// Counted where parcels are packed, which is on another thread.
    parcel_bytes: Arc<AtomicU64>,
}

enum Phase {
    /// For this many remote peers to be ready.
    Waiting(usize),
    /// For the clock.
    Running(StepClock),
    /// For the driver to hand this turn to the network.
    Sealed(StepClock, Turn),
    /// For the clients' last reports.
    Ending,
    Ended,
}

impl<G: Game> Host<G> {
    /// Hosts a match. It refuses options that could never be met.
    pub fn new(mut authority: Authority<G>, options: HostOptions<G>) -> Result<Self, Refusal> {
        if options.wait > MAX_PEERS {
            return Err(Refusal::new(format!("a host can wait for at most {MAX_PEERS} peers")));
        }
        let snapshot = authority.simulation().snapshot().clone();
        let mut local = None;
        if let Some(name) = &options.player {
            check_name(name)?;
            if authority.simulation().game().seats(snapshot.world()).is_empty() {
                return Err(Refusal::new("the match has no seat for the host's player"));
            }
            let player = *local.insert(authority.join(name, Some(0)));
            if let Some(make) = options.bot {
                authority.add_bot(player, make(&snapshot, 0));
            }
        }
        if let Some(speed) = options.speed.filter(|&speed| speed != snapshot.speed()) {
            authority.issue_at_once(GameCommand::Speed(speed))?;
        }
        Ok(Self {
            roots: Roots::new(snapshot.step(), authority.simulation().checksum()),
            history: History::new(snapshot.clone()),
            build: authority.simulation().build(),
            repair: options.repair,
            authority,
            phase: Phase::Waiting(options.wait),
            local,
            last_step: options.steps,
            autosave_ticks: u64::from(options.autosave_seconds) * u64::from(G::STEPS_PER_SECOND),
            saved_tick: snapshot.tick(),
            remotes: BTreeMap::new(),
            pending_joins: 0,
            left_desynced: false,
            failure: None,
            outputs: VecDeque::new(),
            events: [Event::Loaded { snapshot, seat: local.map(|_| 0) }].into(),
            delays: Delays::default(),
            stats: Stats::default(),
            parcel_bytes: Arc::default(),
        })
    }

    fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Ending | Phase::Ended)
    }

    fn issue(&mut self, now: Duration, command: GameCommand) -> Result<(), Refusal> {
        if self.is_over() {
            return Err(Refusal::new("the match is over"));
        }
        let Some(player) = self.local else {
            return match command {
                GameCommand::Pause | GameCommand::Resume | GameCommand::Speed(_) => {
                    self.authority.issue(Issuer::Host, command).map(drop)
                }
                _ => Err(Refusal::new("a host with no seat can only pause, resume and set speed")),
            };
        };
        let seq = self.authority.issue(Issuer::Player(player), command)?;
        // Time spent waiting for the start is not delay.
        if matches!(self.phase, Phase::Running(_)) {
            self.delays.player_issued(now, seq);
        }
        Ok(())
    }
}

// Each `handle_*` first runs a turn that is sealed, so nothing else sees a step half taken.
impl<G: Game> Peer<G> for Host<G> {
    fn handle_input(&mut self, now: Duration, input: Input) {
        self.run_sealed(now);
        match input {
            Input::Connected(link) => self.open(now, link),
            Input::Datagram(link, datagram) => self.receive(now, link, &datagram),
            Input::Parcel(link, _) => self.close(link, "it sent a parcel"),
            Input::Closed(link, reason) => self.forget(link, &reason),
        }
    }

    fn handle_command(&mut self, now: Duration, command: GameCommand) {
        self.run_sealed(now);
        if let Err(reason) = self.issue(now, command) {
            self.events.push_back(Event::Rejected { reason });
        }
    }

    fn handle_stop(&mut self, now: Duration) {
        self.run_sealed(now);
        self.end(now);
    }

    fn handle_time(&mut self, now: Duration) {
        self.tend_links(now);
        match self.phase {
            Phase::Waiting(_) if self.has_reached_its_end() => self.end(now),
            Phase::Waiting(peers) if self.ready_peers() >= peers => {
                self.seal(now, StepClock::starting_at(now));
            }
            Phase::Running(clock) if now >= clock.due() => self.seal(now, clock),
            Phase::Running(_) => self.plan(now),
            Phase::Sealed(..) => self.run_sealed(now),
            Phase::Ending if self.remotes.is_empty() => {
                self.phase = Phase::Ended;
                self.events.push_back(Event::Ended);
            }
            Phase::Waiting(_) | Phase::Ending | Phase::Ended => {}
        }
    }

    fn poll_output(&mut self, now: Duration) -> Option<Output> {
        if self.outputs.is_empty() {
            for (&link, remote) in &mut self.remotes {
                let datagrams = remote.channel.poll_datagrams(now, &mut self.stats);
                self.outputs.extend(datagrams.into_iter().map(|d| Output::Datagram(link, d)));
            }
        }
        self.outputs.pop_front()
    }

    fn poll_event(&mut self) -> Option<Event<G>> {
        self.events.pop_front()
    }

    fn next_wake(&self, now: Duration) -> Duration {
        match self.phase {
            Phase::Sealed(..) => now,
            Phase::Running(clock) => clock.due().min(now + POLL_PERIOD),
            _ => now + POLL_PERIOD,
        }
    }

    fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended)
    }

    fn outcome(&self) -> Outcome<G> {
        Outcome {
            last: Some(LastStep::new(self.authority.simulation(), self.authority.save())),
            desynced: self.left_desynced || self.members().any(|member| member.judge.is_desynced()),
            failure: self.failure.clone(),
            stats: Stats {
                command_delay_ms: self.delays.percentiles(),
                bytes_out: self.stats.bytes_out + self.parcel_bytes.load(Ordering::Relaxed),
                ..self.stats.clone()
            },
        }
    }
}
