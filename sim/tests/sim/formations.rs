//! Holding, lines, marches and sweeps.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Block, Command, Order};

use crate::arena::{Arena, BLUE, RED, heap};

#[test]
fn a_ship_that_holds_fires_but_is_neither_pushed_nor_parked() {
    let mut arena = Arena::new();
    let (ship, enemy) = (arena.one(RED, "fighter", 0, 0), arena.one(BLUE, "post", 150, 0));
    arena.order(&[ship], Order::Hold).unwrap();
    arena.spawn(RED, heap("drone", 20, Vec2::int(1, 1)));
    let (ships, at) = ([ship].into_iter().collect(), Vec2::int(0, 500));
    arena.command(&Command::Park { planet: arena.planet(0), ships, at }).unwrap();
    arena.run_until(70, |arena| arena.is_gone(enemy));
    let held = arena.ship(ship);
    assert_eq!((held.position(), held.order()), (Vec2::ZERO, Some(Order::Hold)));
}

#[test]
fn a_line_spreads_ships_from_end_to_end_without_crossing() {
    let mut arena = Arena::new();
    let ships = [200, -200, 0, 100, -100].map(|y| arena.one(RED, "fighter", 0, y));
    arena.order(&ships, Order::Line(Vec2::int(600, -400), Vec2::int(600, 400))).unwrap();
    arena.run_until(60, |arena| arena.are_idle(&ships));
    for (ship, y) in ships.into_iter().zip([400, -400, 0, 200, -200]) {
        assert!(arena.is_near(ship, 2, Vec2::int(600, y)), "{:?}", arena.ship(ship).position());
    }
}

#[test]
fn a_line_that_is_too_short_grows_deep() {
    let mut arena = Arena::new();
    let ships = arena.spawn(RED, Block::new("fighter", 30, Vec2::ZERO));
    arena.order(&ships, Order::Line(Vec2::int(600, -50), Vec2::int(600, 50))).unwrap();
    arena.run_until(150, |arena| arena.are_idle(&ships));
    assert!(ships.iter().all(|&ship| arena.ship(ship).position().y.trunc().abs() <= 70));
    assert!(arena.least_gap(&ships) >= 14);
}

#[test]
fn a_march_arrives_together_and_then_each_has_its_own_speed_again() {
    let mut arena = Arena::new();
    let ships @ [fast, slow] = [arena.one(RED, "fighter", 0, -10), arena.one(RED, "drone", 0, 10)];
    arena.order(&ships, Order::March(Vec2::int(1000, 0))).unwrap();
    assert!(arena.run_until(110, |arena| arena.are_idle(&[fast])) >= 99);
    arena.run_until(1, |arena| arena.are_idle(&[slow]));
    arena.order(&[fast], Order::Move(Vec2::int(1000, -1010))).unwrap();
    arena.run_until(52, |arena| arena.are_idle(&[fast]));
}

#[test]
fn a_new_order_takes_a_ship_out_of_a_march() {
    let mut arena = Arena::new();
    let ships = [arena.one(RED, "fighter", 0, 0), arena.one(RED, "barge", 0, 500)];
    arena.order(&ships, Order::March(Vec2::int(9000, 0))).unwrap();
    arena.order(&ships[..1], Order::Move(Vec2::int(-1000, 0))).unwrap();
    arena.run_until(52, |arena| arena.are_idle(&ships[..1]));
}

#[test]
fn a_sweep_clears_the_planet_and_then_the_queue_goes_on() {
    let (mut arena, home) = (Arena::new(), Vec2::int(0, 300));
    let mut ships = arena.spawn(RED, Block::new("fighter", 6, Vec2::ZERO));
    ships.push(arena.one(RED, "drone", 0, 100));
    for (x, y) in [(1500, 0), (-900, 900), (0, -1200)] {
        arena.one(BLUE, "post", x, y);
    }
    arena.orders(&ships, &[Order::Sweep, Order::Move(home)]).unwrap();
    arena.run_until(700, |arena| arena.are_idle(&ships));
    assert_eq!(arena.all("post"), []);
    assert!(ships.iter().all(|&ship| arena.is_near(ship, 80, home)));
}

#[test]
fn a_sweep_with_no_enemy_ends_at_once() {
    let mut arena = Arena::new();
    let ship = arena.one(RED, "fighter", 0, 0);
    arena.order(&[ship], Order::Sweep).unwrap();
    arena.run_until(3, |arena| arena.are_idle(&[ship]));
    assert_eq!(arena.ship(ship).position(), Vec2::ZERO);
}
