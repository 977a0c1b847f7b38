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
mod outages;
mod plan;
mod play;
mod record;
mod runner;
#[cfg(test)]
mod tests;
mod trial;

pub use checkers::Checker;
pub use junit::Junit;
use phalanx_engine::{Frame, Game, HostRng, Planner, Refusal};
pub use plan::Plan;
pub use runner::Soak;
pub use trial::{Finding, Trial};

/// The interface that a game implements for soak tests. Every result must depend only on the
/// arguments.
pub trait SoakTarget: Send + Sync + 'static {
    /// The game.
    type Game: Game;

    /// Creates the game's rules for one peer.
    fn game(&self) -> Self::Game;

    /// Picks a match to play.
    fn scenario(&self, rng: &mut HostRng) -> Result<Scenario<Self::Game>, Refusal>;

    /// The host's planners.
    fn planners(&self) -> Vec<Box<dyn Planner<Self::Game>>>;

    /// The bot for a seat, if the game has one.
    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<Self::Game>>>;

    /// The kinds of corruption that [`Game::corrupt`] supports. If one finds nothing to alter, the
    /// engine's `key-counter` corruption is injected instead.
    fn corruptions(&self) -> &[&'static str];

    /// How many units a world holds, to show how large the matches were.
    fn units(&self, world: &<Self::Game as Game>::World) -> u64;

    /// Picks a command that the player in `seat` might issue, in addition to their bot's commands.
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
    /// Creates a match that begins at `start`, which must be at step 0, and runs for `steps` steps
    /// with three to five peers. A shorter match is extended to 30 seconds, so that there is time
    /// for faults.
    pub fn new(name: impl Into<String>, start: Frame<G>, steps: u32) -> Self {
        let steps = steps.max(30 * G::STEPS_PER_SECOND);
        Self { name: name.into(), start, steps, max_peers: 5 }
    }

    /// Sets the most peers, the host included, to a number from 3 to 64. Each peer runs its own
    /// simulation, so a large scenario should have few.
    pub fn max_peers(self, peers: u32) -> Self {
        Self { max_peers: peers.clamp(3, 64), ..self }
    }
}
