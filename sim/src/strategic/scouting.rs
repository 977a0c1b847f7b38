//! Who sees which planet.

use std::collections::BTreeSet;

use crate::accounting::Census;
use crate::world::Sighting;
use crate::{Intel, PlanetKey, Stance, World};

pub(super) fn update_intel(world: &mut World, census: &Census, tick: u64) {
    let alliances = world.alliances();
    let mut watchers = BTreeSet::<(PlanetKey, u8)>::new();
    for entry in census.entries(world) {
        let alliance = alliances[usize::from(entry.slot)];
        watchers.insert((entry.planet, alliance));
        if entry.ship_type.sensors && entry.finished {
            watchers
                .extend(world.planets[entry.planet].gates.iter().map(|gate| (gate.to, alliance)));
        }
    }
    for (key, planet) in world.planets.iter() {
        watchers.extend(planet.owner.map(|owner| (key, world.factions[owner].alliance)));
    }
    let shared = watchers.iter().flat_map(|&(at, by)| world.allies_of(by).map(move |it| (at, it)));
    watchers.extend(Vec::from_iter(shared));

    let sightings = world.planets.iter_mut().flat_map(|(_, planet)| &mut planet.sightings);
    sightings.for_each(|sighting| _ = sighting.intel.stale_since.get_or_insert(tick));
    for (key, alliance) in watchers {
        let hostile = world.planets[key].strength.iter().filter(|entry| {
            world.stance_between(alliance, alliances[usize::from(entry.faction)]) == Stance::Hostile
        });
        let threat = hostile.fold(0_u64, |sum, it| sum.saturating_add(it.uncloaked().strength));
        let planet = world.planet_at(key);
        let intel = Intel { stale_since: None, owner: planet.owner, threat };
        match planet.sightings.binary_search_by_key(&alliance, |sighting| sighting.alliance) {
            Ok(place) => planet.sightings[place].intel = intel,
            Err(place) => planet.sightings.insert(place, Sighting { alliance, intel }),
        }
    }
}
