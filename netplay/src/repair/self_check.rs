//! Finding out whether a desync is the host's own fault.
//!
//! The host re-simulates from the last agreed state. If that gives the client's checksum, the
//! host's own state was wrong, and the re-simulation goes on until it can replace that state.

use phalanx_engine::files::{Build, Repair};
use phalanx_engine::{Checksum, Game, Simulation, Snapshot, StepError, Turn};

use super::message::Comparison;
use super::report::DesyncReport;
use crate::shared::{BackgroundTask, ChecksumLog, History, HostedMatch, TurnLog};

pub(super) struct SelfCheck<G: Game> {
    state: State<G>,
    /// A keyframe that every client has agreed with. It is kept longer than the history while a
    /// client is away.
    agreed: Option<Snapshot<G>>,
    /// The last step whose re-simulation did not match the client, and the checksum that it gave,
    /// if any.
    last_result: Option<(u64, Option<Checksum>)>,
    /// The step on which a client was last found right. It is not checked again, so a step with
    /// random results cannot make the host repair itself for ever.
    settled: Option<u64>,
    /// How often the host has repaired itself.
    pub(super) repairs: u32,
}

enum State<G: Game> {
    Idle,
    Checking(BackgroundTask<Option<Box<Rerun<G>>>>, Box<Trigger<G>>),
    /// No turn is sealed until the re-simulation has caught up.
    Repairing(Box<Fault<G>>),
}

/// A fault in the host's state: the re-simulation that corrects it, and the report that revealed
/// it.
type Fault<G> = (Rerun<G>, Trigger<G>);

/// The report that has set off a check.
pub(super) struct Trigger<G: Game> {
    pub(super) comparison: Comparison,
    pub(super) report: DesyncReport<G>,
}

/// The match, run again from an earlier state.
pub(super) struct Rerun<G: Game> {
    pub(super) simulation: Simulation<G>,
    pub(super) history: History<G>,
    /// The correction, which starts at the first step whose checksum differs from the host's
    /// original one.
    pub(super) repair: Option<Repair<G>>,
}

impl<G: Game> Default for SelfCheck<G> {
    fn default() -> Self {
        Self { state: State::Idle, agreed: None, last_result: None, settled: None, repairs: 0 }
    }
}

impl<G: Game> SelfCheck<G> {
    pub(super) fn is_idle(&self) -> bool {
        matches!(self.state, State::Idle)
    }

    pub(super) fn is_repairing(&self) -> bool {
        matches!(self.state, State::Repairing(_))
    }

    /// Notes the last step that every client has agreed with, or that there is no client.
    pub(super) fn note_agreement(&mut self, history: &History<G>, step: Option<u64>) {
        let keyframe = |step| history.keyframe_by(step).cloned().or(self.agreed.take());
        self.agreed = step.and_then(keyframe);
    }

    /// The state to re-simulate from for this report. There is none if the host no longer holds
    /// one, or if it already knows that the client is wrong.
    pub(super) fn start_for(
        &self,
        comparison: Comparison,
        history: &History<G>,
        log: &TurnLog,
    ) -> Option<Snapshot<G>> {
        let is_refuted = self.last_result.is_some_and(|(step, result)| {
            step == comparison.step && result != Some(comparison.actual)
        });
        let agreed = self.agreed.as_ref().filter(|state| state.step() < comparison.step);
        let start = history.state_before(comparison.step).or(agreed)?;
        (!is_refuted && Some(comparison.step) != self.settled && log.follows(start.step()))
            .then(|| start.clone())
    }

    /// Starts to re-simulate from `start` up to the step on which this client disagrees.
    pub(super) fn start(
        &mut self,
        game: &HostedMatch<G>,
        start: Snapshot<G>,
        comparison: Comparison,
        client: (&str, Build),
    ) {
        let turns =
            game.log.turns_after(start.step()).take_while(|turn| turn.step <= comparison.step);
        let turns = turns.map(|turn| (turn.clone(), game.checksums.get(turn.step))).collect();
        let work = Rerun::task(game.authority.simulation(), game.history.clone(), start, turns);
        let report = DesyncReport::open(&game.history, comparison, game.build.clone(), client);
        let task = BackgroundTask::start(game.authority.pace(), work);
        self.state = State::Checking(task, Box::new(Trigger { comparison, report }));
    }

    /// Runs at most one step. It returns the re-simulation once that has caught up with the log.
    pub(super) fn advance(
        &mut self,
        log: &TurnLog,
        checksums: &ChecksumLog,
    ) -> Result<Option<Fault<G>>, StepError> {
        match std::mem::replace(&mut self.state, State::Idle) {
            State::Checking(task, trigger) if task.is_done() => {
                let (rerun, Comparison { step, actual, .. }) =
                    (task.finish().flatten(), trigger.comparison);
                match rerun {
                    Some(rerun) if rerun.simulation.checksum() == actual => {
                        (self.settled, self.last_result) = (Some(step), None);
                        self.state = State::Repairing(Box::new((*rerun, *trigger)));
                    }
                    _ => self.last_result = Some((step, rerun.map(|it| it.simulation.checksum()))),
                }
            }
            State::Repairing(mut repairing) => {
                let rerun = &mut repairing.0;
                let Some((_, turn)) = log.get(rerun.simulation.snapshot().step() + 1) else {
                    let first_wrong = rerun.repair.as_ref().map(|repair| repair.first_step);
                    self.agreed.take_if(|state| first_wrong.is_some_and(|it| state.step() >= it));
                    return Ok(Some(*repairing));
                };
                rerun.step(turn.clone(), checksums.get(turn.step))?;
                self.state = State::Repairing(repairing);
            }
            waiting => self.state = waiting,
        }
        Ok(None)
    }
}

impl<G: Game> Rerun<G> {
    /// Returns the task that re-simulates these turns. Each turn comes with the host's original
    /// checksum.
    fn task(
        live: &Simulation<G>,
        mut history: History<G>,
        start: Snapshot<G>,
        turns: Vec<(Turn, Option<Checksum>)>,
    ) -> impl FnOnce() -> Option<Box<Self>> + use<G> {
        history.rewind(start.clone());
        let (game, workers) = (live.game().clone(), live.workers().clone());
        move || {
            let simulation = Simulation::new(game, (*start).clone(), workers);
            let mut rerun = Self { simulation, history, repair: None };
            turns.into_iter().try_for_each(|(turn, before)| rerun.step(turn, before)).ok()?;
            Some(Box::new(rerun))
        }
    }

    /// Runs a turn. `before` is the checksum that the host originally had for it.
    fn step(&mut self, turn: Turn, before: Option<Checksum>) -> Result<(), StepError> {
        let stepped = self.simulation.step(turn)?;
        self.history.push(&stepped, self.simulation.bytes());
        if let Some(repair) = &mut self.repair {
            repair.checksums.push(stepped.checksum);
            repair.latest = stepped.snapshot;
        } else if before.is_some_and(|before| before != stepped.checksum) {
            self.repair = Some(Repair {
                first_step: stepped.turn.step,
                checksums: vec![stepped.checksum],
                patched: stepped.snapshot.clone(),
                latest: stepped.snapshot,
            });
        }
        Ok(())
    }
}
