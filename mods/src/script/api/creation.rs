//! Script functions that create entities, and so need new keys. Only a command is granted keys, so
//! in other hooks these functions request a command.

use phalanx_engine::math::Vec2;
use phalanx_sim::limits::{MAX_RICHNESS, PLANET_RADIUS, check_name};
use phalanx_sim::{Block, Command, NewFaction, NewPlanet, PlanetKey, within};
use rhai::Map;

use super::function::{Function, function, message_of, ship_type};
use crate::script::args::{Args, FromScript, Outcome};
use crate::script::call::{Call, ScriptEffect};
use crate::script::hooks::{CHECK_OPERATIONS, COMMAND, PLAN, STAGE, SYNCED};
use crate::script::meter::{ErrorMessage, charge};

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("spawn(planet, type, count, options?)", SYNCED | PLAN, "Creates ships in ranks. In a command it returns their group at once. In other hooks the ships appear in a later turn. The options are `at` (a point), `faction`, `asleep`, `advance` (an offset to attack-move by), `abreast` and `spacing`. A ship hook can only spawn at its own planet.", spawn),
    function("create_planet(name, options?)", STAGE | COMMAND | PLAN, "Creates a planet. In a command it returns the planet at once. The options are `links` (the planets that it has wormholes to), `owner`, `ships` (a map of types to counts, for its owner or else `me`), `position`, `radius`, `richness` and `drift`.", create_planet),
    function("create_faction(name, kind, options?)", STAGE | COMMAND | PLAN, "Creates a faction. In a command it returns the faction at once. Its `found` does not run. The options are `team`, `steered` and `neutral`.", create_faction),
    function("move_wormhole(planet, from, to)", STAGE | PLAN, "Makes the wormhole from `planet` to `from` lead to `to`.", move_wormhole),
];

fn checked(call: &Call<'_>, block: Block) -> Result<Block, ErrorMessage> {
    let (_, ship_type) = ship_type(call, &block.ship)?;
    // A flagship costs more, because it creates a fleet too.
    charge(20 + u64::from(block.count) * if ship_type.flagship.is_some() { 100 } else { 1 })?;
    block.check(ship_type).map(|()| block).map_err(message_of)
}

fn spawn(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let options = args.options(3, &["at", "faction", "asleep", "advance", "abreast", "spacing"])?;
    let planet: PlanetKey = args.get(0)?;
    if call.context.planet().is_some_and(|own| own != planet) {
        return Err("a ship hook can only spawn at its own planet".into());
    }
    charge(40 + call.world()?.planets().len() / 8 + call.planet(planet)?.ships().len() / 64)?;
    let at = options.get("at")?.unwrap_or(Vec2::ZERO);
    let mut block = Block::new(args.get::<String>(1)?, args.get(2)?, at);
    (block.advance, block.asleep) = (options.get("advance")?, options.get("asleep")? == Some(true));
    (block.abreast, block.spacing) = (options.get("abreast")?, options.get("spacing")?);
    let faction = options.get("faction")?.unwrap_or(call.me());
    call.perform(ScriptEffect::Command(Command::Spawn {
        faction,
        planet,
        blocks: vec![checked(call, block)?],
    }))
}

fn create_planet(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let keys = ["links", "owner", "ships", "position", "radius", "richness", "drift"];
    let (options, mut new) = (args.options(1, &keys)?, NewPlanet::new(args.get::<String>(0)?));
    new.links = options.get("links")?.unwrap_or_default();
    // Finding the new planet a position on the map takes several passes over all planets.
    charge(500 + 2 * call.world()?.planets().len() + 40 * new.links.len())?;
    (new.owner, new.at) = (options.get("owner")?.flatten(), options.get("position")?);
    (new.radius, new.drift_seconds) = (options.get("radius")?, options.get("drift")?);
    new.richness = options.get("richness")?.unwrap_or(new.richness);
    check_name(&new.name)
        .and(within("richness", new.richness, 0..=MAX_RICHNESS))
        .map_err(message_of)?;
    new.radius
        .iter()
        .try_for_each(|&it| within("radius", it, PLANET_RADIUS))
        .map_err(message_of)?;
    let faction = new.owner.unwrap_or(call.me());
    for (name, count) in options.get::<Map>("ships")?.unwrap_or_default() {
        let block = Block::new(name.as_str(), u32::convert(&name, &count)?, Vec2::ZERO);
        new = new.with_ships(faction, checked(call, block)?);
    }
    call.perform(ScriptEffect::Command(Command::CreatePlanet(new)))
}

fn create_faction(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let options = args.options(2, &["team", "steered", "neutral"])?;
    let mut new = NewFaction::new(args.get::<String>(0)?, args.get::<String>(1)?);
    (new.team, new.steered) =
        (options.get("team")?.flatten(), options.get("steered")? != Some(false));
    new.neutral = options.get("neutral")? == Some(true);
    check_name(&new.name).and(check_name(&new.kind)).map_err(message_of)?;
    // The charge includes running the `check` hook of the new faction's kind.
    charge(500 + CHECK_OPERATIONS)?;
    call.perform(ScriptEffect::Command(Command::CreateFaction(new)))
}

fn move_wormhole(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (planet, from, to): (_, PlanetKey, _) = (args.get(0)?, args.get(1)?, args.get(2)?);
    charge(500 + 2 * call.route_cost()? as u64 + call.world()?.ship_count() / 64)?;
    let gate = call.planet(planet)?.gates().iter().find(|gate| gate.to == from);
    let wormhole = gate.ok_or("no wormhole joins those two")?.wormhole;
    call.perform(ScriptEffect::Command(Command::MoveWormhole { planet, wormhole, to }))
}
