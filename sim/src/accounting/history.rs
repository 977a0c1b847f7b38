//! Records each faction's statistics over the course of a match.

use std::collections::BTreeMap;

use crate::{Sample, TICKS_PER_SECOND, World};

const FIRST_PERIOD_TICKS: u64 = 10 * TICKS_PER_SECOND as u64;
/// The most samples of one faction. All are hashed on every step.
const MAX_SAMPLES: u64 = 128;

/// Takes a sample if one is due, or if the match has just been won.
///
/// When the history is full, the sampling period doubles and every other sample is dropped.
pub(crate) fn record(world: &mut World, tick: u64) {
    let period =
        FIRST_PERIOD_TICKS * (tick / (FIRST_PERIOD_TICKS * MAX_SAMPLES) + 1).next_power_of_two();
    if tick.is_multiple_of(period) || world.winner().is_some() {
        let ticks = (0..).zip(&*world.history.tick);
        // A resignation can end the match on a tick that already has a sample.
        let thinned = ticks.filter(|&(_, &taken)| !taken.is_multiple_of(period) || taken == tick);
        let thinned: Vec<u32> = thinned.map(|(row, _)| row).collect();
        world.history.remove(&thinned);
        sample(world, tick);
    }
}

pub(crate) fn sample(world: &mut World, tick: u64) {
    let blank = world.factions().map(|faction| Sample {
        tick,
        faction: faction.key(),
        planets: 0,
        ships: 0,
        strength: 0,
        metal_income: faction.treasury().metal_income,
        ships_lost: faction.ships_lost(),
    });
    let mut samples: BTreeMap<_, _> = blank.map(|sample| (sample.faction, sample)).collect();
    for planet in world.planets() {
        if let Some(sample) = planet.owner().and_then(|owner| samples.get_mut(&owner)) {
            sample.planets += 1;
        }
        for entry in planet.strengths() {
            samples.entry(entry.faction).and_modify(|sample| {
                sample.ships = sample.ships.saturating_add(entry.ships);
                sample.strength = sample.strength.saturating_add(entry.strength);
            });
        }
    }
    world.history.append(&samples.into_values().collect::<Vec<_>>());
}
