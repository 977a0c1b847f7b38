//! Several mods that change the same things.

use phalanx_engine::Frame;
use phalanx_engine::math::Fx;
use phalanx_mods::{Loader, Pack, Scenario};
use phalanx_sim::{Rules, ShipType};

use crate::{pack, with_packs};

const BARGE: &str = r#"[[ship_type]]
name = "barge"
tags = ["hauler"]
hull = 900
speed = 40
radius = 30
cost = 25
weapon = { range = 300, reload = 2, damage = 10, shot_speed = 450 }
flagship = { berths = 500, complement = { lancer = 1, dart = 2 } }
"#;

/// A mod that has one data file, and a behaviour called `behaviour` with a setting.
fn with_behaviour(name: &str, behaviour: &str, data: &str) -> Pack {
    let declared =
        format!("[[behaviour]]\nname = {behaviour:?}\nscript = 'b.rhai'\nsettings.power = 1");
    let files = [("a.toml", &*declared), ("b.rhai", "fn on_death(ship) {}"), ("data.toml", data)];
    pack(name, &files).unwrap()
}

fn data(name: &str, text: &str) -> Pack {
    pack(name, &[("data.toml", text)]).unwrap()
}

fn patch(keys: &str) -> String {
    format!("[[patch.ship_type]]\n{keys}\n")
}

#[track_caller]
fn load(packs: &[Pack]) -> Scenario {
    with_packs(packs).unwrap_or_else(|error| panic!("{error}"))
}

fn behaviours(rules: &Rules, ship: &str) -> Vec<String> {
    let specs = &rules.ship_type(ship).unwrap().behaviour_specs;
    let mut names = Vec::from_iter(specs.iter().map(|it| it.behaviour.clone()));
    names.sort();
    names
}

fn barge_with(keys: &str) -> ShipType {
    let scenario = load(&[data("a", &format!("{BARGE}{}", patch(keys)))]);
    assert_eq!(scenario.warnings, []);
    scenario.setup.rules.ship_type("barge").unwrap().clone()
}

#[test]
fn patches_by_tag_reach_every_mods_types_in_any_load_order() {
    let ranks = patch(
        "tags = ['armed', 'mobile']\nadd.behaviours = [{ name = 'ranks' }]\nscale.cost = 1.1",
    ) + &patch("name = 'lancer'\nremove.behaviours = ['ranks']");
    let plague =
        patch("tags = ['hauler']\nadd.behaviours = [{ name = 'plague' }]\nscale.cost = 1.2")
            + &patch("name = 'dart'\nadd.behaviours = [{ name = 'plague' }]");
    let barges = [["a", "b", "c"], ["c", "b", "a"], ["b", "c", "a"]].map(|[one, two, three]| {
        let scenario = load(&[
            with_behaviour(one, "ranks", &ranks),
            with_behaviour(two, "plague", &plague),
            data(three, BARGE),
        ]);
        let rules = &scenario.setup.rules;
        assert_eq!((&scenario.warnings[..], &scenario.replacements[..]), (&[][..], &[][..]));
        assert_eq!(behaviours(rules, "barge"), ["plague", "ranks"]);
        assert_eq!(behaviours(rules, "dart"), ["plague", "ranks"]);
        assert!(!behaviours(rules, "lancer").contains(&"ranks".into()));
        for ship in rules.ship_types.iter().filter(|it| it.name != "lancer") {
            let has_ranks = behaviours(rules, &ship.name).contains(&"ranks".into());
            assert_eq!(has_ranks, ship.weapon.is_some() && ship.speed > Fx::ZERO, "{}", ship.name);
        }
        rules.ship_type("barge").unwrap().clone()
    });
    // Rounding after each patch would give 34 in one of the orders.
    assert_eq!(barges.each_ref().map(|it| it.cost), [33; 3]);
    assert_eq!(barges[0].tags, ["armed", "flagship", "hauler", "mobile"]);
}

#[test]
fn add_remove_and_scale_reach_nested_keys() {
    let barge = barge_with(
        "name = 'barge'\nscale = { hull = 1.5, weapon.damage = 0.25 }\nadd.armour = 2\n\
         add.produces.metal = 3\nadd.tags = ['slow', 'hauler']\n\
         remove.flagship.complement = ['lancer']\nadd.flagship.complement = { cutter = 4, dart = 1 }",
    );
    assert_eq!((barge.hull, barge.armour, barge.produces.metal), (Fx::int(1350), Fx::int(2), 3));
    assert_eq!(barge.weapon.unwrap().damage, Fx::ratio(5, 2));
    assert_eq!(barge.tags, ["armed", "flagship", "hauler", "mobile", "slow"]);
    let complement = barge.flagship.unwrap().complement;
    let complement = Vec::from_iter(complement.iter().map(|it| (&*it.ship, it.count)));
    assert_eq!(complement, [("dart", 3), ("cutter", 4)]);
}

#[test]
fn a_patch_by_tag_passes_over_the_types_that_lack_a_table() {
    let keys = "tags = []\nwithout_tags = ['station']\nscale.weapon.range = 2\nadd.weapon.damage = 1\n\
                tractor = false\nadd.flagship.berths = 7";
    let [before, after] = [vec![], vec![data("a", &patch(keys))]].map(|it| load(&it).setup.rules);
    for (old, new) in before.ship_types.iter().zip(&after.ship_types).filter(|it| !it.0.station) {
        let weapon = |it: &ShipType| it.weapon.as_ref().map(|it| (it.range, it.damage));
        assert_eq!(weapon(new), weapon(old).map(|(range, damage)| (range * 2, damage + Fx::ONE)));
        let berths = |it: &ShipType| it.flagship.as_ref().map(|it| it.berths);
        assert_eq!((berths(new), &new.tractor), (berths(old).map(|it| it + 7), &None));
    }
}

#[test]
fn one_type_can_have_its_own_settings_for_a_behaviour_that_a_tag_gives() {
    let text = patch("tags = ['armed']\nadd.behaviours = [{ name = 'ranks' }]")
        + &patch("name = 'dart'\nadd.behaviours = [{ name = 'ranks', settings.power = 10 }]");
    let stronger = patch("name = 'dart'\nscale.behaviours.ranks.settings.power = 1.26");
    let rules = load(&[with_behaviour("a", "ranks", &text), data("b", &stronger)]).setup.rules;
    let [spec] = &rules.ship_type("dart").unwrap().behaviour_specs[..] else { panic!() };
    assert_eq!(spec.settings.value().unwrap().to_string(), "{power: 13}");
}

#[test]
fn upgrades_and_kits_are_patched_in_the_same_way() {
    let first = "[[upgrade]]\nname = 'all'\nscience = 100\ntags = ['own']\n\
                 [[upgrade]]\nname = 'few'\nscience = 15\nships = ['dart']\ntags = ['own']\n\
                 [[kit]]\nname = 'own'\nfleet = [{ ship = 'dart', count = 5, at = [0, 0] }, \
                 { ship = 'cutter', count = 1, at = [0, 0] }]";
    let second = "[[patch.upgrade]]\ntags = ['own']\nscale.science = 0.5\nadd.ships = ['lancer']\n\
                  [[patch.kit]]\nname = 'own'\nremove.fleet = ['cutter']\nscale.fleet.dart.count = 3\n\
                  add.fleet = [{ ship = 'lancer', count = 2, at = [500, 0] }]";
    let scenario = "faction = [{ name = 'red', kind = 'player', kit = 'own', home = 'a' }]\nplanet = [{ name = 'a' }]";
    let (game, packs) = (phalanx_mods::game(), [data("a", first), data("b", second)]);
    let loaded = Loader::new(&game).packs(&packs).parse(scenario.as_bytes(), "s.toml").unwrap();
    let upgrade =
        |name| loaded.setup.rules.upgrade(name).map(|it| (it.science, it.ships.join(" ")));
    assert_eq!(
        [upgrade("all"), upgrade("few")],
        [Ok((50, "".into())), Ok((8, "dart lancer".into()))]
    );
    assert_eq!(Frame::create(&game, &loaded.setup, 1).unwrap().world().ship_count(), 17);
}

#[test]
fn replacing_another_mods_work_is_reported_with_both_names_and_still_loads() {
    let set = |name: &str| patch(&format!("name = 'dart'\nbehaviours = [{{ name = '{name}' }}]"));
    let first = with_behaviour("first", "ranks", &(set("ranks") + BARGE));
    let second = with_behaviour("second", "plague", &(set("plague") + &BARGE.replace("900", "9")));
    let scenario = load(&[second, first.clone()]);
    assert_eq!(behaviours(&scenario.setup.rules, "dart"), ["plague"]);
    let lost = "and so discards what the mod \"first\" put there";
    let causes = Vec::from_iter(scenario.replacements.iter().map(|it| it.cause()));
    assert_eq!(
        causes,
        [
            format!("the mod \"second\" replaces `behaviours` of the ship type \"dart\", {lost}"),
            format!("the mod \"second\" replaces the ship type \"barge\", {lost}"),
        ]
    );
    assert_eq!(scenario.replacements[0].position(), Some((3, 14)));
    let start = Frame::create(&phalanx_mods::game(), &scenario.setup, 1).unwrap();
    let in_match = Loader::replacements_in(start.world()).unwrap();
    assert!(in_match.len() == 2 && in_match.iter().all(|it| causes.contains(&it.cause())));

    let keeps = patch("name = 'dart'\nbehaviours = [{ name = 'ranks' }, { name = 'plague' }]");
    assert_eq!(load(&[first, with_behaviour("second", "plague", &keeps)]).replacements, []);
}

#[test]
fn an_error_points_at_the_file_that_wrote_the_value() {
    let later = data("c", &patch("tags = ['armed']\nscale.speed = 1.1"));
    for (keys, line, says) in [
        ("tags = ['armed']\nadd.behaviours = [{ name = 'barage' }]", 3, "\"barrage\"?"),
        ("tags = ['nothing']\nscale.wepon.damage = 2", 3, "Did you mean \"weapon\"?"),
        ("name = 'barge'\n\nscale.hull = 1000", 4, "`hull` cannot be 900000"),
        ("name = 'barge'\nscale.hull = 'twice'", 3, "takes a number"),
        (
            "name = 'barge'\nscale.weapon = 2",
            3,
            "`weapon` of the ship type \"barge\" is not a number",
        ),
        ("name = 'barge'\nadd.behaviours = { name = 'barrage' }", 3, "takes a list"),
        ("name = 'barge'\nadd.flagship.complement.drat = 1", 3, "Did you mean \"dart\"?"),
        ("tags = 'armed'", 2, "a list of names"),
        ("name = 'barge'\nif_mod = 'other'", 3, "optional_dependencies"),
    ] {
        let packs = [data("a", BARGE), data("b", &patch(keys)), later.clone()];
        let error = with_packs(&packs).unwrap_err().to_string().replace('\\', "/");
        assert!(
            error.starts_with(&format!("b/data.toml:{line}:")) && error.contains(says),
            "{error}"
        );
    }
    let broken = [data("a", &BARGE.replace("radius = 30", "radius = -3")), later];
    let error = with_packs(&broken).unwrap_err();
    assert!(error.headline().starts_with('a') && error.position() == Some((6, 10)), "{error}");
}

#[test]
fn a_patch_that_changes_nothing_gets_a_warning() {
    for (keys, says) in [
        ("tags = ['armd']\nhull = 5", "Did you mean \"armed\"?"),
        ("name = 'dart'\nremove.behaviours = ['volatile']", "this item is not there"),
        ("tags = ['unarmed']\nscale.weapon.damage = 2", "`scale.weapon.damage` changes nothing"),
    ] {
        let [warning] = &load(&[data("a", &patch(keys))]).warnings[..] else { panic!("{keys}") };
        assert!(warning.to_string().contains(says), "{warning}");
    }
}

#[test]
fn a_reload_gives_the_same_rules_as_a_new_match() {
    let scenario = "faction = [{ name = 'red', kind = 'player' }]\nplanet = [{ name = 'a' }]\n\
                    ship_type = [{ name = 'own', hull = 10, speed = 1, radius = 9 }]\n\
                    patch.ship_type = [{ name = 'own', add.hull = 1 }]";
    let version = |factor: &str| {
        let keys = format!(
            "tags = ['mobile']\nscale.hull = {factor}\n\
             [[patch.ship_type]]\nname = 'barge'\nflagship.complement = {{ cutter = 1, bulwark = 1 }}"
        );
        [data("a", BARGE), data("b", &patch(&keys))]
    };
    let (game, old, new) = (phalanx_mods::game(), version("2.0"), version("3"));
    let start =
        |packs| Loader::new(&game).packs(packs).parse(scenario.as_bytes(), "s.toml").unwrap();
    let frame = Frame::create(&game, &start(&old).setup, 1).unwrap();
    assert_eq!(Loader::new(&game).packs(&old).reload(frame.world()), Ok(None));
    let reloaded = crate::renames::reloaded(frame, &new[1..], &mut Vec::new()).unwrap();
    assert_eq!(reloaded.world().rules(), &start(&new).setup.rules);
    assert_eq!(reloaded.world().rules().ship_type("own").unwrap().hull, Fx::int(31));
}

#[test]
fn the_history_has_each_change_to_a_value() {
    let packs = [
        data("a", &patch("tags = ['hauler']\nscale.hull = 2")),
        data("b", &format!("economy.start_metal = 7\n{BARGE}")),
        data("c", &patch("name = 'barge'\nhull = 50\nweapon = false")),
    ];
    let game = phalanx_mods::game();
    let history =
        Loader::new(&game).packs(&packs).keep_history().built_in("skirmish").unwrap().history;
    let chain = |name: &str, key: &str| {
        let value = history.iter().find(|it| it.name == name && it.key == key).unwrap();
        let changes = value.changes.iter();
        Vec::from_iter(
            changes.map(|it| (&*it.by, it.line, it.action, it.old.as_deref(), it.new.as_deref())),
        )
    };
    let expected = [
        ("b", 5, "define", None, Some("900")),
        ("c", 3, "set", Some("900"), Some("50")),
        ("a", 3, "scale", Some("50"), Some("100")),
    ];
    assert_eq!(chain("barge", "hull"), expected);
    assert_eq!(chain("barge", "weapon.range")[1], ("c", 2, "set", Some("300"), None));
    assert_eq!(Vec::from_iter(chain("", "start_metal").iter().map(|it| it.0)), ["base", "b"]);
}

#[test]
fn optional_dependencies_order_mods_and_switch_files_and_patches() {
    let manifest = "name = 'a'\nversion = '1'\noptional_dependencies = { z = '1.2' }\nlicense = 'MIT'\n\
                    authors = ['Åsa', 'Bo']";
    let file = format!("if_mod = 'z'\n{}", patch("name = 'barge'\nhull = 7"));
    let own = patch("if_mod = 'z'\nname = 'barge'\narmour = 3") + &patch("name = 'dart'\nhull = 5");
    let first =
        pack("a", &[("mod.toml", manifest), ("z.toml", &file), ("own.toml", &own)]).unwrap();
    assert_eq!(first.credits(), "by Åsa, Bo; licence: MIT");
    let alone = load(std::slice::from_ref(&first)).setup.rules;
    assert_eq!(alone.ship_type("dart").unwrap().hull, Fx::int(5));
    let both = load(&[first.clone(), data("z", BARGE)]).setup.rules;
    assert_eq!(
        both.ship_type("barge").map(|it| (it.hull, it.armour)),
        Some((Fx::int(7), Fx::int(3)))
    );
    let old = pack("z", &[("mod.toml", "name = 'z'\nversion = '1.1'")]).unwrap();
    assert!(with_packs(&[first, old]).unwrap_err().cause().contains("at ^1.2, and this is 1.1.0"));
}

#[test]
fn mods_that_conflict_are_refused_with_both_names() {
    for (conflicts, is_refused) in [("['z']", true), ("{ z = '<2' }", true), ("{ z = '2' }", false)]
    {
        let manifest = format!("name = 'a'\nversion = '1'\nconflicts = {conflicts}");
        let first = pack("a", &[("mod.toml", &manifest)]).unwrap();
        let cause = with_packs(&[data("z", ""), first]).err().map(|it| it.cause().to_owned());
        let expected = "the mod \"a\" 1.0.0 conflicts with the mod \"z\" 1.2.0";
        assert_eq!(cause.as_deref(), is_refused.then_some(expected));
    }
}

#[test]
fn a_match_carries_the_scenarios_that_fit() {
    let large = format!("planet_names = [{}]", "'a name',".repeat(20_000));
    let files = [
        ("scenarios/duel.toml", crate::DUEL),
        ("scenarios/broken.toml", "name = "),
        ("scenarios/large.toml", &large),
    ];
    let (game, packs) = (phalanx_mods::game(), [pack("a", &files).unwrap()]);
    let copies = Pack::from_match(&load(&packs).setup.rules.mods).unwrap();
    assert_eq!(Vec::from_iter(copies[0].scenarios()), ["duel"]);
    assert_eq!(copies[0].hash(), packs[0].hash());
    let [own, copy] = [&packs[..], &copies].map(|it| Loader::new(&game).packs(it).built_in("duel"));
    assert_eq!(own.unwrap().setup, copy.unwrap().setup);
}
