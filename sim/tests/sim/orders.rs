//! Ships do as they are told.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Block, Command, Order, Volley};

use crate::arena::{Arena, BLUE, RED};

#[test]
fn moved_ships_arrive_in_formation() {
    let (mut arena, goal) = (Arena::new(), Vec2::int(900, -500));
    let ships = arena.spawn(RED, Block::new("fighter", 25, Vec2::ZERO));
    arena.command_as(0, &arena.order_for(&ships, Order::Move(goal))).unwrap();
    let ticks = arena.run_until(100, |arena| arena.are_idle(&ships));
    assert!(ticks >= 50, "1,030 units at 20 a tick took {ticks}");
    assert!(ships.iter().all(|&ship| arena.is_near(ship, 100, goal)));
    assert!(arena.least_gap(&ships) >= 14);
}

#[test]
fn a_move_fires_in_passing_and_does_not_stop() {
    let mut arena = Arena::new();
    let (ship, enemy) = (arena.one(RED, "fighter", 0, 0), arena.one(BLUE, "post", 500, 100));
    arena.order(&[ship], Order::Move(Vec2::int(1000, 0))).unwrap();
    arena.run_until(52, |arena| arena.is_near(ship, 1, Vec2::int(1000, 0)));
    assert!(arena.health(enemy).1 < 100);
}

#[test]
fn an_attack_chases_its_target_past_nearer_enemies() {
    let mut arena = Arena::new();
    let (ship, decoy) = (arena.one(RED, "fighter", 0, 0), arena.one(BLUE, "post", 300, 150));
    let mut fleeing = Block::new("drone", 1, Vec2::int(600, 0));
    fleeing.advance = Some(Vec2::int(9000, 0));
    let attack_target = arena.spawn(BLUE, fleeing)[0];
    arena.order(&[ship], Order::Attack(attack_target)).unwrap();
    arena.run_until(200, |arena| arena.are_idle(&[ship]));
    assert!(arena.world().ship(attack_target).is_none() && arena.world().ship(decoy).is_some());
    assert!(arena.ship(ship).position().x.trunc() > 1000);
}

#[test]
fn an_attack_move_fights_and_then_goes_on() {
    let (mut arena, goal) = (Arena::new(), Vec2::int(1000, 0));
    let (ship, enemy) = (arena.one(RED, "fighter", 0, 0), arena.one(BLUE, "post", 500, 50));
    arena.order(&[ship], Order::AttackMove(goal)).unwrap();
    arena.run_until(100, |arena| arena.world().ship(enemy).is_none());
    assert!(arena.ship(ship).position().x.trunc() < 500);
    arena.run_until(60, |arena| arena.are_idle(&[ship]));
    assert!(arena.is_near(ship, 1, goal));
}

#[test]
fn a_stopped_ship_stays_where_it_is() {
    let mut arena = Arena::new();
    let ship = arena.one(RED, "drone", 0, 0);
    arena.order(&[ship], Order::Move(Vec2::int(1000, 0))).unwrap();
    arena.run(10);
    arena.order(&[ship], Order::Stop).unwrap();
    let stopped_at = arena.ship(ship).position();
    arena.run(10);
    assert!(stopped_at != Vec2::ZERO && arena.are_idle(&[ship]));
    assert_eq!(arena.ship(ship).position(), stopped_at);
}

#[test]
fn a_fleet_travels_over_several_wormholes() {
    let mut arena = Arena::new();
    let ships = arena.spawn(RED, Block::new("fighter", 40, Vec2::ZERO));
    arena.order(&ships, Order::Travel(arena.planet(3))).unwrap();
    for hop in 1..=3 {
        arena.run_until(300, |arena| arena.ship(ships[0]).planet().key() == arena.planet(hop));
    }
    arena.run_until(100, |arena| arena.are_idle(&ships));
    let end = arena.world().planet(arena.planet(3)).unwrap();
    assert_eq!((end.ships().len(), arena.world().ship_count()), (40, 40));
    assert!(ships.iter().all(|&ship| arena.is_near(ship, 400, end.gates()[0].at)));
}

#[test]
fn focus_moves_a_gun_and_leaves_its_order() {
    let mut arena = Arena::new();
    let ship = arena.one(RED, "fighter", 0, 0);
    let [near, far] = [150, 180].map(|y| arena.one(BLUE, "post", 0, y));
    let order = Order::AttackMove(Vec2::int(1000, 0));
    arena.order(&[ship], order).unwrap();
    arena.run(5);
    assert_eq!(arena.ship(ship).target(), Some(near));
    let volleys = vec![Volley::new(far, [ship].into_iter().collect())];
    arena.command(&Command::Focus { planet: arena.planet(0), volleys }).unwrap();
    arena.run(10);
    assert_eq!((arena.ship(ship).target(), arena.ship(ship).order()), (Some(far), Some(order)));
}

#[test]
fn one_order_can_gather_ships_from_several_planets() {
    use phalanx_sim::{Action, Selection};

    let mut arena = Arena::new();
    let ships =
        [0, 3].map(|planet| arena.spawn_at(planet, RED, Block::new("drone", 1, Vec2::ZERO))[0]);
    let sets = ships.map(|ship| (arena.ship(ship).planet().key(), [ship].into_iter().collect()));
    let travel = [Order::Travel(arena.planet(1))];
    arena.act(Action::orders(Selection::Scattered(sets.into()), travel)).unwrap();
    arena.run_until(2000, |arena| ships.iter().all(|&ship| arena.planet_of(ship) == 1));
}

#[test]
fn focus_cannot_turn_a_gun_on_a_friend() {
    let mut arena = Arena::new();
    let (ship, friend) = (arena.one(RED, "fighter", 0, 0), arena.one(RED, "post", 100, 0));
    let volleys = vec![Volley::new(friend, [ship].into_iter().collect())];
    arena.command(&Command::Focus { planet: arena.planet(0), volleys }).unwrap();
    arena.run(10);
    assert_eq!(arena.world().shots_fired(), 0);
}

#[test]
fn park_leaves_ordered_ships_and_structures_alone() {
    let (mut arena, at) = (Arena::new(), Vec2::int(0, 500));
    let [idle, busy] = [0, 100].map(|x| arena.one(RED, "drone", x, 0));
    let post = arena.one(RED, "post", 200, 0);
    let order = Order::Move(Vec2::int(100, -9000));
    arena.order(&[busy], order).unwrap();
    let ships = [idle, busy, post].into_iter().collect();
    arena.command(&Command::Park { planet: arena.planet(0), ships, at }).unwrap();
    arena.run(60);
    assert!(arena.is_near(idle, 1, at) && arena.are_idle(&[idle, post]));
    assert_eq!(arena.ship(busy).order(), Some(order));
}

#[test]
fn no_order_takes_a_ship_past_its_planets_radius() {
    let mut setup = crate::arena::setup();
    setup.planets[0].radius = Some(phalanx_engine::math::Fx::int(2400));
    let mut arena = Arena::of(phalanx_sim::SpaceWar::new(), &setup);
    let ship = arena.one(RED, "fighter", 2000, 0);
    arena.order(&[ship], Order::Move(Vec2::int(99_000, 0))).unwrap();
    arena.run_until(40, |arena| arena.are_idle(&[ship]));
    assert!(arena.is_near(ship, 5, Vec2::int(2400, 0)));
}
