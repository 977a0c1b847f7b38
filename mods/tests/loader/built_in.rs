//! The base pack's scenarios load, and start a match.

use std::collections::BTreeSet;
use std::path::Path;

use phalanx_engine::Frame;
use phalanx_mods::Scenario;

use crate::probe::game;

#[test]
fn every_built_in_scenario_starts_a_match() {
    let game = phalanx_factions::base_game();
    for name in Scenario::built_in_names() {
        let scenario = Scenario::built_in(name, &game).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(scenario.name.to_lowercase(), name);
        Frame::create(&game, &scenario.setup, scenario.seed).unwrap();
    }
}

#[test]
fn every_scenario_in_the_base_pack_is_built_in() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("packs/base/scenarios");
    let files =
        folder.read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let built_in = Scenario::built_in_names().map(|name| format!("{name}.toml"));
    assert_eq!(BTreeSet::from_iter(files), BTreeSet::from_iter(built_in));
}

/// Only the menu reads a description.
fn undescribed(name: &str) -> Scenario {
    let mut scenario = Scenario::built_in(name, &game()).unwrap();
    scenario.description.clear();
    scenario
}

#[test]
fn an_invalid_silhouette_is_refused_with_its_position() {
    for (silhouette, cause) in [
        ("{ outline = [[100, 0]] }", "2 to 32 corners"),
        ("{ outline = [[100, 0], [0, -5]] }", "cannot be -5"),
        ("{ outline = [[100, 0], [0, 5]], spokes = 0 }", "cannot be 0"),
    ] {
        let text = format!(
            "[[ship_type]]\nname = 'x'\nhull = 1\nspeed = 1\nradius = 1\nsilhouette = {silhouette}"
        );
        let error = crate::parse(text).unwrap_err();
        assert!(error.cause().contains(cause) && error.position().unwrap().0 == 6, "{error}");
    }
}

#[test]
fn the_clash_file_equals_the_built_in_one() {
    assert_eq!(crate::parse(include_str!("clash.toml")), Ok(undescribed("clash")));
}

#[test]
fn million_is_the_clash_a_hundred_times() {
    let file = include_str!("clash.toml")
        .replace("copies = 1 ", "copies = 100 ")
        .replace("\"Clash", "\"Million");
    let million = undescribed("million");
    let fleets = million.setup.planets.iter().flat_map(|planet| &planet.fleets);
    assert_eq!(fleets.map(|(_, block)| block.count).sum::<u32>(), 1_000_000);
    assert_eq!(crate::parse(file), Ok(million));
}

#[test]
fn a_misspelt_name_gives_the_nearest_or_the_list() {
    let advice = |name| Scenario::built_in(name, &game()).unwrap_err().advice().to_owned();
    assert_eq!(advice("SKRIMISH"), "Did you mean \"skirmish\"?");
    assert!(advice("x").starts_with("Use one of \"skirmish\", \"war\""));
}
