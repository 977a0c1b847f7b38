//! Checks the kernel against a simple scalar version of the same sums.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Authority, Frame, Kernels, Pace, Workers};

use super::*;
use crate::{Block, NewFaction, PLAYER, PlanetSetup, Setup, ShipType, SpaceWar};

/// Asserts that some entries' overlaps equal a scalar sum over each entry's runs.
pub(super) fn check(
    Neighbours { grid, salt }: Neighbours<'_>,
    first: usize,
    overlaps: &[Overlap<i32>],
) {
    for (ship, overlap) in (first..).zip(overlaps) {
        let (noise, mut sum) =
            ((grid.tags[ship] + salt).wrapping_mul(SCRAMBLE), Overlap::default());
        let near = if grid.has_few() {
            [grid.entries(), 0..0, 0..0]
        } else {
            grid.runs((grid.x[ship], grid.y[ship]))
        };
        let near = near.into_iter().flat_map(|it| window(it, noise));
        for other in near.filter(|&other| grid.row(other) != grid.row(ship)) {
            let [x, y] = [&grid.x, &grid.y].map(|it| (it[ship] - it[other]).clamp(-CELL, CELL));
            let (squared, limit) =
                (x * x + y * y, (grid.tags[ship] % 256 + grid.tags[other] % 256).pow(2));
            let depth = (limit - squared).max(0);
            let nudge = [28, 24].map(|shift| (noise >> shift & 15) * 2 - 15);
            let [x, y] = if squared == 0 { nudge } else { [x, y] };
            let weight = depth << [2, 4, 6].iter().filter(|&&it| squared < limit >> it).count();
            sum =
                Overlap { x: sum.x + x * weight, y: sum.y + y * weight, depth: sum.depth + depth };
        }
        assert_eq!(*overlap, sum, "entry {ship}");
    }
}

#[test]
fn heaps_crowds_and_strays_get_the_plain_sums_on_all_lanes() {
    let mut setup = Setup::default();
    for (name, radius) in [("small", 5), ("large", 16), ("rare", 60)] {
        setup.rules.ship_types.push(ShipType::new(name, Fx::ONE, Fx::int(100), Fx::int(radius)));
    }
    setup.factions.push(NewFaction::new("crowd", PLAYER));
    let blocks = [
        ("small", 300, 0, 0),
        ("large", 900, 90, 21),
        ("small", 500, -200, 9),
        ("large", 80, 0, 9000),
        ("rare", 19, 30, 70),
    ];
    let fleets = blocks.map(|(ship, count, x, spacing)| {
        let spacing = Some(Fx::int(spacing));
        (0, Block { spacing, ..Block::new(ship, count, Vec2::int(x, 0)) })
    });
    setup.planets.push(PlanetSetup { fleets: fleets.into(), ..PlanetSetup::new("field") });
    let start = Frame::create(&SpaceWar::new(), &setup, 1).unwrap();
    let ends = Vec::from_iter(Kernels::all().map(|kernels| {
        let workers = Workers::new(1).with_kernels(kernels);
        let mut host = Authority::new(SpaceWar::new(), start.clone().into(), workers, Pace::Inline);
        (0..40).map(|_| host.advance().unwrap().checksum).last()
    }));
    assert!(ends.iter().all(|end| *end == ends[0]), "{ends:?}");
}
