//! A trial: one step run under one stress, apart from every other run.

use std::time::Duration;

use phalanx_engine::repair::Path;
use phalanx_engine::{Checksum, Game, HashTree, Simulation, Snapshot, Turn, Write};
use serde::{Deserialize, Serialize};

use super::Stress;
use super::stress::Variant;

/// The most different results of which a trial keeps the state.
const MAX_SAMPLES: usize = 2;
/// The pause between repeats. It spreads them over time, to expose code that reads a clock.
const PAUSE: Duration = Duration::from_millis(1);
/// The pause in which work that earlier steps left on other threads can finish.
const LONG_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Trial<G: Game> {
    pub(super) start: Snapshot<G>,
    /// The state to run the last turn from, if the turns before it lead to another.
    pub(super) before: Option<Snapshot<G>>,
    pub(super) plan: Plan,
}

/// All of a trial but its states.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Plan {
    /// The turns that run before the last. They are never reloaded or rolled back.
    pub(super) lead_up: Vec<Turn>,
    pub(super) turn: Turn,
    pub(super) stress: Stress,
    /// Whether it also runs the code that only a host runs.
    pub(super) is_host: bool,
    /// How many times the last turn runs.
    pub(super) repeats: u32,
    /// Whether the repeats stop once two of them differ.
    pub(super) stops_early: bool,
    /// The paths whose writes are noted.
    pub(super) watched: Vec<Path>,
}

pub(super) struct Outcome<G: Game> {
    /// The checksum of each step of the lead-up. It ends early at a step that panics.
    pub(super) lead_up: Vec<Checksum>,
    /// The checksum of each repeat of the last turn, or `None` where it panicked.
    pub(super) repeats: Vec<Option<Checksum>>,
    /// The first few different results.
    pub(super) samples: Vec<Sample<G>>,
}

/// One result of a step.
#[derive(Clone)]
pub(super) struct Sample<G: Game> {
    pub(super) checksum: Checksum,
    pub(super) state: Snapshot<G>,
    pub(super) writes: Vec<Write>,
}

impl<G: Game> Sample<G> {
    pub(super) fn of(simulation: &Simulation<G>, writes: Vec<Write>) -> Self {
        Self { checksum: simulation.checksum(), state: simulation.snapshot().clone(), writes }
    }
}

impl<G: Game> Trial<G> {
    /// Creates a trial that runs each of `turns` once, with no stress.
    ///
    /// # Panics
    /// If there are no turns.
    pub(super) fn plain(start: Snapshot<G>, mut turns: Vec<Turn>) -> Self {
        let (turn, stress) = (turns.pop().expect("a trial has a turn"), Stress::PLAIN);
        let plan = Plan {
            lead_up: turns,
            turn,
            stress,
            is_host: false,
            repeats: 1,
            stops_early: false,
            watched: Vec::new(),
        };
        Self { start, before: None, plan }
    }

    pub(super) fn under(mut self, stress: Stress, repeats: u32) -> Self {
        (self.plan.stress, self.plan.repeats) = (stress, repeats);
        self.plan.is_host = stress == Stress::Hosting;
        self
    }

    pub(super) fn watching(mut self, paths: &[Path]) -> Self {
        self.plan.watched = paths.to_vec();
        self.until_two_results()
    }

    pub(super) fn until_two_results(mut self) -> Self {
        self.plan.stops_early = true;
        self
    }

    /// Runs it in this process.
    pub(super) fn run(&self, new_game: &dyn Fn() -> G) -> Outcome<G> {
        let Plan { lead_up, turn, stress, is_host, repeats, stops_early, watched } = &self.plan;
        let mut variant = Variant::new(*stress, new_game, (*self.start).clone());
        let simulation = &mut variant.simulation;
        let prepare = |simulation: &Simulation<G>, turn| {
            if *is_host {
                simulation.dry_admit(turn);
            }
        };
        let checksums = lead_up.iter().map_while(|turn| {
            prepare(simulation, turn);
            Some(simulation.step(turn.clone()).ok()?.checksum)
        });
        let mut outcome =
            Outcome { lead_up: checksums.collect(), repeats: Vec::new(), samples: Vec::new() };
        let before = self.before.as_ref().unwrap_or(simulation.snapshot()).clone();
        let checksum_before = HashTree::of(&*before).root();
        if *stress == Stress::Paused {
            std::thread::sleep(LONG_PAUSE);
        }
        for repeat in 0..*repeats {
            if repeat > 0 {
                std::thread::sleep(PAUSE);
            }
            // Replacing the state also clears the scratch, which a lead-up is meant to fill.
            if variant.simulation.checksum() != checksum_before {
                variant.simulation.replace((*before).clone());
            }
            prepare(&variant.simulation, turn);
            let result = variant.step(turn, watched).ok();
            let sample = result.map(|writes| Sample::of(&variant.simulation, writes));
            outcome.repeats.push(sample.as_ref().map(|it| it.checksum));
            let is_new = |new: &Sample<G>| {
                outcome.samples.len() < MAX_SAMPLES
                    && outcome.samples.iter().all(|old| old.checksum != new.checksum)
            };
            let sample = sample.filter(is_new);
            outcome.samples.extend(sample);
            if *stops_early && outcome.samples.len() == MAX_SAMPLES {
                break;
            }
        }
        outcome
    }
}
