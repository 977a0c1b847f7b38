//! Running planners, so that none can hold up a step.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Cadence, Memory, PlanCtx, Planner};
use crate::{Game, GameCommand, Issuer, Snapshot};

/// How long a planner is suspended after it panics, in multiples of the input delay.
const PANIC_BACKOFF_HORIZONS: u64 = 12;

/// Where planners run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Each on a thread of its own, as in live play.
    Threads,
    /// Between steps, on the caller's thread, so that one seed gives one result.
    Inline,
}

/// A set of planners. The host's [`Authority`](super::Authority) has one, and so does a client that
/// is played by a bot.
pub struct Planners<G: Game> {
    pub(super) pace: Pace,
    slots: Vec<Slot<G>>,
    /// Saved planners that have not been added. A later save keeps them.
    dormant: Vec<PlannerState>,
}

/// A planner as of its last finished cycle.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PlannerState {
    name: String,
    memory: Memory,
    next_step: u64,
    /// The bytes that it may still issue, as of `credit_step`.
    credit: i64,
    credit_step: u64,
}

/// Statistics about a planner since it was added, for debugging.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlannerReport {
    /// Its name.
    pub name: String,
    /// How many cycles it has finished.
    pub cycles: u64,
    /// The wall time that the last cycle took.
    pub last_cycle: Duration,
    /// How many commands it has issued.
    pub commands: u64,
    /// The planner's memory after the last cycle.
    pub memory: Memory,
}

struct Slot<G: Game> {
    issuer: Issuer,
    cadence: Cadence,
    bytes_per_second: u32,
    state: PlannerState,
    busy: bool,
    /// The `name` and `memory` fields are filled in only when a report is requested.
    report: PlannerReport,
    executor: Executor<G>,
}

enum Executor<G: Game> {
    Inline(Box<dyn Planner<G>>),
    Thread(SyncSender<Cycle<G>>, Receiver<Finished>),
}

type Cycle<G> = (Snapshot<G>, PlannerState);
/// `None` after a panic.
type Finished = Option<(PlannerState, Vec<GameCommand>, Duration)>;

impl<G: Game> Planners<G> {
    /// An empty set.
    pub fn new(pace: Pace) -> Self {
        Self::resume(pace, Vec::new())
    }

    pub(super) fn resume(pace: Pace, saved: Vec<PlannerState>) -> Self {
        Self { pace, slots: Vec::new(), dormant: saved }
    }

    pub(super) fn save(&self) -> Vec<PlannerState> {
        self.slots.iter().map(|slot| &slot.state).chain(&self.dormant).cloned().collect()
    }

    /// Adds a planner that issues its commands as `issuer`.
    ///
    /// # Panics
    /// If its name is taken, or the system will not start its thread.
    pub fn add(&mut self, issuer: Issuer, planner: Box<dyn Planner<G>>) {
        let name = planner.name();
        assert!(
            self.slots.iter().all(|slot| slot.state.name != name),
            "two planners are named {name:?}"
        );
        let (cadence, bytes_per_second) = (planner.cadence(), planner.bytes_per_second());
        let state = match self.dormant.iter().position(|state| state.name == name) {
            Some(place) => self.dormant.remove(place),
            None => PlannerState { name, credit: bytes_per_second.into(), ..Default::default() },
        };
        let executor = match self.pace {
            Pace::Inline => Executor::Inline(planner),
            Pace::Threads => spawn(&state.name, planner),
        };
        let report = PlannerReport::default();
        self.slots.push(Slot {
            issuer,
            cadence,
            bytes_per_second,
            state,
            busy: false,
            report,
            executor,
        });
    }

    pub(super) fn reports(&self) -> Vec<PlannerReport> {
        let report = |Slot { state, report, .. }: &Slot<G>| PlannerReport {
            name: state.name.clone(),
            memory: state.memory.clone(),
            ..*report
        };
        self.slots.iter().map(report).collect()
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.dormant.retain(|old| other.slots.iter().all(|new| new.state.name != old.name));
        self.slots.extend(other.slots);
    }

    /// Takes out the planners of `issuer`. Their memory is kept, in case they are added again.
    pub fn remove(&mut self, issuer: Issuer) {
        let removed = self.slots.extract_if(.., |slot| slot.issuer == issuer);
        self.dormant.extend(removed.map(|slot| slot.state));
    }

    /// Starts the cycles that are due, and returns the commands of the cycles that have finished.
    /// The caller schedules those commands one input delay after `now`.
    pub fn poll(&mut self, now: &Snapshot<G>) -> Vec<(Issuer, GameCommand)> {
        let mut issued = Vec::new();
        for slot in &mut self.slots {
            if let Some(finished) = slot.poll(now) {
                let issuer = slot.issuer;
                issued.extend(slot.finish(finished, now).into_iter().map(|c| (issuer, c)));
            }
        }
        issued
    }
}

impl<G: Game> Slot<G> {
    fn poll(&mut self, now: &Snapshot<G>) -> Option<Finished> {
        let is_suspended = self.cadence == Cadence::Intermittent && now.is_paused();
        let due = !self.busy && !is_suspended && now.step() >= self.state.next_step;
        match &self.executor {
            Executor::Inline(planner) => {
                due.then(|| run(&**planner, (now.clone(), self.topped_up(now))))
            }
            Executor::Thread(start, finished) => {
                if due {
                    self.busy = start.try_send((now.clone(), self.topped_up(now))).is_ok();
                }
                finished.try_recv().ok()
            }
        }
    }

    /// The state to start a cycle from. The budget fills with time, up to one second's worth.
    fn topped_up(&self, now: &Snapshot<G>) -> PlannerState {
        // Subtracting running totals preserves fractions of a byte. At high game speeds, a step
        // earns less than one byte.
        let per_million_steps = now.step_period().as_micros() * u128::from(self.bytes_per_second);
        let total = |step: u64| per_million_steps * u128::from(step) / 1_000_000;
        let earned = total(now.step()).saturating_sub(total(self.state.credit_step));
        let credit = self.state.credit.saturating_add(earned.try_into().unwrap_or(i64::MAX));
        let credit = credit.min(self.bytes_per_second.into());
        PlannerState { credit, credit_step: now.step(), ..self.state.clone() }
    }

    fn finish(&mut self, finished: Finished, now: &Snapshot<G>) -> Vec<GameCommand> {
        self.busy = false;
        let Some((state, commands, took)) = finished else {
            tracing::error!("the planner {:?} panicked; it will try again", self.state.name);
            self.state.next_step = now.step() + PANIC_BACKOFF_HORIZONS * now.horizon();
            return Vec::new();
        };
        let next_step = if commands.is_empty() && self.cadence == Cadence::Continuous {
            state.credit_step + 1
        } else {
            now.step() + now.horizon()
        };
        self.state = PlannerState { next_step, ..state };
        self.report.cycles += 1;
        self.report.commands += commands.len() as u64;
        self.report.last_cycle = took;
        commands
    }
}

fn run<G: Game>(planner: &dyn Planner<G>, (snapshot, mut state): Cycle<G>) -> Finished {
    let (mut cx, began) = (PlanCtx::new(snapshot, &state.name, state.credit), Instant::now());
    catch_unwind(AssertUnwindSafe(|| planner.plan(&mut cx, &mut state.memory))).ok()?;
    Some((PlannerState { credit: cx.credit, ..state }, cx.commands, began.elapsed()))
}

/// The thread is never joined, so a planner that is stuck cannot hold up the end of a match.
fn spawn<G: Game>(name: &str, planner: Box<dyn Planner<G>>) -> Executor<G> {
    let (start, cycles) = sync_channel(1);
    let (finish, finished) = sync_channel(1);
    std::thread::Builder::new()
        .name(format!("planner-{}", name.escape_debug()))
        .spawn(move || cycles.iter().try_for_each(|cycle| finish.send(run(&*planner, cycle)).ok()))
        .expect("the system starts a planner's thread");
    Executor::Thread(start, finished)
}
