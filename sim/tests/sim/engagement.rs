//! Ships keep their range, follow their stances, and waste no shots.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{
    Action, Block, FireStance, MoveStance, Order, ShipKey, ShipType, SpaceWar, Splash, Weapon,
};

use crate::arena::{Arena, BLUE, RED, setup, ship_type};

/// An arena that also has three sturdy types, whose names tell their range and their speed.
fn arena_with(change: impl FnOnce(&mut phalanx_sim::Setup)) -> Arena {
    let mut setup = setup();
    for (name, range, speed) in
        [("short", 200, 100), ("long fast", 400, 140), ("long slow", 800, 60)]
    {
        let mut ship = ShipType::new(name, Fx::int(2000), Fx::int(speed), Fx::int(8));
        ship.weapon = Some(Weapon::new(Fx::int(range), 10, Fx::int(50), Fx::int(1000)));
        setup.rules.ship_types.push(ship);
    }
    ship_type(&mut setup, "post").hull = Fx::int(100_000);
    change(&mut setup);
    Arena::of(SpaceWar::new(), &setup)
}

fn arena() -> Arena {
    arena_with(|_| {})
}

fn gap(arena: &Arena, a: ShipKey, b: ShipKey) -> i32 {
    (arena.ship(a).position() - arena.ship(b).position()).length().round()
}

fn set(arena: &mut Arena, ship: ShipKey, fire: FireStance, movement: MoveStance) {
    let (ships, fire, movement) = (arena.select(&[ship]), Some(fire), Some(movement));
    arena.act(Action::Stances { ships, fire, movement }).unwrap();
}

fn attack(arena: &mut Arena, attacker: ShipKey, target: ShipKey) {
    let orders = Action::orders(arena.select(&[attacker]), [Order::Attack(target)]);
    arena.act_for(BLUE, orders).unwrap();
}

#[test]
fn each_move_stance_fights_from_its_own_distance() {
    use MoveStance::{Charge, KeepRange, StandGround};
    for (stance, start, distances) in [
        (KeepRange, 1000, 275..=350),
        (KeepRange, 100, 275..=350),
        (Charge, 1000, 70..=130),
        (StandGround, 1000, 280..=400),
        (StandGround, 100, 40..=100),
    ] {
        let mut arena = arena();
        let (ship, post) = (arena.one(RED, "long fast", -start, 0), arena.one(BLUE, "post", 0, 0));
        arena.run(4);
        set(&mut arena, ship, FireStance::AtWill, stance);
        arena.order(&[ship], Order::AttackMove(Vec2::int(2000, 0))).unwrap();
        arena.run(150);
        let gap = gap(&arena, ship, post);
        assert!(distances.contains(&gap), "{stance:?} from {start}: {gap}");
    }
}

#[test]
fn a_short_gun_turns_aside_for_an_enemy_in_sight_unless_it_stands_its_ground() {
    for (stance, fires) in [(MoveStance::KeepRange, true), (MoveStance::StandGround, false)] {
        let mut arena = arena();
        let ship = arena.one(RED, "short", -1000, 0);
        arena.one(BLUE, "post", 0, 400);
        set(&mut arena, ship, FireStance::AtWill, stance);
        arena.order(&[ship], Order::AttackMove(Vec2::int(1000, 0))).unwrap();
        arena.run(250);
        assert_eq!(arena.world().shots_fired() > 0, fires);
        assert_eq!(arena.are_idle(&[ship]), !fires);
    }
}

#[test]
fn only_a_ship_that_is_faster_and_outranges_its_enemy_is_never_hit() {
    for (name, is_hit) in [("long fast", false), ("long slow", true)] {
        let mut arena = arena();
        let (ship, chaser) = (arena.one(RED, name, 0, 0), arena.one(BLUE, "short", 1200, 0));
        arena.order(&[ship], Order::Sweep).unwrap();
        attack(&mut arena, chaser, ship);
        arena.run_until(700, |arena| arena.is_gone(chaser));
        assert_eq!(arena.health(ship).1 < 2000, is_hit, "{name}");
    }
}

#[test]
fn a_ship_does_not_kite_beyond_the_planet() {
    let mut arena = arena_with(|setup| setup.planets[0].radius = Some(Fx::int(2500)));
    let (ship, chaser) = (arena.one(RED, "long fast", -1000, 0), arena.one(BLUE, "short", -400, 0));
    arena.order(&[ship], Order::Sweep).unwrap();
    attack(&mut arena, chaser, ship);
    arena.run(300);
    assert!(!arena.is_near(ship, 2400, Vec2::ZERO) && arena.is_near(ship, 2600, Vec2::ZERO));
}

#[test]
fn a_column_spreads_into_an_arc_in_which_nearly_all_can_fire() {
    let mut arena = arena_with(|setup| ship_type(setup, "post").hull = Fx::int(500_000));
    let mut column = Block::new("long fast", 120, Vec2::int(-1500, 0));
    column.abreast = Some(4);
    let (ships, post) = (arena.spawn(RED, column), arena.one(BLUE, "post", 0, 0));
    arena.order(&ships, Order::Attack(post)).unwrap();
    arena.run(200);
    let is_placed = |&&ship: &&ShipKey| (240..=400).contains(&gap(&arena, ship, post));
    let placed = ships.iter().filter(is_placed).count();
    assert!(placed >= 108, "{placed}");
}

#[test]
fn each_fire_stance_fires_when_it_should() {
    use FireStance::{AtWill, HoldFire, ReturnFire};
    // Whether it fires unprovoked, when it is hit, and when it is ordered to.
    for (stance, expected) in
        [(AtWill, [true; 3]), (ReturnFire, [false, true, true]), (HoldFire, [false, false, true])]
    {
        let fired =
            [("post", false), ("short", false), ("post", true)].map(|(enemy, is_ordered)| {
                let mut arena = arena();
                let ship = arena.one(RED, "short", 0, 0);
                set(&mut arena, ship, stance, MoveStance::KeepRange);
                let enemy = arena.one(BLUE, enemy, 150, 0);
                let before = arena.health(enemy);
                if is_ordered {
                    arena.order(&[ship], Order::Attack(enemy)).unwrap();
                }
                arena.run(30);
                arena.health(enemy) != before
            });
        assert_eq!(fired, expected, "{stance:?}");
    }
}

#[test]
fn a_ship_starts_with_the_stances_of_its_type_and_keeps_a_new_one_through_orders() {
    let mut arena = arena_with(|setup| ship_type(setup, "short").move_stance = MoveStance::Charge);
    let ship = arena.one(RED, "short", 0, 0);
    let (ships, fire) = (arena.select(&[ship]), Some(FireStance::HoldFire));
    arena.act(Action::Stances { ships, fire, movement: None }).unwrap();
    arena
        .orders(&[ship], &[Order::March(Vec2::int(99, 0)), Order::Travel(arena.planet(1))])
        .unwrap();
    arena.run_until(900, |arena| arena.planet_of(ship) == 1);
    let ship = arena.ship(ship);
    assert_eq!(
        (ship.fire_stance(), ship.move_stance()),
        (FireStance::HoldFire, MoveStance::Charge)
    );
}

#[test]
fn guns_fire_only_the_shots_that_it_takes() {
    // Each post takes four shots or, behind its armour, five. All are in flight for two seconds.
    for (armour, shots) in [(0, 40), (8, 50)] {
        let mut arena = arena_with(|setup| {
            let post = ship_type(setup, "post");
            (post.hull, post.armour) = (Fx::int(100), Fx::int(armour));
        });
        arena.spawn(RED, Block::new("turret", 100, Vec2::ZERO));
        let posts = arena.spawn(BLUE, Block::new("post", 10, Vec2::int(850, 0)));
        arena.run_until(40, |arena| posts.iter().all(|&post| arena.is_gone(post)));
        assert_eq!(arena.world().shots_fired(), shots);
    }
}

#[test]
fn guns_count_the_forcefield_that_shelters_their_target() {
    let mut arena = arena_with(|setup| {
        ship_type(setup, "post").hull = Fx::int(60);
        ship_type(setup, "dome").shield = Fx::int(600);
    });
    arena.spawn(RED, Block::new("turret", 49, Vec2::ZERO));
    let post = arena.one(BLUE, "post", 900, 0);
    arena.one(BLUE, "dome", 1190, 0);
    // One flight is enough only if the guns do not stop at the two shots that the post takes.
    arena.run_until(30, |arena| arena.is_gone(post));
    assert_eq!(arena.world().shots_fired(), 22);
}

#[test]
fn a_shell_bursts_although_the_last_gun_has_left() {
    let mut arena = arena_with(|setup| {
        let weapon = ship_type(setup, "turret").weapon.as_mut().unwrap();
        weapon.splash = Some(Splash::new(Fx::int(50), 3));
    });
    let gun = arena.one(RED, "turret", 0, 0);
    let drones = [900, 930].map(|x| arena.one(BLUE, "drone", x, 0));
    arena.run_until(5, |arena| arena.world().shots_fired() == 1);
    arena.act(Action::Scrap(arena.select(&[gun]))).unwrap();
    arena.run(25);
    assert_eq!(drones.map(|drone| arena.health(drone).1), [70, 70]);
}
