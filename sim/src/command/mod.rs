//! The space war's commands. Each is checked first, and then applied whole or not at all.

mod block;
pub(crate) mod create;
mod formation;
pub(crate) mod orders;

pub use block::Block;
pub use create::{NewFaction, NewPlanet};
pub use orders::{Order, Volley};
use phalanx_engine::math::Vec2;
use phalanx_engine::state::Dynamic;
use phalanx_engine::{CommandCtx, Origin, Refusal, State};

use crate::faction::AnyFaction;
use crate::limits::{MAX_SHIPS, MAX_WORMHOLES, check_count};
use crate::world::missing;
use crate::{FactionKey, PlanetKey, ShipSet, SpaceWar, World};

/// A change to the world from outside the tick.
///
/// A player may give only [`Order`](Self::Order), for their own faction. The rest come from the
/// host's planners or from a stage's request.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// Orders ships at one planet. Those that have died or left since are passed over.
    Order {
        /// Whose they are.
        faction: FactionKey,
        /// Where they are.
        planet: PlanetKey,
        /// Which.
        ships: ShipSet,
        /// What they are to do.
        order: Order,
    },
    /// Puts guns on targets, and leaves their ships' orders as they are.
    Focus {
        /// Where.
        planet: PlanetKey,
        /// Who fires at what.
        volleys: Vec<Volley>,
    },
    /// Moves those of some ships that are still idle into formation.
    Park {
        /// Where they are.
        planet: PlanetKey,
        /// Which.
        ships: ShipSet,
        /// The formation's centre.
        at: Vec2,
    },
    /// Creates ships.
    Spawn {
        /// Whose they are.
        faction: FactionKey,
        /// Where.
        planet: PlanetKey,
        /// What, and how many.
        block: Block,
    },
    /// Creates a planet, with its wormholes and its garrison.
    CreatePlanet(NewPlanet),
    /// Creates a faction.
    CreateFaction(NewFaction),
    /// One of a faction's own [commands](crate::Faction::Command).
    Own {
        /// The faction that carries it out.
        faction: FactionKey,
        /// The command.
        payload: Dynamic,
    },
}

pub(crate) fn check_rights(
    world: &World,
    origin: Origin,
    command: &Command,
) -> Result<(), Refusal> {
    let Origin::Seat(seat) = origin else { return Ok(()) };
    let own = world.seats().nth(seat.into()).map(|faction| faction.key());
    match command {
        Command::Order { faction, .. } if Some(*faction) == own => Ok(()),
        Command::Order { faction, .. } => Err(Refusal::new(format!("{faction} is not yours"))),
        _ => Err(Refusal::new("a player can only give orders to ships")),
    }
}

pub(crate) fn keys_needed(
    game: &SpaceWar,
    world: &World,
    command: &Command,
) -> Result<u32, Refusal> {
    let keys = match command {
        Command::Order { .. } | Command::Focus { .. } | Command::Park { .. } => 0,
        Command::Spawn { block, .. } => block.count,
        Command::CreatePlanet(new) => new.keys_needed(),
        Command::CreateFaction(_) => 1,
        Command::Own { faction, payload } => {
            code_of(game, world, *faction)?.keys_needed(world, payload)?
        }
    };
    // A grant is spent even if its command then fails, so a wild count must not get one.
    check_count("keys for one command", keys.into(), MAX_SHIPS + MAX_WORMHOLES).map(|()| keys)
}

pub(crate) fn execute(
    game: &SpaceWar,
    cx: &mut CommandCtx,
    world: &mut World,
    command: Command,
) -> Result<(), Refusal> {
    match command {
        Command::Order { faction, planet, ships, order } => {
            orders::give(world, faction, planet, &ships, order)
        }
        Command::Focus { planet, volleys } => orders::focus(world, planet, &volleys),
        Command::Park { planet, ships, at } => orders::park(world, planet, &ships, at),
        Command::Spawn { faction, planet, block } => {
            create::ships(cx, world, faction, planet, &block).map(drop)
        }
        Command::CreatePlanet(new) => create::planet(cx, world, &new).map(drop),
        Command::CreateFaction(new) => create::faction(game, cx, world, &new).map(drop),
        Command::Own { faction, payload } => {
            code_of(game, world, faction)?.execute(game, cx, world, faction, &payload)
        }
    }
}

fn code_of<'a>(
    game: &'a SpaceWar,
    world: &World,
    key: FactionKey,
) -> Result<&'a dyn AnyFaction, Refusal> {
    let faction = world.faction(key).ok_or_else(|| missing(key))?;
    game.kind(faction.kind())?.ok_or_else(|| Refusal::new("a player has no commands of its own"))
}
