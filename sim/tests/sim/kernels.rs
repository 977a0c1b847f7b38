//! Every set of vector instructions gives the same match.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Authority, Frame, Kernels, Pace, Workers};
use phalanx_sim::{Block, NewFaction, PLAYER, PlanetSetup, Setup, ShipType, SpaceWar};

#[test]
fn heaps_crowds_and_strays_move_alike_on_all_lanes() {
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
        let mut block = Block::new(ship, count, Vec2::int(x, 0));
        block.spacing = Some(Fx::int(spacing));
        (0, block)
    });
    setup.planets.push(PlanetSetup::new("field"));
    setup.planets[0].fleets = fleets.into();
    let start = Frame::create(&SpaceWar::new(), &setup, 1).unwrap();
    let ends = Vec::from_iter(Kernels::all().map(|kernels| {
        let workers = Workers::new(1).with_kernels(kernels);
        let mut host = Authority::new(SpaceWar::new(), start.clone().into(), workers, Pace::Inline);
        (0..40).map(|_| host.advance().unwrap().checksum).last()
    }));
    assert!(ends.iter().all(|end| *end == ends[0]), "{ends:?}");
}
