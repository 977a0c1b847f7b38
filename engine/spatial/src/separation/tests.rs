use phalanx_engine::Kernels;
use phalanx_engine::math::{Fx, Vec2};

use super::*;
use crate::SingleThread;

/// The kernel also checks each of its sums against a scalar one while this runs.
#[test]
fn heaps_crowds_and_strays_get_the_plain_sums_on_all_lanes() {
    let (mut start, mut groups) = (Vec::new(), Vec::new());
    for (radius, count, left, spacing) in [
        (5, 300, 0, 0),
        (16, 900, -220, 21),
        (5, 500, -300, 9),
        (16, 80, 0, 9000),
        (60, 19, -110, 70),
    ] {
        let (first, side) = (start.len(), i32::isqrt(count) + 1);
        let place =
            |it: i32| Vec2::int(left + it / side * spacing, (it % side - side / 2) * spacing);
        start.extend((0..count).map(place));
        groups.push(Circles::new(first..start.len(), Fx::int(radius)));
    }
    let ends = Vec::from_iter(Kernels::all().map(|kernels| {
        let (mut at, mut separation) = (start.clone(), Separation::default());
        for tick in 0..40_u32 {
            let (x, y): (Vec<_>, Vec<_>) = at.iter().map(|it| (it.x, it.y)).unzip();
            let (points, seed) = (Points::new(&x, &y), tick.wrapping_mul(0x9E37_79B9));
            let pushes = separation.run(&SingleThread(kernels), points, groups.clone(), seed);
            for Circles { rows, radius, .. } in groups.clone() {
                rows.for_each(|row| at[row] = at[row] + pushes.offset(row).at_most(radius));
            }
        }
        at
    }));
    assert!(ends[0] != start && ends.iter().all(|end| *end == ends[0]));
}

/// The sign of each push along x, for circles that lie one unit apart on that axis.
fn directions<const N: usize>(groups: impl IntoIterator<Item = Circles>) -> [i32; N] {
    let (x, y) = (std::array::from_fn::<_, N, _>(|row| Fx::int(row as i32)), [Fx::ZERO; N]);
    let mut separation = Separation::default();
    let pushes = separation.run(&SingleThread::default(), Points::new(&x, &y), groups, 0);
    std::array::from_fn(|row| pushes.offset(row).x.bits().signum())
}

#[test]
fn a_circle_gives_way_unless_it_is_fixed_larger_or_left_out() {
    let small = |rows| Circles::new(rows, Fx::int(3));
    assert_eq!(directions([small(0..2)]), [-1, 1]);
    assert_eq!(directions([small(0..1).fixed(true), small(1..1), small(1..2)]), [0, 1]);
    assert_eq!(directions([small(0..1), Circles::new(1..2, Fx::int(30))]), [-1, 0]);
    assert_eq!(directions([small(1..2)]), [0, 0]);
    assert_eq!(directions([]), [0; 0]);
}

#[test]
#[should_panic = "out of order"]
fn groups_that_are_out_of_order_are_rejected() {
    directions::<2>([Circles::new(1..2, Fx::ONE), Circles::new(0..1, Fx::ONE)]);
}
