//! Checks the kernel against a simple scalar version of the same sums.

use super::*;

/// Asserts that some entries' overlaps equal a scalar sum over each entry's runs.
pub(super) fn check(
    Neighbours { grid, salt }: Neighbours<'_>,
    first: usize,
    overlaps: &[Overlap<i32>],
) {
    for (circle, overlap) in (first..).zip(overlaps) {
        let (noise, mut sum) =
            ((grid.tags[circle] - salt).wrapping_mul(SCRAMBLE), Overlap::default());
        let near = if grid.has_few() {
            [grid.entries(), 0..0, 0..0]
        } else {
            grid.runs((grid.x[circle], grid.y[circle]))
        };
        let near = near.into_iter().flat_map(|it| window(it, noise));
        for other in near.filter(|&other| grid.row(other) != grid.row(circle)) {
            let [x, y] = [&grid.x, &grid.y].map(|it| (it[circle] - it[other]).clamp(-CELL, CELL));
            let (squared, limit) =
                (x * x + y * y, (grid.tags[circle] % 256 + grid.tags[other] % 256).pow(2));
            let depth = (limit - squared).max(0);
            let nudge = [28, 24].map(|shift| (noise >> shift & 15) * 2 - 15);
            let [x, y] = if squared == 0 { nudge } else { [x, y] };
            let weight = depth + 4 * (limit - 2 * squared).max(0);
            sum = Overlap {
                x: sum.x + x * weight,
                y: sum.y + y * weight,
                depth: sum.depth + depth,
                obstruction: sum.obstruction + depth * (grid.tags[other] >> 8 & 1),
            };
        }
        assert_eq!(*overlap, sum, "entry {circle}");
    }
}
