//! Sleepers do nothing until an enemy that can harm them is at their planet.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Block, Order, ShipKey, Tractor};

use crate::arena::{Arena, BLUE, PINK, RED, heap, ship_type};
use crate::campaign::campaign_with;

fn sleeps(arena: &Arena, ship: ShipKey) -> bool {
    arena.ship(ship).order() == Some(Order::Sleep)
}

#[test]
fn only_an_enemy_that_is_armed_and_awake_wakes_them() {
    let visitor = |ship| Block::new(ship, 1, Vec2::int(9000, 0));
    for (faction, block, wakes) in [
        (BLUE, visitor("fighter"), true),
        (BLUE, visitor("post"), true),
        (BLUE, visitor("drone"), false),
        (BLUE, visitor("fighter").asleep(), false),
        (PINK, visitor("fighter"), false),
    ] {
        let tractor = Tractor::new(Fx::ONE, 1, Fx::ONE);
        let mut arena = campaign_with(|setup| ship_type(setup, "post").tractor = Some(tractor));
        let sleeper = arena.spawn(RED, Block::new("turret", 1, Vec2::ZERO).asleep())[0];
        arena.run(5);
        arena.spawn(faction, block.clone());
        arena.run(2);
        assert_eq!(sleeps(&arena, sleeper), !wakes, "{block:?}");
    }
}

#[test]
fn a_sleeper_lets_an_unarmed_enemy_be_and_fires_on_one_that_arrives_armed() {
    let mut arena = Arena::new();
    let gate = arena.view(1).gates()[0].at;
    arena.spawn_at(1, BLUE, Block::new("turret", 1, gate).asleep());
    let [drone, fighter] = ["drone", "fighter"].map(|ship| arena.one(RED, ship, 0, 0));
    for (ship, shoots) in [(drone, false), (fighter, true)] {
        arena.order(&[ship], Order::Travel(arena.planet(1))).unwrap();
        arena.follow(ship);
        arena.run(6);
        assert_eq!(arena.world().shots_fired() > 0, shoots);
    }
}

#[test]
fn a_woken_ship_goes_on_with_its_queue() {
    let mut arena = Arena::new();
    let fighter = arena.one(RED, "fighter", 0, 0);
    arena.orders(&[fighter], &[Order::Sleep, Order::Sweep]).unwrap();
    arena.run(20);
    assert!(arena.view(0).is_dormant());
    arena.one(BLUE, "turret", 9000, 0);
    arena.run_until(3, |arena| arena.ship(fighter).order() == Some(Order::Sweep));
}

#[test]
fn sleeping_does_not_reload_a_gun() {
    let mut arena = Arena::new();
    let turret = arena.one(RED, "turret", 0, 0);
    arena.one(BLUE, "fighter", 900, 0);
    for _ in 0..8 {
        arena.run(10);
        arena.order(&[turret], Order::Sleep).unwrap();
    }
    assert_eq!(arena.world().shots_fired(), 1);
}

#[test]
fn a_dormant_planet_counts_its_strength_and_lets_a_heap_lie() {
    let mut arena = Arena::new();
    let ships = arena.spawn(RED, heap("fighter", 3, Vec2::ZERO).asleep());
    arena.run(1);
    assert_eq!(arena.view(0).strength_of(arena.faction(RED)), 3 * 44);
    arena.run(30);
    assert_eq!(arena.least_gap(&ships), 0);
}
