//! Building sites, and the stations that hold planets.

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;
use phalanx_sim::limits::MAX_SITES;
use phalanx_sim::{Action, Block, Blueprint, Command, Order, Place, PlanetKey, Site};

use crate::arena::{Arena, BLUE, PINK, RED, assert_refused, ship_type};
use crate::campaign::{campaign, campaign_with};
use crate::test_code::Spell;

/// Builds a ship, and asserts that `check_build` predicted the result.
fn build(arena: &mut Arena, faction: usize, ship: &str, place: Place) -> Result<(), Refusal> {
    let preview = arena.world().check_build(arena.faction(faction), ship, place);
    let done = arena.act_for(faction, Action::Build { ship: ship.into(), place });
    assert_eq!(done, preview);
    done
}

fn build_at(arena: &mut Arena, ship: &str, planet: usize, x: i32) -> Result<(), Refusal> {
    let place = arena.place(planet, x, 0);
    build(arena, RED, ship, place)
}

#[test]
fn a_site_is_paid_for_at_once_and_yields_only_when_it_is_finished() {
    let mut arena = campaign();
    arena.one(RED, "reactor", 0, 0);
    arena.run(10);
    build_at(&mut arena, "smelter", 0, 100).unwrap();
    let site = arena.all("smelter")[0];
    assert_eq!((arena.health(site).1, arena.treasury(RED).energy_used), (25, 10));
    arena.run(39);
    assert_eq!((arena.ship(site).is_finished(), arena.treasury(RED).metal), (false, 960));
    arena.run(1);
    assert_eq!((arena.ship(site).is_finished(), arena.treasury(RED).metal), (true, 970));
    assert_eq!(arena.health(site).1, 100);
}

#[test]
fn a_site_neither_fires_nor_moves_and_keeps_its_orders_for_later() {
    let mut arena =
        campaign_with(|setup| ship_type(setup, "fighter").blueprint = Some(Blueprint::new(2)));
    build_at(&mut arena, "fighter", 0, 0).unwrap();
    let (site, goal) = (arena.all("fighter")[0], Vec2::int(0, 200));
    arena.one(BLUE, "post", 100, 100);
    arena.order(&[site], Order::Move(goal)).unwrap();
    arena.run(20);
    assert_eq!((arena.ship(site).position(), arena.world().shots_fired()), (Vec2::ZERO, 0));
    arena.run(12);
    assert!(arena.is_near(site, 1, goal) && arena.world().shots_fired() > 0);
}

#[test]
fn a_player_builds_at_an_ally_s_planet_with_keys_for_a_fleet_too() {
    let mut arena = campaign();
    let action = Action::Build { ship: "flag".into(), place: arena.place(0, 0, 0) };
    let command = Command::Act { faction: arena.faction(PINK), action };
    assert_refused(arena.command_as(0, &command), "not yours");
    arena.command_as(2, &command).unwrap();
    let fleet = arena.world().fleets().next().unwrap();
    assert_eq!((fleet.faction(), fleet.name()), (arena.faction(PINK), "Fleet 1"));
}

#[test]
fn what_cannot_be_built_is_refused() {
    let mut arena = campaign_with(|setup| setup.rules.economy.start_metal = 150);
    arena.one(RED, "post", 500, 0);
    for (ship, planet, x, words) in [
        ("ghost", 0, 0, "no ship type is called \"ghost\""),
        ("throne", 0, 0, "nobody can build a throne"),
        ("lance", 0, 0, "needs the upgrade \"plating\""),
        ("flag", 0, 0, "not enough metal: it takes 200, and you have 150"),
        ("smelter", 0, 0, "not enough energy: it takes 10, and you have 0"),
        ("reactor", 1, 0, "p1 is not yours"),
        ("reactor", 0, 510, "the post is in the way"),
        ("reactor", 0, 100_001, "±100000"),
        ("station", 1, 0, "you have no builder at p1"),
    ] {
        assert_refused(build_at(&mut arena, ship, planet, x), words);
    }
    let gate = Place { planet: arena.planet(0), at: arena.view(0).gates()[0].at };
    assert_refused(build(&mut arena, RED, "reactor", gate), "a wormhole is in the way");
    assert_refused(build(&mut arena, BLUE, "reactor", gate), "p0 is not yours");
    let nowhere = Place { planet: PlanetKey::NONE, ..gate };
    assert_refused(build(&mut arena, RED, "reactor", nowhere), "no planet");
}

#[test]
fn sites_count_toward_a_planet_s_limit() {
    let mut arena = campaign();
    arena.one(RED, "reactor", 0, 0);
    arena.run(10);
    [100, 200].into_iter().for_each(|x| build_at(&mut arena, "smelter", 0, x).unwrap());
    assert_refused(build_at(&mut arena, "smelter", 0, 300), "limit of 2 for the smelter at p0");
}

#[test]
fn a_planet_is_captured_by_replacing_its_station() {
    let mut arena = campaign();
    let theirs = arena.spawn_at(1, BLUE, Block::new("station", 1, Vec2::ZERO))[0];
    assert_eq!(arena.view(1).owner(), Some(arena.faction(BLUE)));
    // With no builder there, the refusal must not tell what the fog hides.
    assert_refused(build_at(&mut arena, "station", 1, 100), "no builder");
    arena.spawn_at(1, RED, Block::new("tug", 1, Vec2::int(0, 500)));
    assert_refused(build_at(&mut arena, "station", 1, 100), "p1 already has a command station");
    arena.destroy(theirs);
    build_at(&mut arena, "station", 1, 100).unwrap();
    arena.run(38);
    assert_eq!(arena.view(1).owner(), None);
    arena.run(1);
    assert_eq!(arena.view(1).owner(), Some(arena.faction(RED)));
}

#[test]
fn a_planet_goes_with_its_oldest_station() {
    let mut arena = campaign();
    let [first, second] = [BLUE, RED].map(|faction| arena.one(faction, "station", 0, 0));
    assert_eq!(arena.view(0).owner(), Some(arena.faction(BLUE)));
    arena.cast(first, Spell::Convert(arena.faction(PINK))).unwrap();
    assert_eq!(arena.view(0).owner(), Some(arena.faction(PINK)));
    arena.destroy(first);
    assert_eq!(arena.view(0).owner(), Some(arena.faction(RED)));
    arena.act(Action::Scrap(arena.select(&[second]))).unwrap();
    assert_eq!(arena.view(0).owner(), None);
}

fn row(ship: &str, count: u32) -> Vec<Site> {
    (0..count as i32).map(|place| Site::new(ship, Vec2::int(20 * place, 900))).collect()
}

#[test]
fn a_row_of_sites_leaves_out_those_that_cannot_be_built() {
    let mut arena = campaign();
    arena.one(RED, "post", 20, 900);
    let mut sites = row("reactor", MAX_SITES - 2);
    sites.splice(..0, [Site::new("ghost", Vec2::ZERO), Site::new("flag", Vec2::ZERO)]);
    let action = Action::BuildAll(arena.planet(0), sites);
    arena.command_as(0, &Command::Act { faction: arena.faction(RED), action }).unwrap();

    // The metal is enough for the flagship and 16 reactors.
    let places = arena.all("reactor").into_iter().map(|it| arena.ship(it).position().x.trunc());
    assert!(places.eq((0..17).filter(|&place| place != 1).map(|place| 20 * place)));
    assert_eq!((arena.treasury(RED).metal, arena.world().fleets().len()), (0, 1));
}

#[test]
fn a_row_is_refused_if_none_of_it_can_be_built() {
    let mut arena = campaign();
    for (planet, sites, words) in [
        (0, Vec::new(), "list of sites is empty"),
        (0, row("reactor", MAX_SITES + 1), "past the limit of 64"),
        (0, [row("throne", 1), row("ghost", 1)].concat(), "nobody can build a throne"),
        (1, row("reactor", 2), "p1 is not yours"),
    ] {
        assert_refused(arena.act(Action::BuildAll(arena.planet(planet), sites)), words);
    }
}
