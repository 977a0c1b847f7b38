//! Settings take the shape of their Rust type, and each layer changes only what it names.

use std::collections::BTreeMap;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Value;
use phalanx_mods::{LoadError, Loader};
use phalanx_sim::Setup;

use crate::probe::{self, Member, Mood, Settings};
use crate::{DUEL, assert_change_refused, assert_refused, parse, setup};

/// Each layer sets one key fewer than the one below it.
pub(crate) const LAYERS: &str = r#"difficulty = "stiff"
planet = [{ name = "home" }]

[kind.probe]
small = 2
signed = 2
large = 2

[kind.probe.difficulty.stiff]
small = 3
signed = 3

[kind.probe.difficulty.lax]
small = 5

[[faction]]
name = "plain"
kind = "probe"

[[faction]]
name = "own"
kind = "probe"
settings.small = 4

[[faction]]
name = "apart"
kind = "probe"
difficulty = "lax"
"#;

/// A scenario whose only faction has these settings, from line 6 on.
fn with(settings: &str) -> String {
    "planet = [{ name = 'home' }]\n[[faction]]\nname = 'one'\nkind = 'probe'\n[faction.settings]\n"
        .to_owned()
        + settings
}

fn loaded(settings: &str) -> Settings {
    setup(&with(settings)).factions[0].settings.as_ref().unwrap().get().unwrap()
}

/// The three layered keys of each faction, and then of the rules.
fn layered(setup: &Setup) -> Vec<(u8, i16, u64)> {
    let factions = setup.factions.iter().flat_map(|faction| &faction.settings);
    let all = factions.chain([&setup.rules.settings["probe"]]);
    all.map(|it| it.get::<Settings>().unwrap()).map(|it| (it.small, it.signed, it.large)).collect()
}

fn at_difficulty(text: &str, name: &str) -> Result<Setup, LoadError> {
    let game = probe::game();
    Loader::new(&game).difficulty(name).parse(text.as_bytes(), "duel.toml").map(|it| it.setup)
}

#[test]
fn every_shape_can_be_written() {
    let text = "small = 7.0\nsigned = -32768\nlarge = 18446744073709551615\nlength = -2.5\n\
                flag = true\nat = [3, -4]\nmood = 'very_cross'\nlimit = 9\nleader.small = 8\n\
                members = [{ ship = 'cutter' }]\nby_name = { z = 2, a = 3 }\n\
                by_number = { 10 = 1, 9 = 2 }";
    let expected = Settings {
        small: 7,
        signed: i16::MIN,
        large: u64::MAX,
        length: Fx::ratio(-5, 2),
        flag: true,
        at: Vec2::int(3, -4),
        mood: Mood::VeryCross,
        limit: Some(9),
        needs: None,
        leader: Member::new("dart", 8),
        members: vec![Member::new("cutter", 0)],
        by_name: [("a", 3), ("m", 1), ("z", 2)].map(|(key, it)| (key.to_owned(), it)).into(),
        by_number: BTreeMap::from([(9, 2), (10, 1)]),
    };
    assert_eq!(loaded(text), expected);
    assert_eq!(loaded(""), Settings::default());
    assert_eq!(loaded("limit = false").limit, None);
    assert_eq!(loaded("mood = { counting = 3 }").mood, Mood::Counting(3));
}

#[test]
fn a_value_of_the_wrong_shape_is_explained() {
    for (text, words) in [
        ("smal = 1", "Did you mean \"small\"?"),
        ("leader.shop = 'dart'", "Did you mean \"ship\"?"),
        ("members = [{ smell = 1 }]", "Did you mean \"small\"?"),
        ("small = 256", "a whole number from 0 to 255"),
        ("small = 1.5", "a whole number from 0 to 255"),
        ("signed = -32769", "from -32768 to 32767"),
        ("length = nan", "`length` cannot be nan"),
        ("length = 1e9", "`length` cannot be 1e9"),
        ("small = '1'", "`small` cannot take a text"),
        ("flag = 1", "Write true or false"),
        ("at = [1]", "`at` takes two numbers"),
        ("at = [1, 'y']", "as in [x, y]"),
        ("at = { x = 1 }", "as in [x, y]"),
        ("mood = 'VeryCross'", "Did you mean \"very_cross\"?"),
        ("mood = 'counting'", "mood = { counting = ... }"),
        ("mood = { calm = 1 }", "mood = \"calm\""),
        ("leader = 1", "a table in braces"),
        ("members = { ship = 'dart' }", "square brackets"),
        ("by_number = { x = 1 }", "a whole number"),
        ("small = 2026-01-01", "invalid type"),
    ] {
        assert_refused(with(text), 6, &[words]);
    }
}

#[test]
fn the_games_refusal_is_shown_at_the_value_that_it_is_about() {
    for (fault, words) in [
        ("leader.small = 101", "leader.small is 101, outside 1 to 100"),
        ("members = [{ ship = 'dart' }, { ship = 'cuter' }]", "Did you mean \"cutter\"?"),
        ("needs = 'nothing at all'", "unknown upgrade"),
    ] {
        assert_refused(with(&format!("small = 100\n{fault}\nlarge = 101")), 7, &[words]);
    }
}

#[test]
fn layers_go_from_the_kind_through_the_preset_to_the_faction() {
    assert_eq!(layered(&setup(LAYERS)), [(3, 3, 2), (4, 3, 2), (5, 2, 2), (3, 3, 2)]);
    let none = LAYERS.replace("difficulty = \"stiff\"", "");
    assert_eq!(layered(&setup(&none)), [(2, 2, 2), (4, 2, 2), (5, 2, 2), (2, 2, 2)]);
}

#[test]
fn a_scenarios_kind_overrides_the_packs_and_is_overridden_by_its_presets() {
    let field = |top: &str, kind: &str, key: &str| {
        let rules = setup(&format!("{top}\n{DUEL}{kind}")).rules;
        let Ok(Value::Record(fields)) = rules.settings["dominion"].value() else { panic!() };
        fields.into_iter().find(|field| field.0 == key).unwrap().1
    };
    let (hard, kind) = ("difficulty = 'hard'", "[kind.dominion]\nmight = 7");
    assert_eq!(field("", kind, "might"), Value::Int(7));
    assert_eq!(field("", kind, "guards"), field("", "", "guards"));
    assert_eq!(field(hard, kind, "might"), field(hard, "", "might"));
    assert_eq!(field(hard, "[kind.dominion.difficulty.hard]\nmight = 8", "might"), Value::Int(8));
}

#[test]
fn an_error_points_at_the_layer_that_introduces_it() {
    assert_change_refused(LAYERS, "small = 3", "small = 0", &["small is 0"]);
    assert_change_refused(LAYERS, "small = 4", "small = 0", &["small is 0"]);
    // Every faction has a preset that fixes this one.
    setup(&LAYERS.replace("small = 2", "small = 0"));
}

#[test]
fn a_preset_that_nobody_takes_is_checked_too() {
    let text = LAYERS.replace("difficulty = \"lax\"", "");
    assert_change_refused(&text, "small = 5", "smal = 5", &["Did you mean \"small\"?"]);
}

#[test]
fn a_scenario_may_break_a_kind_that_it_never_uses() {
    setup(&DUEL.replace("trooper", "bastion"));
}

#[test]
fn mistakes_in_kinds_and_difficulties_are_explained() {
    for (from, to, words) in [
        ("[kind.probe]", "[kind.prob]", "Did you mean \"probe\"?"),
        ("[kind.probe]", "[kind.player]", "unknown kind"),
        ("= \"stiff\"", "= \"stif\"", "\"stiff\", \"lax\"."),
        ("= \"lax\"", "= \"normal\"", "Use one of \"stiff\", \"lax\"."),
    ] {
        assert_change_refused(LAYERS, from, to, &[words]);
    }
    assert_refused(format!("{DUEL}[kind.probe]\ndifficulty = 'lax'"), 41, &["difficulty.NAME]"]);
    let player = |key| DUEL.replace("team = 1", key);
    assert_refused(player("settings.small = 1"), 17, &["a player has no settings"]);
    assert_refused(player("difficulty = 'normal'"), 17, &["unknown difficulty", "Remove it"]);
}

#[test]
fn a_chosen_difficulty_replaces_only_the_top_level_one() {
    let text = LAYERS.replace("= \"lax\"", "= 'stiff'");
    let chosen = at_difficulty(&text, "lax").unwrap();
    assert_eq!(layered(&chosen), [(5, 2, 2), (4, 2, 2), (3, 3, 2), (5, 2, 2)]);
}

#[test]
fn a_chosen_difficulty_that_would_change_nothing_is_refused() {
    let error = at_difficulty(LAYERS, "normal").unwrap_err().to_string();
    assert_eq!(error, "duel.toml: unknown difficulty \"normal\"\nUse one of \"stiff\", \"lax\".");
    let error = at_difficulty(DUEL, "normal").unwrap_err();
    assert!(error.cause().contains("no difficulty to choose"), "{error}");
    assert!(parse(format!("difficulty = 'normal'\n{DUEL}")).is_ok());
}
