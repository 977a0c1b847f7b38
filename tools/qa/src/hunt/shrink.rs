//! Shrinks the world of a short replay to the few units that its bug needs.

use std::path::Path;

use phalanx_engine::files::{Excerpt, FileError, Note};
use phalanx_engine::{Game, Snapshot, Turn};

use super::experiment::{CONTROL_REPEATS, Suspect};
use super::open_replay::OpenReplay;
use super::shapes::{Shapes, differences_beyond, shape_of, shapes_of};
use super::trial::{Sample, Trial};
use super::{Finding, Hunt, Stress};

/// The most smaller worlds that are tried. A bug that needs most of the units would take many more.
const MAX_ATTEMPTS: u32 = 400;
/// How many processes are compared, for a bug that depends on the process.
const PROCESSES: usize = 4;

/// How many units a replay had before it was shrunk, and how many it has now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shrunk {
    /// The units before.
    pub from: usize,
    /// The units now.
    pub to: usize,
}

/// Tells whether a world still has the bug.
struct Oracle<'o, 'a, G: Game> {
    open: &'o OpenReplay<'a, G>,
    lead_up: Vec<Turn>,
    turn: Turn,
    stress: Stress,
    shape: String,
}

impl<G: Game> Hunt<'_, G> {
    /// Rewrites a replay from [`minimise`](Self::minimise) with as few units as still show the
    /// finding's bug. It removes ever smaller runs of units with [`Game::retain_units`].
    ///
    /// Returns `None`, and leaves the file as it is, if the bug does not reproduce from it.
    pub fn shrink(&self, finding: &Finding, file: &Path) -> Result<Option<Shrunk>, FileError> {
        let mut open = OpenReplay::open(self, file)?;
        let Some((evidence, difference)) = finding.evidence.first().zip(finding.difference())
        else {
            return Ok(None);
        };
        let mut start = Snapshot::new(open.replay.keyframe(open.replay.info().first_step)?);
        let lead_up = open.turns(start.step() + 1..=finding.step - 1)?;
        let (turn, shape) = (open.turn(finding.step)?, shape_of(&difference.path));
        let oracle = Oracle { open: &open, lead_up, turn, stress: evidence.stress, shape };
        if !oracle.fails(&start)? {
            return Ok(None);
        }

        let (game, mut from) = ((self.new_game)(), 0);
        drop(start.with_units(&game, |_| {
            from += 1;
            true
        }));
        let (mut units, mut run, mut attempts) = (from, from, 0);
        while run > 0 && attempts < MAX_ATTEMPTS {
            let mut first = 0;
            while first < units && attempts < MAX_ATTEMPTS {
                let removed = first..units.min(first + run);
                attempts += 1;
                match start.with_units(&game, |unit| !removed.contains(&unit)).map(Snapshot::new) {
                    Ok(smaller) if oracle.fails(&smaller)? => {
                        (start, units) = (smaller, units - removed.len())
                    }
                    _ => first = removed.end,
                }
            }
            run = if run == 1 { 0 } else { run.div_ceil(2) };
        }

        let turns = Vec::from_iter(oracle.lead_up.iter().chain([&oracle.turn]).cloned());
        let outcome = open.run(&Trial::plain(start.clone(), turns.clone()))?;
        let checksums = outcome.lead_up.into_iter().chain(outcome.repeats.into_iter().flatten());
        let mut replay = Excerpt::new(start);
        replay.steps.extend(turns.into_iter().zip(checksums));
        replay.notes.push(Note::Suspect { step: finding.step });
        drop(open);
        replay.write(file).map(|()| Some(Shrunk { from, to: units }))
    }
}

impl<G: Game> Oracle<'_, '_, G> {
    /// Whether the stress still changes the same field, in a match that starts from this state.
    fn fails(&self, start: &Snapshot<G>) -> Result<bool, FileError> {
        let (start, lead_up, turn) = (start.clone(), self.lead_up.clone(), self.turn.clone());
        let Some(before) = self.open.state_after(start.clone(), lead_up.clone())? else {
            return Ok(false);
        };
        let suspect = Suspect { start, lead_up, before, turn, known: Shapes::new() };
        let cold = suspect.cold();
        let trials = match self.stress {
            Stress::Repeated | Stress::RolledBack => {
                vec![cold.under(Stress::PLAIN, CONTROL_REPEATS)]
            }
            Stress::NewProcess => vec![cold; PROCESSES],
            Stress::Reloaded | Stress::NewThreads | Stress::ColdStart => vec![cold, suspect.warm()],
            Stress::Paused => vec![cold, suspect.warm().under(Stress::Paused, 1)],
            other => vec![cold, suspect.cold().under(other, other.repeats())],
        };
        let mut samples: Vec<Sample<G>> = Vec::new();
        for trial in trials {
            samples.extend(self.open.run(&trial.until_two_results())?.samples);
        }
        Ok(samples.iter().filter(|it| it.checksum != samples[0].checksum).any(|other| {
            let found = differences_beyond(&Shapes::new(), &samples[0].state, &other.state);
            shapes_of(&found).contains(&self.shape)
        }))
    }
}
