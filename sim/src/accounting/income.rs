//! Metal, energy and science.

use super::Census;
use crate::World;

#[derive(Clone, Copy, Default)]
struct Sums {
    /// In hundredths.
    metal: u64,
    science: u64,
    energy: u64,
    energy_used: u64,
}

/// Works out each faction's rates afresh.
pub(crate) fn compute_rates(world: &mut World, census: &Census) {
    let mut sums = vec![Sums::default(); world.factions.len()];
    for entry in census.entries(world) {
        let (sums, produces) = (&mut sums[usize::from(entry.slot)], entry.ship_type.produces);
        let all = |amount: u32| u64::from(amount) * u64::from(entry.ships);
        sums.energy_used += all(entry.ship_type.energy);
        if entry.finished {
            sums.metal += all(produces.metal) * u64::from(world.planets[entry.planet].richness);
            sums.science += all(produces.science);
            sums.energy += all(produces.energy);
        }
    }
    for (slot, kind, rows) in world.cargo.values().flat_map(|cargo| cargo.runs()) {
        sums[usize::from(slot)].energy_used +=
            u64::from(world.type_of(kind).energy) * rows.len() as u64;
    }
    let narrow = |sum: u64| sum.try_into().unwrap_or(u32::MAX);
    for ((_, faction), sums) in world.factions.iter_mut().zip(sums) {
        let treasury = &mut faction.treasury;
        treasury.metal_income = narrow(sums.metal / 100);
        treasury.science_income = narrow(sums.science);
        treasury.energy = narrow(sums.energy);
        treasury.energy_used = narrow(sums.energy_used);
    }
}

pub(crate) fn collect(world: &mut World, census: &Census) {
    compute_rates(world, census);
    for key in world.factions().map(|faction| faction.key()).collect::<Vec<_>>() {
        let treasury = &mut world.faction_at(key).treasury;
        treasury.science = treasury.science.saturating_add(treasury.science_income);
        let income = treasury.metal_income;
        world.earn(key, income.into());
    }
    let earned = census.working(world).flat_map(|entry| {
        let amounts = entry.ship_type.resource_income.iter();
        amounts.map(move |(name, &each)| {
            (entry.faction, name.clone(), i64::from(each) * i64::from(entry.ships))
        })
    });
    for (faction, name, amount) in Vec::from_iter(earned) {
        world.add_resource(faction, &name, amount).expect("the rules are checked");
    }
}
