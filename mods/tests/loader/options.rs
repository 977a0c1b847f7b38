//! The galaxy options that a scenario offers.

use phalanx_engine::Frame;
use phalanx_mods::{Allowed, LoadError, Loader, Pack, Scenario};
use phalanx_sim::Layout;

use crate::pack;

const MATCH: &str = r#"galaxy = { planets = 12, layout = "ring" }
difficulty = "normal"
faction = [{ name = "red", kind = "player" }, { name = "foe", kind = "dominion", settings.might = 70 }]"#;

const OPTIONS: &str = r#"
{ name = "galaxy.planets", label = "Planets", description = "The size.", max = 40 },
{ name = "galaxy.layout", label = "Layout" },
{ name = "dominion.might", label = "Might", choices = [100, 150] },
{ name = "dominion.hacking", label = "Hacking" },
{ name = "blight.side", label = "Side" },
"#;

fn load_text(packs: &[Pack], text: &str, chosen: &[&str]) -> Result<Scenario, LoadError> {
    let chosen = Vec::from_iter(chosen.iter().map(|it| it.to_string()));
    Loader::new(&phalanx_mods::game())
        .packs(packs)
        .settings(&chosen)
        .parse(text.as_bytes(), "s.toml")
}

fn load(packs: &[Pack], options: &str, chosen: &[&str]) -> Result<Scenario, LoadError> {
    load_text(packs, &format!("{MATCH}\noption = [{options}]"), chosen)
}

fn values(scenario: &Scenario) -> Vec<&str> {
    scenario.options.iter().map(|it| &*it.value).collect()
}

fn hill(script: &str) -> [Pack; 1] {
    let data = "[[faction_kind]]\nname = 'hill'\nscript = 'a.rhai'\nsettings.pace = 'slow'\n\
                settings.might = { default = 3, label = 'Might' }";
    [pack("a", &[("a.toml", data), ("a.rhai", script)]).unwrap()]
}

#[test]
fn an_option_starts_with_the_scenarios_value_even_if_players_cannot_choose_that() {
    let scenario = load(&[], OPTIONS, &[]).unwrap();
    assert_eq!(scenario.setup, load(&[], "", &[]).unwrap().setup);
    assert_eq!(values(&scenario)[..3], ["12", "ring", "70"]);
    assert!(scenario.player_settings.is_empty());
    let texts = |all: &str| Vec::from_iter(all.split(' ').map(String::from));
    let expected = [
        Allowed::Range(10, 40),
        Allowed::Texts(texts("web ring clusters spiral")),
        Allowed::Numbers(texts("100 150")),
        Allowed::Flag,
        Allowed::Texts(texts("nobody players dominion")),
    ];
    assert_eq!(Vec::from_iter(scenario.options.into_iter().map(|it| it.allowed)), expected);
}

#[test]
fn a_choice_changes_the_galaxy_and_the_factions() {
    let chosen = "galaxy.planets=30,galaxy.layout = spiral,dominion.might=150,\
                  dominion.hacking=false,blight.side=players";
    let scenario = load(&[], OPTIONS, &Vec::from_iter(chosen.split(','))).unwrap();
    assert_eq!(values(&scenario), ["30", "spiral", "150", "false", "players"]);
    assert_eq!(scenario.setup.galaxy.as_ref().unwrap().layout, Layout::Spiral);
    let settings = scenario.setup.factions[1].settings.as_ref().unwrap().value().unwrap();
    assert!(settings.to_string().contains("might: 150"), "{settings}");
    let start = Frame::create(&phalanx_mods::game(), &scenario.setup, 1).unwrap();
    assert_eq!(start.world().planets().len(), 30);
}

#[test]
fn choices_mix_with_those_for_a_mod_and_stay_through_a_reload() {
    let options = format!("{OPTIONS}{{ name = 'hill.pace', label = 'Pace' }}");
    let chosen = ["might=9", "hill.pace=fast", "dominion.might=150", "galaxy.planets=11"];
    let scenario = load(&hill("fn stage1() {}"), &options, &chosen).unwrap();
    let settings = scenario.setup.rules.settings["hill"].value().unwrap();
    assert_eq!(settings.to_string(), "{might: 9, pace: \"fast\"}");
    let stored = &scenario.setup.rules.mods.scenario;
    assert!(stored.contains("150") && !stored.contains("galaxy"), "{stored}");

    let (game, mut notes) = (phalanx_mods::game(), Vec::new());
    let start = Frame::create(&game, &scenario.setup, 1).unwrap();
    let changed = hill("fn stage1() { let unused = 1; }");
    let reload = Loader::new(&game).packs(&changed).reload_with_notes(start.world(), &mut notes);
    assert!(reload.unwrap().is_some() && notes.is_empty(), "{notes:?}");
}

#[test]
fn a_choice_that_is_not_offered_is_refused() {
    for (chosen, says) in [
        ("galaxy.planets=41", "from 10 to 40"),
        ("galaxy.layout=cube", "one of web, ring, clusters, spiral"),
        ("galaxy.plants=20", "Did you mean \"galaxy.planets\"?"),
        ("galaxy.nomads=1", "is not a setting to choose"),
        ("dominion.might=70", "one of 100, 150"),
        ("dominion.hacking=1", "true or false"),
    ] {
        let error = load(&[], OPTIONS, &[chosen]).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
    let free = "{ name = 'dominion.personality', label = 'Foe' }";
    let error = load(&[], free, &["dominion.personality=nonesuch"]).unwrap_err().to_string();
    assert!(error.contains("the chosen settings") && error.contains("nonesuch"), "{error}");
}

#[test]
fn a_wrong_option_is_refused_at_its_place() {
    for (name, more, says) in [
        ("might", "", "Write KIND.KEY"),
        ("dominon.might", "", "Did you mean \"dominion\"?"),
        ("player.might", "", "unknown kind"),
        ("dominion.migt", "", "Did you mean \"might\"?"),
        ("dominion.waves", "", "players can choose only"),
        ("hill.might", "", "the mod \"a\" already offers"),
        ("galaxy.nomads", "", "unknown galaxy option"),
        ("galaxy.planets", ", min = 9", "10"),
        ("galaxy.planets", ", min = 30, max = 20", "`max`"),
        ("galaxy.planets", ", choices = [12, 301]", "300"),
        ("galaxy.planets", ", choices = ['12']", "Write a whole number"),
        ("galaxy.planets", ", choices = []", "is empty"),
        ("galaxy.planets", ", choices = [12], max = 20", "only for a number that has no"),
        ("galaxy.layout", ", min = 1", "only for a number"),
        ("galaxy.layout", ", choices = ['wbe']", "unknown choice"),
        ("galaxy.layout", " }, { name = 'galaxy.layout', label = 'B'", "an earlier [[option]]"),
        ("dominion.hacking", ", choices = [true]", "true or false"),
        ("dominion.personality", ", choices = ['a,b']", "has a comma"),
    ] {
        let option = format!("{{ name = '{name}', label = 'A'{more} }}");
        let error = load(&hill("fn stage1() {}"), &option, &[]).unwrap_err().to_string();
        assert!(error.contains("s.toml:4:") && error.contains(says), "{error}");
    }
    let option = "option = [{ name = 'galaxy.layout', label = 'A' }]";
    let error = load_text(&[], option, &[]).unwrap_err().to_string();
    assert!(error.contains("needs a generated galaxy"), "{error}");
    let in_mod = pack("a", &[("a.toml", option)]).and_then(|it| load(&[it], "", &[]));
    assert!(in_mod.unwrap_err().to_string().contains("`option` belongs to a scenario"));
}
