//! Pushing ships apart.
//!
//! A ship gives way to those of its own size class and larger ones, and looks at a bounded
//! number of them. It works out only its own push, so the order of the ships cannot matter.

mod kernel;

use std::ops::Range;

use kernel::{Neighbours, Overlap, OwnClassOverlaps, Probe};
use phalanx_engine::TickCtx;
use phalanx_engine::math::{Fx, Vec2};

use super::{CHUNK, chunks};
use crate::SpaceWar;
use crate::jobs::crowd::{self, Crowd};
use crate::jobs::{CELL, Grid, Members, tag};
use crate::lanes::{self, Kernel, Lanes};
use crate::limits::MAX_SHIPS;
use crate::stats::{SIZE_CLASSES, Stats};
use crate::world::{OrderKind, Run, ShipColumns};

/// A light overlap is undone by about twice this many 256ths in a tick. More would make a packed
/// crowd jitter.
const STIFFNESS: i64 = 40;

/// The cap on a push. It is far more than any ship moves, and small enough that pushes can be
/// summed and normalised without overflow.
const MAX_PUSH: i64 = 1 << 27;

// SIMD arithmetic wraps where the scalar kernel would panic, so these assertions catch a limit that
// grows too large.
const _: () = assert!(SIZE_CLASSES as i64 * MAX_PUSH < 1 << 30, "a push must have a heading");
const _: () = assert!(MAX_SHIPS <= 1 << 22, "a tag and the salt must add up in 31 bits");

/// What each ship's neighbours do to it, by row.
#[derive(Default)]
pub(super) struct Pushes {
    /// In the bits of an `Fx`.
    pub(super) x: Vec<i32>,
    pub(super) y: Vec<i32>,
    /// The ship's total overlap depth with its neighbours. One neighbour on the same spot gives
    /// 256.
    pub(super) crowding: Vec<i32>,
}

#[derive(Default)]
pub(super) struct Separation {
    crowd: Crowd,
    /// For each of the crowd's classes, by entry.
    overlaps: [Vec<Overlap<i32>>; SIZE_CLASSES],
    pub(super) pushes: Pushes,
}

impl Separation {
    pub(super) fn run(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        stats: &Stats,
        ships: &ShipColumns,
        runs: &[Run],
    ) {
        let Self { crowd, overlaps, pushes } = self;
        cx.jobs(&(stats, ships, runs)).small(true).job("crowd", crowd, crowd::job).run();
        let salt = (cx.rng("separation", 0).next_u32() >> 2).cast_signed();
        for (class, overlaps) in crowd.classes().zip(overlaps.iter_mut()) {
            let (neighbours, entries) =
                (Neighbours { grid: &class.grid, salt }, class.grid.entries());
            overlaps.resize(entries.end, Overlap::default());
            cx.each("separate", chunks(&mut overlaps[entries.clone()]), |(some, overlaps)| {
                let first = entries.start + some.start;
                lanes::run(cx.kernels(), OwnClassOverlaps { neighbours, first, overlaps });
            });
        }
        let Pushes { x, y, crowding } = pushes;
        [&mut *x, y, crowding].into_iter().for_each(|column| column.resize(ships.key.len(), 0));
        let tasks = chunks(x).zip(y.chunks_mut(CHUNK).zip(crowding.chunks_mut(CHUNK)));
        cx.each("push", tasks, |((rows, x), (y, crowding))| {
            let pushes = [x, y, crowding];
            lanes::run(cx.kernels(), Gather { stats, ships, crowd, overlaps, salt, rows, pushes });
        });
    }
}

/// Gives some rows their pushes: from the overlaps in their own class, and from larger ships.
struct Gather<'a> {
    stats: &'a Stats,
    ships: &'a ShipColumns,
    crowd: &'a Crowd,
    overlaps: &'a [Vec<Overlap<i32>>],
    salt: i32,
    rows: Range<usize>,
    /// The columns of [`Pushes`].
    pushes: [&'a mut [i32]; 3],
}

impl Kernel for Gather<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self { stats, ships, crowd, overlaps, salt, rows: chunk, mut pushes } = self;
        pushes.iter_mut().for_each(|column| column.fill(0));
        for (place, (class, overlaps)) in crowd.classes().zip(overlaps).enumerate() {
            let from = class.members.partition_point(|it| it.rows.end <= chunk.start);
            let members = class.members[from..].iter().zip(&class.grid.firsts[from..]);
            for (Members { rows: all, radius }, first) in members {
                let rows = all.start.max(chunk.start)..all.end.min(chunk.end);
                if rows.is_empty() {
                    break;
                }
                let is_fixed = ships.order_kind[rows.clone()]
                    .iter()
                    .all(|&order_kind| order_kind < OrderKind::Idle);
                if is_fixed || stats.kind(ships.kind[rows.start]).stride == Fx::ZERO {
                    continue;
                }
                let some = rows.start - chunk.start..rows.end - chunk.start;
                let [x, y, crowding] = pushes.each_mut().map(|column| &mut column[some.clone()]);
                let entries = &class.grid.places[first + rows.start - all.start..][..x.len()];
                // A loop that only loads lets the processor overlap many cache misses.
                for place in 0..x.len() {
                    let overlap = overlaps[entries[place] as usize];
                    (x[place], y[place], crowding[place]) = (overlap.x, overlap.y, overlap.depth);
                }
                let spring = Spring::new(&class.grid, 2 * class.grid.units(*radius).max(1));
                for ((x, y), crowding) in x.iter_mut().zip(&mut *y).zip(&mut *crowding) {
                    [*x, *y, *crowding] = spring.push(Overlap { x: *x, y: *y, depth: *crowding });
                }
                for larger in crowd.classes().skip(place + 1) {
                    let (grid, neighbours) =
                        (&larger.grid, Neighbours { grid: &larger.grid, salt });
                    let radius = grid.units(*radius).max(1);
                    let spring = Spring::new(grid, radius + CELL / 2);
                    for (place, row) in rows.clone().enumerate() {
                        let at = grid.locate(Vec2::new(ships.x[row], ships.y[row]));
                        let probe = Probe { tag: tag(row, radius), x: at.0, y: at.1 };
                        let [across, up, depth] = spring.push(neighbours.of_one(zero, probe));
                        x[place] += across;
                        y[place] += up;
                        crowding[place] += depth;
                    }
                }
            }
        }
    }
}

/// Turns overlaps into pushes, for one distance of contact.
#[derive(Clone, Copy)]
struct Spring {
    /// 2^24 over the square of that distance.
    inverse: u32,
    /// The push for an overlap of one, in bits of an `Fx`: the integer part, and the fraction in
    /// units of 2^-32.
    rate: (u32, u32),
    /// An overlap at which the integer part of the rate alone gives the maximum push.
    enough: u32,
}

impl Spring {
    #[inline(always)]
    fn new(grid: &Grid, contact: i32) -> Self {
        let inverse = (1 << 24) / (contact * contact) as u32;
        let rate = i64::from(inverse) * STIFFNESS * grid.side.wide() / i64::from(CELL);
        let whole = (rate >> 32) as u32;
        Self {
            inverse,
            rate: (whole, rate as u32),
            enough: MAX_PUSH as u32 >> whole.max(1).ilog2(),
        }
    }

    /// Converts an overlap to a row of [`Pushes`]. No factor is wider than 32 bits, so a loop over
    /// this vectorises.
    #[inline(always)]
    fn push(self, overlap: Overlap<i32>) -> [i32; 3] {
        let times = |a: u32, b: u32| u64::from(a).wrapping_mul(b.into());
        let offset = |sum: i32| {
            let (size, (whole, part)) = (sum.unsigned_abs(), self.rate);
            let size = (size.min(self.enough).wrapping_mul(whole))
                .wrapping_add((times(size, part) >> 32) as u32)
                .min(MAX_PUSH as u32) as i32;
            if sum < 0 { size.wrapping_neg() } else { size }
        };
        let depth = (times(overlap.depth as u32, self.inverse) >> 16) as i32;
        [offset(overlap.x), offset(overlap.y), depth.min(1 << 16)]
    }
}
