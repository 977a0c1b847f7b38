//! The built-in factions and behaviours, the host's planners and the bot.
//!
//! All of it is written against the public API of `phalanx-sim`, as a mod would be. What the
//! factions share is public too: [`roster`], [`brood`], [`fireteams`], [`squad`],
//! [`garrison`], [`landmarks`], [`minor`] and [`widgets`].

#![deny(clippy::float_arithmetic)]

pub mod besiegers;
pub mod blight;
pub mod brood;
pub mod convoys;
pub mod dominion;
pub mod fireteams;
pub mod freehold;
pub mod garrison;
pub mod hunters;
pub mod landmarks;
pub mod minor;
pub mod relics;
pub mod roster;
pub mod shapers;
pub mod squad;
pub mod wardens;
pub mod widgets;

mod behaviours;
mod bot;
mod decollision;
mod notifications;
mod rounds;
mod targeting;

pub use bot::{Bot, Style};
pub use decollision::Decollision;
pub use notifications::notifications;
use phalanx_engine::Planner;
use phalanx_sim::SpaceWar;
pub use targeting::Targeting;

/// The space war with every built-in kind of faction, and every built-in behaviour.
pub fn base_game() -> SpaceWar {
    let game = SpaceWar::new()
        .with_faction(besiegers::Besiegers)
        .with_faction(blight::Blight)
        .with_faction(convoys::Convoys)
        .with_faction(dominion::Dominion)
        .with_faction(freehold::Freehold)
        .with_faction(hunters::Hunters)
        .with_faction(relics::Relics)
        .with_faction(shapers::Shapers)
        .with_faction(wardens::Wardens);
    behaviours::add_to(game)
}

/// Every planner that the host of `game` runs: targeting, decollision, and one for each kind
/// of faction.
pub fn host_planners(game: &SpaceWar) -> Vec<Box<dyn Planner<SpaceWar>>> {
    let mut planners = game.faction_planners();
    planners.extend([Box::new(Targeting) as Box<dyn Planner<SpaceWar>>, Box::new(Decollision)]);
    planners
}
