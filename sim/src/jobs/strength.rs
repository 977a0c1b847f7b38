//! The strength job: what each faction's ships at a planet are worth.

use phalanx_engine::JobCtx;

use super::JobInput;
use crate::stats::Stats;
use crate::world::{Planet, Run, ShipColumns, Tally};

pub(super) fn job(_: &JobCtx, input: &JobInput<'_>, tallies: &mut Vec<Tally>) {
    count(input.stats, &input.planet.ships, input.runs.iter().cloned(), tallies);
}

/// Recounts a planet's strengths outside the jobs.
pub(crate) fn recount(stats: &Stats, planet: &mut Planet) {
    count(stats, &planet.ships, planet.ships.runs(), &mut planet.strength);
}

pub(crate) fn count(
    stats: &Stats,
    ships: &ShipColumns,
    runs: impl Iterator<Item = Run>,
    tallies: &mut Vec<Tally>,
) {
    tallies.clear();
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

        let place = tallies.partition_point(|tally| tally.faction < faction);
        if tallies.get(place).is_none_or(|tally| tally.faction != faction) {
            tallies.insert(place, Tally { faction, ships: 0, strength: 0 });
        }
        tallies[place].ships += run.len() as u32;
        tallies[place].strength = tallies[place].strength.saturating_add(strength);
    }
}
