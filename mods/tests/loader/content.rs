//! Ship types, upgrades and the economy: what their keys mean, and how they refer to each other.

use phalanx_engine::math::Fx;
use phalanx_engine::state::Dynamic;
use phalanx_sim::{
    Ability, BehaviourSpec, Blueprint, Flagship, Quota, ShipType, Splash, Tractor, Upgrade, Weapon,
};

use crate::probe::{Member, Settings};
use crate::{DUEL, assert_change_refused, assert_refused, line_of, setup};

/// Every key of the content, with each reference pointing forward.
pub(crate) const ARSENAL: &str = r#"faction = [{ name = "red", kind = "player" }]
planet = [{ name = "home" }]
combat.least_damage = 33

[economy]
start_metal = 1
start_science = 2
max_metal = 3
scrap_refund = 4
repair_cost = 5

[[ship_type]]
name = "ark"
description = "It has it all."
hull = 90
speed = 0
radius = 9
armour = 6
weapon = { range = 9, reload = 1, damage = 9, shot_speed = 9, splash = { radius = 7, ships = 8 } }
tractor = { range = 10, beams = 11, max_radius = 12 }
rating = 13
cost = 14
energy = 15
produces = { metal = 16, energy = 17, science = 18 }
blueprint = { seconds = 19, needs = "second", per_planet = 20 }
factory = 21
repair = 22
builder = true
station = true
vital = true
sensors = true
flagship = { berths = 23, complement = { zebra = 2, ant = 3 } }

[[ship_type.behaviours]]
name = "probe"
every = 2.4
ability = { name = "poke", cooldown = 2.5, range = 26, metal = 27 }
settings.members = [{ ship = "zebra" }]

[[ship_type]]
name = "zebra"
hull = 1
speed = 1
radius = 1
blueprint.seconds = 1

[[ship_type]]
name = "ant"
hull = 2
speed = 2
radius = 2
blueprint.seconds = 2

[[upgrade]]
name = "second"
description = "It follows."
science = 28
needs = "first"
ships = ["ant"]
boost = { hull = 29, armour = 30, speed = -31, range = 32, damage = 33 }

[[upgrade]]
name = "first"
science = 0
"#;

#[test]
fn every_key_of_a_ship_type_reaches_the_rules() {
    let mut ark = ShipType::new("ark", Fx::int(90), Fx::ZERO, Fx::int(9));
    ark.description = "It has it all.".into();
    (ark.armour, ark.repair) = (Fx::int(6), Fx::int(22));
    let weapon = ark.weapon.insert(Weapon::new(Fx::int(9), 10, Fx::int(9), Fx::int(9)));
    weapon.splash = Some(Splash::new(Fx::int(7), 8));
    ark.tractor = Some(Tractor::new(Fx::int(10), 11, Fx::int(12)));
    (ark.rating, ark.cost, ark.energy, ark.factory) = (Some(13), 14, 15, 21);
    (ark.produces.metal, ark.produces.energy, ark.produces.science) = (16, 17, 18);
    let blueprint = ark.blueprint.insert(Blueprint::new(19));
    (blueprint.needs, blueprint.per_planet) = (Some("second".into()), Some(20));
    (ark.builder, ark.station, ark.vital, ark.sensors) = (true, true, true, true);
    ark.flagship = Some(Flagship::new(23, vec![Quota::new("zebra", 2), Quota::new("ant", 3)]));
    let settings = Settings { members: vec![Member::new("zebra", 0)], ..Settings::default() };
    let mut behaviour_spec = BehaviourSpec::new("probe", Dynamic::of(&settings));
    behaviour_spec.period_ticks = Some(24);
    let ability = behaviour_spec.ability.insert(Ability::new("poke", 25));
    (ability.range, ability.metal) = (Some(Fx::int(26)), 27);
    let tags = ["armed", "buildable", "builder", "flagship", "station", "structure", "vital"];
    ark.tags = tags.map(String::from).into();
    ark.behaviour_specs.push(behaviour_spec);
    assert_eq!(setup(ARSENAL).rules.ship_type("ark"), Some(&ark));
}

#[test]
fn every_key_of_an_upgrade_and_of_the_economy_reaches_the_rules() {
    let rules = setup(ARSENAL).rules;
    let mut second = Upgrade::default();
    (second.name, second.description) = ("second".into(), "It follows.".into());
    (second.science, second.needs, second.ships) = (28, Some("first".into()), vec!["ant".into()]);
    let boost = &mut second.boost;
    (boost.hull, boost.armour, boost.speed, boost.range, boost.damage) = (29, 30, -31, 32, 33);
    assert_eq!(rules.upgrades.last(), Some(&second));

    let economy = rules.economy;
    assert_eq!((economy.start_metal, economy.start_science, economy.max_metal), (1, 2, 3));
    assert_eq!((economy.scrap_refund, economy.repair_cost, rules.least_damage), (4, 5, 33));
}

#[test]
fn the_economy_is_overlaid_key_by_key() {
    let mut expected = setup(DUEL).rules;
    expected.economy.start_science += 1;
    let science = expected.economy.start_science;
    assert_eq!(
        setup(&format!("{DUEL}[combat]\n[economy]\nstart_science = {science}")).rules,
        expected
    );
}

#[test]
fn an_upgrade_replaces_the_packs_of_that_name() {
    let before = setup(DUEL).rules.upgrades;
    let name = &before[0].name;
    let after = setup(&format!("{DUEL}[[upgrade]]\nname = '{name}'\nscience = 1")).rules.upgrades;
    assert_eq!((after[0].science, &after[1..]), (1, &before[1..]));
}

#[test]
fn a_type_that_no_factory_can_make_any_more_leaves_the_packs_complements() {
    let members = |text: &str| -> Vec<String> {
        let fleets = setup(text).rules.ship_types.into_iter().filter_map(|it| it.flagship);
        fleets.flat_map(|fleet| fleet.complement).map(|quota| quota.ship).collect()
    };
    let mut expected = members(DUEL);
    let replaced = expected[0].clone();
    expected.retain(|ship| *ship != replaced);
    assert_eq!(members(&DUEL.replace("trooper", &replaced)), expected);
}

#[test]
fn an_unknown_name_gives_the_nearest_spelling() {
    for (from, to, kind, nearest) in [
        ("needs = \"second\"", "needs = 'secnod'", "upgrade", "second"),
        ("needs = \"first\"", "needs = 'frist'", "upgrade", "first"),
        ("zebra = 2", "zebar = 2", "ship", "zebra"),
        ("[\"ant\"]", "['Ant']", "ship", "ant"),
        ("ship = \"zebra\"", "ship = 'zebr'", "ship", "zebra"),
        ("\"probe\"", "'prob'", "behaviour", "probe"),
        ("settings.members", "settings.member", "key", "members"),
        ("cooldown", "cooldwon", "key", "cooldown"),
        ("max_metal", "maxmetal", "key", "max_metal"),
    ] {
        let words = [format!("unknown {kind}"), format!("Did you mean \"{nearest}\"?")];
        assert_change_refused(ARSENAL, from, to, &[&words[0], &words[1]]);
    }
}

#[test]
fn a_number_out_of_range_gives_its_key_and_the_range() {
    for (key, value, range) in [
        ("least_damage", "33", "0 to 100."),
        ("max_metal", "3", "0 to 1000000."),
        ("scrap_refund", "4", "0 to 100."),
        ("armour", "6", "0 to 500000."),
        ("ships", "8", "1 to 64."),
        ("beams", "11", "1 to 64."),
        ("rating", "13", "1 to 10000000."),
        ("cost", "14", "0 to 1000000."),
        ("science", "18", "0 to 1000000."),
        ("seconds", "19", "1 to 3600."),
        ("per_planet", "20", "1 to 65535."),
        ("berths", "23", "0 to 1000000."),
        ("zebra", "2", "0 to 1000000."),
        ("every", "2.4", "0 to 3600."),
        ("cooldown", "2.5", "0 to 3600."),
        ("speed", "-31", "-100 to 10000."),
    ] {
        for bad in ["nan", "-101", "1e300"] {
            let (from, to) = (format!("{key} = {value}"), format!("{key} = {bad}"));
            assert_change_refused(ARSENAL, &from, &to, &[&format!("`{key}` cannot be"), range]);
        }
    }
}

#[test]
fn values_that_contradict_each_other_are_refused() {
    assert_change_refused(ARSENAL, "start_metal = 1", "start_metal = 4", &["`max_metal` only 3"]);
    assert_change_refused(ARSENAL, "berths = 23", "berths = 4", &["takes 5 berths"]);
    assert_change_refused(ARSENAL, "ant = 3", "ark = 1", &["no factory makes a ark"]);
    assert_change_refused(ARSENAL, "It has it all.", "Two\\nlines", &["one line"]);
    let moving = ARSENAL.replace("speed = 0", "speed = 1");
    assert_refused(moving, line_of(ARSENAL, "\"ark\""), &["a station cannot move"]);
}

#[test]
fn upgrades_cannot_need_each_other() {
    assert_change_refused(ARSENAL, "needs = \"first\"", "needs = 'second'", &["needs itself"]);
    assert_change_refused(
        ARSENAL,
        "science = 0",
        "needs = 'second'\nscience = 0",
        &["needs itself"],
    );
}

#[test]
fn behaviours_upgrades_and_kits_are_counted() {
    let ship = |behaviour: &str, count| {
        let behaviours = format!("behaviours = [{}]", behaviour.repeat(count));
        DUEL.replace("shield = 50", &behaviours)
    };
    setup(&ship("{ name = 'probe' },", 8));
    assert_refused(ship("{ name = 'probe' },", 33), 7, &["33 behaviours", "limit of 32"]);
    let poke = "{ name = 'probe', ability = { name = 'poke', cooldown = 1 } },";
    assert_refused(ship(poke, 2), 7, &["ability \"poke\" is defined twice"]);

    for (key, rest) in [("upgrade", "science = 1"), ("kit", "fleet = []")] {
        let tables = String::from_iter((0..1025).map(|n| format!("{{ name = '{n}', {rest} }},")));
        assert_refused(format!("{key} = [{tables}]\n{DUEL}"), 1, &[&format!("1025 {key}s")]);
    }
}
