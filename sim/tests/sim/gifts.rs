//! Allies can give each other metal, ships and whole fleets.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Action, Block, FactionKey, FleetChange, Order};

use crate::arena::{BLUE, PINK, RED, assert_refused};
use crate::campaign::{campaign, campaign_with};

#[test]
fn metal_changes_hands_if_the_giver_has_it_and_the_ally_has_room() {
    let mut arena = campaign_with(|setup| setup.rules.economy.max_metal = 1500);
    let to = arena.faction(PINK);
    let gift = |metal| Action::GiveMetal { to, metal };
    assert_refused(arena.act(gift(1001)), "not enough metal: it takes 1001, and you have 1000");
    assert_refused(arena.act(gift(501)), "pink has room for only 500 metal");
    arena.act(gift(500)).unwrap();
    assert_eq!([RED, PINK].map(|faction| arena.treasury(faction).metal), [500, 1500]);
}

#[test]
fn only_an_ally_can_be_given_anything_and_only_what_is_yours() {
    let mut arena = campaign();
    let [own, allied] = [RED, PINK].map(|faction| arena.one(faction, "dart", 0, 0));
    for (to, words) in [
        (arena.faction(BLUE), "blue is not an ally"),
        (arena.faction(RED), "red is not an ally"),
        (FactionKey::NONE, "no faction"),
    ] {
        assert_refused(arena.act(Action::GiveMetal { to, metal: 1 }), words);
        assert_refused(arena.act(Action::GiveShips { to, ships: arena.select(&[own]) }), words);
    }
    let gift = Action::GiveShips { to: arena.faction(PINK), ships: arena.select(&[own, allied]) };
    assert_refused(arena.act(gift), "not yours");
}

#[test]
fn a_given_ship_leaves_its_fleet_its_orders_and_its_upgrades() {
    let mut arena = campaign();
    let (fleet, flag) = arena.form_fleet(1);
    let (dart, to) = (arena.all("dart")[0], arena.faction(PINK));
    arena.act(Action::Research("plating".into())).unwrap();
    arena.orders(&[dart], &[Order::Patrol(Vec2::int(900, 0))]).unwrap();
    arena.act(Action::GiveShips { to, ships: arena.select(&[dart]) }).unwrap();
    assert_eq!([RED, PINK].map(|faction| arena.treasury(faction).energy_used), [0, 1]);
    arena.run(2);
    let ship = arena.ship(dart);
    assert_eq!((ship.faction(), ship.order(), arena.health(dart).1), (to, None, 100));
    assert_eq!(arena.members(fleet), [flag]);
}

#[test]
fn a_flagship_takes_its_whole_fleet_along() {
    let mut arena = campaign();
    let (fleet, flag) = arena.form_fleet(2);
    let straggler = arena.spawn_at(2, RED, Block::new("dart", 1, Vec2::ZERO));
    arena.change(fleet, FleetChange::Enlist(arena.select(&straggler))).unwrap();
    let (members, to) = (arena.members(fleet), arena.faction(PINK));
    arena.act(Action::GiveShips { to, ships: arena.select(&members[..2]) }).unwrap();
    assert!(members.iter().all(|&ship| arena.ship(ship).faction() == to));
    assert_eq!((arena.members(fleet), arena.ship(flag).led_fleet()), (members, Some(fleet)));
    assert_eq!(arena.world().fleet(fleet).unwrap().faction(), to);
    assert_eq!([RED, PINK].map(|faction| arena.treasury(faction).energy_used), [0, 3]);
}
