//! The example mods do what they say.

#[allow(unreachable_pub, reason = "it is a library's source")]
#[path = "../../../../examples/pilgrims/src/lib.rs"]
mod pilgrims;

use std::collections::BTreeSet;
use std::path::Path;

use phalanx_engine::math::Vec2;
use phalanx_engine::{GameCommand, Pace, Workers};
use phalanx_mods::{Loader, Pack, TestFile};
use phalanx_sim::{Action, Command, Place, Selection};
use phalanx_tests::{Notebook, RULE_MODS, SHOWDOWN, Subject, example};

use super::assert_deterministic;

const FRONTIER: &str = r#"
    add = ["marauders", "marauders", "stargazers"]
    galaxy = { planets = 10, layout = "web" }
    faction = [{ name = "amber", kind = "player", kit = "capital" }]
    kind.marauders = { first = 1, raids = 20, landing = 120 }
    kind.stargazers = { seconds = 15, most = 3, guards = 2 }
"#;

#[test]
fn marauders_build_outposts_and_raid_and_stargazers_find_planets() {
    let ((game, notebook), packs) = (Notebook::game(), ["marauders", "stargazers"].map(example));
    let scenario = Loader::new(&game).packs(&packs).parse(FRONTIER.as_bytes(), "frontier").unwrap();
    assert_eq!(scenario.warnings, []);
    let subject = Subject::of(game, scenario, 260);
    let mut host = subject.host(subject.start(), Workers::new(1), Pace::Inline);
    let (mut topics, mut fought_at) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..1800 {
        let step = host.advance().unwrap().snapshot;
        let (world, reader) = (step.world(), step.world().seats().next().unwrap().key());
        let readers =
            world.factions().map(|it| it.key()).chain([reader]).filter(|_| step.step() % 50 == 0);
        topics.extend(
            readers.flat_map(|it| subject.game.notifications(&step, it)).map(|it| it.topic),
        );
        let raided =
            world.planets().filter(|at| at.shots().any(|it| it.fired_by().name == "corsair"));
        fought_at.extend(raided.map(|at| at.key()));
    }
    let (world, entries) = (host.simulation().snapshot().world(), notebook.take());
    assert_eq!(entries.iter().find(|it| it.is_failure), None);
    let hideouts =
        world.planets().flat_map(|at| at.ships()).filter(|it| it.ship_type().name == "hideout");
    assert_eq!(BTreeSet::from_iter(hideouts.map(|it| it.faction())).len(), 2);
    assert!(!fought_at.is_empty() && entries.iter().any(|it| it.text.contains("raid")));
    assert_eq!(
        (world.planets().len(), Vec::from_iter(topics)),
        (13, vec!["discovery".into(), "raid".into()])
    );
    assert_deterministic(&subject, "the examples");
}

#[test]
fn heavy_metal_is_built_and_fires_its_salvo() {
    let text = r#"
        faction = [{ name = "red", kind = "player", kit = "capital" }, { name = "blue", kind = "player" }]
        planet = [{ name = "home", owner = "red", fleet = [{ faction = "blue", ship = "scout", count = 9, at = [2400, 0] }] }]
    "#;
    let (game, packs) = (phalanx_mods::game(), [example("heavy-metal")]);
    let scenario = Loader::new(&game).packs(&packs).parse(text.as_bytes(), "test").unwrap();
    assert_eq!(scenario.setup.rules.require("bulwark").unwrap().hull.trunc(), 840);
    let subject = Subject::of(game, scenario, 0);
    let mut host = subject.host(subject.start(), Workers::new(1), Pace::Inline);
    let start = host.simulation().snapshot().clone();
    let (faction, planet) = (
        start.world().seats().next().unwrap().key(),
        start.world().planets().next().unwrap().key(),
    );
    let mut act = |action, steps| {
        host.issue_at_once(GameCommand::play(&Command::Act { faction, action })).unwrap();
        (0..steps).for_each(|_| assert_eq!(host.advance().unwrap().rejected, []));
        host.simulation().snapshot().clone()
    };
    let built = act(
        Action::Build { ship: "anvil".into(), place: Place { planet, at: Vec2::int(1600, 0) } },
        140,
    );
    let anvils =
        built.world().planet(planet).unwrap().ships().filter(|it| it.ship_type().name == "anvil");
    let ships = Selection::Ships(planet, anvils.map(|it| it.key()).collect());
    let fired = act(Action::Trigger { ships, ability: "salvo".into(), aim: Vec2::int(2400, 0) }, 2);
    let hurt = [built, fired].map(|step| {
        let ships =
            step.world().planet(planet).unwrap().ships().filter(|it| it.faction() != faction);
        ships.filter(|it| it.hull() + it.shield() < it.stats().hull + it.stats().shield).count()
    });
    assert_eq!(hurt, [0, 9]);
}

#[test]
fn pilgrims_walk_and_pay() {
    let (game, packs) =
        (phalanx_mods::game().with_faction(pilgrims::Pilgrims), [pilgrims::pack().unwrap()]);
    let scenario = Loader::new(&game).packs(&packs).built_in("pilgrimage").unwrap();
    let subject = Subject::of(game, scenario, 0);
    let mut host = subject.host(subject.start(), Workers::new(1), Pace::Inline);
    (0..300).for_each(|_| drop(host.advance().unwrap()));
    let journey = host
        .simulation()
        .snapshot()
        .world()
        .factions()
        .find_map(|it| it.data::<pilgrims::Pilgrims>());
    assert!(journey.unwrap().tolls >= 3);
}

#[test]
fn the_rule_mods_pass_their_own_tests() {
    let game = phalanx_mods::game();
    for name in RULE_MODS {
        let (packs, mut passed) = ([example(name)], 0);
        for (_, file) in TestFile::load_all(&game, &packs[0], &packs) {
            let file = file.unwrap_or_else(|error| panic!("{error}"));
            for test in file.names() {
                let failure = file.run(test).failure;
                assert!(failure.is_none(), "{test}: {failure:?}");
                passed += 1;
            }
        }
        assert!(passed > 0, "{name} has no test");
    }
}

/// An example mod under another name.
fn renamed(name: &str, new: &str) -> Pack {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../mods/examples").join(name);
    let (mut files, mut left) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = left.pop() {
        match path.read_dir() {
            Ok(entries) => left.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => {
                let inside = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
                files.push((inside, std::fs::read(path).unwrap()));
            }
        }
    }
    let manifest = &mut files.iter_mut().find(|it| it.0 == "mod.toml").unwrap().1;
    *manifest = str::from_utf8(manifest).unwrap().replacen(name, new, 1).into();
    Pack::from_files(new, files.iter().map(|(path, bytes)| (&**path, &**bytes))).unwrap()
}

#[test]
fn the_rule_mods_play_together_in_either_order() {
    let reversed = RULE_MODS.iter().zip((0..6).rev()).map(|(it, n)| renamed(it, &format!("m{n}")));
    for packs in [RULE_MODS.map(example).to_vec(), reversed.collect()] {
        let (game, notebook) = Notebook::game();
        let war = Loader::new(&game).packs(&packs).built_in("war").unwrap();
        assert_eq!(war.warnings, []);
        let specs = &war.setup.rules.require("dart").unwrap().behaviour_specs;
        let names = BTreeSet::from_iter(specs.iter().map(|it| &*it.behaviour));
        assert_eq!(names, ["plague", "veterancy"].into());

        let scenario = Loader::new(&game).packs(&packs).parse(SHOWDOWN.as_bytes(), "showdown");
        let subject = Subject::of(game, scenario.unwrap(), 90);
        let mut host = subject.solo(subject.start(), Workers::new(1));
        let mut seen = BTreeSet::new();
        for _ in 0..150 {
            let step = host.advance().unwrap().snapshot;
            let ships = step.world().planets().flat_map(|it| it.ships());
            seen.extend(ships.flat_map(|it| it.modifiers()).map(|it| it.0.name.clone()));
        }
        assert_eq!(Vec::from_iter(seen), ["infected", "veteran"]);
        assert_deterministic(&subject, "the rule mods");
        assert_eq!(notebook.take(), []);
    }
}
