//! Building sites, repairs, and clearing away what nothing uses.

use std::collections::BTreeMap;

use phalanx_engine::math::Fx;

use crate::accounting::Census;
use crate::world::{Event, PendingHook, marks};
use crate::{FactionKey, GameEvent, PlanetKey, World};

/// Adds a second's hull to each site, and finishes those whose time is up.
pub(super) fn build(world: &mut World) {
    world.each_marked(marks::BUILDING, |world, planet| {
        for row in world.planets[planet].ships.rows_marked(marks::BUILDING).collect::<Vec<_>>() {
            let ship = world.planets[planet].ships.row(row as usize);
            let seconds = world.type_of(ship.kind).blueprint.as_ref().map_or(1, |it| it.seconds);
            let whole = world.stats(ship.kind).hull;
            if ship.hull > Fx::ZERO {
                let grown = (ship.hull + whole / i32::from(seconds)).min(whole).max(ship.hull);
                world.planet_at(planet).ships.hull.edit()[row as usize] = grown;
            }
        }
        let finished = world.planet_at(planet).count_down(marks::BUILDING);
        world.change_variant(planet, &finished, |variant| variant.unfinished = false);
        world.claim(planet, &finished);
        for row in finished {
            let ship = world.planets[planet].ships.row(row as usize);
            world.planet_at(planet).ships.shield.edit()[row as usize] =
                world.stats(ship.kind).shield;
            if !world.type_of(ship.kind).behaviour_specs.is_empty() {
                world
                    .planet_at(planet)
                    .pending_hooks
                    .push(PendingHook::new(ship.key, Event::Spawn));
            }
            world.raise(GameEvent::ShipBuilt { planet, ship: ship.key });
        }
    });
}

/// At each planet with no enemy, a faction's repair ships repair its own and its allies' ships, oldest first.
pub(super) fn repair(world: &mut World, census: &Census) {
    let mut capacities = BTreeMap::<(PlanetKey, FactionKey), i64>::new();
    for entry in census.working(world).filter(|entry| entry.ship_type.repair > Fx::ZERO) {
        *capacities.entry((entry.planet, entry.faction)).or_default() +=
            entry.ship_type.repair.wide() * i64::from(entry.ships);
    }
    let wholes: Vec<Fx> = (0..world.kind_count()).map(|it| world.stats(it as u16).hull).collect();
    for ((planet, faction), capacity) in capacities {
        if !census.has_enemy_of(world, faction, planet) {
            repair_at(world, planet, faction, capacity, &wholes);
        }
    }
}

/// `capacity` is the hull that can be repaired, in the bits of an `Fx`. `wholes` has each kind's
/// maximum hull.
fn repair_at(
    world: &mut World,
    planet: PlanetKey,
    faction: FactionKey,
    mut capacity: i64,
    wholes: &[Fx],
) {
    let ships = &world.planets[planet].ships;
    // Prices are in hundredths of metal, so that a tiny repair does not cost a whole unit.
    let funds = u64::from(world.factions[faction].treasury.metal) * 100;
    let (mut spent, mut repaired) = (0, Vec::new());
    let is_ally = |slot| world.are_allied(faction, world.faction_in(slot).key());
    for (_, kind, run) in
        ships.runs().filter(|run| is_ally(run.0) && !world.variant(run.1).unfinished)
    {
        let whole = wholes[usize::from(kind)];
        let price =
            u64::from(world.type_of(kind).cost) * u64::from(world.rules.economy.repair_cost);
        for row in run.filter(|&row| Fx::ZERO < ships.hull[row] && ships.hull[row] < whole) {
            let amount = (whole - ships.hull[row]).wide().min(capacity);
            let cost = (price * amount.unsigned_abs()).div_ceil(whole.wide().unsigned_abs());
            if amount > 0 && spent + cost <= funds {
                (capacity, spent) = (capacity - amount, spent + cost);
                repaired.push((row, Fx::from_wide(amount)));
            }
        }
    }
    for (row, amount) in repaired {
        world.planet_at(planet).ships.hull.edit()[row] += amount;
    }
    world.faction_at(faction).treasury.metal -= spent.div_ceil(100) as u32;
}

pub(super) fn tidy(world: &mut World) {
    world.planets.iter_mut().for_each(|(_, planet)| planet.ships.drop_blank_extras());
    world.tidy_plans();
    world.tidy_variants();
}
