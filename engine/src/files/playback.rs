//! Re-simulating a replay.

use super::chunk::Kind;
use super::{FileError, Problem, Replay, at};
use crate::state::Schema;
use crate::{Checksum, Frame, Game, Simulation, State, Turn, Workers};

/// A replay being played forward, with every step compared to the recording.
pub struct Playback<'a, G: Game> {
    replay: &'a mut Replay<G>,
    simulation: Simulation<G>,
    workers: Workers,
    command_schema: Schema,
    divergence: Option<Divergence>,
}

/// A step whose re-simulation differs from the recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The step.
    pub step: u64,
    /// Its checksum in the file.
    pub recorded: Checksum,
    /// Its checksum here.
    pub simulated: Checksum,
}

impl<'a, G: Game> Playback<'a, G> {
    pub(super) fn new(replay: &'a mut Replay<G>, frame: Frame<G>, workers: Workers) -> Self {
        let simulation = Simulation::new(replay.game.clone(), frame, workers.clone());
        Self { replay, simulation, workers, command_schema: G::Command::schema(), divergence: None }
    }

    /// The match as far as it has been played.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// The first step played that differed. Under older rules nothing is compared.
    pub fn divergence(&self) -> Option<Divergence> {
        self.divergence
    }

    /// Plays the next step. False if there is none.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        if self.simulation.snapshot().step() >= self.replay.info.last_step {
            return Ok(false);
        }
        let path = self.replay.path.clone();
        at(&path, || self.play_step()).map(|()| true)
    }

    fn play_step(&mut self) -> Result<(), Problem> {
        let older = self.replay.has_older_rules();
        let Replay { game, file, header, info, .. } = &mut *self.replay;
        let chunk = file.require(Kind::Step)?;
        let (mut turn, recorded): (Turn, Checksum) = chunk.decode()?;
        let step = turn.step;
        header.upgrade(&self.command_schema, turn.commands.iter_mut().map(|c| &mut c.command));
        let simulated = self.simulation.step(turn).map_err(|error| chunk.damaged(error))?.checksum;
        if simulated != recorded && !older {
            self.divergence.get_or_insert(Divergence { step, recorded, simulated });
        }
        if info.keyframes.binary_search(&step).is_ok() {
            let keyframe = file.require(Kind::Keyframe)?;
            if older {
                let frame = header.frame(game, &keyframe)?;
                self.simulation = Simulation::new(game.clone(), frame, self.workers.clone());
            }
        }
        Ok(())
    }
}
