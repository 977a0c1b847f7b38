//! The sum of one ship's overlaps: a vector kernel, beside its plain twin.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, i32x8};

use crate::jobs::{CELL, Grid, LANES};

/// One ship, in a grid's units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    pub(super) row: i32,
    pub(super) at: (i32, i32),
    pub(super) radius: i32,
    /// The way that it leaves a neighbour on the very same spot.
    pub(super) nudge: (i32, i32),
}

/// Sums over neighbours. Radii are at most half a cell, so 72 neighbours fit in 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Overlap {
    /// Each neighbour's depth, times the way out of it.
    pub(super) x: i32,
    pub(super) y: i32,
    /// Each neighbour's squared distance of contact, less its squared distance.
    pub(super) depth: i32,
}

#[inline(always)]
pub(super) fn overlap<S: Simd>(
    simd: S,
    grid: &Grid,
    probe: Probe,
    runs: [Range<usize>; 3],
) -> Overlap {
    let zero = i32x8::splat(simd, 0);
    let lanes = i32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
    let (mut sum_x, mut sum_y, mut sum_depth) = (zero, zero, zero);
    for Range { mut start, end } in runs {
        // An empty run is read all the same, and masked: that is cheaper than a branch.
        loop {
            let block = start..start + LANES;
            let dx = zero + probe.at.0 - i32x8::from_slice(simd, &grid.x[block.clone()]);
            let dy = zero + probe.at.1 - i32x8::from_slice(simd, &grid.y[block.clone()]);
            let contact = i32x8::from_slice(simd, &grid.radius[block.clone()]) + probe.radius;
            let other = i32x8::from_slice(simd, &grid.rows[block]).simd_ne(probe.row);
            let counts = other & lanes.simd_lt(end.wrapping_sub(start) as i32);

            let (dx, dy) = (dx.max(-CELL).min(CELL), dy.max(-CELL).min(CELL));
            let (squared, limit) = (dx * dx + dy * dy, contact * contact);
            let depth = counts.select((limit - squared).max(0), zero);
            let same_spot = squared.simd_eq(0);
            let dx = same_spot.select(zero + probe.nudge.0, dx);
            let dy = same_spot.select(zero + probe.nudge.1, dy);
            let weight = squared.simd_lt(limit >> 2).select(depth << 1, depth);
            let weight = squared.simd_lt(limit >> 4).select(depth << 2, weight);
            let weight = squared.simd_lt(limit >> 6).select(depth << 3, weight);
            sum_x += dx * weight;
            sum_y += dy * weight;
            sum_depth += depth;

            start += LANES;
            if start >= end {
                break;
            }
        }
    }
    Overlap { x: sum_x.reduce_sum(), y: sum_y.reduce_sum(), depth: sum_depth.reduce_sum() }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use phalanx_engine::HostRng;

    use super::*;

    /// What the kernel computes, a neighbour at a time, with overflow checked.
    fn plain_overlap(grid: &Grid, probe: Probe, runs: [Range<usize>; 3]) -> Overlap {
        let mut sum = Overlap::default();
        for entry in runs.into_iter().flatten().filter(|&entry| grid.rows[entry] != probe.row) {
            let dx = (probe.at.0 - grid.x[entry]).clamp(-CELL, CELL);
            let dy = (probe.at.1 - grid.y[entry]).clamp(-CELL, CELL);
            let (squared, limit) = (dx * dx + dy * dy, (probe.radius + grid.radius[entry]).pow(2));
            let depth = (limit - squared).max(0);
            let (dx, dy) = if squared == 0 { probe.nudge } else { (dx, dy) };
            // Doubling a short offset stands in for dividing by its length.
            let doublings = [2, 4, 6].iter().filter(|&&shift| squared < limit >> shift).count();
            sum.x += dx * (depth << doublings);
            sum.y += dy * (depth << doublings);
            sum.depth += depth;
        }
        sum
    }

    #[test]
    fn the_kernel_equals_its_plain_twin_on_every_instruction_set() {
        let mut rng = HostRng::from_seed(1);
        for spread in [0, 3, 60, 300, 50_000_000].repeat(200) {
            let mut grid = Grid::default();
            for row in 0..72 + LANES as i32 {
                grid.rows.push(row);
                grid.x.push(rng.between(-spread..=spread));
                grid.y.push(rng.between(-spread..=spread));
                grid.radius.push(rng.between(1..=CELL / 2));
            }
            let row = rng.below(72) as usize;
            let (at, radius) = ((grid.x[row], grid.y[row]), grid.radius[row]);
            let probe = Probe { row: row as i32, at, radius, nudge: (15, -7) };
            let runs = [0, 24, 48].map(|start| start..start + rng.below(25) as usize);
            let expected = plain_overlap(&grid, probe, runs.clone());
            for level in [Level::new(), Level::baseline()] {
                let runs = runs.clone();
                assert_eq!(dispatch!(level, simd => overlap(simd, &grid, probe, runs)), expected);
            }
        }
    }
}
