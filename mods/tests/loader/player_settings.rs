//! The settings that players choose.

use phalanx_mods::{Allowed, LoadError, Loader, Scenario};

use crate::pack;

const SETTINGS: &str = r#"points = { default = 300, label = "Points to win", min = 10, max = 5000 }
settings.pace = { default = "slow", label = "Pace", description = "How fast.", choices = ["slow", "fast"] }
settings.fog = { default = false, label = "Fog" }
settings.odds = { default = 1, min = 0, max = 2 }"#;

fn load(settings: &str, own: &str, chosen: &[&str]) -> Result<Scenario, LoadError> {
    let data = format!("[[faction_kind]]\nname = 'hill'\nscript = 'a.rhai'\nsettings.{settings}");
    let packs = [pack("a", &[("a.toml", &data), ("a.rhai", "fn stage1() {}")])?];
    let scenario = format!(
        "planet = [{{ name = 'a' }}]\nfaction = [{{ name = 'hill', kind = 'hill', settings = {{ {own} }} }}]"
    );
    let chosen = Vec::from_iter(chosen.iter().map(|it| it.to_string()));
    Loader::new(&phalanx_mods::game())
        .packs(&packs)
        .settings(&chosen)
        .parse(scenario.as_bytes(), "s.toml")
}

#[test]
fn a_choice_overrides_the_kind_and_its_factions() {
    let chosen = ["hill.points=20", "pace = fast", "points=500", "a.fog=true"];
    let scenario = load(SETTINGS, "points = 40", &chosen).unwrap();
    // A table with no label is a map, as it has always been.
    let expected = "{fog: true, odds: {default: 1, max: 2, min: 0}, pace: \"fast\", points: 500}";
    for settings in [
        &scenario.setup.rules.settings["hill"],
        scenario.setup.factions[0].settings.as_ref().unwrap(),
    ] {
        assert_eq!(settings.value().unwrap().to_string(), expected);
    }
    let [_, _, points] = &load(SETTINGS, "points = 40", &[]).unwrap().player_settings[..] else {
        panic!()
    };
    assert_eq!((&*points.label, &*points.value), ("Points to win", "40"));
    assert_eq!(points.allowed, Allowed::Range(10, 5000));
}

#[test]
fn a_value_that_is_not_allowed_is_refused_with_those_that_are() {
    for (settings, own, chosen, says) in [
        (SETTINGS, "", "points=9", "from 10 to 5000"),
        (SETTINGS, "", "points", "Write hill.points=VALUE"),
        (SETTINGS, "", "pace=\"\nx = 1", "one of slow, fast"),
        (SETTINGS, "", "hill.pionts=50", "Did you mean \"hill.points\"?"),
        (SETTINGS, "", "odds=1", "is not a setting to choose"),
        (SETTINGS, "points = 2", "fog=true", "s.toml:2:"),
        ("a = { default = 1, label = 'A', min = 2 }", "", "", "the default is not allowed"),
        ("a = { default = [1], label = 'A' }", "", "", "only a number, a flag or a text"),
        ("a = { default = 1, label = 'A', choices = ['x'] }", "", "", "like the default"),
    ] {
        let error = load(settings, own, &[chosen]).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}
