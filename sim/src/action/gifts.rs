//! Gifts between allies.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::Refusal;

use crate::world::Group;
use crate::{FactionKey, FactionView, FleetKey, Selection, ShipView, World};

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
        return Err(Refusal::over_limit(format!("{} has room for only {room} metal", ally.name)));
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
    let mut loose = ships.groups(world, from)?;
    let selected = loose.iter().flat_map(|group| group.ships(world));
    let fleets: BTreeSet<FleetKey> = selected.filter_map(ShipView::led_fleet).collect();
    // A fleet whose flagship is given goes to the ally whole. Any other ship that is given leaves
    // its fleet.
    for Group { planet, rows } in &mut loose {
        let planet = world.planet(*planet).expect("ships were just found there");
        rows.retain(|&row| planet.row(row as usize).fleet().is_none_or(|it| !fleets.contains(&it)));
    }
    let fleets = Vec::from_iter(fleets);
    let members = world.members_of(&fleets);
    let given = members.iter().chain(&loose).flat_map(|group| group.ships(world));
    let given = Vec::from_iter(given);
    check_types(world.faction_view(to)?, &given)?;
    check_energy(world.faction_view(from)?, world.faction_view(to)?, &given)?;

    for Group { planet, rows } in members {
        world.transfer(planet, &rows, to);
    }
    for key in fleets {
        world.fleets.get_mut(key).expect("its flagship has named it").faction = to;
    }
    for Group { planet, rows } in loose {
        world.hand_over(planet, &rows, to);
    }
    Ok(())
}

fn check_ally(world: &World, from: FactionKey, to: FactionKey) -> Result<(), Refusal> {
    let ally = world.faction_view(to)?;
    if from == to || !world.are_allied(from, to) {
        return Err(Refusal::not_permitted(format!("{} is not an ally", ally.name())));
    }
    if ally.has_resigned() {
        return Err(Refusal::unavailable(format!("{} has resigned", ally.name())));
    }
    Ok(())
}

/// Refuses a type that the ally has not unlocked, or more of one than it may have at a planet.
fn check_types(ally: FactionView<'_>, given: &[ShipView<'_>]) -> Result<(), Refusal> {
    let mut counts = BTreeMap::new();
    for &ship in given {
        counts.entry((ship.planet().key(), &ship.ship_type().name)).or_insert((ship, 0)).1 += 1;
    }
    for ((_, name), (ship, count)) in counts {
        let Some(blueprint) = &ship.ship_type().blueprint else { continue };
        let (planet, who) = (ship.planet(), ally.name());
        if let Some(needs) = blueprint.needs.as_ref().filter(|needs| !ally.has_upgrade(needs)) {
            return Err(Refusal::unavailable(format!(
                "{who} needs the upgrade {needs:?} for a {name}"
            )));
        }
        if let Some(limit) = blueprint.per_planet
            && planet.count_of(ally.key(), name) + count > usize::from(limit)
        {
            let at = planet.name();
            return Err(Refusal::over_limit(format!(
                "{who} would be past the limit of {limit} for the {name} at {at}"
            )));
        }
    }
    Ok(())
}

/// Ships that use more energy than they yield take the difference from the ally's spare energy.
/// Ships that yield more take it from the giver's, or one reactor could power both allies in turn.
fn check_energy(
    giver: FactionView<'_>,
    ally: FactionView<'_>,
    given: &[ShipView<'_>],
) -> Result<(), Refusal> {
    let used: u64 = given.iter().map(|ship| u64::from(ship.ship_type().energy)).sum();
    let yielded: u64 = given.iter().map(|ship| u64::from(ship.energy_yield())).sum();
    let (payer, needed) = (if used > yielded { ally } else { giver }, used.abs_diff(yielded));
    let (name, spare) = (payer.name(), payer.treasury().spare_energy());
    if needed > u64::from(spare) {
        return Err(Refusal::cannot_afford(format!(
            "not enough energy: the gift would take {needed} from {name}, who has {spare} to spare"
        )));
    }
    Ok(())
}
