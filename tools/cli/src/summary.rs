//! How a match stands, as text or JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::{Checksum, Frame, Game};
use phalanx_session::{Fault, narration, terminal};
use phalanx_sim::SpaceWar;
use serde::Serialize;

use crate::scoreboard::Scoreboard;

/// The fields that every command's `--json` has.
#[derive(Serialize)]
pub(crate) struct Summary {
    step: u64,
    seconds: u64,
    checksum: Option<String>,
    ships: u64,
    planets: usize,
    shots_fired: u64,
    ships_destroyed: u64,
    commands: u64,
    winner: Option<String>,
    #[serde(flatten)]
    scoreboard: Scoreboard,
}

impl Summary {
    pub(crate) fn of(frame: &Frame<SpaceWar>, checksum: Checksum) -> Self {
        let world = frame.world();
        let ships = world.planets().flat_map(|it| it.ships()).map(|ship| (ship.faction(), 1));
        Self::new(frame, Some(checksum), Scoreboard::of(world, ships))
    }

    /// A view has only some of the ships, and a tally of those at each planet that its viewer sees.
    pub(crate) fn of_view(frame: &Frame<SpaceWar>) -> Self {
        let tallies = frame.world().planets().flat_map(|it| it.strengths());
        let ships = tallies.map(|tally| (tally.faction, tally.ships.into()));
        Self::new(frame, None, Scoreboard::of(frame.world(), ships))
    }

    fn new(frame: &Frame<SpaceWar>, checksum: Option<Checksum>, scoreboard: Scoreboard) -> Self {
        let world = frame.world();
        Self {
            step: frame.step(),
            seconds: narration::seconds(frame.tick()),
            checksum: checksum.map(|it| it.to_string()),
            ships: scoreboard.ships(),
            planets: world.planets().len(),
            shots_fired: world.shots_fired(),
            ships_destroyed: world.ships_destroyed(),
            commands: frame.commands_run(),
            winner: phalanx_session::game().winner(world),
            scoreboard,
        }
    }

    pub(crate) fn without_winner(self) -> Self {
        Self { winner: None, ..self }
    }

    /// Prints the summary, with a command's own `details`: as fields, or as the given `text`.
    pub(crate) fn print(
        &self,
        json: bool,
        details: &impl Serialize,
        text: &str,
    ) -> Result<(), Fault> {
        #[derive(Serialize)]
        struct Line<'a, T> {
            #[serde(flatten)]
            summary: &'a Summary,
            #[serde(flatten)]
            details: &'a T,
        }
        if json {
            return terminal::say_json(&Line { summary: self, details });
        }
        let Self { step, checksum, ships, planets, shots_fired, ships_destroyed, commands, .. } =
            self;
        let check = checksum.as_ref().map_or("as streamed".into(), |it| format!("checksum {it}"));
        terminal::say(format_args!(
            "step {step}, {check}\n\
             ships {ships}, planets {planets}, shots fired {shots_fired}, \
             ships destroyed {ships_destroyed}, commands {commands}\n{text}"
        ))?;
        let (scoreboard, clock) = (&self.scoreboard, narration::clock(self.seconds));
        terminal::say(match &self.winner {
            Some(winner) => format!("\n{scoreboard}\n\n{winner} won after {clock}"),
            None => format!("\n{scoreboard}\n\nnobody has won after {clock}"),
        })
    }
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
