//! Putting a faction's kit on its home planet.

use phalanx_engine::math::Fx;
use phalanx_engine::{CommandCtx, Refusal};

use crate::world::Group;
use crate::{FactionKey, World, create};

pub(crate) fn deploy(
    cx: &mut CommandCtx,
    world: &mut World,
    faction: FactionKey,
) -> Result<(), Refusal> {
    world.slot_of(faction).and_then(|_| world.check_reserve(faction))?;
    let state = &world.factions[faction];
    let (Some(planet), kit) = (state.home, state.reserve.clone()) else { return Ok(()) };
    let keys = create::ships(cx, world, faction, planet, &kit)?;
    world.faction_at(faction).reserve.clear();

    let home = world.planet(planet).expect("ships were just created there");
    let ships = keys.into_iter().filter_map(|key| home.ship(key));
    let (flagships, others): (Vec<_>, Vec<_>) = ships.partition(|ship| ship.fleet().is_some());
    let fighters = others
        .into_iter()
        .filter(|ship| ship.ship_type().speed > Fx::ZERO && ship.ship_type().weapon.is_some());
    let rows = fighters.map(|ship| ship.row as u32).collect();
    if let Some(fleet) = flagships.first().and_then(|flagship| flagship.fleet()) {
        world.enlist(&Group { planet, rows }, fleet);
    }
    Ok(())
}
