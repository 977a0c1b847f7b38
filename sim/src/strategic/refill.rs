//! Factories refill fleets. This module decides what to build, and a command then creates the
//! ships, because only commands are granted keys.

use std::collections::{BTreeMap, BTreeSet};

use super::production::{ProductionQueue, ShipCounts};
use crate::accounting::Census;
use crate::world::{mark_of, marks};
use crate::{Command, FleetKey, Launch, Place, PlanetKey, ShipKey, ShipView, Shortage, World};

/// A factory launches ships this often, which bounds the commands that it makes.
const LAUNCH_SECONDS: u32 = 3;

pub(super) fn plan(world: &mut World, census: &Census, second: u64) -> Vec<Command> {
    locate_flagships(world);
    if !second.is_multiple_of(LAUNCH_SECONDS.into()) {
        return Vec::new();
    }
    let fleet_counts = count_fleet_ships(world);
    disband_lost_fleets(world, &fleet_counts);

    let treasuries = world.factions().map(|faction| faction.treasury());
    let mut queues: Vec<ProductionQueue> = treasuries.map(ProductionQueue::new).collect();
    for fleet in world.fleets().filter(|fleet| fleet.refills()) {
        let slot = world.slot_of(fleet.faction()).expect("a fleet has a faction");
        let ship_counts = fleet_counts.get(&mark_of(fleet.key()));
        queues[usize::from(slot)].add(world, fleet, ship_counts.unwrap_or(&ShipCounts::new()));
    }
    let unmet = |queue: &ProductionQueue| queue.has_needs().then_some(Shortage::Factories);
    let mut shortages: Vec<_> = queues.iter().map(unmet).collect();
    let (mut launches, mut carried) = (Vec::new(), Vec::new());
    for factory in factories(world, census) {
        let (ships, row) = (&factory.at.planet.ships, factory.row);
        let slot = usize::from(ships.faction[row]);
        let saved = ships.extra(marks::WORK, row).unsigned_abs();
        let effort = factory.ship_type().factory * LAUNCH_SECONDS;
        let (left, outcome) = queues[slot].work(saved, effort);
        carried.push((factory.planet().key(), row, left));
        shortages[slot] = outcome.err();
        if let Ok(Some(made)) = outcome {
            let launch = Launch::new(factory, made.fleet, made.ship_type, made.count, second);
            launches.push(Command::Launch(launch));
        }
    }
    for (planet, row, left) in carried {
        world.planet_at(planet).ships.set_extra(marks::WORK, row, left as i32);
    }
    for ((_, faction), shortage) in world.factions.iter_mut().zip(shortages) {
        faction.treasury.shortage = shortage;
    }
    launches
}

fn factories<'a>(
    world: &'a World,
    census: &Census,
) -> impl Iterator<Item = ShipView<'a>> + use<'a> {
    let factory_planets = census.working(world).filter(|entry| entry.ship_type.factory > 0);
    let factory_planets: BTreeSet<PlanetKey> = factory_planets.map(|entry| entry.planet).collect();
    let ships =
        factory_planets.into_iter().filter_map(|key| world.planet(key)).flat_map(|it| it.ships());
    ships.filter(|ship| ship.ship_type().factory > 0 && ship.is_finished())
}

fn locate_flagships(world: &mut World) {
    let place = |ship: ShipView<'_>| Place { planet: ship.planet().key(), at: ship.position() };
    let places: Vec<_> = world.fleets().map(|fleet| fleet.flagship().map(place)).collect();
    for ((_, fleet), place) in world.fleets.iter_mut().zip(places) {
        fleet.flagship_place = place.unwrap_or(fleet.flagship_place);
    }
}

/// Counts each fleet's ships by type. The result is keyed by the fleet's mark.
fn count_fleet_ships(world: &World) -> BTreeMap<i32, ShipCounts> {
    let mut fleet_counts = BTreeMap::<i32, ShipCounts>::new();
    for ships in world.ship_tables() {
        let rows = ships.extra_column(marks::FLEET).iter().zip(&*ships.kind);
        for (&mark, &kind) in rows.filter(|row| *row.0 != 0) {
            *fleet_counts
                .entry(mark)
                .or_default()
                .entry(world.variant(kind).ship_type)
                .or_default() += 1;
        }
    }
    fleet_counts
}

/// Disbands each fleet that has no ships and whose flagship cannot be built. Such a fleet would
/// only count against the limit on fleets.
fn disband_lost_fleets(world: &mut World, fleet_counts: &BTreeMap<i32, ShipCounts>) {
    let lost = world.fleets.iter().filter(|(key, fleet)| {
        fleet.flagship == ShipKey::NONE
            && world.type_of(fleet.flagship_type).blueprint.is_none()
            && !fleet_counts.contains_key(&mark_of(*key))
    });
    world.disband(&lost.map(|(key, _)| key).collect::<Vec<FleetKey>>());
}
