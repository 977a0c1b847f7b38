//! The space war's commands. Each is checked first, and then applied whole or not at all.

pub(crate) mod deploy;
mod launch;
pub(crate) mod new_faction;
mod reload;

pub use launch::Launch;
pub use new_faction::NewFaction;
use phalanx_engine::math::Vec2;
use phalanx_engine::state::Dynamic;
use phalanx_engine::{CommandCtx, Origin, Refusal, State};
pub use reload::Reload;

use crate::faction::AnyFaction;
use crate::interface::choice;
use crate::limits::{MAX_SHIPS, MAX_WORMHOLES, check_count};
use crate::orders::{self, steering};
use crate::world::{missing, wormholes};
use crate::{
    Action, Block, Choice, FactionKey, NewPlanet, Order, PlanetKey, Selection, ShipSet, SpaceWar,
    Volley, World, WormholeKey, create,
};

/// A change to the world from outside the tick.
///
/// A player may give only [`Order`](Self::Order), [`Act`](Self::Act) and
/// [`Choose`](Self::Choose), for their own faction.
/// The rest come from the host's planners or from a request.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// A compact form of the most common action: one order, to ships at one planet.
    Order {
        /// Whose they are.
        faction: FactionKey,
        /// Where they are.
        planet: PlanetKey,
        /// The ships to give the order to.
        ships: ShipSet,
        /// What they are to do.
        order: Order,
    },
    /// Carries out an action for a faction.
    Act {
        /// The faction that acts.
        faction: FactionKey,
        /// The action.
        action: Action,
    },
    /// Assigns targets to ships' weapons, without changing the ships' orders.
    Focus {
        /// The planet that the ships are at.
        planet: PlanetKey,
        /// Who fires at what.
        volleys: Vec<Volley>,
    },
    /// Gives ships an attack-move into formation. Any that are no longer idle are skipped.
    Park {
        /// Where they are.
        planet: PlanetKey,
        /// The ships to move.
        ships: ShipSet,
        /// The formation's centre.
        at: Vec2,
    },
    /// Creates ships.
    Spawn {
        /// Whose they are.
        faction: FactionKey,
        /// The planet to create them at.
        planet: PlanetKey,
        /// The ships to create.
        blocks: Vec<Block>,
    },
    /// Creates the ships that a factory has made.
    Launch(Launch),
    /// Creates the starting ships that were held in reserve for a seat.
    Deploy(FactionKey),
    /// Makes one of a planet's wormholes lead somewhere else.
    MoveWormhole {
        /// The planet that keeps its end.
        planet: PlanetKey,
        /// The wormhole.
        wormhole: WormholeKey,
        /// Where its other end goes.
        to: PlanetKey,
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
    /// Changes the rules, as when a mod has been edited.
    Reload(Reload),
    /// Presses a button on a panel or a dialog.
    Choose {
        /// The faction whose player presses it.
        faction: FactionKey,
        /// The button, and any target.
        choice: Choice,
    },
}

pub(crate) fn check_rights(
    world: &World,
    origin: Origin,
    command: &Command,
) -> Result<(), Refusal> {
    let Origin::Seat(seat) = origin else { return Ok(()) };
    let own = world.seats().nth(seat.into());
    match command {
        Command::Order { faction, .. }
        | Command::Act { faction, .. }
        | Command::Choose { faction, .. } => match own {
            Some(own) if own.has_resigned() => {
                Err(Refusal::not_permitted(format!("{} has resigned", own.name())))
            }
            Some(own) if own.key() == *faction => Ok(()),
            _ => Err(Refusal::not_permitted(format!("{faction} is not yours"))),
        },
        _ => Err(Refusal::not_permitted(
            "a player can only give orders, and act for their own faction",
        )),
    }
}

pub(crate) fn keys_needed(
    game: &SpaceWar,
    world: &World,
    command: &Command,
) -> Result<u32, Refusal> {
    let keys = match command {
        Command::Order { .. }
        | Command::Focus { .. }
        | Command::Park { .. }
        | Command::MoveWormhole { .. }
        | Command::Reload(_) => 0,
        Command::Act { action, .. } => action.keys_needed(world),
        Command::Spawn { blocks, .. } => keys_for_blocks(world, blocks)?,
        Command::Launch(launch) => launch.keys_needed(),
        Command::Deploy(faction) => {
            world.slot_of(*faction)?;
            keys_for_blocks(world, &world.factions[*faction].reserve)?
        }
        Command::CreatePlanet(new) => new.keys_needed(&world.rules),
        Command::CreateFaction(_) => 1,
        Command::Choose { faction, choice } => {
            world.offer(*faction, choice)?;
            world.check_button(*faction, &choice.button)?;
            code_of(&game.running(world), world, choice.owner)?.keys_for_choice(world, choice)
        }
        Command::Own { faction, payload } => {
            code_of(&game.running(world), world, *faction)?.keys_needed(world, *faction, payload)?
        }
    };
    // Granted keys are used up even if the command then fails, so an absurd count is refused here.
    check_count("keys for one command", keys.into(), MAX_SHIPS + MAX_WORMHOLES).map(|()| keys)
}

/// Checks the ship limit before any keys are granted. Ships that spawn others make requests on
/// every tick, and in a full match the failed requests would soon use up every key.
fn keys_for_blocks(world: &World, blocks: &[Block]) -> Result<u32, Refusal> {
    let ships: u64 = blocks.iter().map(|block| u64::from(block.count)).sum();
    check_count("ships", world.ship_count() + ships, MAX_SHIPS)?;
    Ok(Block::keys_needed(&world.rules, blocks))
}

pub(crate) fn execute(
    game: &SpaceWar,
    cx: &mut CommandCtx,
    world: &mut World,
    command: Command,
) -> Result<(), Refusal> {
    match command {
        Command::Order { faction, planet, ships, order } => {
            orders::give(world, faction, &Selection::Ships(planet, ships), &[order], false)
        }
        Command::Act { faction, action } => action.execute(cx, world, faction),
        Command::Focus { planet, volleys } => steering::focus(world, planet, &volleys),
        Command::Park { planet, ships, at } => steering::park(world, planet, &ships, at),
        Command::Spawn { faction, planet, blocks } => {
            create::ships(cx, world, faction, planet, &blocks).map(drop)
        }
        Command::Launch(launch) => launch.execute(cx, world),
        Command::Deploy(faction) => deploy::deploy(cx, world, faction),
        Command::MoveWormhole { planet, wormhole, to } => {
            wormholes::redirect(world, planet, wormhole, to)
        }
        Command::CreatePlanet(new) => create::planet(cx, world, &new).map(drop),
        Command::CreateFaction(new) => {
            new_faction::create(&game.running(world), cx, world, &new).map(drop)
        }
        Command::Own { faction, payload } => {
            let game = &*game.running(world);
            code_of(game, world, faction)?.execute(game, cx, world, faction, &payload)
        }
        Command::Choose { faction, choice } => {
            let game = &*game.running(world);
            choice::execute(game, code_of(game, world, choice.owner)?, cx, world, faction, &choice)
        }
        Command::Reload(reload) => reload.applied(game, world).map(|new| *world = new),
    }
}

fn code_of<'a>(
    game: &'a SpaceWar,
    world: &World,
    key: FactionKey,
) -> Result<&'a dyn AnyFaction, Refusal> {
    let faction = world.faction(key).ok_or_else(|| missing(key))?;
    game.kind(faction.kind())?
        .ok_or_else(|| Refusal::invalid("a player's faction defines no commands of its own"))
}
