//! Re-simulating a replay.

use super::{FileError, Problem, Replay};
use crate::{Checksum, Frame, Game, Simulation, Turn, Workers};

/// Plays a replay forward, and compares every step's checksum with the recording. If the simulation
/// has diverged when it reaches a keyframe, it is reset to that keyframe.
pub struct Playback<'a, G: Game> {
    replay: &'a mut Replay<G>,
    simulation: Simulation<G>,
    divergence: Option<Divergence>,
    last_turn: Option<Turn>,
}

/// A step whose re-simulation differs from the recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The step.
    pub step: u64,
    /// Its checksum in the file.
    pub recorded: Checksum,
    /// The checksum that re-simulating the step produced.
    pub simulated: Checksum,
}

impl<'a, G: Game> Playback<'a, G> {
    fn new(replay: &'a mut Replay<G>, frame: Frame<G>, workers: Workers) -> Self {
        let simulation = Simulation::new(replay.game.clone(), frame, workers);
        Self { replay, simulation, divergence: None, last_turn: None }
    }

    /// The match as far as it has been played.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// The first step played whose checksum differed from the recording. It is always `None` for a
    /// replay that was recorded under older rules.
    pub fn divergence(&self) -> Option<Divergence> {
        self.divergence
    }

    /// The turn that it played last.
    pub fn last_turn(&self) -> Option<&Turn> {
        self.last_turn.as_ref()
    }

    /// Plays the next step. False if there is none.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        let step = self.simulation.snapshot().step() + 1;
        let Some(recorded) = self.replay.recorded(step).map(|recorded| recorded.checksum) else {
            return Ok(false);
        };
        let stepped = self.simulation.step(self.replay.turn(step)?);
        let stepped = stepped.map_err(|error| self.replay.fault(Problem::Step(error)))?;
        let simulated = stepped.checksum;
        self.last_turn = Some(stepped.turn);
        if simulated == recorded {
            return Ok(true);
        }
        if !self.replay.has_older_rules() {
            self.divergence.get_or_insert(Divergence { step, recorded, simulated });
        }
        if self.replay.info().keyframes.binary_search(&step).is_ok() {
            self.simulation.replace(self.replay.keyframe(step)?);
        }
        Ok(true)
    }
}

impl<G: Game> Replay<G> {
    /// Starts playback from the last keyframe that is not after `step`.
    pub fn play_near(&mut self, step: u64, workers: Workers) -> Result<Playback<'_, G>, FileError> {
        let frame = self.keyframe(step)?;
        Ok(Playback::new(self, frame, workers))
    }

    /// Plays up to `step`, by way of the nearest keyframe.
    pub fn seek(&mut self, step: u64, workers: Workers) -> Result<Playback<'_, G>, FileError> {
        let mut playback = self.play_near(step, workers)?;
        while playback.simulation().snapshot().step() < step && playback.advance()? {}
        Ok(playback)
    }
}
