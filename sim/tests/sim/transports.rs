//! Transports carry ships, which nothing can reach until they are unloaded.

use std::collections::BTreeMap;

use phalanx_engine::Workers;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Action, Block, Cloak, Command, Order, Reload, Setup, ShipKey};

use crate::arena::{Arena, BLUE, PINK, RED, assert_refused, ship_type};
use crate::campaign::campaign_with;
use crate::test_code::{Spell, game};

/// The tug has five berths, and a dart takes one.
fn harbour(change: impl FnOnce(&mut Setup)) -> (Arena, ShipKey) {
    let mut arena = campaign_with(|setup| {
        ship_type(setup, "tug").cargo = 5;
        change(setup);
    });
    let tug = arena.one(RED, "tug", 0, 0);
    (arena, tug)
}

fn load(arena: &mut Arena, tug: ShipKey, count: u32) -> Vec<ShipKey> {
    let darts = arena.spawn(RED, Block::new("dart", count, Vec2::int(900, 0)));
    arena.orders(&darts, &[Order::Board(tug)]).unwrap();
    arena.run_until(40, |arena| darts.iter().all(|&dart| arena.is_gone(dart)));
    darts
}

#[test]
fn ships_board_until_the_berths_are_full_and_still_use_energy() {
    let (mut arena, tug) = harbour(|_| {});
    let darts = arena.spawn_at(1, RED, Block::new("dart", 8, Vec2::ZERO));
    arena.orders(&darts, &[Order::Board(tug)]).unwrap();
    arena.run(300);
    let (left, transport) = (arena.all("dart"), arena.ship(tug));
    assert_eq!((transport.passengers(), transport.free_berths(), left.len()), (5, 0, 3));
    assert!(left.iter().all(|&dart| arena.ship(dart).orders().is_empty()));
    assert_eq!((arena.world().ship_count(), arena.treasury(RED).energy_used), (9, 8));
}

#[test]
fn passengers_cross_wormholes_and_a_save_and_take_the_orders_after_the_unloading() {
    let ((mut arena, tug), goal) = (harbour(|_| {}), Vec2::int(500, 500));
    let darts = load(&mut arena, tug, 4);
    let orders = [Order::Travel(arena.planet(2)), Order::Unload, Order::Move(goal)];
    arena.orders(&[tug], &orders).unwrap();
    arena.run_until(300, |arena| arena.planet_of(tug) == 1);
    let mut arena = arena.reloaded(&Workers::new(1));
    arena.run_until(300, |arena| arena.all("dart") == darts);
    assert!(arena.planet_of(darts[0]) == 2 && arena.least_gap(&darts) >= 14);
    arena.run(150);
    assert!(darts.iter().chain([&tug]).all(|&ship| arena.is_near(ship, 100, goal)));
    assert_eq!((arena.ship(tug).passengers(), arena.world().ship_count()), (0, 5));
}

#[test]
fn passengers_keep_their_damage_and_gain_the_upgrades_that_they_missed() {
    let (mut arena, tug) = harbour(|_| {});
    let dart = arena.one(RED, "dart", 100, 0);
    arena.cast(dart, Spell::Damage(Fx::int(40))).unwrap();
    arena.orders(&[dart], &[Order::Board(tug)]).unwrap();
    arena.run_until(10, |arena| arena.is_gone(dart));
    arena.act(Action::Research("plating".into())).unwrap();
    arena.orders(&[tug], &[Order::Unload]).unwrap();
    arena.run(5);
    assert_eq!(arena.health(dart).1, 120);
}

#[test]
fn passengers_are_lost_with_their_transport_and_only_then_replaced() {
    let (mut arena, tug) = harbour(|_| {});
    let (fleet, _) = arena.form_fleet(10);
    arena.one(RED, "reactor", 0, 900);
    arena.one(RED, "yard", 0, -900);
    arena.orders(&arena.all("dart"), &[Order::Board(tug)]).unwrap();
    arena.run(70);
    assert_eq!((arena.members(fleet).len(), arena.treasury(RED).metal), (6, 1000));
    assert_refused(arena.act(Action::Scrap(arena.select(&[tug]))), "must be unloaded first");

    arena.destroy(tug);
    assert_eq!((arena.world().ships_destroyed(), arena.treasury(RED).energy_used), (6, 5));
    arena.run(30);
    assert_eq!((arena.members(fleet).len(), arena.treasury(RED).metal), (11, 950));
}

#[test]
fn ships_go_on_to_their_next_order_if_the_transport_dies_first() {
    let ((mut arena, tug), goal) = (harbour(|_| {}), Vec2::int(3000, 900));
    let dart = arena.one(RED, "dart", 3000, 0);
    arena.orders(&[dart], &[Order::Board(tug), Order::Move(goal)]).unwrap();
    arena.run(10);
    arena.destroy(tug);
    arena.run_until(50, |arena| arena.is_near(dart, 1, goal));
}

#[test]
fn a_cloaked_transport_passes_guns_that_would_stop_its_passengers() {
    let (mut arena, tug) = harbour(|setup| ship_type(setup, "tug").cloak = Some(Cloak::new(10)));
    let darts = load(&mut arena, tug, 5);
    for gate in arena.view(1).gates().to_vec() {
        arena.spawn_at(1, BLUE, Block::new("turret", 4, gate.at + Vec2::int(0, 400)));
    }
    arena.orders(&[tug], &[Order::Gather(arena.planet(2)), Order::Unload]).unwrap();
    arena.run_until(600, |arena| arena.all("dart") == darts);
    assert_eq!((arena.planet_of(tug), arena.world().shots_fired()), (2, 0));
    assert!(arena.ship(tug).is_cloaked() && !arena.ship(darts[0]).is_cloaked());
}

#[test]
fn a_ferry_that_repeats_its_orders_keeps_them_to_itself() {
    let (mut arena, tug) = harbour(|_| {});
    let darts = load(&mut arena, tug, 2);
    let [home, away] = [0, 1].map(|planet| Order::Travel(arena.planet(planet)));
    arena.orders(&[tug], &[away, Order::Unload, home, Order::Repeat]).unwrap();
    for planet in [1, 0, 1, 0] {
        arena.run_until(300, |arena| arena.planet_of(tug) == planet);
    }
    assert!(darts.iter().all(|&dart| arena.planet_of(dart) == 1) && arena.are_idle(&darts));
}

#[test]
fn a_transport_that_changes_hands_puts_out_its_passengers_and_cannot_order_them() {
    let (mut arena, tug) = harbour(|_| {});
    let darts = load(&mut arena, tug, 3);
    arena.act(Action::GiveShips { to: arena.faction(PINK), ships: arena.select(&[tug]) }).unwrap();
    arena.run_until(11, |arena| arena.all("dart") == darts);
    assert!(darts.iter().all(|&dart| arena.ship(dart).faction() == arena.faction(RED)));

    // The new owner has up to a second before that happens.
    let (mut arena, tug) = harbour(|_| {});
    let darts = load(&mut arena, tug, 3);
    let stranger = arena.one(PINK, "drone", 100, 0);
    arena.run_until(10, |arena| arena.frame().tick() % 10 == 1);
    arena.cast(tug, Spell::Convert(arena.faction(PINK))).unwrap();
    let orders = [Order::Unload, Order::Move(Vec2::int(0, 5000))];
    for (ship, orders) in [(stranger, &[Order::Board(tug)][..]), (tug, &orders)] {
        arena.act_for(PINK, Action::orders(arena.select(&[ship]), orders)).unwrap();
    }
    arena.run_until(5, |arena| arena.all("dart") == darts);
    assert!(arena.are_idle(&darts) && !arena.is_gone(stranger));
}

#[test]
fn a_reload_changes_passengers_too_and_cannot_remove_their_type() {
    let (mut arena, tug) = harbour(|_| {});
    let scout = arena.one(RED, "scout", 100, 0);
    arena.orders(&[scout], &[Order::Board(tug)]).unwrap();
    arena.run_until(10, |arena| arena.is_gone(scout));

    let mut rules = arena.world().rules().clone();
    let place = rules.ship_types.iter().position(|it| it.name == "scout").unwrap();
    let mut changed = rules.ship_types.remove(place);
    assert_refused(Reload::new(&game(), arena.world(), rules.clone(), BTreeMap::new()), "scout");
    changed.hull = Fx::int(300);
    rules.ship_types.insert(0, changed);
    rules.ship_types.iter_mut().for_each(|it| it.cargo = 0);
    let reload = Reload::new(&game(), arena.world(), rules, BTreeMap::new()).unwrap();
    arena.command(&Command::Reload(reload)).unwrap();
    arena.orders(&[tug], &[Order::Unload]).unwrap();
    arena.run(5);
    assert_eq!((arena.all("scout"), arena.health(scout).1), (vec![scout], 300));
}

#[test]
fn only_a_faction_s_own_transport_is_boarded_and_not_by_every_ship() {
    let (mut arena, tug) = harbour(|_| {});
    let [dart, flag, other] = ["dart", "flag", "tug"].map(|ship| arena.one(RED, ship, 100, 0));
    let allied = arena.one(PINK, "tug", 0, 100);
    for (ship, transport, words) in [
        (dart, allied, "not a transport of yours"),
        (dart, flag, "not a transport of yours"),
        (flag, tug, "none of those ships can be carried"),
        (other, tug, "none of those ships can be carried"),
    ] {
        assert_refused(arena.orders(&[ship], &[Order::Board(transport)]), words);
    }
    arena.orders(&[tug, dart, flag, other], &[Order::Board(tug)]).unwrap();
    arena.run(10);
    assert_eq!([tug, dart, flag, other].map(|it| arena.is_gone(it)), [false, true, false, false]);
}
