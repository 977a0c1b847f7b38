//! Orders that follow a ship, watch an area or wait for others.

use phalanx_engine::Workers;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Action, Block, Command, Order, Selection, ShipKey};

use crate::arena::{Arena, BLUE, ISLAND, PINK, RED, assert_refused};
use crate::campaign::campaign;
use crate::test_code::Spell;

fn count_at(arena: &Arena, planet: usize) -> usize {
    arena.view(planet).ships_of(arena.faction(RED)).count()
}

fn are_beside(arena: &Arena, ships: &[ShipKey], leader: ShipKey) -> bool {
    let (planet, at) = (arena.planet_of(leader), arena.ship(leader).position());
    ships.iter().all(|&ship| arena.planet_of(ship) == planet && arena.is_near(ship, 150, at))
}

#[test]
fn guards_follow_an_ally_through_wormholes_until_it_is_gone() {
    let (mut arena, goal) = (campaign(), Vec2::int(700, 700));
    let ward = arena.one(PINK, "tug", 900, 0);
    let guards = arena.spawn(RED, Block::new("dart", 9, Vec2::ZERO));
    arena.orders(&guards, &[Order::Guard(ward), Order::Travel(arena.planet(0))]).unwrap();
    arena.run_until(60, |arena| are_beside(arena, &guards, ward));

    let orders = [Order::Travel(arena.planet(2)), Order::Move(goal)];
    arena.act_for(PINK, Action::orders(arena.select(&[ward]), orders)).unwrap();
    arena.run_until(600, |it| it.planet_of(ward) == 2 && it.are_idle(&[ward]));
    arena.run(100);
    assert!(arena.is_near(ward, 100, goal) && are_beside(&arena, &guards, ward));
    assert_eq!(arena.ship(guards[0]).orders()[0], Order::Guard(ward));

    arena.destroy(ward);
    arena.run_until(600, |arena| count_at(arena, 0) == 9);
}

#[test]
fn guards_fight_what_comes_near_and_then_return() {
    let mut arena = campaign();
    let ward = arena.one(RED, "post", 0, 0);
    let guards = arena.spawn(RED, Block::new("dart", 4, Vec2::int(0, 300)));
    arena.orders(&guards, &[Order::Guard(ward)]).unwrap();
    arena.run(40);
    let [near, far] = [330, 9000].map(|x| arena.one(BLUE, "post", x, 0));
    arena.run_until(100, |arena| arena.is_gone(near));
    arena.run(40);
    assert!(are_beside(&arena, &guards, ward) && arena.health(far).1 == 100);
}

#[test]
fn a_ship_does_not_guard_itself_or_a_ward_that_has_changed_sides() {
    let mut arena = campaign();
    let ships @ [ward, guard] = [0, 100].map(|x| arena.one(RED, "tug", x, 0));
    arena.orders(&ships, &[Order::Guard(ward)]).unwrap();
    arena.run(20);
    assert_eq!(ships.map(|it| arena.ship(it).orders()), [vec![], vec![Order::Guard(ward)]]);
    arena.cast(ward, Spell::Convert(arena.faction(BLUE))).unwrap();
    arena.run(10);
    assert_eq!(arena.ship(guard).orders(), []);
}

#[test]
fn an_area_attack_clears_its_circle_and_no_more() {
    let (mut arena, centre) = (campaign(), Vec2::int(3000, 0));
    let darts = arena.spawn(RED, Block::new("dart", 6, Vec2::ZERO));
    let inside = [(3000, 900), (3000, -900), (3900, 0)].map(|(x, y)| arena.one(BLUE, "post", x, y));
    let spared = [arena.one(BLUE, "post", 3000, 3000), arena.one(PINK, "post", 3000, 500)];
    arena.orders(&darts, &[Order::AttackArea(centre, Fx::int(1000))]).unwrap();
    arena.run_until(600, |arena| darts.iter().all(|&it| arena.ship(it).orders().is_empty()));
    assert!(inside.iter().all(|&post| arena.is_gone(post)));
    assert_eq!(spared.map(|post| arena.health(post).1), [100, 100]);
    assert!(darts.iter().all(|&dart| arena.is_near(dart, 100, centre)));
}

#[test]
fn ships_from_both_sides_of_a_planet_gather_and_enter_it_together() {
    let mut arena = campaign();
    let fast = arena.spawn_at(1, RED, Block::new("dart", 10, Vec2::ZERO));
    let slow = arena.spawn(RED, Block::new("drone", 10, Vec2::ZERO));
    let behind = arena.spawn_at(3, RED, Block::new("dart", 10, Vec2::ZERO));
    for ships in [&fast, &slow, &behind] {
        arena.orders(ships, &[Order::Gather(arena.planet(2))]).unwrap();
    }
    arena.run_until(1000, |arena| count_at(arena, 1) == 20);
    assert!(arena.are_idle(&fast) && arena.are_idle(&behind) && count_at(&arena, 2) == 0);

    // A save holds who is waiting.
    let mut arena = arena.reloaded(&Workers::new(1));
    arena.run_until(1000, |arena| count_at(arena, 2) > 0);
    arena.run_until(50, |arena| count_at(arena, 2) == 30);
}

#[test]
fn a_crowd_of_thousands_gathers() {
    let mut arena = campaign();
    let crowds = [-1500, 1500].map(|y| arena.spawn(RED, Block::new("dart", 1000, Vec2::int(0, y))));
    // The two formations have the same places, so many ships cannot reach theirs.
    for crowd in &crowds {
        arena.orders(crowd, &[Order::Gather(arena.planet(1))]).unwrap();
    }
    arena.run_until(400, |arena| count_at(arena, 1) == 2000);
}

#[test]
fn a_gathering_waits_for_no_ship_that_has_died_or_may_never_come() {
    let mut arena = campaign();
    let gather = Order::Gather(arena.planet(1));
    let [ready, doomed, holding, guarding] =
        [("dart", 0), ("barge", 9000), ("dart", 100), ("dart", 200)]
            .map(|(ship, y)| arena.one(RED, ship, 0, y));
    arena.orders(&[holding], &[Order::Hold, gather]).unwrap();
    arena.orders(&[guarding], &[Order::Guard(holding), gather]).unwrap();
    arena.orders(&[ready, doomed], &[gather]).unwrap();
    arena.run(200);
    assert_eq!(count_at(&arena, 1), 0);
    arena.destroy(doomed);
    arena.run_until(50, |arena| arena.planet_of(ready) == 1);
}

#[test]
fn a_gathering_moves_on_when_its_wormhole_leads_elsewhere() {
    let mut arena = campaign();
    let ships = [("dart", 0), ("drone", 3000)].map(|(ship, y)| arena.one(RED, ship, 0, y));
    arena.orders(&ships, &[Order::Gather(arena.planet(1))]).unwrap();
    arena.run(100);
    let (planet, wormhole) = (arena.planet(0), arena.view(0).gates()[0].wormhole);
    arena.command(&Command::MoveWormhole { planet, wormhole, to: arena.planet(2) }).unwrap();
    arena.run_until(2000, |arena| count_at(arena, 2) == 2);
    arena.run_until(2000, |arena| count_at(arena, 1) == 2);
}

#[test]
fn reinforcements_follow_a_flagship_that_has_moved_on() {
    let (mut arena, goal) = (campaign(), Vec2::int(-900, 900));
    arena.one(RED, "reactor", 0, 900);
    arena.one(RED, "yard", -3000, 0);
    let (fleet, flag) = arena.form_fleet(0);
    arena.run(31);
    let darts = arena.all("dart");
    assert_eq!(darts.len(), 10);
    arena.orders(&[flag], &[Order::Travel(arena.planet(3)), Order::Move(goal)]).unwrap();
    arena.run_until(1000, |arena| darts.iter().all(|&it| arena.ship(it).orders().is_empty()));
    assert!(arena.planet_of(flag) == 3 && are_beside(&arena, &darts, flag));

    // Once they have arrived, they move only when the fleet is ordered to.
    arena.orders(&[flag], &[Order::Move(-goal)]).unwrap();
    arena.run(100);
    assert!(darts.iter().all(|&dart| arena.is_near(dart, 200, goal)));
    arena.act(Action::orders(Selection::Fleet(fleet), [Order::Rally])).unwrap();
    arena.run_until(100, |arena| are_beside(arena, &darts, flag));
}

#[test]
fn a_standing_order_that_cannot_be_carried_out_is_refused() {
    let mut arena = campaign();
    let (dart, enemy) = (arena.one(RED, "dart", 0, 0), arena.one(BLUE, "post", 5000, 0));
    for (order, words) in [
        (Order::Guard(enemy), "neither yours nor an ally's"),
        (Order::Guard(ShipKey::NONE), "neither yours nor an ally's"),
        (Order::AttackArea(Vec2::ZERO, Fx::ZERO), "the radius"),
        (Order::AttackArea(Vec2::int(200_000, 0), Fx::ONE), "±100000"),
        (Order::Gather(arena.planet(ISLAND)), "no route from p0 to p4"),
    ] {
        assert_refused(arena.orders(&[dart], &[order]), words);
    }
}
