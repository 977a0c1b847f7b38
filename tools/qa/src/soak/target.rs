//! What a game supplies to a soak test.

use phalanx_engine::{Frame, Game, HostRng, Planner, Refusal};

/// The seconds that a match must last to have time for late joins, outages and disruptions.
pub(super) const MIN_OUTAGE_PLAN_S: u32 = 30;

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
    fn planners(&self) -> Vec<Box<dyn Planner<Self::Game>>> {
        Vec::new()
    }

    /// The bot for a seat, if the game has one. A game has a bot for every seat, or for none.
    fn bot(&self, _seat: u16) -> Option<Box<dyn Planner<Self::Game>>> {
        None
    }

    /// The kinds of corruption that [`Game::corrupt`] supports. The engine's `key-counter`
    /// corruption is always used too, and replaces a kind that finds nothing to alter.
    fn corruptions(&self) -> &[&'static str] {
        &[]
    }

    /// How many units a world holds, to show how large the matches were.
    fn units(&self, _world: &<Self::Game as Game>::World) -> u64 {
        0
    }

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

/// A match to play.
#[must_use]
pub struct Scenario<G: Game> {
    pub(super) name: String,
    pub(super) start: Frame<G>,
    pub(super) steps: u32,
    pub(super) max_peers: u32,
}

impl<G: Game> Scenario<G> {
    /// Creates a match that begins at `start`, which must be at step 0, and runs with three to
    /// five peers until it is won, or for `steps` steps. That limit is raised to at least 30
    /// seconds, so that there is time for outages.
    pub fn new(name: impl Into<String>, start: Frame<G>, steps: u32) -> Self {
        let steps = steps.max(MIN_OUTAGE_PLAN_S * G::STEPS_PER_SECOND);
        Self { name: name.into(), start, steps, max_peers: 5 }
    }

    /// Sets the most peers, the host included, to a number from 3 to 64. Each peer runs its own
    /// simulation, so a large scenario should have few.
    pub fn max_peers(self, peers: u32) -> Self {
        Self { max_peers: peers.clamp(3, 64), ..self }
    }
}
