//! The sums of ships' overlaps with their neighbours.

use std::ops::Range;

use crate::jobs::{CELL, Grid};
use crate::lanes::{Kernel, Lanes, MAX_LANES};

/// The most neighbours that a ship looks at in one row of cells.
const MAX_NEIGHBOURS: usize = 24;

/// Multiplying by it spreads small differences over all the high bits.
const SCRAMBLE: i32 = 0x9E37_79B9_u32.cast_signed();

/// Ships, in a grid's units.
#[derive(Clone, Copy)]
pub(super) struct Probe<L> {
    /// Its row and its radius.
    pub(super) tag: L,
    pub(super) x: L,
    pub(super) y: L,
}

/// Sums over neighbours. Radii are at most half a cell, so 72 neighbours fit in 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Overlap<L> {
    /// Each neighbour's depth, times the way out of it.
    pub(super) x: L,
    pub(super) y: L,
    /// Each neighbour's squared distance of contact, less its squared distance.
    pub(super) depth: L,
}

impl<L: Lanes> Overlap<L> {
    #[inline(always)]
    fn store(self, out: &mut [Overlap<i32>]) {
        let [mut x, mut y, mut depth] = [[0; MAX_LANES]; 3];
        self.x.store(&mut x);
        self.y.store(&mut y);
        self.depth.store(&mut depth);
        for (lane, overlap) in (0..MAX_LANES).zip(out) {
            *overlap = Overlap { x: x[lane], y: y[lane], depth: depth[lane] };
        }
    }
}

/// A grid, and what makes this tick's chances differ from the last one's.
#[derive(Clone, Copy)]
pub(super) struct Neighbours<'a> {
    pub(super) grid: &'a Grid,
    pub(super) salt: i32,
}

/// The overlaps of some of a grid's own entries, from `first` on.
pub(super) struct Among<'a> {
    pub(super) neighbours: Neighbours<'a>,
    pub(super) first: usize,
    pub(super) overlaps: &'a mut [Overlap<i32>],
}

impl Kernel for Among<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let Self { neighbours, mut first, overlaps } = self;
        for overlaps in overlaps.chunks_mut(L::COUNT) {
            if neighbours.grid.entries().len() <= MAX_NEIGHBOURS {
                neighbours.of_few(zero, first, overlaps);
            } else if neighbours.of_several(zero, first, overlaps).is_none() {
                for (entry, overlap) in (first..).zip(overlaps.iter_mut()) {
                    let Grid { tags, x, y, .. } = neighbours.grid;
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
    /// One ship's overlap, with a neighbour in each lane.
    #[inline(always)]
    pub(super) fn of_one<L: Lanes>(self, zero: L, ship: Probe<i32>) -> Overlap<i32> {
        let runs = self.grid.runs((ship.x, ship.y));
        if runs[0].is_empty() && runs[1].is_empty() && runs[2].is_empty() {
            return Overlap::default();
        }
        let probe = Probe { tag: zero.all(ship.tag), x: zero.all(ship.x), y: zero.all(ship.y) };
        let mut sum = Overlap { x: zero, y: zero, depth: zero };
        let noise = ship.tag.wrapping_add(self.salt).wrapping_mul(SCRAMBLE);
        for run in runs {
            let run = window(run, noise);
            for first in run.clone().step_by(L::COUNT) {
                let other = self.entries(zero, first);
                let is_in_run = zero.places().is_below(zero.all((run.end - first) as i32));
                self.meet(probe, other, is_in_run & !other.tag.equals(probe.tag), &mut sum);
            }
        }
        Overlap { x: sum.x.sum(), y: sum.y.sum(), depth: sum.depth.sum() }
    }

    /// The same for consecutive entries, with one in each lane. Their neighbours are nearly
    /// consecutive too, so sliding the lanes along the grid soon passes them all. `None` if it
    /// would not, as in a heap or at a crowd's edge.
    #[inline(always)]
    fn of_several<L: Lanes>(self, zero: L, first: usize, out: &mut [Overlap<i32>]) -> Option<()> {
        let Grid { slots, starts, pitch, mask, .. } = self.grid;
        let (own, pitch, middle) = (&slots[first..first + out.len()], *pitch as i32, out.len() / 2);
        if own[0] <= pitch || own[own.len() - 1] + pitch >= *mask as i32 {
            return None;
        }
        let (probe, mut sum) =
            (self.entries(zero, first), Overlap { x: zero, y: zero, depth: zero });
        let is_used = zero.places().is_below(zero.all(out.len() as i32));
        for row in [-pitch, 0, pitch] {
            let centre = zero.load(&slots[first..]) + zero.all(row);
            // In its own row each lane starts at itself, which it leaves out.
            let (mut behind, mut ahead) = match row {
                0 => (first, first + 1),
                _ => [starts[(own[middle] + row) as usize] as usize - middle; 2].into(),
            };
            loop {
                let gap = zero.load(&slots[ahead..]) - centre;
                let is_not_past = is_used & gap.is_below(zero.all(2));
                if !L::any(is_not_past) {
                    break;
                } else if ahead - behind == MAX_NEIGHBOURS {
                    return None;
                }
                let counts = is_not_past & zero.all(-2).is_below(gap);
                self.meet(probe, self.entries(zero, ahead), counts, &mut sum);
                ahead += 1;
            }
            loop {
                let gap = zero.load(&slots[behind - 1..]) - centre;
                let is_not_past = is_used & zero.all(-2).is_below(gap);
                if !L::any(is_not_past) {
                    break;
                } else if ahead - behind == MAX_NEIGHBOURS {
                    return None;
                }
                behind -= 1;
                let counts = is_not_past & gap.is_below(zero.all(2));
                self.meet(probe, self.entries(zero, behind), counts, &mut sum);
            }
        }
        sum.store(out);
        Some(())
    }

    /// The same where there are so few ships that it is quickest to meet them all.
    #[inline(always)]
    fn of_few<L: Lanes>(self, zero: L, first: usize, out: &mut [Overlap<i32>]) {
        let Grid { tags, x, y, .. } = self.grid;
        let (probe, mut sum) =
            (self.entries(zero, first), Overlap { x: zero, y: zero, depth: zero });
        let is_used = zero.places().is_below(zero.all(out.len() as i32));
        for it in self.grid.entries() {
            let other = Probe { tag: zero.all(tags[it]), x: zero.all(x[it]), y: zero.all(y[it]) };
            self.meet(probe, other, is_used & !other.tag.equals(probe.tag), &mut sum);
        }
        sum.store(out);
    }

    #[inline(always)]
    fn entries<L: Lanes>(self, zero: L, first: usize) -> Probe<L> {
        let Grid { tags, x, y, .. } = self.grid;
        Probe {
            tag: zero.load(&tags[first..]),
            x: zero.load(&x[first..]),
            y: zero.load(&y[first..]),
        }
    }

    /// Adds each lane's overlap with the other's, where that `counts`.
    #[inline(always)]
    fn meet<L: Lanes>(
        self,
        ship: Probe<L>,
        other: Probe<L>,
        counts: L::Mask,
        sum: &mut Overlap<L>,
    ) {
        let (zero, byte) = (ship.x.all(0), ship.x.all(255));
        let (mut x, mut y) = ((ship.x - other.x).within(CELL), (ship.y - other.y).within(CELL));
        let contact = (ship.tag & byte) + (other.tag & byte);
        let (squared, limit) = (x * x + y * y, contact * contact);
        let depth = (limit - squared).max(zero).when(counts, zero);
        let mut weight = depth;
        if L::any(counts & !(limit >> 2).is_below(squared)) {
            // Doubling a short offset stands in for dividing by its length.
            for shift in [2, 4, 6] {
                weight = (weight << 1).when(squared.is_below(limit >> shift), weight);
            }
            let noise = (ship.tag + zero.all(self.salt)).wrapping_mul(zero.all(SCRAMBLE));
            let is_on_it = squared.is(0);
            (x, y) = (nudge(noise >> 28).when(is_on_it, x), nudge(noise >> 24).when(is_on_it, y));
        }
        *sum = Overlap { x: sum.x + x * weight, y: sum.y + y * weight, depth: sum.depth + depth };
    }
}

/// All of a short run, or a stretch of a long one that differs by ship and by tick.
#[inline(always)]
fn window(run: Range<usize>, noise: i32) -> Range<usize> {
    if run.len() <= MAX_NEIGHBOURS {
        return run;
    }
    let choices = (run.len() - MAX_NEIGHBOURS + 1) as u64;
    let start = run.start + ((u64::from(noise.cast_unsigned()) * choices) >> 32) as usize;
    start..start + MAX_NEIGHBOURS
}

/// How a ship leaves a neighbour on the very same spot: never zero, and as often one way as the other.
#[inline(always)]
fn nudge<L: Lanes>(noise: L) -> L {
    ((noise & noise.all(15)) << 1) - noise.all(15)
}

#[cfg(test)]
mod tests;
