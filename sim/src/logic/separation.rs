//! Pushing ships apart.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::{Circles, Pushes, Separation};

use crate::SpaceWar;
use crate::stats::Stats;
use crate::world::{OrderKind, Run, ShipColumns};

#[derive(Default)]
pub(super) struct Buffers {
    separation: Separation,
    /// By row, whether a ship is going at less than its full speed.
    is_slow: Vec<bool>,
    /// By faction slot, the sum of the ranges of its ships that move, and their number.
    ranges: Vec<(i64, i64)>,
}

impl Buffers {
    /// The result of the last call to [`separate`].
    pub(super) fn pushes(&self) -> &Pushes {
        self.separation.pushes()
    }
}

/// Computes each ship's push. Ships that have slowed down count as obstacles, apart from
/// [`artillery`], which shorter guns must be able to pass.
///
/// Sleeping ships are left out. They cannot be pushed, so a garrison would block every passing
/// ship.
pub(super) fn separate(
    cx: &TickCtx<'_, SpaceWar>,
    stats: &Stats,
    ships: &ShipColumns,
    runs: &[Run],
    Buffers { separation, is_slow, ranges }: &mut Buffers,
) {
    is_slow.clear();
    let is_artillery = artillery(stats, runs, ranges);
    let (across, up) = (&*ships.velocity_x, &*ships.velocity_y);
    for (slot, kind, rows) in runs {
        if is_artillery(*slot, *kind) {
            is_slow.resize(rows.end, false);
            continue;
        }
        let limit = stats.kind(*kind).stride.bits().unsigned_abs() / 16 * 15;
        let velocities = across[rows.clone()].iter().zip(&up[rows.clone()]);
        is_slow.extend(velocities.map(|(x, y)| {
            let (x, y) = (x.bits().unsigned_abs(), y.bits().unsigned_abs());
            // This is never less than the speed, and at most an eighth more.
            x.max(y).wrapping_add(x.min(y) / 2) <= limit
        }));
    }
    let order_kinds = &*ships.order_kind;
    let has_sleepers = ships.order_kinds().is_some_and(|it| *it.start() == OrderKind::Sleep);
    let circles = |kind: u16, first: usize, awake: &[OrderKind]| {
        let stats = stats.kind(kind);
        let is_fixed = stats.stride == Fx::ZERO || awake.iter().all(|&it| it == OrderKind::Hold);
        Circles::new(first..first + awake.len(), stats.radius).fixed(is_fixed)
    };
    let (points, seed) =
        (ships.points().with_obstacles(is_slow), cx.rng("separation", 0).next_u32());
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

/// Returns a test of whether the ships of a faction slot and kind are artillery: they move, and
/// their range is over a quarter longer than the average of that faction's fleet here.
fn artillery(
    stats: &Stats,
    runs: &[Run],
    ranges: &mut Vec<(i64, i64)>,
) -> impl Fn(u8, u16) -> bool {
    let range_of = |kind: u16| {
        let kind = stats.kind(kind);
        if kind.stride > Fx::ZERO { kind.range.wide() } else { 0 }
    };
    ranges.clear();
    ranges.resize(stats.factions.len(), (0, 0));
    for (slot, kind, rows) in runs.iter().filter(|run| range_of(run.1) > 0) {
        let (sum, count) = &mut ranges[usize::from(*slot)];
        *sum += range_of(*kind) * rows.len() as i64;
        *count += rows.len() as i64;
    }
    move |slot, kind| {
        let (sum, count) = ranges[usize::from(slot)];
        range_of(kind) * count * 4 > sum * 5
    }
}
