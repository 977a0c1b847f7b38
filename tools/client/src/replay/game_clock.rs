//! Converts between a recording's steps, which count on during a pause, and game time.

use phalanx_engine::files::{FileError, Replay};
use phalanx_engine::{GameCommand, Turn};
use phalanx_sim::SpaceWar;

#[derive(Clone, Default)]
pub(super) struct GameClock {
    first_step: u64,
    /// The tick of each step, from the first on.
    ticks: Vec<u64>,
}

impl GameClock {
    /// Finds the pauses from the recorded commands, which needs no simulation.
    pub(super) fn read(replay: &mut Replay<SpaceWar>) -> Result<Self, FileError> {
        let (first_step, last_step) = (replay.info().first_step, replay.info().last_step);
        let first = replay.keyframe(first_step)?;
        let (mut ticks, mut tick, mut is_paused) =
            (vec![first.tick()], first.tick(), first.is_paused());
        for step in first_step + 1..=last_step {
            is_paused = pauses(&replay.turn(step)?).unwrap_or(is_paused);
            tick = tick.saturating_add((!is_paused).into());
            ticks.push(tick);
        }
        Ok(Self { first_step, ticks })
    }

    /// The game time at a step. A step outside the recording counts as the nearest end.
    pub(super) fn tick_at(&self, step: u64) -> u64 {
        let place = usize::try_from(step.saturating_sub(self.first_step)).unwrap_or(usize::MAX);
        self.ticks.get(place).or(self.ticks.last()).copied().unwrap_or(0)
    }

    /// The first step that has reached this game time, or else the last step.
    pub(super) fn step_at(&self, tick: u64) -> u64 {
        let place = self.ticks.partition_point(|&it| it < tick);
        self.first_step + place.min(self.ticks.len().saturating_sub(1)) as u64
    }
}

/// Whether the match is paused after this turn, if the turn decides that.
fn pauses(turn: &Turn) -> Option<bool> {
    turn.commands.iter().rev().find_map(|entry| match entry.command {
        GameCommand::Pause => Some(true),
        GameCommand::Resume => Some(false),
        _ => None,
    })
}
