//! Whatever the rules allow runs without overflow, and leaves a valid world.

use std::ops::RangeInclusive;

use phalanx_engine::HostRng;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::limits::MAX_COORDINATE;
use phalanx_sim::{Order, ShipType, SpaceWar, Weapon};

use crate::arena::{Arena, BLUE, RED, heap, setup};

/// Picks either end of the range, or the value just above its lower end.
fn edge(rng: &mut HostRng, range: RangeInclusive<Fx>) -> Fx {
    let (low, high) = range.into_inner();
    *rng.pick(&[low, low + Fx::EPSILON, high, high]).unwrap()
}

fn extreme_type(rng: &mut HostRng, name: &str) -> ShipType {
    let [hull, speed, radius] =
        [ShipType::HULL, ShipType::DISTANCE, ShipType::RADIUS].map(|range| edge(rng, range));
    let mut ship = ShipType::new(name, hull, speed, radius);
    [ship.shield, ship.recharge, ship.forcefield] =
        [ShipType::AMOUNT, ShipType::AMOUNT, ShipType::DISTANCE].map(|range| edge(rng, range));
    let [range, damage, shot_speed] =
        [Weapon::REACH, ShipType::AMOUNT, Weapon::REACH].map(|range| edge(rng, range));
    let reload = *rng.pick(&<[u16; 2]>::from(Weapon::RELOAD_TICKS.into_inner())).unwrap();
    ship.weapon = rng.chance(3, 4).then(|| Weapon::new(range, reload, damage, shot_speed));
    ship
}

fn extreme_point(rng: &mut HostRng) -> Vec2 {
    let mut part = || *rng.pick(&[-MAX_COORDINATE, Fx::ZERO, MAX_COORDINATE]).unwrap();
    Vec2::new(part(), part())
}

#[test]
fn extreme_ships_at_extreme_places_leave_a_valid_world() {
    let (mut shots, mut destroyed) = (0, 0);
    for seed in 0..300 {
        let (rng, mut setup) = (&mut HostRng::from_seed(seed), setup());
        let names = ["a", "b", "c"];
        setup.rules.ship_types = names.map(|name| extreme_type(rng, name)).into();
        let mut arena = Arena::of(SpaceWar::new(), &setup);
        for name in names {
            let enemy = arena.spawn(BLUE, heap(name, 1 + rng.below(40), extreme_point(rng)))[0];
            let ships = arena.spawn(RED, heap(name, 1 + rng.below(90), extreme_point(rng)));
            let (to, away) = (extreme_point(rng), arena.planet(2));
            let orders =
                [Order::Move(to), Order::AttackMove(to), Order::Attack(enemy), Order::Travel(away)];
            let mobile = arena.ship(enemy).ship_type().speed > Fx::ZERO;
            let order = if mobile { *rng.pick(&orders).unwrap() } else { Order::Attack(enemy) };
            arena.order(&ships, order).unwrap();
        }
        (0..22).for_each(|_| arena.run(1));
        shots += arena.world().shots_fired();
        destroyed += arena.world().ships_destroyed();
    }
    assert!(shots > 10_000 && destroyed > 100, "{shots} shots destroyed {destroyed}");
}
