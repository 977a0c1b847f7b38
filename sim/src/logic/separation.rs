//! Pushing ships apart.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::{Circles, Separation};

use crate::SpaceWar;
use crate::stats::Stats;
use crate::world::{OrderKind, Run, ShipColumns};

/// Computes each ship's push, and leaves the result in `separation`.
///
/// Sleeping ships are left out. They cannot be pushed, so a garrison would block every passing
/// ship.
pub(super) fn separate(
    cx: &TickCtx<'_, SpaceWar>,
    stats: &Stats,
    ships: &ShipColumns,
    runs: &[Run],
    separation: &mut Separation,
) {
    let order_kinds = &*ships.order_kind;
    let has_sleepers = ships.order_kinds().is_some_and(|it| *it.start() == OrderKind::Sleep);
    let circles = |kind: u16, first: usize, awake: &[OrderKind]| {
        let stats = stats.kind(kind);
        let is_fixed = stats.stride == Fx::ZERO || awake.iter().all(|&it| it == OrderKind::Hold);
        Circles::new(first..first + awake.len(), stats.radius).fixed(is_fixed)
    };
    let (points, seed) = (ships.points(), cx.rng("separation", 0).next_u32());
    if has_sleepers {
        let groups = runs.iter().flat_map(|(_, kind, rows)| {
            let mut next = rows.start;
            order_kinds[rows.clone()].split(|&it| it == OrderKind::Sleep).filter_map(move |awake| {
                let first = next;
                next += awake.len() + 1;
                (!awake.is_empty()).then(|| circles(*kind, first, awake))
            })
        });
        separation.run(cx, points, groups, seed);
    } else {
        let whole = |(_, kind, rows): &Run| circles(*kind, rows.start, &order_kinds[rows.clone()]);
        separation.run(cx, points, runs.iter().map(whole), seed);
    }
}
