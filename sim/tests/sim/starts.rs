//! How factions begin: their homes, kits, settings and initialisation, and their notifications.

use phalanx_engine::math::Vec2;
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Frame, Refusal, Workers};
use phalanx_sim::{
    Block, Execution, Faction, Home, NewFaction, Notification, Notifier, Rules, Setup, SpaceWar,
    Start, within,
};

use crate::arena::{self, Arena, BLUE, PINK, RED, assert_refused};
use crate::campaign::{campaign_with, setup};
use crate::test_code::game;

fn start(faction: usize, home: Home, ships: &[&str]) -> Start {
    let mut start = Start::new(faction);
    start.home = home;
    start.ships = ships.iter().map(|&ship| Block::new(ship, 1, Vec2::ZERO)).collect();
    start
}

/// A faction that starts with as many posts as its settings say, and notifies its enemies of the
/// number.
struct Settlers;

impl Faction for Settlers {
    const KIND: &'static str = "settlers";
    type Settings = u32;
    type Data = u32;
    type Shared = ();
    type Command = ();
    type Memory = ();

    fn check(&self, _: &Rules, posts: &u32) -> Result<(), Refusal> {
        within("posts", *posts, 0..=9)
    }

    fn found(&self, cx: &mut Execution<'_, Self>, founded: &mut u32) -> Result<(), Refusal> {
        let planet =
            cx.world().planets().next().ok_or_else(|| Refusal::new("it needs land"))?.key();
        *founded = cx.spawn(planet, &[Block::new("post", cx.settings(), Vec2::ZERO)])?.len() as u32;
        Ok(())
    }

    fn notify(&self, cx: &mut Notifier<'_, Self>) {
        if cx.world().are_hostile(cx.faction(), cx.reader()) {
            cx.tell(Notification::new("boast", "posts", cx.data().to_string()).due(cx.tick()));
        }
    }
}

/// The rules give settlers two posts. Those of the team "warm" have these settings instead.
fn colony(settings: Dynamic) -> (SpaceWar, Setup) {
    let mut setup = arena::setup();
    setup.rules.settings.insert(Settlers::KIND.into(), Dynamic::of(&2_u32));
    let [usual, mut own] = ["usual", "own"].map(|name| NewFaction::new(name, Settlers::KIND));
    (own.team, own.settings) = (Some("warm".into()), Some(settings));
    setup.factions.extend([usual, own]);
    (SpaceWar::new().with_faction(Settlers), setup)
}

#[test]
fn a_kit_stands_at_home_with_its_fighters_in_the_first_fleet() {
    let arena = campaign_with(|setup| {
        setup.starts = vec![
            start(
                BLUE,
                Home::At(2),
                &["station", "dart", "flag", "tug", "turret", "flag", "reactor"],
            ),
            start(PINK, Home::With(RED), &["drone"]),
        ];
    });
    let homes = arena.world().factions().map(|faction| faction.home());
    assert!(homes.eq([Some(0), Some(2), Some(0), None].map(|it| it.map(|it| arena.planet(it)))));
    let fleets = arena.world().fleets().map(|fleet| arena.members(fleet.key()));
    let (darts, flags) = (arena.all("dart"), arena.all("flag"));
    assert!(fleets.eq([vec![darts[0], flags[0]], vec![flags[1]]]));
    assert_eq!(
        (arena.view(2).owner(), arena.treasury(BLUE).energy),
        (Some(arena.faction(BLUE)), 100)
    );
}

#[test]
fn a_kit_in_reserve_comes_once_when_its_seat_is_first_taken() {
    let mut arena = campaign_with(|setup| {
        setup.starts = vec![start(PINK, Home::At(1), &["flag", "dart"])];
        setup.starts[0].reserve = true;
    });
    let waits = |arena: &Arena| arena.world().factions().nth(PINK).unwrap().is_in_reserve();
    arena.host.join("another seat", Some(0));
    arena.host.join("a spectator", None);
    arena.run(20);
    assert_eq!((arena.world().ship_count(), waits(&arena)), (0, true));
    for name in ["first", "second"] {
        arena.host.join(name, Some(2));
        arena.run(1);
        // The player is gone after a load, and the seat has still been taken.
        arena = arena.reloaded(&Workers::new(1));
        arena.run(20);
        assert_eq!((arena.view(1).ships().len(), waits(&arena)), (2, false));
    }
}

#[test]
fn a_start_that_cannot_be_made_starts_no_match() {
    for reserve in [false, true] {
        for (start, words) in [
            (start(BLUE, Home::Own, &["dart"]), "the kit of \"blue\": the faction has no home"),
            (start(RED, Home::Own, &["ghost"]), "no ship type"),
            (start(RED, Home::At(9), &[]), "entry 9 of a list that has only 5"),
            (start(RED, Home::With(9), &[]), "entry 9 of a list that has only 4"),
            (start(9, Home::Own, &[]), "entry 9 of a list that has only 4"),
        ] {
            let mut setup = setup();
            setup.starts = vec![start];
            setup.starts[0].reserve = reserve;
            assert_refused(Frame::create(&game(), &setup, 1), words);
        }
    }
}

#[test]
fn a_faction_is_founded_on_its_own_settings_or_else_the_rules() {
    let (game, setup) = colony(Dynamic::of(&5_u32));
    let arena = Arena::of(game, &setup);
    let founded = arena.world().factions().filter_map(|faction| faction.data::<Settlers>());
    assert!(founded.eq([2, 5]));
    assert!(arena.view(0).strengths().map(|it| it.ships).eq([2, 5]));
}

#[test]
fn a_faction_that_refuses_its_settings_or_its_founding_starts_no_match() {
    let (game, setup) = colony(Dynamic::of(&10_u32));
    assert_refused(Frame::create(&game, &setup, 1), "the settings of \"own\": posts is 10");
    let (game, setup) = colony(Dynamic::of(&String::from("many")));
    assert_refused(Frame::create(&game, &setup, 1), "the settings of \"own\"");
    let (game, mut setup) = colony(Dynamic::of(&1_u32));
    (setup.planets, setup.links) = Default::default();
    assert_refused(Frame::create(&game, &setup, 1), "faction \"usual\": it needs land");
}

#[test]
fn each_reader_gets_their_own_notifications() {
    let (game, setup) = colony(Dynamic::of(&5_u32));
    let mut arena = Arena::of(game.clone(), &setup);
    arena.run(3);
    let news = |reader| game.notifications(arena.frame(), arena.faction(reader));
    let boast = |posts| Notification::new("boast", "posts", posts).due(3);
    assert_eq!((news(RED), news(BLUE)), (vec![boast("2")], vec![boast("2"), boast("5")]));
}
