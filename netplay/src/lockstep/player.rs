//! A client's own copy of the match, and the turns that it has yet to run.

use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Frame, Game, Simulation, Snapshot, Stepped, Turn};

use super::playout::Playout;
use crate::Failure;
use crate::shared::{ClientCtx, History, Term, TurnLog};

pub(crate) struct TurnPlayer<G: Game> {
    feed: Option<TurnFeed>,
    playout: Playout,
    replica: Option<Replica<G>>,
    /// Until the client has caught up, its step is far behind the host's, and a bot would plan for
    /// the past.
    has_caught_up: bool,
}

/// The turns that have come from the host.
pub(crate) struct TurnFeed {
    pub(crate) term: Term,
    pub(crate) log: TurnLog,
    /// Whether they follow on from this client's state, and not from one that is still loading.
    pub(crate) is_playable: bool,
    /// Whether the host has said that no more will come.
    pub(crate) is_over: bool,
}

pub(crate) struct Replica<G: Game> {
    pub(crate) simulation: Simulation<G>,
    pub(crate) history: History<G>,
    /// The step that it was loaded on. No repair rewrites an earlier one.
    pub(crate) first_step: u64,
}

impl<G: Game> Replica<G> {
    pub(crate) fn new(simulation: Simulation<G>) -> Self {
        let start = simulation.snapshot().clone();
        Self { simulation, first_step: start.step(), history: History::new(start) }
    }

    pub(crate) fn snapshot(&self) -> &Snapshot<G> {
        self.simulation.snapshot()
    }

    pub(crate) fn run(&mut self, turn: Turn) -> Result<Stepped<G>, Failure> {
        let stepped = self.simulation.step(turn).map_err(|error| Failure::Step(error.into()))?;
        self.history.push(&stepped, self.simulation.bytes());
        Ok(stepped)
    }

    pub(crate) fn save(&self) -> Save<G> {
        (**self.snapshot()).clone().into()
    }
}

impl<G: Game> TurnPlayer<G> {
    /// Creates a turn player with no turns. A `replica` serves only as a base for the host's patch.
    pub(crate) fn new(replica: Option<Replica<G>>) -> Self {
        Self { feed: None, playout: Playout::default(), replica, has_caught_up: false }
    }

    pub(crate) fn feed(&self) -> Option<&TurnFeed> {
        self.feed.as_ref()
    }

    pub(crate) fn replica(&self) -> Option<&Replica<G>> {
        self.replica.as_ref()
    }

    pub(crate) fn replica_mut(&mut self) -> Option<&mut Replica<G>> {
        self.replica.as_mut()
    }

    pub(crate) fn playout(&self) -> &Playout {
        &self.playout
    }

    pub(crate) fn playout_mut(&mut self) -> &mut Playout {
        &mut self.playout
    }

    pub(crate) fn has_caught_up(&self) -> bool {
        self.has_caught_up
    }

    /// Whether it has run the last turn of the match.
    pub(crate) fn has_finished(&self) -> bool {
        self.feed.as_ref().is_some_and(|it| it.is_over && it.is_playable)
            && self.playout.held() == 0
    }

    /// Drops its turns. New ones follow the state of this step, which is on its way.
    pub(crate) fn restart(&mut self, now: Duration, term: Term, step: u64) {
        self.playout.clear(now);
        self.feed =
            Some(TurnFeed { term, log: TurnLog::after(step), is_playable: false, is_over: false });
    }

    /// Continues with the turns of `term`. Returns false if they do not follow on from this
    /// client's own turns. That can happen because the host decided from the join request, and more
    /// turns of an earlier term may have arrived since.
    pub(crate) fn resume(&mut self, term: Term, next_turn: u64) -> bool {
        let fits = |it: &&mut TurnFeed| {
            it.is_playable && (it.term == term || it.log.last().checked_add(1) == Some(next_turn))
        };
        self.feed
            .as_mut()
            .filter(fits)
            .map(|feed| (feed.term, feed.is_over) = (term, false))
            .is_some()
    }

    /// Loads the host's state, and returns the turns that this makes it skip.
    pub(crate) fn load(&mut self, cx: &mut ClientCtx<G>, frame: Frame<G>) -> Vec<Turn> {
        let step = frame.step();
        let simulation = match self.replica.take() {
            Some(Replica { mut simulation, .. }) => {
                simulation.replace(frame);
                simulation
            }
            None => {
                let mut simulation = Simulation::new(cx.game.clone(), frame, cx.workers.clone());
                cx.settings.corruptions.drain(..).for_each(|fault| simulation.corrupt(fault));
                simulation
            }
        };
        (self.replica, self.has_caught_up) = (Some(Replica::new(simulation)), false);
        self.feed.iter_mut().for_each(|feed| feed.is_playable = true);
        self.playout.skip_to(step)
    }

    /// Whether a turn is the next one. A link that has replaced another may repeat a few.
    pub(crate) fn is_next(&self, turn: &Turn) -> Result<bool, Failure> {
        match self.feed.as_ref().and_then(|feed| turn.step.checked_sub(feed.log.last())) {
            None | Some(0) => Ok(false),
            Some(1) => Ok(true),
            Some(_) => Err(Failure::HostLost("it sent a turn out of order".into())),
        }
    }

    /// Takes the next turn, which the host sent at `due_ms` by its own clock.
    pub(crate) fn push(
        &mut self,
        cx: &ClientCtx<G>,
        due_ms: u64,
        turn: Turn,
    ) -> Result<(), Failure> {
        let (Some(feed), Some(clock)) = (&mut self.feed, cx.host_clock()) else { return Ok(()) };
        feed.log.push(cx.now, turn.clone());
        // A host that repairs itself may find that the match is not over after all.
        feed.is_over = false;
        let sent = clock.local_time(cx.now, due_ms);
        self.playout.push(cx.now, turn, due_ms, sent, clock.round_trip()).map_err(Failure::HostLost)
    }

    /// Queues the turns that this client lacked, and has received from its voters.
    pub(crate) fn push_missing(&mut self, now: Duration, turns: Vec<Turn>) {
        for turn in turns {
            self.feed.iter_mut().for_each(|feed| feed.log.push(now, turn.clone()));
            // This exceeds the buffer's limit only if the buffer is already nearly full.
            let _ = self.playout.push_overdue(now, turn);
        }
    }

    pub(crate) fn end(&mut self, now: Duration) {
        self.feed.iter_mut().for_each(|feed| feed.is_over = true);
        self.playout.stop_waiting(now);
    }

    /// Runs the next turn, if it is due.
    pub(crate) fn poll(&mut self, now: Duration) -> Result<Option<Stepped<G>>, Failure> {
        let due = self.period().and_then(|period| self.playout.poll(now, period));
        let Some(((turn, is_on_time), replica)) = due.zip(self.replica.as_mut()) else {
            return Ok(None);
        };
        self.has_caught_up |= is_on_time;
        replica.run(turn).map(Some)
    }

    pub(crate) fn next_wake(&self) -> Option<Duration> {
        self.playout.next_wake(self.period()?)
    }

    pub(crate) fn into_parts(self) -> Option<(TurnFeed, Replica<G>)> {
        self.feed.zip(self.replica)
    }

    /// The step period, while there are turns to run or to expect.
    fn period(&self) -> Option<Duration> {
        self.feed.as_ref().filter(|feed| feed.is_playable && !self.has_finished())?;
        Some(self.replica.as_ref()?.snapshot().step_period())
    }
}
