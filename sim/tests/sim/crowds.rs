//! Ships keep out of each other's way.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Block, Order};

use crate::arena::{Arena, RED, heap};

#[test]
fn ships_on_one_point_spread_out() {
    let mut arena = Arena::new();
    let ships = arena.spawn(RED, heap("drone", 200, Vec2::ZERO));
    arena.run(200);
    assert!(arena.least_gap(&ships) >= 8, "two are {} apart", arena.least_gap(&ships));
    assert!(ships.iter().all(|&ship| arena.is_near(ship, 400, Vec2::ZERO)));
}

#[test]
fn small_ships_give_way_to_large_ones() {
    let mut arena = Arena::new();
    let barge = arena.one(RED, "barge", 0, 0);
    let drones = arena.spawn(RED, Block::new("drone", 9, Vec2::int(40, 5)));
    arena.run(100);
    assert_eq!(arena.ship(barge).position(), Vec2::ZERO);
    assert!(drones.iter().all(|&drone| !arena.is_near(drone, 95, Vec2::ZERO)));
}

#[test]
fn structures_never_move() {
    let mut arena = Arena::new();
    let mut ships = arena.spawn(RED, heap("post", 3, Vec2::ZERO));
    ships.extend([arena.one(RED, "barge", 10, 0), arena.one(RED, "drone", 0, 3)]);
    arena.order(&ships, Order::Move(Vec2::int(-900, 0))).unwrap();
    arena.run(50);
    let moved: Vec<_> = ships.iter().map(|&ship| !arena.is_near(ship, 0, Vec2::ZERO)).collect();
    assert_eq!(moved, [false, false, false, true, true]);
    assert!(arena.are_idle(&ships[..3]));
}

#[test]
fn a_ship_gets_round_whatever_is_dead_ahead() {
    for obstacle in ["post", "barge"] {
        let mut arena = Arena::new();
        arena.one(RED, obstacle, 0, 0);
        let drone = arena.one(RED, "drone", -500, 0);
        arena.order(&[drone], Order::Move(Vec2::int(500, 0))).unwrap();
        arena.run_until(300, |arena| arena.are_idle(&[drone]));
        assert!(arena.is_near(drone, 1, Vec2::int(500, 0)), "{obstacle}");
    }
}

#[test]
fn a_ship_whose_goal_is_under_a_large_one_settles_beside_it() {
    let mut arena = Arena::new();
    arena.one(RED, "barge", 0, 0);
    let drone = arena.one(RED, "drone", -500, 0);
    arena.order(&[drone], Order::Move(Vec2::ZERO)).unwrap();
    arena.run_until(300, |arena| arena.are_idle(&[drone]));
    assert!(arena.is_near(drone, 150, Vec2::ZERO));
}

#[test]
fn a_fleet_sent_onto_a_crowd_settles_round_it() {
    let mut arena = Arena::new();
    arena.spawn(RED, Block::new("drone", 400, Vec2::ZERO));
    let fleet = arena.spawn(RED, Block::new("drone", 400, Vec2::int(-1500, 0)));
    arena.order(&fleet, Order::Move(Vec2::ZERO)).unwrap();
    arena.run_until(600, |arena| arena.are_idle(&fleet));
    assert!(fleet.iter().all(|&ship| arena.is_near(ship, 900, Vec2::ZERO)));
}

#[test]
fn a_heap_that_is_sent_away_all_gets_there() {
    let mut arena = Arena::new();
    let fleet = arena.spawn(RED, heap("drone", 1000, Vec2::ZERO));
    arena.order(&fleet, Order::Move(Vec2::int(3000, 0))).unwrap();
    arena.run_until(900, |arena| arena.are_idle(&fleet));
    assert!(fleet.iter().all(|&ship| arena.is_near(ship, 900, Vec2::int(3000, 0))));
}

#[test]
fn a_planet_at_rest_resumes_separation_when_a_ship_is_made_there_or_arrives() {
    let mut arena = Arena::new();
    let mut pair = vec![arena.one(RED, "drone", 0, 0)];
    arena.run(5);
    pair.push(arena.one(RED, "drone", 1, 0));
    arena.run(30);
    assert!(arena.least_gap(&pair) >= 14);

    let fleet = arena.spawn(RED, Block::new("drone", 300, Vec2::ZERO));
    arena.order(&fleet, Order::Travel(arena.planet(1))).unwrap();
    arena.run_until(900, |arena| arena.are_idle(&fleet));
    arena.run(100);
    assert!(arena.least_gap(&fleet) >= 12, "two are {} apart", arena.least_gap(&fleet));
}

#[test]
fn neither_a_dense_garrison_nor_a_pocket_of_structures_keeps_a_traveller() {
    for walls in [heap("drone", 400, Vec2::ZERO).asleep(), Block::new("post", 400, Vec2::ZERO)] {
        let mut arena = Arena::new();
        arena.spawn(RED, walls);
        let traveller = arena.one(RED, "drone", 5, 5);
        arena.order(&[traveller], Order::Travel(arena.planet(1))).unwrap();
        arena.run_until(400, |arena| arena.ship(traveller).planet().key() == arena.planet(1));
    }
}
