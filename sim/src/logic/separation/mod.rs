//! Pushing ships apart.
//!
//! A ship gives way to those of its own size class and larger ones, and looks at a bounded
//! number of them. It works out only its own push, so the order of the ships cannot matter.

mod kernel;

use std::ops::Range;

use kernel::{Among, Neighbours, Overlap, Probe};
use phalanx_engine::TickCtx;
use phalanx_engine::math::{Fx, Vec2};

use super::chunks;
use crate::SpaceWar;
use crate::jobs::crowd::{self, Crowd};
use crate::jobs::{CELL, Grid, Members, tag};
use crate::lanes::{self, Kernel, Lanes};
use crate::limits::MAX_SHIPS;
use crate::stats::{SIZE_CLASSES, Stats};
use crate::world::{Duty, ShipColumns};

/// A light overlap is undone by about twice this many 256ths in a tick. More would make a packed
/// crowd shiver.
const STIFFNESS: i64 = 40;

/// Far more than any ship gives way by, and little enough to add up and to take a direction of.
const MAX_PUSH: i64 = 1 << 27;

// Vectors wrap where the plain kernel would panic, so limits must not grow past these unnoticed.
const _: () = assert!(SIZE_CLASSES as i64 * MAX_PUSH < 1 << 30, "a push must have a heading");
const _: () = assert!(MAX_SHIPS <= 1 << 22, "a tag and the salt must add up in 31 bits");

/// What a ship's neighbours do to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Push {
    /// In the bits of an `Fx`.
    pub(super) offset: [i32; 2],
    /// How deep it is in them, summed. One neighbour on the same spot gives 256.
    pub(super) crowding: i32,
}

#[derive(Default)]
pub(super) struct Separation {
    crowd: Crowd,
    /// For each of the crowd's classes, by entry.
    overlaps: [Vec<Overlap<i32>>; SIZE_CLASSES],
    /// By row.
    pub(super) pushes: Vec<Push>,
}

impl Separation {
    pub(super) fn run(&mut self, cx: &TickCtx<'_, SpaceWar>, stats: &Stats, ships: &ShipColumns) {
        let Self { crowd, overlaps, pushes } = self;
        cx.jobs(&(stats, ships)).small(true).job("crowd", crowd, crowd::job).run();
        let salt = (cx.rng("separation", 0).next_u32() >> 2).cast_signed();
        for (class, overlaps) in crowd.classes().zip(overlaps.iter_mut()) {
            let (neighbours, entries) =
                (Neighbours { grid: &class.grid, salt }, class.grid.entries());
            overlaps.resize(entries.end, Overlap::default());
            cx.each("separate", chunks(&mut overlaps[entries.clone()]), |(some, overlaps)| {
                let first = entries.start + some.start;
                lanes::run(cx.kernels(), Among { neighbours, first, overlaps });
            });
        }
        pushes.resize(ships.key.len(), Push::default());
        cx.each("push", chunks(pushes), |(rows, pushes)| {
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
    pushes: &'a mut [Push],
}

impl Kernel for Gather<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self { stats, ships, crowd, overlaps, salt, rows: chunk, pushes } = self;
        pushes.fill(Push::default());
        for (place, (class, overlaps)) in crowd.classes().zip(overlaps).enumerate() {
            let from = class.members.partition_point(|it| it.rows.end <= chunk.start);
            let members = class.members[from..].iter().zip(&class.grid.firsts[from..]);
            for (Members { rows: all, radius }, first) in members {
                let rows = all.start.max(chunk.start)..all.end.min(chunk.end);
                if rows.is_empty() {
                    break;
                }
                let is_fixed = ships.duty[rows.clone()].iter().all(|&duty| duty < Duty::Idle);
                if is_fixed || stats.kind(ships.kind[rows.start]).stride == Fx::ZERO {
                    continue;
                }
                let pushes = &mut pushes[rows.start - chunk.start..rows.end - chunk.start];
                let entries = &class.grid.places[first + rows.start - all.start..];
                let spring = Spring::new(&class.grid, 2 * class.grid.units(*radius).max(1));
                // A loop that only fetches waits for many misses of the cache at once.
                for (push, &entry) in pushes.iter_mut().zip(entries) {
                    let Overlap { x, y, depth } = overlaps[entry as usize];
                    *push = Push { offset: [x, y], crowding: depth };
                }
                for push in pushes.iter_mut() {
                    let Push { offset: [x, y], crowding: depth } = std::mem::take(push);
                    spring.add(push, Overlap { x, y, depth });
                }
                for larger in crowd.classes().skip(place + 1) {
                    let (grid, neighbours) =
                        (&larger.grid, Neighbours { grid: &larger.grid, salt });
                    let radius = grid.units(*radius).max(1);
                    let spring = Spring::new(grid, radius + CELL / 2);
                    for (row, push) in rows.clone().zip(pushes.iter_mut()) {
                        let (x, y) = grid.locate(Vec2::new(ships.x[row], ships.y[row]));
                        spring.add(
                            push,
                            neighbours.of_one(zero, Probe { tag: tag(row, radius), x, y }),
                        );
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
    inverse: i64,
    /// Bits of an `Fx` for an overlap of 2^32.
    rate: i64,
}

impl Spring {
    #[inline(always)]
    fn new(grid: &Grid, contact: i32) -> Self {
        let inverse = i64::from((1 << 24) / (contact * contact));
        Self { inverse, rate: inverse * STIFFNESS * grid.side.wide() / i64::from(CELL) }
    }

    #[inline(always)]
    fn add(self, push: &mut Push, overlap: Overlap<i32>) {
        for (offset, sum) in push.offset.iter_mut().zip([overlap.x, overlap.y]) {
            let more = i64::from(sum).wrapping_mul(self.rate) / (1 << 32);
            *offset = offset.wrapping_add(more.clamp(-MAX_PUSH, MAX_PUSH) as i32);
        }
        let depth = i64::from(overlap.depth).wrapping_mul(self.inverse) >> 16;
        push.crowding = push.crowding.wrapping_add(depth.min(1 << 16) as i32);
    }
}
