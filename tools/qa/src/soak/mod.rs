//! Whole matches on the fake network, in virtual time, under seeded faults.
//!
//! One seed picks a [`Plan`]: the scenario, the peers, their links, joins, drops, pauses,
//! corruptions and the loss of the host. One seed in three instead freezes hosts and splits the
//! network. The match is played and recorded, and each [`Checker`] then reads the record. The same
//! seed gives the same match, so a failure replays exactly.
//!
//! A game takes part by implementing [`SoakTarget`], and [`Soak`] runs it.

mod checkers;
mod disruptions;
mod junit;
mod plan;
mod play;
mod record;
mod runner;
#[cfg(test)]
mod tests;
mod trial;
mod troubles;

pub use checkers::Checker;
pub use junit::Junit;
use phalanx_engine::{Frame, Game, HostRng, Planner, Refusal};
pub use plan::Plan;
pub use runner::Soak;
pub use trial::{Finding, Trial};

/// What a soak needs to know of a game. Every answer must follow from the arguments alone.
pub trait SoakTarget: Send + Sync + 'static {
    /// The game.
    type Game: Game;

    /// The rules, for one peer.
    fn game(&self) -> Self::Game;

    /// Picks a match to play.
    fn scenario(&self, rng: &mut HostRng) -> Result<Scenario<Self::Game>, Refusal>;

    /// The host's planners.
    fn planners(&self) -> Vec<Box<dyn Planner<Self::Game>>>;

    /// The bot for a seat, if the game has one.
    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<Self::Game>>>;

    /// The kinds that [`Game::corrupt`] knows. Where one finds nothing to alter, the engine's
    /// `key-counter` is planted in its place.
    fn corruptions(&self) -> &[&'static str];

    /// How many units a world holds, to show how large the matches were.
    fn units(&self, world: &<Self::Game as Game>::World) -> u64;

    /// Something that the player in `seat` might ask for, beside what their bot does.
    fn command(
        &self,
        _world: &<Self::Game as Game>::World,
        _seat: u16,
        _rng: &mut HostRng,
    ) -> Option<<Self::Game as Game>::Command> {
        None
    }
}

/// A match to play. Nobody may win it before its last step.
#[must_use]
pub struct Scenario<G: Game> {
    name: String,
    start: Frame<G>,
    steps: u32,
    max_peers: u32,
}

impl<G: Game> Scenario<G> {
    /// A match from `start`, which is a step 0, for `steps` steps and three to five peers. It is
    /// made to last 30 seconds if it is shorter, so that faults have room.
    pub fn new(name: impl Into<String>, start: Frame<G>, steps: u32) -> Self {
        let steps = steps.max(30 * G::STEPS_PER_SECOND);
        Self { name: name.into(), start, steps, max_peers: 5 }
    }

    /// Changes the most peers, the host included, to a number from 3 to 64. Each peer runs a
    /// simulation of its own, so a large scenario wants few.
    pub fn max_peers(self, peers: u32) -> Self {
        Self { max_peers: peers.clamp(3, 64), ..self }
    }
}
