//! Allies can give each other metal, ships and whole fleets.

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{Action, Block, Command, FactionKey, FleetChange, Launch, Order, ShipKey};

use crate::arena::{Arena, BLUE, PINK, RED, assert_refused};
use crate::campaign::{campaign, campaign_with};

/// The campaign, in which each of these factions has 100 energy.
fn powered(factions: &[usize]) -> Arena {
    let mut arena = campaign();
    for &faction in factions {
        arena.spawn_at(3, faction, Block::new("reactor", 1, Vec2::int(0, 99 * faction as i32)));
    }
    arena.run(10);
    arena
}

/// Red gives these ships to pink.
fn give(arena: &mut Arena, ships: &[ShipKey]) -> Result<(), Refusal> {
    arena.act(Action::GiveShips { to: arena.faction(PINK), ships: arena.select(ships) })
}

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
    let mut arena = powered(&[PINK]);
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
    let mut arena = powered(&[PINK]);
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

#[test]
fn a_gift_keeps_to_the_limit_at_each_planet_and_building_sites_count() {
    let mut arena = powered(&[RED, PINK]);
    let smelters = arena.spawn(RED, Block::new("smelter", 3, Vec2::ZERO));
    let too_many = "pink would be past the limit of 2 for the smelter at p0";
    assert_refused(give(&mut arena, &smelters), too_many);
    give(&mut arena, &smelters[..1]).unwrap();
    let place = arena.place(0, 900, 0);
    arena.act_for(PINK, Action::Build { ship: "smelter".into(), place }).unwrap();
    assert_refused(give(&mut arena, &smelters[1..2]), too_many);
    let elsewhere = arena.spawn_at(1, RED, Block::new("smelter", 2, Vec2::ZERO));
    give(&mut arena, &elsewhere).unwrap();
}

#[test]
fn the_ally_needs_energy_for_a_whole_fleet_and_reactors_in_the_gift_count() {
    let mut arena = powered(&[PINK]);
    let (_, flag) = arena.form_fleet(101);
    let reactor = arena.one(RED, "reactor", 0, 900);
    arena.run(10);
    let short = "not enough energy: the gift would take 101 from pink, who has 100 to spare";
    assert_refused(give(&mut arena, &[flag]), short);
    give(&mut arena, &[flag, reactor]).unwrap();
    let energy = [RED, PINK].map(|it| (arena.treasury(it).energy_used, arena.treasury(it).energy));
    assert_eq!(energy, [(0, 0), (101, 200)]);
}

#[test]
fn one_reactor_cannot_power_two_allies() {
    let mut arena = powered(&[RED]);
    let (reactor, dart) = (arena.all("reactor"), arena.one(RED, "dart", 0, 0));
    assert_refused(give(&mut arena, &reactor), "would take 100 from red, who has 99 to spare");
    arena.act(Action::Scrap(arena.select(&[dart]))).unwrap();
    give(&mut arena, &reactor).unwrap();
    let build = Action::Build { ship: "dart".into(), place: arena.place(0, 500, 0) };
    assert_refused(arena.act(build.clone()), "not enough energy");
    arena.act_for(PINK, build).unwrap();
}

#[test]
fn a_scrapped_reactor_powers_nothing_more() {
    let mut arena = powered(&[RED]);
    arena.act(Action::Scrap(arena.select(&arena.all("reactor")))).unwrap();
    let build = Action::Build { ship: "dart".into(), place: arena.place(0, 500, 0) };
    assert_refused(arena.act(build), "not enough energy");
}

#[test]
fn the_ally_needs_the_upgrade_that_unlocks_a_type() {
    let mut arena = powered(&[PINK]);
    let lance = arena.one(RED, "lance", 0, 0);
    assert_refused(give(&mut arena, &[lance]), "pink needs the upgrade \"plating\" for a lance");
    arena.act_for(PINK, Action::Research("plating".into())).unwrap();
    give(&mut arena, &[lance]).unwrap();
}

#[test]
fn a_launch_for_a_fleet_that_has_changed_hands_needs_the_new_owner_s_upgrades() {
    let mut arena = powered(&[RED, PINK]);
    arena.act(Action::Research("plating".into())).unwrap();
    let (fleet, flag) = arena.form_fleet(0);
    let lance = arena.world().rules().ship_types.iter().position(|it| it.name == "lance").unwrap();
    // Only a factory can make a launch, so this one is decoded from its fields.
    let place = arena.place(0, 0, 0).to_bytes();
    let fields = [fleet.to_bytes(), (lance as u16).to_bytes(), 1_u32.to_bytes(), place];
    let launch = Command::Launch(Launch::from_bytes(&fields.concat()).unwrap());
    give(&mut arena, &[flag]).unwrap();
    assert_refused(arena.command(&launch), "needs the upgrade");
    arena.act_for(PINK, Action::Research("plating".into())).unwrap();
    arena.command(&launch).unwrap();
}
