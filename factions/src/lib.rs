//! The built-in factions, the host's planners and the bot.
//!
//! All of it is written against the public API of `phalanx-sim`, as a mod would be.

#![deny(clippy::float_arithmetic)]

pub mod hunters;
pub mod shapers;

mod bot;
mod decollision;
mod rounds;
mod squad;
mod targeting;

pub use bot::Bot;
pub use decollision::Decollision;
use hunters::Hunters;
use phalanx_engine::Planner;
use phalanx_sim::SpaceWar;
use shapers::Shapers;
pub use targeting::Targeting;

/// The space war with every built-in kind of faction.
pub fn base_game() -> SpaceWar {
    SpaceWar::new().with_faction(Hunters).with_faction(Shapers)
}

/// Every planner that the host of `game` runs: targeting, decollision, and one for each kind
/// of faction.
pub fn host_planners(game: &SpaceWar) -> Vec<Box<dyn Planner<SpaceWar>>> {
    let mut planners = game.faction_planners();
    planners.extend([Box::new(Targeting) as Box<dyn Planner<SpaceWar>>, Box::new(Decollision)]);
    planners
}
