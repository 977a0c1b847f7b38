//! What the base game's ships do beside moving and firing. Each is a [`Behaviour`], which any
//! ship type can name.
//!
//! [`Behaviour`]: phalanx_sim::Behaviour

mod aura;
mod barrage;
mod boost;
mod bounty;
mod decay;
mod jump;
mod mine;
mod split;
mod strike;
mod subvert;

pub(crate) use jump::Jump;
use phalanx_engine::Refusal;
use phalanx_engine::math::Fx;
use phalanx_sim::{ShipType, SpaceWar, within};

/// The most ships that one use of a behaviour can reach.
const MAX_SHIPS: u16 = 1_000;

pub(crate) fn add_to(game: SpaceWar) -> SpaceWar {
    game.with_behaviour(aura::Aura)
        .with_behaviour(barrage::Barrage)
        .with_behaviour(boost::Booster)
        .with_behaviour(bounty::Bounty)
        .with_behaviour(decay::Decay)
        .with_behaviour(Jump)
        .with_behaviour(mine::Mine)
        .with_behaviour(split::Split)
        .with_behaviour(strike::Strike)
        .with_behaviour(subvert::Subvert)
}

/// Rejects a required setting that was left at its empty default.
fn require(key: &str, is_given: bool) -> Result<(), Refusal> {
    if is_given {
        Ok(())
    } else {
        Err(Refusal::invalid(format!("its `settings` must give `{key}`")))
    }
}

/// Rejects a radius or a ship count that is missing or out of range.
fn check_reach(radius: Fx, ships: u16) -> Result<(), Refusal> {
    require("radius", radius != Fx::ZERO)?;
    require("ships", ships > 0)?;
    within("radius", radius, ShipType::DISTANCE)?;
    within("ships", ships, 1..=MAX_SHIPS)
}
