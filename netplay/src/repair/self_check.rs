//! Finding out whether a desync is the host's own fault.
//!
//! The host re-simulates from the last agreed state. If that gives the client's checksum, the
//! host's own state was wrong, and the re-simulation goes on until it can replace that state.

use phalanx_engine::files::Repair;
use phalanx_engine::{Checksum, Game, Simulation, Snapshot, StepError, Turn};

use super::message::Comparison;
use super::report::{DesyncReport, MAX_REPORTS, evidence};
use crate::Event;
use crate::api::MemberId;
use crate::lockstep::Replica;
use crate::shared::{BackgroundTask, History, HostCtx, Notice};

/// How many of its own repairs a host announces. After that it gives one diagnosis.
const MAX_ANNOUNCED: u32 = 3;

pub(super) struct SelfCheck<G: Game> {
    state: State<G>,
    /// A keyframe that every client has agreed with. It is kept longer than the history while a
    /// client is away.
    agreed: Option<Snapshot<G>>,
    /// The last step whose re-simulation did not match the client, and the checksum that it gave,
    /// if any.
    client_wrong_at: Option<(u64, Option<Checksum>)>,
    /// The step on which a client was last found right. It is not checked again, so a step with
    /// random results cannot make the host repair itself for ever.
    client_right_at: Option<u64>,
    /// How often the host has repaired itself.
    repairs: u32,
}

enum State<G: Game> {
    Idle,
    /// The host is re-simulating up to the step of this comparison.
    Checking(Comparison, BackgroundTask<Option<Box<Rerun<G>>>>),
    /// No turn is sealed until the re-simulation has caught up.
    Repairing(Comparison, Box<Rerun<G>>),
}

/// The match, run again from an earlier state.
struct Rerun<G: Game> {
    replica: Replica<G>,
    /// The correction, which starts at the first step whose checksum differs from the host's
    /// original one.
    repair: Option<Repair<G>>,
    report: DesyncReport<G>,
}

impl<G: Game> SelfCheck<G> {
    pub(super) fn new() -> Self {
        Self {
            state: State::Idle,
            agreed: None,
            client_wrong_at: None,
            client_right_at: None,
            repairs: 0,
        }
    }

    pub(super) fn is_running(&self) -> bool {
        !matches!(self.state, State::Idle)
    }

    pub(super) fn is_repairing(&self) -> bool {
        matches!(self.state, State::Repairing(..))
    }

    /// Notes the last step that every client has agreed with, or that there is no client.
    pub(super) fn note_agreement(&mut self, history: &History<G>, step: Option<u64>) {
        let keyframe = |step| history.keyframe_at_or_before(step).cloned().or(self.agreed.take());
        self.agreed = step.and_then(keyframe);
    }

    /// Whether a checksum that differs must wait for a check. If that check has not begun, it does
    /// so now if it `may_start`.
    pub(super) fn must_wait_for_check(
        &mut self,
        cx: &HostCtx<G>,
        id: MemberId,
        comparison: Comparison,
        may_start: bool,
    ) -> bool {
        let start = self.start_for(cx, comparison);
        if let Some(start) = start.filter(|_| may_start && !self.is_running()) {
            let report = DesyncReport::on_host(cx, id, comparison);
            let work = Rerun::task(cx, start.clone(), comparison.step, report);
            self.state =
                State::Checking(comparison, BackgroundTask::start(cx.game.authority.pace(), work));
            return true;
        }
        !cx.game.is_confirmed && (self.is_running() || start.is_some())
    }

    /// The state to re-simulate from. There is none if the host no longer holds one, if it already
    /// knows that the client is wrong, or if it has already announced its last step as the match's
    /// result.
    fn start_for<'a>(&'a self, cx: &'a HostCtx<G>, it: Comparison) -> Option<&'a Snapshot<G>> {
        let is_refuted =
            self.client_wrong_at.is_some_and(|(at, sum)| at == it.step && sum != Some(it.actual));
        let is_open = !is_refuted && Some(it.step) != self.client_right_at && !cx.game.is_confirmed;
        let agreed = self.agreed.as_ref().filter(|state| state.step() < it.step);
        let start = cx.game.history.state_before(it.step).or(agreed);
        start.filter(|start| is_open && cx.game.log.follows(start.step()))
    }

    /// Runs at most one step. If that lets it replace the host's state, it returns the first step
    /// that was wrong.
    pub(super) fn advance(&mut self, cx: &mut HostCtx<G>) -> Result<Option<u64>, StepError> {
        match std::mem::replace(&mut self.state, State::Idle) {
            State::Checking(comparison, task) if task.is_done() => {
                let rerun = task.finish().flatten();
                let result = rerun.as_ref().map(|it| it.replica.simulation.checksum());
                if let Some(rerun) = rerun.filter(|_| result == Some(comparison.actual)) {
                    (self.client_right_at, self.client_wrong_at) = (Some(comparison.step), None);
                    self.state = State::Repairing(comparison, rerun);
                } else {
                    self.client_wrong_at = Some((comparison.step, result));
                }
            }
            State::Repairing(comparison, mut rerun) => {
                let Some((_, turn)) = cx.game.log.get(rerun.replica.snapshot().step() + 1) else {
                    return Ok(self.repair_host(cx, comparison.step, *rerun));
                };
                rerun.step(turn.clone(), cx.game.history.checksums.get(turn.step))?;
                self.state = State::Repairing(comparison, rerun);
            }
            waiting => self.state = waiting,
        }
        Ok(None)
    }

    /// Replaces the host's state with that of a re-simulation, and returns the first wrong step.
    fn repair_host(&mut self, cx: &mut HostCtx<G>, compared: u64, rerun: Rerun<G>) -> Option<u64> {
        let (repair, history, name) = (rerun.repair?, rerun.replica.history, cx.own_name());
        let report = rerun.report.with_other_clients(cx);
        let (step, game) = (repair.first_step, &mut cx.game);
        let first = game.history.state(compared).zip(history.state(compared));
        let (wrong, right) = first.unwrap_or((game.latest(), &repair.latest));
        let differences = evidence(wrong, right);
        let field = differences.first.first().map(|first| first.path.to_string());
        let report = report.close_with(&game.history, wrong.step(), differences);
        let has_saved_the_fault = game.saved_tick >= repair.patched.tick();
        game.repair(step, &repair.latest, history);
        self.agreed.take_if(|state| state.step() >= step);

        self.repairs += 1;
        cx.local.stats.desyncs += 1;
        cx.local.stats.repairs += 1;
        cx.local.events.extend((self.repairs <= MAX_REPORTS).then_some(report));
        let rewritten = Some(repair);
        cx.local.emit(Event::Repaired { name: name.clone(), step, bytes: 0, rewritten });
        if self.repairs <= MAX_ANNOUNCED {
            cx.announce(Notice::HostRepaired { step });
        } else if self.repairs == MAX_ANNOUNCED + 1 {
            cx.local.emit(Event::KeepsDiverging { name, field });
        }
        if has_saved_the_fault {
            cx.autosave();
        }
        Some(step)
    }
}

impl<G: Game> Rerun<G> {
    /// Returns the task that re-simulates from `start` up to step `last`.
    fn task(
        HostCtx { game, .. }: &HostCtx<G>,
        start: Snapshot<G>,
        last: u64,
        report: DesyncReport<G>,
    ) -> impl FnOnce() -> Option<Box<Self>> + use<G> {
        let turns = game.log.turns_after(start.step()).take_while(|turn| turn.step <= last);
        let turns: Vec<_> =
            turns.map(|it| (it.clone(), game.history.checksums.get(it.step))).collect();
        let (mut history, live) = (game.history.clone(), game.authority.simulation());
        history.rewind(start.clone());
        let (game, workers) = (live.game().clone(), live.workers().clone());
        move || {
            let simulation = Simulation::new(game, (*start).clone(), workers);
            let mut rerun = Self { replica: Replica { simulation, history }, repair: None, report };
            turns.into_iter().try_for_each(|(turn, before)| rerun.step(turn, before)).ok()?;
            Some(Box::new(rerun))
        }
    }

    /// Runs a turn. `before` is the checksum that the host originally had for it.
    fn step(&mut self, turn: Turn, before: Option<Checksum>) -> Result<(), StepError> {
        let (first_step, stepped) = (turn.step, self.replica.run(turn)?);
        let (checksum, latest) = (stepped.checksum, stepped.snapshot);
        if let Some(repair) = &mut self.repair {
            repair.checksums.push(checksum);
            repair.latest = latest;
        } else if before.is_some_and(|before| before != checksum) {
            let (checksums, patched) = (vec![checksum], latest.clone());
            self.repair = Some(Repair { first_step, checksums, patched, latest });
        }
        Ok(())
    }
}
