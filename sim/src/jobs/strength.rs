//! The strength job: what each faction's ships at a planet are worth.

use phalanx_engine::JobCtx;

use super::JobInput;
use crate::stats::Stats;
use crate::world::{Planet, Run, ShipColumns, SlotStrength};

pub(super) fn job(_: &JobCtx, input: &JobInput<'_>, strengths: &mut Vec<SlotStrength>) {
    count(input.stats, &input.planet.ships, input.runs.iter().cloned(), strengths);
}

/// Recounts a planet's strengths outside the jobs.
pub(crate) fn recount(stats: &Stats, planet: &mut Planet) {
    count(stats, &planet.ships, planet.ships.runs(), &mut planet.strength);
}

pub(crate) fn count(
    stats: &Stats,
    ships: &ShipColumns,
    runs: impl Iterator<Item = Run>,
    strengths: &mut Vec<SlotStrength>,
) {
    strengths.clear();
    let (hulls, shields) = (&*ships.hull, &*ships.shield);
    for (faction, kind, run) in runs {
        let amounts = hulls[run.clone()].iter().zip(&shields[run.clone()]);
        // Four million ships cannot overflow this, and unchecked sums vectorise.
        let left = amounts
            .fold(0_i64, |sum, (hull, shield)| sum.wrapping_add(hull.wide() + shield.wide()));
        let stats = stats.kind(kind);
        // Rounded up, or a planet held by a crippled ship would read as clear.
        let strength = match left.unsigned_abs().checked_mul(stats.strength.into()) {
            Some(product) => product.div_ceil(stats.toughness.unsigned_abs()),
            None => (left.unsigned_abs() / stats.toughness.unsigned_abs())
                .saturating_mul(stats.strength.into()),
        };

        let place = strengths.partition_point(|entry| entry.faction < faction);
        if strengths.get(place).is_none_or(|entry| entry.faction != faction) {
            let none = SlotStrength {
                faction,
                ships: 0,
                strength: 0,
                cloaked_ships: 0,
                cloaked_strength: 0,
            };
            strengths.insert(place, none);
        }
        let entry = &mut strengths[place];
        entry.ships += run.len() as u32;
        entry.strength = entry.strength.saturating_add(strength);
        if stats.is_cloaked {
            entry.cloaked_ships += run.len() as u32;
            entry.cloaked_strength = entry.cloaked_strength.saturating_add(strength);
        }
    }
}
