//! A client: it plays the host's turns, and reports its checksum of each.

mod hearing;
mod mending;
mod playing;
mod playout;
mod resimulation;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use mending::Pinned;
use phalanx_engine::files::Build;
use phalanx_engine::{Game, GameCommand, Pace, Refusal, Workers};
use playing::Replica;
use playout::Playout;
use resimulation::Resimulation;

use crate::case::Case;
use crate::channel::{Channel, PATIENCE};
use crate::delay::Delays;
use crate::message::{MAX_TO_CLIENT_BYTES, REPAIR_TIMEOUT, ToHost, Welcome, open_patch};
use crate::peer::POLL_PERIOD;
use crate::text::{check_name, printable};
use crate::{ClientOptions, Event, Failure, Input, LastStep, LinkId, Outcome, Output, Peer, Stats};

/// How long the state may take to reach a joiner.
pub(crate) const LOAD_TIMEOUT: Duration = Duration::from_secs(300);

/// The end of a match that follows a host.
pub struct Client<G: Game> {
    game: G,
    workers: Workers,
    pace: Pace,
    options: ClientOptions<G>,
    phase: Phase,
    host: Option<(LinkId, Channel)>,
    /// The packed state or a patch. Either may come before the message that it belongs to.
    parcel: Option<Vec<u8>>,
    replica: Option<Replica<G>>,
    playout: Playout,
    /// Whether the host has said that no more turns will come.
    is_over: bool,
    /// The host judges every report. A client only follows its verdicts.
    desynced: bool,
    case: Option<Case<G>>,
    pinned: Option<Pinned<G>>,
    resimulation: Option<Resimulation<G>>,
    failure: Option<Failure>,
    outputs: VecDeque<Output>,
    events: VecDeque<Event<G>>,
    delays: Delays,
    stats: Stats,
}

#[derive(Clone, Copy)]
enum Phase {
    /// Waiting for a link, and then for a welcome.
    Calling,
    /// Waiting for the state.
    Loading {
        welcome: Welcome,
        since: Duration,
    },
    Playing,
    /// Waiting for the host to judge the last report.
    Leaving {
        since: Duration,
    },
    Ended,
}

impl<G: Game> Client<G> {
    /// A client that says hello on the first link that opens. `pace` is its bot's. It refuses a
    /// name that no host would take.
    pub fn new(
        game: G,
        workers: Workers,
        pace: Pace,
        options: ClientOptions<G>,
    ) -> Result<Self, Refusal> {
        check_name(&options.name)?;
        Ok(Self {
            game,
            workers,
            pace,
            options,
            phase: Phase::Calling,
            host: None,
            parcel: None,
            replica: None,
            playout: Playout::default(),
            is_over: false,
            desynced: false,
            case: None,
            pinned: None,
            resimulation: None,
            failure: None,
            outputs: VecDeque::new(),
            events: VecDeque::new(),
            delays: Delays::default(),
            stats: Stats::default(),
        })
    }

    fn send(&mut self, message: &ToHost) {
        if let Some((_, channel)) = &mut self.host {
            channel.send(message);
        }
    }

    fn is_host(&self, link: LinkId) -> bool {
        self.host.as_ref().is_some_and(|(host, _)| *host == link)
    }

    fn take_input(&mut self, now: Duration, input: Input) -> Result<(), Failure> {
        match input {
            Input::Connected(link) if self.host.is_none() && !self.has_ended() => {
                self.host = Some((link, Channel::new(now, MAX_TO_CLIENT_BYTES)));
                let build = Build::current(self.workers.threads(), Vec::new());
                self.send(&ToHost::hello(&self.options, build));
            }
            Input::Datagram(link, bytes) if self.is_host(link) => self.receive(now, &bytes)?,
            Input::Parcel(link, packed) if self.is_host(link) => {
                self.stats.bytes_in += packed.len() as u64;
                // A patch that was given up on may come after the one that replaces it. One that
                // is too damaged to tell is kept, so that it is refused rather than waited for.
                let round = |parcel: &[u8]| open_patch(parcel).map(|(round, _)| round);
                let rounds = self.parcel.as_deref().and_then(round).zip(round(&packed));
                if rounds.is_none_or(|(held, new)| held <= new) {
                    self.parcel = Some(packed);
                }
            }
            Input::Closed(link, reason) if self.is_host(link) => {
                return Err(match self.phase {
                    Phase::Calling => Failure::Refused(printable(&reason)),
                    _ => Failure::HostLost(printable(&reason)),
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn take_time(&mut self, now: Duration) -> Result<(), Failure> {
        if let Some((_, channel)) = &self.host {
            channel.check(now).map_err(|fault| Failure::HostLost(fault.to_string()))?;
        }
        if self.resimulation.is_none() {
            self.mend(now);
        }
        if self.resimulation.is_some() {
            return self.resimulate();
        }
        // Its last repair may have to wait for other clients', and may take several attempts.
        let patience = if self.desynced { REPAIR_TIMEOUT } else { PATIENCE };
        match self.phase {
            Phase::Calling if now >= self.options.timeout => {
                Err(Failure::Unreachable(self.options.timeout))
            }
            Phase::Loading { welcome, since } => match self.parcel.take() {
                Some(packed) => self.load(now, welcome, &packed),
                None if now < since + LOAD_TIMEOUT => Ok(()),
                None => Err(Failure::HostLost(format!("it sent no state in {LOAD_TIMEOUT:?}"))),
            },
            Phase::Playing => self.play(now),
            Phase::Leaving { since } if now >= since + patience => {
                Err(Failure::HostLost(format!("it did not say farewell in {patience:?}")))
            }
            Phase::Calling | Phase::Leaving { .. } | Phase::Ended => Ok(()),
        }
    }

    fn leave(&mut self, now: Duration) {
        self.playout.stop_waiting(now);
        self.send(&ToHost::Leave);
        self.phase = Phase::Leaving { since: now };
    }

    fn end(&mut self, now: Duration, failure: Option<Failure>) {
        if let Some((link, mut channel)) = self.host.take() {
            // The acknowledgement lets the host go without waiting, should the close be lost.
            let acks = channel.poll_datagrams(now, &mut self.stats);
            self.outputs.extend(acks.into_iter().map(|ack| Output::Datagram(link, ack)));
            let reason = failure.as_ref().map_or("it left".to_owned(), Failure::to_string);
            self.outputs.push_back(Output::Close(link, reason));
        }
        self.playout.stop_waiting(now);
        (self.phase, self.failure) = (Phase::Ended, failure);
        self.events.extend(self.case.take().map(Case::close));
        self.events.push_back(Event::Ended);
    }
}

impl<G: Game> Peer<G> for Client<G> {
    fn handle_input(&mut self, now: Duration, input: Input) {
        if let Err(failure) = self.take_input(now, input) {
            self.end(now, Some(failure));
        }
    }

    fn handle_command(&mut self, now: Duration, command: GameCommand) {
        self.issue(now, command);
    }

    fn handle_stop(&mut self, now: Duration) {
        match self.phase {
            Phase::Calling => self.end(now, None),
            Phase::Loading { .. } | Phase::Playing => self.leave(now),
            Phase::Leaving { .. } | Phase::Ended => {}
        }
    }

    fn handle_time(&mut self, now: Duration) {
        if let Err(failure) = self.take_time(now) {
            self.end(now, Some(failure));
        }
    }

    fn poll_output(&mut self, now: Duration) -> Option<Output> {
        if self.outputs.is_empty()
            && let Some((link, channel)) = &mut self.host
        {
            let datagrams = channel.poll_datagrams(now, &mut self.stats);
            self.outputs.extend(datagrams.into_iter().map(|d| Output::Datagram(*link, d)));
        }
        self.outputs.pop_front()
    }

    fn poll_event(&mut self) -> Option<Event<G>> {
        self.events.pop_front()
    }

    fn next_wake(&self, now: Duration) -> Duration {
        if self.resimulation.is_some() {
            return now;
        }
        let turn = self.playout_period().and_then(|period| self.playout.next_wake(period));
        turn.unwrap_or(Duration::MAX).min(now + POLL_PERIOD)
    }

    fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended)
    }

    fn outcome(&self) -> Outcome<G> {
        let last = self.replica.as_ref().map(|Replica { simulation, .. }| {
            LastStep::new(simulation, (**simulation.snapshot()).clone().into())
        });
        Outcome {
            last,
            desynced: self.desynced,
            failure: self.failure.clone(),
            stats: Stats {
                stalled_ms: self.playout.stalled().as_millis() as u64,
                command_delay_ms: self.delays.percentiles(),
                ..self.stats.clone()
            },
        }
    }
}
