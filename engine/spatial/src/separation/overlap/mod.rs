//! The sums of circles' overlaps with their neighbours.

mod slide;

use std::ops::Range;

use phalanx_engine::Kernels;

use crate::hash::{CELL, MAX_NEIGHBOURS, OBSTACLE, SpatialHash};
use crate::lanes::{self, Kernel, Lanes, MAX_LANES};

/// Multiplying by it spreads small differences over all the high bits.
const SCRAMBLE: i32 = 0x9E37_79B9_u32.cast_signed();

/// Circles, in a grid's units.
#[derive(Clone, Copy)]
pub(super) struct Probe<L> {
    /// The circle's row and radius, packed together.
    pub(super) tag: L,
    pub(super) x: L,
    pub(super) y: L,
}

/// The relative position of two circles.
#[derive(Clone, Copy)]
struct Pair<L> {
    /// The offset from the other circle to this one, clamped to one cell.
    x: L,
    y: L,
    squared: L,
    /// The squared distance of contact. Under half of it, an overlap is deep.
    limit: L,
}

impl<L: Lanes> Probe<L> {
    #[inline(always)]
    fn with(self, other: Self) -> Pair<L> {
        let (x, y) =
            ((self.x - other.x).clamp_magnitude(CELL), (self.y - other.y).clamp_magnitude(CELL));
        let contact = (self.tag & x.splat(255)) + (other.tag & x.splat(255));
        Pair { x, y, squared: x * x + y * y, limit: contact * contact }
    }
}

/// Sums over neighbours. Radii are at most half a cell, so 72 neighbours fit in 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Overlap<L> {
    /// The sum of each neighbour's overlap depth times the offset away from that neighbour.
    pub(super) x: L,
    pub(super) y: L,
    /// Each neighbour's squared distance of contact, less its squared distance.
    pub(super) depth: L,
    /// The part of `depth` that is with obstacles.
    pub(super) obstruction: L,
}

impl<L: Lanes> Overlap<L> {
    #[inline(always)]
    fn none(zero: L) -> Self {
        Self { x: zero, y: zero, depth: zero, obstruction: zero }
    }

    /// Adds the overlap with the circle whose tag is `other`. A short offset gets more weight,
    /// which stands in for dividing by its length.
    #[inline(always)]
    fn add(&mut self, Pair { x, y, squared, limit }: Pair<L>, other: L) {
        let zero = x.splat(0);
        let depth = (limit - squared).max(zero);
        let weight = depth + ((limit - (squared << 1)).max(zero) << 2);
        *self = Self {
            x: self.x + x * weight,
            y: self.y + y * weight,
            depth: self.depth + depth,
            obstruction: self.obstruction + zero.when((other & zero.splat(OBSTACLE)).is(0), depth),
        };
    }

    #[inline(always)]
    fn store(self, out: &mut [Overlap<i32>]) {
        let [mut x, mut y, mut depth, mut obstruction] = [[0; MAX_LANES]; 4];
        self.x.store(&mut x);
        self.y.store(&mut y);
        self.depth.store(&mut depth);
        self.obstruction.store(&mut obstruction);
        for (lane, overlap) in (0..MAX_LANES).zip(out) {
            *overlap = Overlap {
                x: x[lane],
                y: y[lane],
                depth: depth[lane],
                obstruction: obstruction[lane],
            };
        }
    }
}

/// A grid, and a salt that makes the pseudo-random choices differ from tick to tick.
#[derive(Clone, Copy)]
pub(super) struct Neighbours<'a> {
    pub(super) grid: &'a SpatialHash,
    pub(super) salt: i32,
}

/// The overlaps of some of a grid's own entries, from `first` on.
struct OwnClassOverlaps<'a> {
    neighbours: Neighbours<'a>,
    first: usize,
    overlaps: &'a mut [Overlap<i32>],
}

impl Kernel for OwnClassOverlaps<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self { neighbours, mut first, overlaps } = self;
        for overlaps in overlaps.chunks_mut(L::COUNT) {
            if neighbours.grid.has_few() {
                neighbours.of_few(zero, first, overlaps);
            } else if neighbours.of_several(zero, first, overlaps).is_none() {
                for (entry, overlap) in (first..).zip(overlaps.iter_mut()) {
                    let SpatialHash { tags, x, y, .. } = neighbours.grid;
                    let probe = Probe { tag: tags[entry], x: x[entry], y: y[entry] };
                    *overlap = neighbours.of_one(zero, probe);
                }
            }
            #[cfg(test)]
            tests::check(neighbours, first, overlaps);
            first += overlaps.len();
        }
    }
}

impl Neighbours<'_> {
    /// Computes the overlaps of the grid's own entries, from `first` on.
    pub(super) fn of_own_entries(
        self,
        kernels: Kernels,
        first: usize,
        overlaps: &mut [Overlap<i32>],
    ) {
        lanes::run(kernels, OwnClassOverlaps { neighbours: self, first, overlaps });
    }

    /// One circle's overlap, with a neighbour in each lane.
    #[inline(always)]
    pub(super) fn of_one<L: Lanes>(self, zero: L, circle: Probe<i32>) -> Overlap<i32> {
        let runs = self.grid.runs((circle.x, circle.y));
        if runs[0].is_empty() && runs[1].is_empty() && runs[2].is_empty() {
            return Overlap::default();
        }
        let probe =
            Probe { tag: zero.splat(circle.tag), x: zero.splat(circle.x), y: zero.splat(circle.y) };
        let mut sum = Overlap::none(zero);
        let noise = circle.tag.wrapping_sub(self.salt).wrapping_mul(SCRAMBLE);
        for run in runs {
            let run = window(run, noise);
            for first in run.clone().step_by(L::COUNT) {
                let other = self.entries(zero, first);
                let is_in_run = zero.indices().is_below(zero.splat((run.end - first) as i32));
                self.add_overlap(probe, other, is_in_run & !other.tag.equals(probe.tag), &mut sum);
            }
        }
        Overlap {
            x: sum.x.sum(),
            y: sum.y.sum(),
            depth: sum.depth.sum(),
            obstruction: sum.obstruction.sum(),
        }
    }

    /// Computes overlaps by testing every pair, which is quickest when there are few circles.
    #[inline(always)]
    fn of_few<L: Lanes>(self, zero: L, first: usize, out: &mut [Overlap<i32>]) {
        let (SpatialHash { tags, x, y, .. }, all) = (self.grid, self.grid.entries());
        let (probe, mut sum) = (self.entries(zero, first), Overlap::none(zero));
        for (&tag, (&x, &y)) in tags[all.clone()].iter().zip(x[all.clone()].iter().zip(&y[all])) {
            let other = Probe { tag: zero.splat(tag), x: zero.splat(x), y: zero.splat(y) };
            self.add_overlap(probe, other, !other.tag.equals(probe.tag), &mut sum);
        }
        sum.store(out);
    }

    #[inline(always)]
    fn entries<L: Lanes>(self, zero: L, first: usize) -> Probe<L> {
        let SpatialHash { tags, x, y, .. } = self.grid;
        Probe {
            tag: zero.load(&tags[first..]),
            x: zero.load(&x[first..]),
            y: zero.load(&y[first..]),
        }
    }

    /// Adds the overlap of `circle` and `other` to `sum`, in the lanes where `counts` is true.
    #[inline(always)]
    fn add_overlap<L: Lanes>(
        self,
        circle: Probe<L>,
        other: Probe<L>,
        counts: L::Mask,
        sum: &mut Overlap<L>,
    ) {
        let (zero, mut pair) = (circle.x.splat(0), circle.with(other));
        pair.limit = pair.limit.when(counts, zero);
        let is_on_it = counts & pair.squared.is(0);
        if L::any(is_on_it) {
            let noise = (circle.tag - zero.splat(self.salt)).wrapping_mul(zero.splat(SCRAMBLE));
            pair.x = nudge(noise >> 28).when(is_on_it, pair.x);
            pair.y = nudge(noise >> 24).when(is_on_it, pair.y);
        }
        sum.add(pair, other.tag);
    }
}

/// All of a short run, or a stretch of a long one that differs by circle and by tick.
#[inline(always)]
fn window(run: Range<usize>, noise: i32) -> Range<usize> {
    if run.len() <= MAX_NEIGHBOURS {
        return run;
    }
    let choices = (run.len() - MAX_NEIGHBOURS + 1) as u64;
    let start = run.start + ((u64::from(noise.cast_unsigned()) * choices) >> 32) as usize;
    start..start + MAX_NEIGHBOURS
}

/// A pseudo-random offset that separates two circles on exactly the same spot. It is never zero,
/// and is positive as often as negative.
#[inline(always)]
fn nudge<L: Lanes>(noise: L) -> L {
    ((noise & noise.splat(15)) << 1) - noise.splat(15)
}

#[cfg(test)]
mod tests;
