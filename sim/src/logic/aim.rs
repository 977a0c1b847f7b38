//! Choosing what to fire at.

use std::ops::Range;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_spatial::lanes::{self, BLOCK, Kernel, Lanes};
use phalanx_spatial::{Query, QueryBuffer};

use super::{Outboxes, Phase, chunks};
use crate::jobs::{NO_ROW, Results};
use crate::stats::Stats;
use crate::world::{OrderKind, Run, ShipColumns};

/// Leaves of the tree in one parallel task.
const LEAVES_PER_TASK: usize = 128;

/// Aims each ship at its attack target or else its last target, if that is here, hostile and in
/// range.
pub(super) fn keep_targets(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &ShipColumns,
    aims: &mut Vec<u32>,
) {
    aims.resize(ships.key.len(), NO_ROW);
    cx.each("aim", chunks(aims), |(rows, aims)| {
        lanes::run(cx.kernels(), KeepTargets { stats, jobs, ships, rows, aims });
    });
    if !jobs.sides.is_plain() {
        for (row, aim) in aims.iter_mut().enumerate().filter(|it| *it.1 != NO_ROW) {
            if !stats.can_target(ships.faction[row], ships, *aim as usize)
                || holds_fire(stats, ships, row)
            {
                *aim = NO_ROW;
            }
        }
    }
}

/// A cloaked ship that is only passing by, or lying in wait, does not give itself away.
fn holds_fire(stats: &Stats, ships: &ShipColumns, row: usize) -> bool {
    use OrderKind::{Attack, AttackMove, Idle, Sweep};
    let is_aggressive = matches!(ships.order_kind[row], Idle | AttackMove | Attack | Sweep);
    stats.kind(ships.kind[row]).is_cloaked && !is_aggressive
}

/// Updates the targets of a range of rows. It uses no explicit SIMD, and is a kernel only so that
/// the compiler can auto-vectorise it for each processor.
struct KeepTargets<'a> {
    stats: &'a Stats,
    jobs: &'a Results,
    ships: &'a ShipColumns,
    rows: Range<usize>,
    aims: &'a mut [u32],
}

impl Kernel for KeepTargets<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let Self { stats, jobs, ships, rows, aims } = self;
        let (keys, x, y, factions) = (&*ships.key, &*ships.x, &*ships.y, &*ships.faction);
        let (x, y, factions) = (&x[..keys.len()], &y[..keys.len()], &factions[..keys.len()]);
        jobs.index.find_all(keys, &ships.target[rows.clone()], aims);
        let [mut other_x, mut other_y] = [[0; BLOCK]; 2];
        let mut sides = [0; BLOCK];
        for (slot, kind, run) in ships.runs_in(rows.clone()) {
            let (alliance, range) = (stats.alliance(slot), stats.kind(kind).range);
            let aims = &mut aims[run.start - rows.start..run.end - rows.start];
            if range == Fx::ZERO {
                aims.fill(NO_ROW);
                continue;
            }
            let reaches = |from: [Fx; 2], to: [i32; 2], side: u8| {
                let gap = |axis: usize| Fx::from_bits(to[axis].wrapping_sub(from[axis].bits()));
                (side != alliance) & (Vec2::new(gap(0), gap(1)).length_squared() <= range.squared())
            };
            for (first, aims) in run.clone().step_by(BLOCK).zip(aims.chunks_mut(BLOCK)) {
                if aims.iter().fold(true, |all, &aim| all & (aim == NO_ROW)) {
                    continue;
                }
                let (count, last) = (aims.len().min(BLOCK), keys.len() - 1);
                for place in 0..count {
                    let other = last.min(aims[place] as usize);
                    (other_x[place], other_y[place]) = (x[other].bits(), y[other].bits());
                    sides[place] = stats.alliance(factions[other]);
                }
                let (x, y) = (&x[first..][..count], &y[first..][..count]);
                for place in 0..count {
                    let other = [other_x[place], other_y[place]];
                    let is_kept = reaches([x[place], y[place]], other, sides[place]);
                    aims[place] = if is_kept { aims[place] } else { NO_ROW };
                }
            }
            let order_kinds = &ships.order_kind[run.clone()];
            if order_kinds
                .iter()
                .fold(false, |any, &order_kind| any | (order_kind == OrderKind::Attack))
            {
                for (row, aim) in
                    run.zip(aims).filter(|it| ships.order_kind[it.0] == OrderKind::Attack)
                {
                    let Some(it) = jobs.index.find(keys, ships.attack_target[row]) else {
                        continue;
                    };
                    let side = stats.alliance(factions[it]);
                    if reaches([x[row], y[row]], [x[it].bits(), y[it].bits()], side) {
                        *aim = it as u32;
                    }
                }
            }
        }
    }
}

/// Aims each armed ship that has no target at the nearest enemy in range.
pub(super) fn find_targets(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &ShipColumns,
    runs: &[Run],
    aims: &mut [u32],
    found: &mut Outboxes<Vec<(u32, u32)>>,
) {
    let tree = &jobs.tree;
    let found = found.fill(cx, "search", tree.leaves().chunks(LEAVES_PER_TASK), |leaves, found| {
        let (aims, kinds, order_kinds) = (&*aims, &*ships.kind, &*ships.order_kind);
        let range_wanted = |row: u32| match aims[row as usize] {
            NO_ROW if order_kinds[row as usize] != OrderKind::Sleep => {
                stats.kind(kinds[row as usize]).range
            }
            _ => Fx::ZERO,
        };
        tree.nearest_enemies(cx.kernels(), leaves, range_wanted, found);
    });
    let has_fast_search = |slot, kind| jobs.sides.has_fast_search(stats, slot, kind);
    for &(row, enemy) in found.iter().flat_map(|it| &it.0) {
        let row = row as usize;
        if jobs.sides.is_plain() || has_fast_search(ships.faction[row], ships.kind[row]) {
            aims[row] = enemy;
        }
    }
    if jobs.sides.is_plain() || tree.is_empty() {
        return;
    }
    cx.each("search", chunks(aims), |(rows, aims)| {
        let buffer = &mut QueryBuffer::default();
        let runs = &runs[runs.partition_point(|run| run.2.end <= rows.start)..];
        for (slot, kind, run) in runs.iter().take_while(|run| run.2.start < rows.end) {
            let range = stats.kind(*kind).range;
            let side = jobs.sides.of(*slot).filter(|side| side.sees_enemy && range > Fx::ZERO);
            if side.is_none() || has_fast_search(*slot, *kind) {
                continue;
            }
            for row in run.start.max(rows.start)..run.end.min(rows.end) {
                let aim = &mut aims[row - rows.start];
                let is_awake = ships.order_kind[row] != OrderKind::Sleep;
                if *aim == NO_ROW && is_awake && !holds_fire(stats, ships, row) {
                    let query = jobs.sides.enemies_of(
                        stats,
                        *slot,
                        Query::new(ships.position(row), range, 1),
                    );
                    *aim = tree.nearest(query, |_| true, buffer).next().unwrap_or(NO_ROW);
                }
            }
        }
    });
}
