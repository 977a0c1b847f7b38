//! The decollision planner parks crowds, and then leaves them be.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_factions::Decollision;
use phalanx_sim::{Block, Gate, PLAYER};

use crate::galaxy::{Galaxy, Layout};

fn layout() -> Layout {
    Layout::new(&[PLAYER], &[None; 2], &[(0, 1)])
}

fn heap(ship: &str, count: u32) -> Block {
    let mut block = Block::new(ship, count, Vec2::int(128, 128));
    block.spacing = Some(Fx::ONE);
    block
}

/// Checks that the planner issues commands, and that it eventually stops.
#[track_caller]
fn settle(layout: Layout) -> Galaxy {
    let mut galaxy = layout.start(vec![Box::new(Decollision)]);
    galaxy.run(300);
    let parked = galaxy.commands.len();
    assert!((1..=4).contains(&parked), "it parks {parked} times");
    galaxy.run(300);
    assert_eq!((galaxy.commands.len(), galaxy.refusals.len()), (parked, 0));
    galaxy
}

#[test]
fn a_heap_is_parked_with_room_for_every_ship() {
    let galaxy = settle(layout().block(0, 0, heap("dart", 600)));
    let places: Vec<_> = galaxy.planet(0).ships().map(|ship| ship.position()).collect();
    for (place, &at) in places.iter().enumerate() {
        assert!(!places[..place].iter().any(|&other| at.is_within(Fx::int(12), other)));
    }
}

#[test]
fn a_heap_of_mixed_sizes_is_not_parked_over_and_over() {
    let galaxy = settle(layout().block(0, 0, heap("dart", 600)).block(0, 0, heap("barge", 60)));
    let busy = galaxy.planet(0).ships().filter(|ship| ship.order().is_some()).count();
    assert!(busy < 66, "{busy} ships are still looking for their places");
}

#[test]
fn the_mouth_of_a_wormhole_is_cleared() {
    let gate = layout().start(Vec::new()).planet(0).gates()[0].at;
    let galaxy = settle(layout().block(0, 0, Block::new("cutter", 30, gate)));
    assert!(galaxy.planet(0).ships().all(|ship| !ship.position().is_within(Gate::RADIUS, gate)));
}

#[test]
fn ships_in_good_ranks_are_left_alone() {
    let mut galaxy = layout().ships(0, 0, 900, "dart").start(vec![Box::new(Decollision)]);
    galaxy.run(50);
    assert_eq!(galaxy.commands, []);
}
