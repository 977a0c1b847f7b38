//! Gifts between allies.

use phalanx_engine::Refusal;

use crate::orders::Group;
use crate::{FactionKey, FleetKey, Selection, ShipView, World};

pub(super) fn give_metal(
    world: &mut World,
    from: FactionKey,
    to: FactionKey,
    metal: u32,
) -> Result<(), Refusal> {
    check_ally(world, from, to)?;
    world.factions[from].treasury.require_metal(metal.into())?;
    let ally = &world.factions[to];
    let room = world.rules.economy.max_metal.saturating_sub(ally.treasury.metal);
    if metal > room {
        return Err(Refusal::new(format!("{} has room for only {room} metal", ally.name)));
    }
    world.faction_at(from).treasury.metal -= metal;
    world.earn(to, metal.into());
    Ok(())
}

pub(super) fn give_ships(
    world: &mut World,
    from: FactionKey,
    to: FactionKey,
    ships: &Selection,
) -> Result<(), Refusal> {
    check_ally(world, from, to)?;
    let groups = ships.groups(world, from)?;
    let given = groups.iter().flat_map(|group| group.ships(world));
    let fleets: Vec<FleetKey> = given.filter_map(ShipView::led_fleet).collect();
    // A fleet that goes whole keeps its ships and its flagship, and the other ships leave theirs.
    for Group { planet, rows } in world.members_of(&fleets) {
        world.transfer(planet, &rows, to);
    }
    for key in fleets {
        world.fleets.get_mut(key).expect("its flagship has named it").faction = to;
    }
    let slot = world.slot_of(from)?;
    for Group { planet, mut rows } in groups {
        rows.retain(|&row| world.planets[planet].ships.faction[row as usize] == slot);
        world.hand_over(planet, &rows, to);
    }
    Ok(())
}

fn check_ally(world: &World, from: FactionKey, to: FactionKey) -> Result<(), Refusal> {
    let name = world.faction_view(to)?.name();
    if from == to || world.are_hostile(from, to) {
        return Err(Refusal::new(format!("{name} is not an ally")));
    }
    Ok(())
}
