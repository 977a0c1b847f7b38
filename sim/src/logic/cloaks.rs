//! Revealing cloaked ships, and hiding them again.

use std::collections::BTreeMap;

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::{BoxTree, Query, QueryBuffer};

use super::Report;
use crate::stats::Stats;
use crate::world::{Planet, ShipColumns, marks};
use crate::{SpaceWar, World};

/// Notes until when each ship that has a target, holds a ship or is detected stays revealed. Adds
/// the rows whose cloak must now drop or return to `toggled`.
pub(crate) fn update(
    cx: &TickCtx<'_, SpaceWar>,
    stats: &Stats,
    planet: &mut Planet,
    toggled: &mut Vec<u32>,
) {
    let Planet { ships, holds, .. } = planet;
    let cloakers = Vec::from_iter(ships.runs().filter(|run| stats.kind(run.1).cloak.is_some()));
    if cloakers.is_empty() {
        return;
    }
    let (detectors, buffer) = (detectors(cx, stats, ships), &mut QueryBuffer::default());
    let mut holders = Vec::from_iter(holds.iter().map(|hold| hold.by));
    holders.sort_unstable();

    for (slot, kind, rows) in cloakers {
        let kind = stats.kind(kind);
        let until =
            marks::of_tick(cx.tick() + kind.cloak.map_or(0, |it| u64::from(it.reveal_ticks)));
        let friends =
            (0..=u8::MAX).take(stats.factions.len()).filter(|&it| !stats.are_hostile(slot, it));
        let friends =
            Vec::from_iter(friends.filter(|_| !detectors.is_empty()).map(|it| stats.alliance(it)));
        for row in rows {
            let at = ships.position(row);
            let mut detects = |(radius, tree): &(Fx, BoxTree)| {
                let query = Query::new(at, *radius, 1).except_teams(friends.iter().copied());
                tree.nearest(query, |_| true, buffer).next().is_some()
            };
            let is_exposed = ships.target[row].some().is_some()
                || holders.binary_search(&ships.key[row]).is_ok()
                || detectors.iter().any(&mut detects);
            let is_revealed =
                is_exposed || ships.extra(marks::REVEALED, row) > marks::of_tick(cx.tick());
            if is_exposed || !is_revealed {
                ships.set_extra(marks::REVEALED, row, if is_exposed { until } else { 0 });
            }
            toggled.extend((is_revealed == kind.is_cloaked).then_some(row as u32));
        }
    }
}

/// One tree of detectors for each radius, so that short ones cannot crowd out a long one.
fn detectors(cx: &TickCtx<'_, SpaceWar>, stats: &Stats, ships: &ShipColumns) -> Vec<(Fx, BoxTree)> {
    let mut members = BTreeMap::<Fx, Vec<_>>::new();
    for (slot, kind, rows) in ships.runs().filter(|run| stats.kind(run.1).detector > Fx::ZERO) {
        let rows = rows.map(|row| (row, stats.alliance(slot)));
        members.entry(stats.kind(kind).detector).or_default().extend(rows);
    }
    let trees = members.into_iter().map(|(radius, members)| {
        let mut tree = BoxTree::default();
        tree.rebuild_from(cx.kernels(), ships.points(), members);
        (radius, tree)
    });
    trees.collect()
}

/// Drops and restores the cloaks that [`update`] has found. `reports` has one for each planet.
pub(crate) fn toggle(world: &mut World, reports: &[Report]) {
    for (place, report) in reports.iter().enumerate().filter(|it| !it.1.toggled_cloaks.is_empty()) {
        let (planet, _) = world.planets.at(place).expect("each report has a planet");
        world.change_variant(planet, &report.toggled_cloaks, |variant| variant.revealed ^= true);
    }
}
