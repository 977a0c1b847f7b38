//! Turning overlaps into pushes.

use std::ops::Range;

use phalanx_engine::Kernels;
use phalanx_engine::math::{Fx, Vec2};

use super::overlap::{Neighbours, Overlap, Probe};
use super::size_class::{SIZE_CLASSES, SizeClasses};
use crate::hash::{CELL, SpatialHash, tag};
use crate::lanes::{self, Kernel, Lanes};
use crate::points::{Circles, MAX_POINTS, Points};

/// A light overlap is undone by about twice this many 256ths in a tick. More would make a packed
/// crowd jitter.
const STIFFNESS: i64 = 40;

/// The cap on a push. It is far more than any circle moves, and small enough that pushes can be
/// summed and normalised without overflow.
const MAX_PUSH: i64 = 1 << 27;

// SIMD arithmetic wraps where the scalar kernel would panic, so these assertions catch a limit that
// grows too large.
const _: () = assert!(SIZE_CLASSES as i64 * MAX_PUSH < 1 << 30, "a push must have a heading");
const _: () = assert!(MAX_POINTS <= 1 << 22, "a tag must fit in 31 bits");

/// The push on each row, as columns that a [kernel](crate::lanes) can read.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Pushes {
    /// The push along x, in the bits of an `Fx`.
    pub x: Vec<i32>,
    /// The push along y, in the bits of an `Fx`.
    pub y: Vec<i32>,
    /// The total depth of the row's overlaps. One neighbour on the same spot gives 256.
    pub crowding: Vec<i32>,
    /// The part of `crowding` that is with [obstacles](Points::with_obstacles).
    pub obstruction: Vec<i32>,
}

impl Pushes {
    /// The offset by which to move a row on this tick. In a dense pile it can be very long, so
    /// limit it, for example to the circle's radius.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn offset(&self, row: usize) -> Vec2 {
        Vec2::new(Fx::from_bits(self.x[row]), Fx::from_bits(self.y[row]))
    }
}

/// Sums the pushes on some rows: from the overlaps in their own class, and from larger circles.
pub(super) struct Sum<'a> {
    pub(super) points: Points<'a>,
    pub(super) classes: &'a SizeClasses,
    pub(super) overlaps: &'a [Vec<Overlap<i32>>],
    pub(super) salt: i32,
    pub(super) rows: Range<usize>,
    /// Those rows of the columns of [`Pushes`].
    pub(super) pushes: [&'a mut [i32]; 4],
}

impl Sum<'_> {
    /// This is not generic, so the kernel is compiled once and not for each executor.
    pub(super) fn run_with(self, kernels: Kernels) {
        lanes::run(kernels, self);
    }
}

impl Kernel for Sum<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self { points, classes, overlaps, salt, rows: chunk, mut pushes } = self;
        pushes.iter_mut().for_each(|column| column.fill(0));
        for (place, (class, overlaps)) in classes.occupied().zip(overlaps).enumerate() {
            let from = class.members.partition_point(|it| it.rows.end <= chunk.start);
            let members = class.members[from..].iter().zip(&class.grid.firsts[from..]);
            for (Circles { rows: all, radius, is_fixed }, first) in members {
                let rows = all.start.max(chunk.start)..all.end.min(chunk.end);
                if rows.is_empty() {
                    break;
                }
                if *is_fixed {
                    continue;
                }
                let some = rows.start - chunk.start..rows.end - chunk.start;
                let [x, y, crowding, obstruction] =
                    pushes.each_mut().map(|column| &mut column[some.clone()]);
                let entries = &class.grid.places[first + rows.start - all.start..][..x.len()];
                // A loop that only loads lets the processor overlap many cache misses.
                for place in 0..x.len() {
                    let overlap = overlaps[entries[place] as usize];
                    (x[place], y[place]) = (overlap.x, overlap.y);
                    (crowding[place], obstruction[place]) = (overlap.depth, overlap.obstruction);
                }
                let spring = Spring::new(&class.grid, 2 * class.grid.units(*radius).max(1));
                let depths = crowding.iter_mut().zip(&mut *obstruction);
                for ((x, y), (depth, obstruction)) in x.iter_mut().zip(&mut *y).zip(depths) {
                    let overlap =
                        Overlap { x: *x, y: *y, depth: *depth, obstruction: *obstruction };
                    [*x, *y, *depth, *obstruction] = spring.push(overlap);
                }
                for larger in classes.occupied().skip(place + 1) {
                    let (grid, neighbours) =
                        (&larger.grid, Neighbours { grid: &larger.grid, salt });
                    let radius = grid.units(*radius).max(1);
                    let spring = Spring::new(grid, radius + CELL / 2);
                    for (place, row) in rows.clone().enumerate() {
                        let at = grid.locate(points.get(row));
                        let probe = Probe { tag: tag(row, false, radius), x: at.0, y: at.1 };
                        let [across, up, depth, obstructed] =
                            spring.push(neighbours.of_one(zero, probe));
                        x[place] += across;
                        y[place] += up;
                        crowding[place] += depth;
                        obstruction[place] += obstructed;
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
    fn new(grid: &SpatialHash, contact: i32) -> Self {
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
    fn push(self, overlap: Overlap<i32>) -> [i32; 4] {
        let times = |a: u32, b: u32| u64::from(a).wrapping_mul(b.into());
        let offset = |sum: i32| {
            let (size, (whole, part)) = (sum.unsigned_abs(), self.rate);
            let size = (size.min(self.enough).wrapping_mul(whole))
                .wrapping_add((times(size, part) >> 32) as u32)
                .min(MAX_PUSH as u32) as i32;
            if sum < 0 { size.wrapping_neg() } else { size }
        };
        let depth = |sum: i32| ((times(sum as u32, self.inverse) >> 16) as i32).min(1 << 16);
        [offset(overlap.x), offset(overlap.y), depth(overlap.depth), depth(overlap.obstruction)]
    }
}
