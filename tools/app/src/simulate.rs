//! Running a match as fast as possible, and timing its steps.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use phalanx_engine::{Authority, Game, Sealed, StepError, Stepped};
use serde::Serialize;

use crate::error::Error;
use crate::terminal;

/// How long the steps and the planners of a run took.
#[derive(Default)]
pub struct Timings {
    /// The time of all steps. It includes the checksum and the snapshot, but not the planners.
    pub(crate) total: Duration,
    /// How many steps took each time. The times are microseconds, rounded up to three digits so
    /// that the memory is bounded.
    counts: BTreeMap<u64, u64>,
    /// What all threads together spent on the steps.
    pub(crate) cpu: Duration,
    pub(crate) planning: Duration,
}

/// Runs a match as fast as possible, until step `last`, a victory or Ctrl-C. `observe` is called
/// after each step. The step's `rejected` list holds both the commands that were not admitted and
/// those that failed.
pub fn simulate<G: Game>(
    authority: &mut Authority<G>,
    last: u64,
    mut observe: impl FnMut(&Stepped<G>) + Send,
) -> Result<Timings, StepError> {
    terminal::catch_interrupts();
    simulate_while(authority, last, |stepped| {
        observe(stepped);
        true
    })
}

/// As [`simulate`], but it also stops once `observe` returns false.
pub(crate) fn simulate_while<G: Game>(
    authority: &mut Authority<G>,
    last: u64,
    observe: impl FnMut(&Stepped<G>) -> bool + Send,
) -> Result<Timings, StepError> {
    // The whole loop runs on a worker, because handing over each step would add a tenth to the time
    // of a small one.
    let workers = authority.simulation().workers().clone();
    workers.install(|| step_until(authority, last, observe))
}

fn step_until<G: Game>(
    authority: &mut Authority<G>,
    last: u64,
    mut observe: impl FnMut(&Stepped<G>) -> bool,
) -> Result<Timings, StepError> {
    let first = authority.simulation().snapshot().step();
    let bar = terminal::progress(first, last);
    let mut timings = Timings::default();
    for _ in first..last {
        if terminal::is_interrupted() || authority.simulation().winner().is_some() {
            break;
        }
        let began = Instant::now();
        authority.plan();
        let (planned, cpu) = (Instant::now(), ProcessTime::now());
        let Sealed { turn, rejected, .. } = authority.seal();
        let mut stepped = authority.step(turn)?;
        stepped.rejected.splice(..0, rejected);
        timings.add_step(planned.elapsed());
        timings.cpu += cpu.elapsed();
        timings.planning += planned - began;
        for rejected in &stepped.rejected {
            let (step, reason) = (stepped.turn.step, &rejected.reason);
            tracing::debug!("step {step}: a command was refused: {reason}");
        }
        if !observe(&stepped) {
            break;
        }
        bar.inc(1);
    }
    Ok(timings)
}

/// Fails if the user has interrupted the run, for example with Ctrl-C.
pub fn check_not_interrupted() -> Result<(), Error> {
    if terminal::is_interrupted() {
        return Err(Error::Failed("interrupted before the last step".into()));
    }
    Ok(())
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct StepMs {
    pub(crate) mean: f64,
    pub(crate) p99: f64,
}

impl Timings {
    fn add_step(&mut self, time: Duration) {
        let micros = time.as_micros() as u64;
        let unit = 10_u64.pow(micros.max(1).ilog10().saturating_sub(2));
        self.total += time;
        *self.counts.entry(micros.next_multiple_of(unit)).or_default() += 1;
    }

    pub(crate) fn steps(&self) -> u64 {
        self.counts.values().sum()
    }

    pub(crate) fn step_ms(&self) -> StepMs {
        let (count, mut seen) = (self.steps(), 0);
        let tail = self.counts.iter().find(|(_, steps)| {
            seen += *steps;
            seen * 100 >= count * 99
        });
        StepMs {
            mean: milliseconds(self.total.div_f64(count.max(1) as f64)),
            p99: tail.map_or(0.0, |(&micros, _)| milliseconds(Duration::from_micros(micros))),
        }
    }
}

/// Converts a time to milliseconds, with three decimal places.
pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p99_leaves_out_the_slowest_step_in_a_hundred() {
        let mut times = Timings::default();
        (1..=200).for_each(|ms| times.add_step(Duration::from_millis(ms)));
        assert_eq!((times.step_ms().mean, times.step_ms().p99), (100.5, 198.0));
    }
}
