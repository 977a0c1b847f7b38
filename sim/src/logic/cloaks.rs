//! Revealing cloaked ships, and hiding them again.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::{BoxTree, Query, QueryBuffer};

use super::Report;
use crate::stats::Stats;
use crate::world::{Planet, marks};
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
    let (mut detectors, buffer) = (BoxTree::default(), &mut QueryBuffer::default());
    let runs = || ships.runs().filter(|run| stats.kind(run.1).detector > Fx::ZERO);
    let reach = runs().map(|run| stats.kind(run.1).detector).fold(Fx::ZERO, Fx::max);
    let members = runs().flat_map(|(slot, _, rows)| rows.map(move |it| (it, stats.alliance(slot))));
    detectors.rebuild_from(cx.kernels(), ships.points(), members);
    let mut holders = Vec::from_iter(holds.iter().map(|hold| hold.by));
    holders.sort_unstable();

    for (slot, kind, rows) in cloakers {
        let kind = stats.kind(kind);
        let until =
            marks::of_tick(cx.tick() + kind.cloak.map_or(0, |it| u64::from(it.reveal_ticks)));
        for row in rows {
            let at = ships.position(row);
            let detects = |by: u32| {
                let (by, radius) = (by as usize, stats.kind(ships.kind[by as usize]).detector);
                stats.are_hostile(slot, ships.faction[by])
                    && ships.position(by).is_within(radius, at)
            };
            let query = Query::new(at, reach, 1).except_team(stats.alliance(slot));
            let is_exposed = ships.target[row].some().is_some()
                || holders.binary_search(&ships.key[row]).is_ok()
                || detectors.nearest(query, detects, buffer).next().is_some();
            let is_revealed =
                is_exposed || ships.extra(marks::REVEALED, row) > marks::of_tick(cx.tick());
            if is_exposed || !is_revealed {
                ships.set_extra(marks::REVEALED, row, if is_exposed { until } else { 0 });
            }
            toggled.extend((is_revealed == kind.is_cloaked).then_some(row as u32));
        }
    }
}

/// Drops and restores the cloaks that [`update`] has found. `reports` has one for each planet.
pub(crate) fn toggle(world: &mut World, reports: &[Report]) {
    for (place, report) in reports.iter().enumerate().filter(|it| !it.1.toggled_cloaks.is_empty()) {
        let (planet, _) = world.planets.at(place).expect("each report has a planet");
        world.change_variant(planet, &report.toggled_cloaks, |variant| variant.revealed ^= true);
    }
}
