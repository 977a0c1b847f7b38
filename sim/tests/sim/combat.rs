//! Guns, shots, shields and strength.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Block, SpaceWar, Weapon};

use crate::arena::{Arena, BLUE, PINK, RED, heap, setup, ship_type};

fn armed_with(weapon: Weapon) -> Arena {
    let mut setup = setup();
    ship_type(&mut setup, "turret").weapon = Some(weapon);
    Arena::of(SpaceWar::new(), &setup)
}

#[test]
fn a_shot_takes_time_to_arrive() {
    let mut arena = Arena::new();
    arena.one(RED, "turret", 0, 0);
    let target = arena.one(BLUE, "post", 980, 0);
    arena.run_until(5, |arena| arena.world().shots_fired() == 1);
    arena.run(10);
    let shot = arena.ship(target).planet().shots().next().unwrap();
    assert_eq!((shot.target(), shot.faction()), (target, arena.faction(RED)));
    assert!(shot.position().is_within(Fx::int(2), Vec2::int(500, 0)));
    assert_eq!(arena.run_until(20, |arena| arena.health(target) == (0, 70)), 10);
    assert_eq!(arena.ship(target).planet().shots().len(), 0);
}

#[test]
fn the_slowest_shot_still_reaches_the_end_of_its_range() {
    let mut arena = armed_with(Weapon::new(Fx::int(1000), 1000, Fx::int(30), Fx::ONE));
    arena.one(RED, "turret", 0, 0);
    let target = arena.one(BLUE, "post", 1000, 0);
    arena.run(310);
    assert_eq!(arena.health(target), (0, 70));
}

#[test]
fn a_gun_fires_once_a_reload_and_only_in_range() {
    let mut arena = Arena::new();
    arena.one(RED, "turret", 0, 0);
    arena.one(BLUE, "post", 1001, 0);
    arena.run(10);
    assert_eq!(arena.world().shots_fired(), 0);
    arena.one(BLUE, "post", -1000, 0);
    arena.run_until(5, |arena| arena.world().shots_fired() == 1);
    assert_eq!(arena.run_until(200, |arena| arena.world().shots_fired() == 2), 100);
}

#[test]
fn a_shield_takes_damage_first_and_alone_recharges() {
    let mut arena = Arena::new();
    arena.one(RED, "turret", 0, 0);
    let target = arena.one(BLUE, "buoy", 100, 0);
    arena.run(9);
    assert_eq!(arena.health(target), (0, 90));
    arena.run(20);
    assert_eq!(arena.health(target), (8, 90));
    arena.run(60);
    assert_eq!(arena.health(target), (20, 90));
}

#[test]
fn allies_hold_fire_while_an_enemy_is_at_the_planet() {
    let mut arena = Arena::new();
    arena.one(RED, "turret", 0, 0);
    arena.one(PINK, "turret", 100, 0);
    arena.one(BLUE, "post", 9000, 0);
    arena.run(20);
    assert_eq!(arena.world().shots_fired(), 0);
}

#[test]
fn twins_destroy_each_other_on_one_tick_and_are_counted() {
    let mut arena = Arena::new();
    arena.one(RED, "fighter", -80, 0);
    arena.one(BLUE, "fighter", 80, 0);
    arena.run_until(80, |arena| arena.world().ships_destroyed() > 0);
    let lost: Vec<_> = arena.world().factions().map(|faction| faction.ships_lost()).collect();
    assert_eq!((lost, arena.world().ship_count()), (vec![1, 1, 0], 0));
}

#[test]
fn of_64_targets_at_one_distance_the_place_decides_and_then_the_key() {
    let corners = [(300, 400), (-400, 300), (-300, -400), (400, -300)];
    for first in 0..corners.len() {
        let mut arena = Arena::new();
        let gun = arena.one(RED, "turret", 0, 0);
        let places = corners.into_iter().cycle().skip(first).take(4);
        let heaps = places.map(|(x, y)| (x, arena.spawn(BLUE, heap("post", 16, Vec2::int(x, y)))));
        let chosen = Vec::from_iter(heaps).into_iter().find(|heap| heap.0 == -300).unwrap().1;
        arena.run(5);
        assert_eq!(arena.ship(gun).target(), Some(chosen[0]));
    }
}

#[test]
fn strength_sums_by_faction_and_falls_with_damage() {
    let mut arena = Arena::new();
    arena.spawn(RED, Block::new("fighter", 3, Vec2::int(-5000, 0)));
    arena.one(PINK, "turret", 0, 0);
    let post = arena.one(BLUE, "post", 500, 0);
    arena.run(1);
    let [red, blue, pink] = [RED, BLUE, PINK].map(|place| arena.faction(place));
    let planet = arena.ship(post).planet();
    let tallies: Vec<_> = planet.strengths().map(|s| (s.faction, s.ships, s.strength)).collect();
    // The square roots of 100 × 20, 100 × 1 and 100 × 3.
    assert_eq!(tallies, [(red, 3, 3 * 44), (blue, 1, 10), (pink, 1, 17)]);
    assert_eq!((planet.threat_to(red), planet.threat_to(blue)), (10, 149));
    arena.run(20);
    assert_eq!(arena.ship(post).planet().strength_of(blue), 7);
}

#[test]
fn a_crippled_ship_is_still_a_threat() {
    let mut arena = armed_with(Weapon::new(Fx::int(1000), 1000, Fx::int(99), Fx::int(1000)));
    arena.one(RED, "turret", 0, 0);
    let post = arena.one(BLUE, "post", 100, 0);
    arena.run(10);
    assert_eq!(arena.health(post), (0, 1));
    assert_eq!(arena.ship(post).planet().threat_to(arena.faction(RED)), 1);
}
