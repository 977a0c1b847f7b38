//! What each effect does to a ship.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Ability, Action, Block, Order, Place, PlanetKey};

use crate::arena::{BLUE, ISLAND, RED, assert_refused, ship_type};
use crate::campaign::{boost, campaign, campaign_with};
use crate::test_code::{Spell, TeleportAndHeal, behaviour_spec};

#[test]
fn damage_meets_armour_and_shield_but_no_forcefield_and_wakes_a_sleeper() {
    let mut arena = campaign_with(|setup| ship_type(setup, "buoy").armour = Fx::int(5));
    let dome = arena.one(RED, "dome", 0, 0);
    let buoy = arena.spawn(RED, Block::new("buoy", 1, Vec2::int(50, 0)).asleep())[0];
    arena.cast(buoy, Spell::Damage(Fx::int(35))).unwrap();
    assert_eq!([dome, buoy].map(|ship| arena.health(ship)), [(40, 100), (0, 90)]);
    assert!(arena.are_idle(&[buoy]));
}

#[test]
fn healing_stops_at_the_whole_and_neither_effect_runs_backward() {
    let mut arena = campaign();
    let post = arena.one(RED, "post", 0, 0);
    for (spell, hull) in [
        (Spell::Damage(Fx::int(50)), 50),
        (Spell::Damage(Fx::int(-20)), 50),
        (Spell::Heal(Fx::int(-20)), 50),
        (Spell::Heal(Fx::int(20)), 70),
        (Spell::Heal(Fx::MAX), 100),
    ] {
        arena.cast(post, spell).unwrap();
        assert_eq!(arena.health(post), (0, hull), "{spell:?}");
    }
}

#[test]
fn nothing_brings_back_the_destroyed() {
    let mut arena = campaign();
    let buoy = arena.one(RED, "buoy", 0, 0);
    arena.cast(buoy, Spell::Destroy).unwrap();
    assert_refused(arena.cast(buoy, Spell::Heal(Fx::int(50))), "there is no");
    arena.run(1);
    assert_eq!((arena.world().ship_count(), arena.world().ships_destroyed()), (0, 1));
}

#[test]
fn a_teleport_moves_a_ship_and_drops_its_orders() {
    let mut arena = campaign();
    let (drone, post) = (arena.one(RED, "drone", 0, 0), arena.one(RED, "post", 99, 0));
    arena.orders(&[drone], &[Order::Patrol(Vec2::int(0, 900))]).unwrap();
    arena.cast(drone, Spell::Teleport(arena.place(ISLAND, 7, 8))).unwrap();
    arena.cast(post, Spell::Teleport(arena.place(0, -500, 0))).unwrap();
    arena.run(10);
    assert_eq!((arena.planet_of(drone), arena.ship(drone).position()), (ISLAND, Vec2::int(7, 8)));
    assert_eq!(arena.ship(post).position(), Vec2::int(-500, 0));
    for (place, words) in [
        (arena.place(1, 0, 0), "cannot leave"),
        (arena.place(0, 100_001, 0), "±100000"),
        (Place { planet: PlanetKey::NONE, at: Vec2::ZERO }, "no planet"),
    ] {
        assert_refused(arena.cast(post, Spell::Teleport(place)), words);
    }
}

#[test]
fn an_effect_finds_a_ship_that_an_earlier_one_has_moved() {
    let mut arena = campaign_with(|setup| {
        let mut charm = behaviour_spec(TeleportAndHeal, Fx::int(30));
        charm.ability = Some(Ability::new("flee", 10));
        ship_type(setup, "drone").behaviour_specs.push(charm);
    });
    let drone = arena.one(RED, "drone", 0, 0);
    arena.cast(drone, Spell::Damage(Fx::int(50))).unwrap();
    let ships = arena.select(&[drone]);
    arena.act(Action::Trigger { ships, ability: "flee".into(), aim: Vec2::ZERO }).unwrap();
    arena.run(1);
    assert_eq!((arena.planet_of(drone), arena.health(drone)), (ISLAND, (0, 80)));
}

#[test]
fn a_convert_takes_on_its_new_side_s_upgrades_energy_and_enemies() {
    let mut arena = campaign();
    let (dart, post) = (arena.one(RED, "dart", 0, 0), arena.one(RED, "post", 100, 0));
    arena.act_for(BLUE, Action::Research("plating".into())).unwrap();
    arena.order(&[dart], Order::Move(Vec2::int(9000, 0))).unwrap();
    arena.cast(dart, Spell::Convert(arena.faction(BLUE))).unwrap();
    assert_eq!([RED, BLUE].map(|faction| arena.treasury(faction).energy_used), [0, 1]);
    assert_eq!((arena.health(dart), arena.ship(dart).order()), ((0, 200), None));
    arena.run_until(80, |arena| arena.is_gone(post));
}

#[test]
fn a_converted_flagship_leaves_its_fleet_behind() {
    let mut arena = campaign();
    let flag = arena.one(RED, "flag", 0, 0);
    arena.cast(flag, Spell::Convert(arena.faction(BLUE))).unwrap();
    let fleet = arena.world().fleets().next().unwrap();
    assert_eq!((fleet.faction(), fleet.flagship().is_some()), (arena.faction(RED), false));
    assert_eq!((arena.ship(flag).fleet(), arena.ship(flag).led_fleet()), (None, None));
}

#[test]
fn an_attack_ends_when_its_target_changes_sides() {
    let mut arena = campaign();
    let (fighter, post) = (arena.one(RED, "fighter", 0, 0), arena.one(BLUE, "post", 5000, 0));
    arena.order(&[fighter], Order::Attack(post)).unwrap();
    arena.cast(post, Spell::Convert(arena.faction(RED))).unwrap();
    arena.run(1);
    assert!(arena.are_idle(&[fighter]));
}

#[test]
fn a_boost_lasts_its_ticks_and_keeps_the_share_of_hull() {
    let mut arena = campaign();
    let drone = arena.one(RED, "drone", 0, 0);
    arena.cast(drone, Spell::Damage(Fx::int(50))).unwrap();
    let boost = boost(|it| (it.hull, it.speed) = (100, 200));
    arena.cast(drone, Spell::Boost { boost, ticks: 5 }).unwrap();
    assert_eq!(arena.health(drone), (0, 100));
    arena.order(&[drone], Order::Move(Vec2::int(9000, 0))).unwrap();
    arena.run(10);
    assert!(arena.is_near(drone, 1, Vec2::int(5 * 30 + 5 * 10, 0)));
    assert_eq!(arena.health(drone), (0, 50));
}

#[test]
fn a_boost_replaces_the_last_and_adds_to_upgrades() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    arena.act(Action::Research("plating".into())).unwrap();
    let hull = |percent| Spell::Boost { boost: boost(|it| it.hull = percent), ticks: 9 };
    arena.cast(dart, hull(500)).unwrap();
    arena.cast(dart, hull(50)).unwrap();
    assert_eq!(arena.ship(dart).stats().hull, Fx::int(250));
    assert_refused(arena.cast(dart, hull(-101)), "hull is -101");
}

#[test]
fn ships_keep_their_stats_when_unused_variants_are_dropped() {
    let mut arena = campaign();
    let [first, last] = [0, 100].map(|x| arena.one(RED, "post", x, 0));
    for percent in 1..=300 {
        let boost = boost(|it| it.hull = percent);
        let ship = if percent <= 150 { first } else { last };
        arena.cast(ship, Spell::Boost { boost, ticks: 100 }).unwrap();
    }
    let cluttered = arena.world_bytes();
    arena.run(10);
    assert!(arena.world_bytes() < cluttered - 298 * 20);
    assert_eq!([first, last].map(|ship| arena.ship(ship).stats().hull.trunc()), [250, 400]);
}
