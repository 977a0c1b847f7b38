//! The two kinds of peer. Either can become the other in mid-match.

use std::time::Duration;

use phalanx_engine::{Authority, Game, GameCommand, Pace, PlannerReport, Refusal, Workers};
use phalanx_transport::{Address, Input, LinkId, Output};

use crate::client::Following;
use crate::host::Hosting;
use crate::station::{Heard, Station};
use crate::{ClientOptions, Control, Event, HostOptions, Outcome, Peer, Stats};

/// A peer that starts as the host: it seals turns on its own clock. With no links it is solo
/// play. If it is cut off and its players elect another, it follows that one.
pub struct Host<G: Game>(Role<G>);

/// A peer that starts by following a host. With a [`Staff`](crate::Staff) it can take over.
pub struct Client<G: Game>(Role<G>);

/// It is empty only while it changes.
struct Role<G: Game>(Option<Box<dyn Part<G>>>);

/// What [`Hosting`] and [`Following`] each do.
pub(crate) trait Part<G: Game>: Send {
    fn station(&mut self) -> &mut Station<G>;
    /// Finishes what nothing else may see half done.
    fn settle(&mut self, _now: Duration) {}
    fn hear(&mut self, now: Duration, link: LinkId, heard: Heard);
    fn command(&mut self, now: Duration, command: GameCommand) -> Result<(), Refusal>;
    fn control(&mut self, now: Duration, control: Control) -> Result<(), Refusal>;
    fn stop(&mut self, now: Duration);
    fn tick(&mut self, now: Duration);
    fn next_wake(&self, now: Duration) -> Duration;
    fn has_ended(&self) -> bool;
    fn stats(&self) -> Stats;
    fn planners(&self) -> Vec<PlannerReport> {
        Vec::new()
    }
    fn outcome(&self) -> Outcome<G>;
    /// Itself, or the other part if the time has come.
    fn go_on(self: Box<Self>, now: Duration) -> Box<dyn Part<G>>;
}

impl<G: Game> Host<G> {
    /// Hosts a match. It refuses options that could never be met.
    pub fn new(authority: Authority<G>, options: HostOptions<G>) -> Result<Self, Refusal> {
        Ok(Self(Role(Some(Box::new(Hosting::new(authority, options)?)))))
    }
}

impl<G: Game> Client<G> {
    /// A client that calls each address of `host`. `pace` is its planners'. It refuses a name
    /// that no host would take.
    pub fn new(
        game: G,
        workers: Workers,
        pace: Pace,
        host: Vec<Address>,
        options: ClientOptions<G>,
    ) -> Result<Self, Refusal> {
        Ok(Self(Role(Some(Box::new(Following::new(game, workers, pace, host, options)?)))))
    }
}

impl<G: Game> Role<G> {
    fn get(&self) -> &dyn Part<G> {
        self.0.as_deref().expect("a peer has a part")
    }

    fn get_mut(&mut self) -> &mut dyn Part<G> {
        self.0.as_deref_mut().expect("a peer has a part")
    }

    fn settled(&mut self, now: Duration) -> &mut dyn Part<G> {
        let part = self.get_mut();
        part.settle(now);
        part
    }

    fn handle_input(&mut self, now: Duration, input: Input) {
        let part = self.settled(now);
        if !part.has_ended() {
            for (link, heard) in part.station().hear(now, input) {
                part.hear(now, link, heard);
            }
        }
    }

    fn handle_time(&mut self, now: Duration) {
        let part = self.get_mut();
        if !part.has_ended() {
            for (link, heard) in part.station().tick(now) {
                part.settle(now);
                part.hear(now, link, heard);
            }
            part.tick(now);
            self.0 = self.0.take().map(|part| part.go_on(now));
        }
    }
}

macro_rules! peer {
    ($name:ident) => {
        impl<G: Game> Peer<G> for $name<G> {
            fn handle_input(&mut self, now: Duration, input: Input) {
                self.0.handle_input(now, input);
            }

            fn handle_command(&mut self, now: Duration, command: GameCommand) {
                let part = self.0.settled(now);
                if let Err(reason) = part.command(now, command) {
                    part.station().events.push_back(Event::Rejected { reason });
                }
            }

            fn handle_control(&mut self, now: Duration, control: Control) {
                let part = self.0.settled(now);
                if let Err(reason) = part.control(now, control) {
                    part.station().events.push_back(Event::Denied { reason });
                }
            }

            fn handle_stop(&mut self, now: Duration) {
                self.0.settled(now).stop(now);
            }

            fn handle_time(&mut self, now: Duration) {
                self.0.handle_time(now);
            }

            fn poll_output(&mut self, now: Duration) -> Option<Output> {
                self.0.get_mut().station().poll_output(now)
            }

            fn poll_event(&mut self) -> Option<Event<G>> {
                self.0.get_mut().station().events.pop_front()
            }

            fn next_wake(&self, now: Duration) -> Duration {
                self.0.get().next_wake(now)
            }

            fn has_ended(&self) -> bool {
                self.0.get().has_ended()
            }

            fn stats(&self) -> Stats {
                self.0.get().stats()
            }

            fn planners(&self) -> Vec<PlannerReport> {
                self.0.get().planners()
            }

            fn outcome(&self) -> Outcome<G> {
                self.0.get().outcome()
            }
        }
    };
}

peer!(Host);
peer!(Client);
