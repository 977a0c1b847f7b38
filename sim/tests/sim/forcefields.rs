//! A forcefield takes the hits of the allies under it.

use phalanx_engine::math::Vec2;

use crate::arena::{Arena, BLUE, PINK, RED, heap};

/// The dome is at the origin, and reaches 300. Returns the health of the dome and of a post
/// after one shot at the post.
fn one_shot(gun: usize, dome: usize, post: usize, post_x: i32) -> [(i32, i32); 2] {
    let mut arena = Arena::new();
    let ships = [arena.one(dome, "dome", 0, 0), arena.one(post, "post", post_x, 0)];
    arena.one(gun, "turret", 600, 0);
    arena.run(20);
    assert_eq!(arena.world().shots_fired(), 1);
    ships.map(|ship| arena.health(ship))
}

#[test]
fn it_shelters_its_own_side_out_to_its_edge() {
    assert_eq!(one_shot(BLUE, RED, RED, 100), [(10, 100), (0, 100)]);
    assert_eq!(one_shot(BLUE, RED, PINK, 300), [(10, 100), (0, 100)]);
}

#[test]
fn it_shelters_no_ally_outside_it() {
    assert_eq!(one_shot(BLUE, RED, RED, 301), [(40, 100), (0, 70)]);
}

#[test]
fn it_shelters_no_enemy() {
    assert_eq!(one_shot(RED, RED, BLUE, 100), [(40, 100), (0, 70)]);
}

#[test]
fn damage_passes_on_when_it_falls() {
    let mut arena = Arena::new();
    let ships = [arena.one(RED, "dome", 0, 0), arena.one(RED, "post", 100, 0)];
    arena.spawn(BLUE, heap("turret", 2, Vec2::int(600, 0)));
    arena.run(20);
    assert_eq!(ships.map(|ship| arena.health(ship)), [(0, 100), (0, 80)]);
    arena.run(100);
    assert_eq!(ships.map(|ship| arena.health(ship)), [(0, 100), (0, 20)]);
}

#[test]
fn a_crowd_of_enemy_generators_does_not_hide_it() {
    let mut arena = Arena::new();
    arena.spawn(BLUE, heap("dome", 64, Vec2::int(20, 20)));
    let ships = [arena.one(RED, "dome", 50, 50), arena.one(RED, "post", 100, 50)];
    arena.one(BLUE, "turret", 600, 50);
    arena.run(20);
    assert_eq!(ships.map(|ship| arena.health(ship)), [(10, 100), (0, 100)]);
}
