//! Who sees which planet.

use std::collections::BTreeSet;

use crate::accounting::Census;
use crate::world::Sighting;
use crate::{Intel, PlanetKey, World};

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
    for (key, planet) in world.planets.iter_mut() {
        let sightings = &mut planet.sightings;
        for sighting in &mut *sightings {
            sighting.intel.stale_since.get_or_insert(tick);
        }
        for &(_, alliance) in watchers.range((key, 0)..=(key, u8::MAX)) {
            let hostile =
                planet.strength.iter().filter(|it| alliances[usize::from(it.faction)] != alliance);
            let threat = hostile.fold(0_u64, |sum, entry| sum.saturating_add(entry.strength));
            let intel = Intel { stale_since: None, owner: planet.owner, threat };
            match sightings.binary_search_by_key(&alliance, |sighting| sighting.alliance) {
                Ok(place) => sightings[place].intel = intel,
                Err(place) => sightings.insert(place, Sighting { alliance, intel }),
            }
        }
    }
}
