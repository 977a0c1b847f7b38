//! The strength job: what each faction's ships at a planet are worth.

use phalanx_engine::JobCtx;

use super::Scene;
use crate::stats::Stats;
use crate::world::{ShipColumns, Tally};

pub(super) fn job(_: &JobCtx, scene: &Scene<'_>, tallies: &mut Vec<Tally>) {
    count(scene.stats, &scene.planet.ships, tallies);
}

pub(super) fn count(stats: &Stats, ships: &ShipColumns, tallies: &mut Vec<Tally>) {
    tallies.clear();
    let (factions, kinds, hulls, shields) =
        (&*ships.faction, &*ships.kind, &*ships.hull, &*ships.shield);
    let mut start = 0;
    // Ships are born in blocks, so rows come in long runs of one faction and type.
    while start < kinds.len() {
        let (faction, kind) = (factions[start], kinds[start]);
        let rest = factions[start..].iter().zip(&kinds[start..]);
        let run = start..start + rest.take_while(|&(&f, &k)| f == faction && k == kind).count();
        let amounts = hulls[run.clone()].iter().zip(&shields[run.clone()]);
        // Four million ships cannot overflow this, and unchecked sums vectorise.
        let left = amounts
            .fold(0_i64, |sum, (hull, shield)| sum.wrapping_add(hull.wide() + shield.wide()));
        let stats = stats.kind(kind);
        // Rounded up, or a planet held by a crippled ship would read as clear.
        let strength = (u128::from(left.unsigned_abs()) * u128::from(stats.strength))
            .div_ceil(stats.toughness.unsigned_abs().into());

        let place = tallies.partition_point(|tally| tally.faction < faction);
        if tallies.get(place).is_none_or(|tally| tally.faction != faction) {
            tallies.insert(place, Tally { faction, ships: 0, strength: 0 });
        }
        tallies[place].ships += run.len() as u32;
        tallies[place].strength = tallies[place].strength.saturating_add(strength as u64);
        start = run.end;
    }
}
