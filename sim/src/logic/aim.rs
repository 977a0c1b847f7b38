//! Choosing what to fire at, and which enemy to approach. This runs on search ticks.

use std::hint::select_unpredictable;
use std::ops::Range;

use phalanx_engine::math::Fx;
use phalanx_spatial::lanes::{self, BLOCK, Kernel, Lanes};
use phalanx_spatial::{Query, QueryBuffer, Reach};

use super::guns::Guns;
use super::{CHUNK, Incoming, LEAVES_PER_TASK, Outboxes, Phase, chunks};
use crate::ShipKey;
use crate::jobs::NO_ROW;
use crate::world::{OrderKind, Run, ShipColumns};

#[derive(Default)]
pub(super) struct Buffers {
    /// The row of the target that each ship keeps.
    kept: Vec<u32>,
    /// The row of each ship's nearest enemy, if it has looked for one.
    nearest: Vec<u32>,
    /// How far each ship looks for one.
    reaches: Vec<Reach>,
    found: Outboxes<Vec<(u32, u32)>>,
}

/// A ship keeps its target while that is in range and is not doomed, and otherwise takes the
/// nearest enemy in range. A ship that engages enemies also notes the nearest one in sight.
pub(super) fn aim(
    phase: Phase<'_>,
    ships: &mut ShipColumns,
    runs: &[Run],
    incoming: &Incoming,
    buffers: &mut Buffers,
) {
    let Phase { cx, jobs, .. } = phase;
    if !jobs.still_contested {
        return stand_down(ships);
    }
    let Buffers { kept, reaches, .. } = buffers;
    kept.resize(ships.key.len(), NO_ROW);
    reaches.resize(ships.key.len(), Reach::NONE);
    cx.each("aim", chunks(kept).zip(reaches.chunks_mut(CHUNK)), |((rows, kept), reaches)| {
        lanes::run(cx.kernels(), KeepTargets { phase, ships, incoming, rows, kept, reaches });
    });
    find_nearest(phase, ships, runs, buffers);
    let Buffers { kept, nearest, .. } = buffers;

    let (mut targets, mut enemies) = (ships.target.take_spare(), ships.attack_target.take_spare());
    let tasks = chunks(targets.edit()).zip(enemies.edit().chunks_mut(CHUNK));
    cx.each("aim", tasks, |((rows, targets), enemies)| {
        let (kept, nearest) = (&kept[rows.clone()], &nearest[rows.clone()]);
        lanes::run(cx.kernels(), Choose { phase, ships, rows, kept, nearest, targets, enemies });
    });
    (ships.target, ships.attack_target) = (targets, enemies);
}

/// Drops all targets. A column that has none is left alone, and so stays shared with the last
/// snapshot.
fn stand_down(ships: &mut ShipColumns) {
    let ShipColumns { target, attack_target, .. } = ships;
    for column in [target, attack_target] {
        if column.iter().fold(false, |any, &key| any | (key != ShipKey::NONE)) {
            column.edit().fill(ShipKey::NONE);
        }
    }
}

/// Finds the targets that some ships keep, and how far each looks for an enemy. It uses no explicit SIMD, and is a kernel only so that
/// the compiler can auto-vectorise it for each processor.
struct KeepTargets<'a> {
    phase: Phase<'a>,
    ships: &'a ShipColumns,
    incoming: &'a Incoming,
    rows: Range<usize>,
    kept: &'a mut [u32],
    reaches: &'a mut [Reach],
}

impl Kernel for KeepTargets<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let Self { phase, ships, incoming, rows, kept, reaches } = self;
        let guns = Guns::of(phase, ships);
        phase.jobs.index.find_all(guns.key, &ships.target[rows.clone()], kept);
        for (first, kept) in rows.clone().step_by(BLOCK).zip(kept.chunks_mut(BLOCK)) {
            for place in lanes::true_indices(kept.iter().map(|&it| it != NO_ROW)) {
                let other = kept[place] as usize;
                let is_kept = guns.may_fire_at(first + place, other) & !incoming.dooms(other);
                kept[place] = select_unpredictable(is_kept, kept[place], NO_ROW);
            }
            let attacks = guns.order_kind[first..][..kept.len()].iter();
            for place in lanes::true_indices(attacks.map(|&it| it == OrderKind::Attack)) {
                let ordered = guns.ordered_target(first + place).filter(|&it| !incoming.dooms(it));
                kept[place] = ordered.map_or(kept[place], |it| it as u32);
            }
        }
        let ships = guns.kind[rows.clone()].iter().zip(&guns.order_kind[rows]);
        for ((reach, &kept), (&kind, &order_kind)) in reaches.iter_mut().zip(&*kept).zip(ships) {
            let kind = phase.stats.kind(kind);
            let needs_target = (kept == NO_ROW) & (order_kind != OrderKind::Sleep);
            let range = kind.range.min(kind.sight);
            let sight = select_unpredictable(needs_target, range, Fx::ZERO);
            let sight = select_unpredictable(order_kind.engages(), kind.sight, sight);
            *reach = Reach::new(range.min(sight)).or_within(sight);
        }
    }
}

/// Finds the nearest enemy of each ship that needs a target, or that engages enemies.
fn find_nearest(
    phase: Phase<'_>,
    ships: &ShipColumns,
    runs: &[Run],
    Buffers { nearest, reaches, found, .. }: &mut Buffers,
) {
    let (Phase { cx, stats, jobs }, guns) = (phase, Guns::of(phase, ships));
    let (tree, kinds, reaches) = (&jobs.tree, guns.kind, &reaches[..]);
    let found = found.fill(cx, "search", tree.leaves().chunks(LEAVES_PER_TASK), |leaves, found| {
        tree.nearest_enemies(cx.kernels(), leaves, |row| reaches[row as usize], found);
    });
    let has_fast_search = |slot, kind| jobs.sides.has_fast_search(stats, slot, kind);
    nearest.clear();
    nearest.resize(reaches.len(), NO_ROW);
    for &(row, enemy) in found.iter().flat_map(|it| &it.0) {
        let row = row as usize;
        if jobs.sides.is_plain() || has_fast_search(ships.faction[row], kinds[row]) {
            nearest[row] = enemy;
        }
    }
    if jobs.sides.is_plain() || tree.is_empty() {
        return;
    }
    cx.each("search", chunks(nearest), |(rows, nearest)| {
        let buffer = &mut QueryBuffer::default();
        let runs = &runs[runs.partition_point(|run| run.2.end <= rows.start)..];
        for (slot, kind, run) in runs.iter().take_while(|run| run.2.start < rows.end) {
            if !jobs.sides.of(*slot).is_some_and(|it| it.sees_enemy)
                || has_fast_search(*slot, *kind)
            {
                continue;
            }
            for row in run.start.max(rows.start)..run.end.min(rows.end) {
                let sight = reaches[row].sight();
                if sight > Fx::ZERO && !guns.holds_fire(row) {
                    let query = Query::new(ships.position(row), sight, 1);
                    let query = jobs.sides.enemies_of(stats, *slot, query);
                    nearest[row - rows.start] =
                        tree.nearest(query, |_| true, buffer).next().unwrap_or(NO_ROW);
                }
            }
        }
    });
}

/// Writes the new `target` and `attack_target` of some ships. Like [`KeepTargets`], it is a kernel
/// only to be auto-vectorised.
struct Choose<'a> {
    phase: Phase<'a>,
    ships: &'a ShipColumns,
    rows: Range<usize>,
    kept: &'a [u32],
    nearest: &'a [u32],
    targets: &'a mut [ShipKey],
    enemies: &'a mut [ShipKey],
}

impl Kernel for Choose<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let Self { phase, ships, rows, kept, nearest, targets, enemies } = self;
        let guns = Guns::of(phase, ships);
        let order_kinds = &ships.order_kind[rows.clone()];
        let last = guns.key.len() - 1;
        let key_of = |row: u32| {
            select_unpredictable(row == NO_ROW, ShipKey::NONE, guns.key[last.min(row as usize)])
        };
        let ordered = order_kinds.iter().zip(&ships.attack_target[rows.clone()]);
        let found = kept.iter().zip(nearest).zip(ordered);
        for ((target, enemy), ((&kept, &nearest), (&order_kind, &ordered))) in
            targets.iter_mut().zip(enemies).zip(found)
        {
            *target = key_of(kept);
            // A ship that only returns fire has no nearest enemy, and engages its target.
            let own = select_unpredictable(nearest == NO_ROW, *target, key_of(nearest));
            let ordered = if order_kind == OrderKind::Attack { ordered } else { ShipKey::NONE };
            *enemy = select_unpredictable(order_kind.engages(), own, ordered);
        }
        let blocks = kept.chunks(BLOCK).zip(nearest.chunks(BLOCK)).zip(targets.chunks_mut(BLOCK));
        for (first, ((kept, nearest), targets)) in rows.step_by(BLOCK).zip(blocks) {
            let is_free = kept.iter().zip(nearest).map(|(&a, &b)| (a == NO_ROW) & (b != NO_ROW));
            for place in lanes::true_indices(is_free) {
                let is_in_range = guns.is_in_range(first + place, nearest[place] as usize);
                targets[place] = key_of(select_unpredictable(is_in_range, nearest[place], NO_ROW));
            }
        }
    }
}
