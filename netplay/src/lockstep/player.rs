//! A client's own copy of the match, and the turns that it has yet to run.

use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Checksum, Frame, Game, Simulation, Snapshot, StepError, Stepped, Turn};

use super::playout::Playout;
use crate::Failure;
use crate::shared::{ClientCtx, History, Term, TurnLog};

pub(crate) struct TurnPlayer<G: Game> {
    feed: Option<TurnFeed>,
    pub(crate) playout: Playout,
    replica: Option<Replica<G>>,
    /// Until the client has caught up, its step is far behind the host's, and a bot would plan for
    /// the past.
    has_caught_up: bool,
    /// While a turn is due and missing: the time up to which that has been counted as a stall.
    stalled_until: Option<Duration>,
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

/// A simulation, with its recent past.
pub(crate) struct Replica<G: Game> {
    pub(crate) simulation: Simulation<G>,
    pub(crate) history: History<G>,
}

impl<G: Game> Replica<G> {
    pub(crate) fn new(simulation: Simulation<G>) -> Self {
        Self { history: History::new(&simulation), simulation }
    }

    pub(crate) fn snapshot(&self) -> &Snapshot<G> {
        self.simulation.snapshot()
    }

    pub(crate) fn run(&mut self, turn: Turn) -> Result<Stepped<G>, StepError> {
        let stepped = self.simulation.step(turn)?;
        self.history.push(&stepped, self.simulation.bytes());
        Ok(stepped)
    }

    /// Goes back to a patched state, given the right checksums up to its step. It returns those of
    /// the steps that this replica has run, since a repair must not rewrite any others.
    pub(crate) fn patch(&mut self, frame: Frame<G>, checksums: Vec<Checksum>) -> Vec<Checksum> {
        let (step, mut log) = (frame.step(), self.history.checksums.clone());
        log.rewrite(step, &checksums);
        let own =
            log.between(step.saturating_sub(checksums.len() as u64).max(log.first()) + 1, step);
        self.simulation.replace(frame);
        self.history = History::new(&self.simulation);
        self.history.checksums = log;
        own
    }

    pub(crate) fn save(&self) -> Save<G> {
        (**self.snapshot()).clone().into()
    }
}

impl<G: Game> TurnPlayer<G> {
    /// Creates a turn player with no turns. A `replica` serves only as a base for the host's patch.
    pub(crate) fn new(replica: Option<Replica<G>>) -> Self {
        let playout = Playout::default();
        Self { feed: None, playout, replica, has_caught_up: false, stalled_until: None }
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

    pub(crate) fn has_caught_up(&self) -> bool {
        self.has_caught_up
    }

    /// Whether it has run the last turn of the match.
    pub(crate) fn has_finished(&self) -> bool {
        self.feed.as_ref().is_some_and(|it| it.is_over && it.is_playable)
            && self.playout.held() == 0
    }

    /// Drops its turns. New ones follow the state of this step, which is on its way.
    pub(crate) fn restart(&mut self, term: Term, step: u64) {
        self.playout.clear();
        let log = TurnLog::after(step);
        self.feed = Some(TurnFeed { term, log, is_playable: false, is_over: false });
        self.stalled_until = None;
    }

    /// Continues with the turns of `term`. Returns nothing if they do not follow on from this
    /// client's own turns. That can happen because the host decided from the join request, and more
    /// turns of an earlier term may have arrived since.
    pub(crate) fn resume(&mut self, term: Term, next_turn: u64) -> Option<&Replica<G>> {
        let fits =
            |it: &TurnFeed| it.term == term || it.log.last().checked_add(1) == Some(next_turn);
        let feed = self.feed.as_mut().filter(|feed| feed.is_playable && fits(feed))?;
        (feed.term, feed.is_over) = (term, false);
        self.replica.as_ref()
    }

    /// The turns that it has run after this step, if it still has them all.
    pub(crate) fn turns_run_after(&self, step: u64) -> Option<Vec<Turn>> {
        let (log, last) = (&self.feed.as_ref()?.log, self.replica.as_ref()?.snapshot().step());
        (step + 1..=last).map(|step| log.get(step).map(|(_, turn)| turn.clone())).collect()
    }

    /// Loads the host's state, and returns it with the turns that this makes it skip.
    pub(crate) fn load(
        &mut self,
        cx: &mut ClientCtx<G>,
        frame: Frame<G>,
    ) -> (&mut Replica<G>, Vec<Turn>) {
        let step = frame.step();
        let simulation = match self.replica.take() {
            Some(Replica { mut simulation, .. }) => {
                simulation.replace(frame);
                simulation
            }
            None => {
                let mut simulation = Simulation::new(cx.game.clone(), frame, cx.workers.clone());
                cx.local.profile.corruptions.drain(..).for_each(|fault| simulation.corrupt(fault));
                simulation
            }
        };
        (self.has_caught_up, self.stalled_until) = (false, None);
        self.feed.iter_mut().for_each(|feed| feed.is_playable = true);
        (self.replica.insert(Replica::new(simulation)), self.playout.skip_to(step))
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
        cx: &mut ClientCtx<G>,
        due_ms: u64,
        turn: Turn,
    ) -> Result<(), Failure> {
        self.count_stall(cx);
        let (Some(feed), Some(clock)) = (&mut self.feed, cx.host_clock()) else { return Ok(()) };
        feed.log.push(cx.now, turn.clone());
        // A host that repairs itself may find that the match is not over after all.
        feed.is_over = false;
        self.playout.push(cx.now, turn, due_ms, clock)
    }

    /// Queues the turns that this client lacked, and has received from its voters.
    pub(crate) fn push_missing(&mut self, now: Duration, turns: Vec<Turn>) {
        self.stalled_until = None;
        for turn in turns {
            self.feed.iter_mut().for_each(|feed| feed.log.push(now, turn.clone()));
            // This exceeds the buffer's limit only if the buffer is already nearly full.
            let _ = self.playout.push_overdue(now, turn);
        }
    }

    pub(crate) fn end(&mut self, cx: &mut ClientCtx<G>) {
        self.feed.iter_mut().for_each(|feed| feed.is_over = true);
        self.count_stall(cx);
    }

    /// Runs the next turn, if it is due.
    pub(crate) fn poll(&mut self, cx: &mut ClientCtx<G>) -> Result<Option<Stepped<G>>, StepError> {
        self.count_stall(cx);
        let Some((period, replica)) = self.period().zip(self.replica.as_mut()) else {
            return Ok(None);
        };
        let Some((turn, is_on_time)) = self.playout.poll(cx.now, period) else {
            // A stall starts now and not when the turn was due, because time that this client spent
            // on its own step is not a stall.
            self.stalled_until =
                self.playout.next_wake(period).filter(|&due| due <= cx.now).map(|_| cx.now);
            return Ok(None);
        };
        self.has_caught_up |= is_on_time;
        replica.run(turn).map(Some)
    }

    fn count_stall(&mut self, cx: &mut ClientCtx<G>) {
        cx.local.stalled += cx.now.saturating_sub(self.stalled_until.take().unwrap_or(cx.now));
    }

    pub(crate) fn next_wake(&self) -> Option<Duration> {
        self.playout.next_wake(self.period()?).filter(|_| self.stalled_until.is_none())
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
