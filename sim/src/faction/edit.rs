//! The changes that a faction's code can make to the world, from a stage, a hook or a command.

use phalanx_engine::Refusal;
use phalanx_engine::state::Dynamic;

use crate::world::marks;
use crate::{Faction, FactionKey, PlanetKey, ShipKey, World};

pub(crate) fn set_field(
    world: &mut World,
    planet: PlanetKey,
    ship: ShipKey,
    field: &str,
    value: i32,
) -> Result<(), Refusal> {
    if marks::is_reserved(field) {
        return Err(Refusal::not_permitted(format!(
            "the ship field {field:?} is reserved by the game"
        )));
    }
    let (planet, row) = world.locate(planet, ship)?;
    world.planet_at(planet).ships.set_extra(field, row, value);
    Ok(())
}

pub(crate) fn grant_metal(world: &mut World, to: FactionKey, metal: u32) -> Result<(), Refusal> {
    world.slot_of(to).map(|_| world.earn(to, metal.into()))
}

pub(super) fn set_owner(
    world: &mut World,
    planet: PlanetKey,
    owner: Option<FactionKey>,
) -> Result<(), Refusal> {
    owner.map(|owner| world.slot_of(owner)).transpose()?;
    world.planet_state(planet)?;
    world.set_owner(planet, owner);
    Ok(())
}

pub(super) fn update_shared<F: Faction>(
    world: &mut World,
    faction: FactionKey,
    update: impl FnOnce(&mut F::Shared),
) {
    let kind = world.factions[faction].kind.clone();
    let mut shared = world.shared_by(&kind).and_then(|it| it.get().ok()).unwrap_or_default();
    update(&mut shared);
    world.shared.insert(kind, Dynamic::of(&shared));
}

pub(super) fn store_data(world: &mut World, faction: FactionKey, data: Dynamic) {
    world.factions.get_mut(faction).expect("factions are never removed").data = data;
}
