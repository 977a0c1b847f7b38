//! Running a match as fast as possible, and timing its steps.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use phalanx_engine::{Authority, Game, Sealed, StepError, Stepped};
use serde::Serialize;

use crate::error::Error;
use crate::terminal;

#[derive(Default)]
pub struct Timings {
    /// With the checksum and the published snapshot, and without planners.
    pub(crate) steps: StepTimes,
    /// What all threads together spent on the steps.
    pub(crate) cpu: Duration,
    pub(crate) planning: Duration,
}

/// Steps as fast as it can, to step `last`, a victory or Ctrl-C. Each step that `observe` is
/// shown lists the commands that were not admitted to it as well as those that failed in it.
pub fn simulate<G: Game>(
    authority: &mut Authority<G>,
    last: u64,
    observe: impl FnMut(&Stepped<G>) + Send,
) -> Result<Timings, StepError> {
    terminal::catch_interrupts();
    // To hand each step to a worker would add a tenth to a small one.
    let workers = authority.simulation().workers().clone();
    workers.install(|| step_until(authority, last, observe))
}

fn step_until<G: Game>(
    authority: &mut Authority<G>,
    last: u64,
    mut observe: impl FnMut(&Stepped<G>),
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
        timings.steps.add(planned.elapsed());
        timings.cpu += cpu.elapsed();
        timings.planning += planned - began;
        for rejected in &stepped.rejected {
            tracing::debug!(
                "step {}: a command was refused: {}",
                stepped.turn.step,
                rejected.reason
            );
        }
        observe(&stepped);
        bar.inc(1);
    }
    Ok(timings)
}

pub fn check_not_interrupted() -> Result<(), Error> {
    if terminal::is_interrupted() {
        return Err(Error::Failed("interrupted before the last step".into()));
    }
    Ok(())
}

/// How long steps took, in bounded memory.
#[derive(Default)]
pub(crate) struct StepTimes {
    pub(crate) total: Duration,
    /// How many steps took each time, in microseconds cut to three digits.
    counts: BTreeMap<u64, u64>,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct StepMs {
    pub(crate) mean: f64,
    pub(crate) p99: f64,
}

impl StepTimes {
    pub(crate) fn add(&mut self, time: Duration) {
        let micros = time.as_micros() as u64;
        let unit = 10_u64.pow(micros.max(1).ilog10().saturating_sub(2));
        self.total += time;
        *self.counts.entry(micros.next_multiple_of(unit)).or_default() += 1;
    }

    pub(crate) fn count(&self) -> u64 {
        self.counts.values().sum()
    }

    pub(crate) fn ms(&self) -> StepMs {
        let (count, mut seen) = (self.count(), 0);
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

/// To the microsecond.
pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_leaves_out_one_step_in_a_hundred() {
        let mut times = StepTimes::default();
        (1..=200).for_each(|ms| times.add(Duration::from_millis(ms)));
        assert_eq!((times.ms().mean, times.ms().p99), (100.5, 198.0));
    }
}
