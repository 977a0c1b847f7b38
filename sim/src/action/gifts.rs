//! Gifts between allies.

use phalanx_engine::Refusal;

use crate::orders::Group;
use crate::{FactionKey, Selection, World};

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
    let fleets = given.filter_map(|ship| Some((ship.led_fleet()?, ship.key())));
    let fleets: Vec<_> =
        fleets.map(|(key, flagship)| (key, flagship, world.members(key))).collect();
    for Group { planet, rows } in groups.iter().chain(fleets.iter().flat_map(|fleet| &fleet.2)) {
        world.hand_over(*planet, rows, to);
    }
    for (key, flagship, members) in fleets {
        members.iter().for_each(|group| world.enlist(group, key));
        let fleet = world.fleets.get_mut(key).expect("its flagship has named it");
        (fleet.faction, fleet.flagship) = (to, flagship);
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
