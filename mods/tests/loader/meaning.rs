//! Each key means what the format says.

use phalanx_engine::Frame;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Block, ShipType, Weapon};

use crate::probe::game;
use crate::{DUEL, changed, parse};

#[test]
fn every_key_reaches_the_setup() {
    let scenario = parse(DUEL).unwrap();
    let setup = &scenario.setup;
    assert_eq!((&*scenario.name, &*setup.name, scenario.seed), ("Duel", "Duel", 7));

    let mut trooper = ShipType::new("trooper", Fx::int(500), Fx::int(60), Fx::int(12));
    (trooper.shield, trooper.recharge, trooper.forcefield) = (Fx::int(50), Fx::int(2), Fx::int(90));
    trooper.tags = vec!["armed".into(), "mobile".into()];
    trooper.weapon = Some(Weapon::new(Fx::int(300), 10, Fx::int(10), Fx::int(450)));
    assert_eq!(setup.rules.ship_types.last(), Some(&trooper));
    assert!(setup.rules.ship_type("dart").is_some());

    let factions = setup.factions.iter().map(|f| (&*f.name, &*f.kind, f.team.as_deref()));
    assert_eq!(Vec::from_iter(factions), [("red", "player", Some("1")), ("blå", "player", None)]);

    let mut block = Block::new("trooper", 20, Vec2::int(-760, 0));
    (block.abreast, block.spacing, block.advance) =
        (Some(5), Some(Fx::int(32)), Some(Vec2::int(1520, 0)));
    let fleets = [(0, block)];
    let planets = setup.planets.iter().map(|p| (&*p.name, p.owner, &p.fleets[..]));
    let expected =
        [("home", Some(1), &[][..]), ("field-1", None, &fleets), ("field-2", None, &fleets)];
    assert_eq!(Vec::from_iter(planets), expected);
    assert_eq!(setup.links, [(0, 1), (0, 2)]);
    Frame::create(&game(), setup, 7).unwrap();
}

#[test]
fn name_and_seed_are_optional() {
    let scenario = parse(changed("name = \"Duel\"\nseed = 7", "")).unwrap();
    assert_eq!((&*scenario.name, scenario.seed), ("Untitled", 1));
}

#[test]
fn every_number_may_be_written_with_a_point() {
    let mut text = String::new();
    for piece in DUEL.split_inclusive(|c: char| !c.is_ascii_digit()) {
        let digits = piece.trim_end_matches(|c: char| !c.is_ascii_digit());
        text +=
            &[digits, if digits.is_empty() { "" } else { ".0" }, &piece[digits.len()..]].concat();
    }
    assert!(text.contains("copies = 2.0\n"));
    assert_eq!(parse(text), Ok(parse(DUEL).unwrap()));
}

#[test]
fn a_seed_keeps_every_digit() {
    for seed in [0, (1 << 53) + 1, u64::MAX] {
        assert_eq!(parse(changed("seed = 7", &format!("seed = {seed}"))).unwrap().seed, seed);
    }
}

#[test]
fn a_team_is_a_name_or_a_number() {
    assert_eq!(parse(changed("team = 1", "team = \"1\"")), Ok(parse(DUEL).unwrap()));
}

#[test]
fn times_round_to_at_least_one_tick() {
    for (seconds, ticks) in
        [("0", 1), ("0.01", 1), ("0.26", 3), ("0.7", 7), ("1.24", 12), ("3600", 36_000)]
    {
        let rules =
            parse(changed("reload = 1", &format!("reload = {seconds}"))).unwrap().setup.rules;
        assert_eq!(
            rules.ship_type("trooper").unwrap().weapon.as_ref().unwrap().reload_ticks,
            ticks
        );
    }
}

#[test]
fn a_ship_type_replaces_the_packs_of_that_name() {
    let added = parse(DUEL).unwrap().setup.rules;
    let replaced = parse(DUEL.replace("trooper", "dart")).unwrap().setup.rules;
    assert_eq!(replaced.ship_types.len(), added.ship_types.len() - 1);
    assert_eq!(replaced.ship_type("dart").unwrap().hull, Fx::int(500));
}

#[test]
fn one_copy_is_numbered_too() {
    assert_eq!(
        parse(changed("copies = 2", "copies = 1")).unwrap().setup.planets[1].name,
        "field-1"
    );
}

#[test]
fn links_reach_one_copy_or_all_and_are_never_doubled() {
    let links = |from_home: &str, from_field: &str| {
        let text = changed("[\"field\"]", from_home);
        parse(text.replace("copies = 2", &format!("copies = 2\nlinks = {from_field}")))
            .unwrap()
            .setup
            .links
    };
    assert_eq!(links("['field-2']", "[]"), [(0, 2)]);
    assert_eq!(links("[]", "['home']"), [(0, 1), (0, 2)]);
    assert_eq!(links("['field', 'field', 'field-1']", "['home']"), [(0, 1), (0, 2)]);
}

#[test]
fn a_mixed_block_takes_the_places_of_a_plain_one_in_squads() {
    let ships = |text: String| {
        let frame = Frame::create(&game(), &parse(text).unwrap().setup, 1).unwrap();
        let planet = frame.world().planets().nth(1).unwrap();
        let ships = planet.ships().map(|it| (it.position(), it.ship_type().name[..1].to_owned()));
        ships.collect::<(Vec<_>, String)>()
    };
    let (plain, _) = ships(changed("count = 20", "count = 18"));
    let mixed =
        ships(changed("count = 20", "count = 18\nmixed_with = ['dart', 'cutter']\nsquad = 4"));
    assert_eq!(mixed, (plain, "ttttddddccccttttdd".into()));
}
