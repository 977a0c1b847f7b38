//! Choosing what to fire at.

use std::ops::Range;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_spatial::lanes::{self, BLOCK, Kernel, Lanes};

use super::{Outboxes, Phase, chunks};
use crate::jobs::{NO_ROW, Results};
use crate::stats::Stats;
use crate::world::{OrderKind, ShipColumns};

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
    for &(row, enemy) in found.iter().flat_map(|it| &it.0) {
        aims[row as usize] = enemy;
    }
}
