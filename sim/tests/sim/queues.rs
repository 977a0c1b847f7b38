//! Ships carry out queued orders in turn.

use phalanx_engine::math::Vec2;
use phalanx_sim::limits::MAX_QUEUED_ORDERS;
use phalanx_sim::{Block, Command, Order, ShipKey};

use crate::arena::{Arena, BLUE, ISLAND, RED, assert_refused};
use crate::campaign::campaign;

pub(crate) fn go(x: i32, y: i32) -> Order {
    Order::Move(Vec2::int(x, y))
}

#[track_caller]
pub(crate) fn assert_visits(arena: &mut Arena, ship: ShipKey, points: &[(i32, i32)]) {
    for &(x, y) in points {
        arena.run_until(60, |arena| arena.is_near(ship, 1, Vec2::int(x, y)));
    }
}

#[test]
fn a_queue_leads_there_and_back_across_many_wormholes() {
    let mut arena = campaign();
    let darts = arena.spawn(RED, Block::new("dart", 9, Vec2::ZERO));
    let attack_target = arena.spawn_at(3, BLUE, Block::new("post", 1, Vec2::ZERO))[0];
    let [there, back] = [3, 1].map(|planet| Order::Travel(arena.planet(planet)));
    let orders = [there, Order::Attack(attack_target), back, go(500, 500)];
    arena.orders(&darts, &orders).unwrap();
    assert_eq!(arena.ship(darts[0]).queue(), &orders[1..]);
    assert_eq!(arena.follow(darts[0]), [0, 1, 2, 3, 2, 1]);
    arena.run_until(100, |arena| arena.are_idle(&darts));
    assert!(arena.is_gone(attack_target) && arena.least_gap(&darts) >= 14);
    assert!(darts.iter().all(|&dart| arena.is_near(dart, 60, Vec2::int(500, 500))));
}

#[test]
fn an_order_is_appended_to_whatever_each_ship_has() {
    let mut arena = campaign();
    let ships @ [idle, busy, planned] = [0, 100, 200].map(|y| arena.one(RED, "dart", 0, y));
    arena.order(&[busy], go(800, 100)).unwrap();
    arena.orders(&[planned], &[go(800, 200), go(800, 900)]).unwrap();
    let last = go(-900, 0);
    arena.queue(&ships, &[last]).unwrap();
    assert_eq!(ships.map(|it| arena.ship(it).queue()), [&[][..], &[last], &[go(800, 900), last]]);
    assert!(!arena.are_idle(&[idle]));
    assert_visits(&mut arena, busy, &[(800, 100)]);
    arena.run_until(30, |arena| arena.is_near(planned, 30, Vec2::int(800, 900)));
    arena.run_until(100, |arena| arena.are_idle(&ships));
    assert!(ships.iter().all(|&ship| arena.is_near(ship, 40, Vec2::int(-900, 0))));
}

#[test]
fn a_plain_order_replaces_the_queue() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    arena.orders(&[dart], &[go(900, 0), go(900, 900)]).unwrap();
    arena.order(&[dart], go(-200, 0)).unwrap();
    arena.run(60);
    assert!(arena.is_near(dart, 1, Vec2::int(-200, 0)) && arena.ship(dart).queue().is_empty());
}

#[test]
fn a_patrol_goes_round_until_an_order_is_queued_after_it() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    arena.orders(&[dart], &[Order::Patrol(Vec2::int(400, 0))]).unwrap();
    assert_visits(&mut arena, dart, &[(400, 0), (0, 0), (400, 0), (0, 0)]);
    arena.queue(&[dart], &[Order::Patrol(Vec2::int(400, 400))]).unwrap();
    assert_visits(&mut arena, dart, &[(400, 0), (400, 400), (0, 0)].repeat(2));
    arena.queue(&[dart], &[go(-400, 0)]).unwrap();
    assert_visits(&mut arena, dart, &[(400, 400), (-400, 0)]);
    arena.run(20);
    assert!(arena.are_idle(&[dart]));
}

#[test]
fn a_patrol_starts_where_the_order_before_it_ends() {
    let patrol = Order::Patrol(Vec2::int(400, 400));
    let mut arena = campaign();
    let [mover, traveller] = [0, -900].map(|x| arena.one(RED, "dart", x, 0));
    arena.order(&[mover], go(400, 0)).unwrap();
    arena.order(&[traveller], Order::Travel(arena.planet(1))).unwrap();
    for (ship, start) in [(mover, Vec2::int(400, 0)), (traveller, Vec2::ZERO)] {
        arena.queue(&[ship], &[patrol]).unwrap();
        assert_eq!(arena.ship(ship).queue(), [Order::Patrol(start), patrol]);
    }
}

#[test]
fn park_leaves_a_patrol_alone() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    arena.orders(&[dart], &[Order::Stop, Order::Patrol(Vec2::int(400, 0))]).unwrap();
    let (ships, at) = ([dart].into_iter().collect(), Vec2::int(0, 5000));
    arena.command(&Command::Park { planet: arena.planet(0), ships, at }).unwrap();
    assert_visits(&mut arena, dart, &[(400, 0)]);
}

#[test]
fn a_queue_that_cannot_be_carried_out_is_refused_whole() {
    let mut arena = campaign();
    let [full, free] = [0, 100].map(|x| arena.one(RED, "dart", x, 0));
    let most = [go(900, 0); MAX_QUEUED_ORDERS as usize];
    arena.orders(&[full], &most).unwrap();
    for (orders, words) in [
        (&[][..], "list of orders is empty"),
        (&most[..2], "33 orders in a queue is past the limit of 32"),
        (&[go(0, 0), Order::Travel(arena.planet(ISLAND))], "no route from p0 to p4"),
        (&[Order::Line(Vec2::int(-200_000, 0), Vec2::int(200_000, 0))], "±100000"),
        (&[Order::Rally], "in a fleet"),
    ] {
        assert_refused(arena.queue(&[full, free], orders), words);
    }
}

#[test]
fn queues_that_no_ship_follows_do_not_pile_up_even_in_a_pause() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    let mut sizes = Vec::new();
    for x in 0..600 {
        arena.orders(&[dart], &[go(x, 0), go(0, 0)]).unwrap();
        sizes.push(arena.world_bytes());
    }
    assert_eq!(sizes[..300].iter().max(), sizes[300..].iter().max());
    arena.run(10);
    assert!(arena.world_bytes() < sizes[10]);
}
