//! A mistake in a scenario is shown in place, with what to do about it.

use phalanx_engine::Frame;

use crate::probe::game;
use crate::{DUEL, assert_refused, changed, parse};

#[test]
fn an_error_shows_the_place_the_line_and_what_to_do() {
    let error = parse(changed("ship = \"trooper\"", "ship = \"troper\"")).unwrap_err();
    let expected = r#"duel.toml:34:8: unknown ship "troper"
   |
34 | ship = "troper"
   |        ^
Did you mean "trooper"?"#;
    assert_eq!(error.to_string(), expected);
}

#[test]
fn columns_count_characters() {
    let error = parse(changed("[\"field\"]", "[\"fält\", 1]")).unwrap_err();
    assert_eq!(error.position(), Some((26, 18)));
}

#[test]
fn an_unknown_key_or_name_gives_the_nearest_spelling() {
    for (from, to, line, kind, nearest) in [
        ("seed", "sede", 2, "key", "seed"),
        ("[[ship_type]]", "[[shiptype]]", 4, "key", "ship_type"),
        ("hull", "HULL", 6, "key", "hull"),
        ("shot_speed", "shot-speed", 12, "key", "shot_speed"),
        ("team", "teams", 17, "key", "team"),
        ("links", "link", 26, "key", "links"),
        ("planet.fleet", "planet.fleets", 32, "key", "fleet"),
        ("abreast", "abrest", 37, "key", "abreast"),
        ("\"player\"\nteam", "\"Player\"\nteam", 16, "kind", "player"),
        ("owner = \"blå\"", "owner = \"BLÅ\"", 25, "faction", "blå"),
        ("[\"field\"]", "[\"feild\"]", 26, "planet", "field"),
        ("[\"field\"]", "[\"field-3\"]", 26, "planet", "field-1"),
        ("faction = \"red\"", "faction = \"red \"", 33, "faction", "red"),
        ("abreast = 5", "mixed_with = ['dart', 'cuter']", 37, "ship", "cutter"),
        ("forcefield = 90", "fire_stance = 'hold fire'", 11, "fire stance", "hold_fire"),
        ("ship = \"trooper\"", "ship = \"cuter\"", 34, "ship", "cutter"),
    ] {
        let words = [format!("unknown {kind}"), format!("Did you mean \"{nearest}\"?")];
        assert_refused(changed(from, to), line, &[&words[0], &words[1]]);
    }
}

#[test]
fn a_key_with_no_close_match_gives_the_list() {
    assert_refused(changed("team", "xyzzy"), 17, &["Use one of \"name\", \"kind\", \"team\", "]);
}

#[test]
fn a_duplicate_gives_both_lines() {
    let plus = |table: &str| format!("{DUEL}{table}");
    let ship_type = "[[ship_type]]\nname = 'trooper'\nhull = 1\nspeed = 1\nradius = 1";
    assert_refused(plus(ship_type), 41, &["ship type \"trooper\"", "lines 5 and 41"]);
    assert_refused(plus("[[faction]]\nname = 'red'\nkind = 'player'"), 41, &["lines 15 and 41"]);
    assert_refused(plus("[[planet]]\nname = 'field'"), 41, &["lines 29 and 41"]);
    assert_refused(plus("[[planet]]\nname = 'field-2'"), 41, &["\"field-2\"", "lines 29 and 41"]);
    assert_refused(plus("count = 1"), 40, &["\"count\"", "lines 35 and 40"]);
}

#[test]
fn a_planet_cannot_link_to_itself() {
    assert_refused(changed("[\"field\"]", "['home']"), 26, &["to itself"]);
    for link in ["field", "field-2"] {
        assert_refused(
            changed("copies = 2", &format!("copies = 2\nlinks = ['{link}']")),
            31,
            &["to itself"],
        );
    }
}

#[test]
fn a_scenario_needs_factions_and_planets() {
    assert_eq!(parse("").unwrap_err().cause(), "the scenario has no factions");
    let error = parse(&DUEL[..DUEL.find("[[planet]]").unwrap()]).unwrap_err();
    assert!(error.to_string().starts_with("duel.toml: the scenario has no planets\nAdd"));
}

#[test]
fn common_typing_mistakes_are_explained() {
    for (from, to, line, word) in [
        ("hull = 500\n", "", 4, "`hull` is missing"),
        ("hull = 500", "hull = \"500\"", 6, "expected a number"),
        ("hull = 500", "hull = 1,5", 6, "with a point"),
        ("reload = 1", "reload = 1,5", 12, "with a point"),
        ("\"Duel\"", "“Duel”", 1, "straight quotes"),
        ("\"Duel\"", "\"Duel", 1, "string"),
        ("team = 1", "team = true", 17, "a name in quotes or a whole number"),
        ("[[ship_type]]", "[ship_type]", 4, "double brackets"),
        ("[-760, 0]", "[-760]", 36, "`at` takes two numbers, and has 1"),
        ("[1520, 0]", "[15,5, 0]", 39, "`advance` takes two numbers, and has 3"),
        ("[\"field\"]", "\"field\"", 26, "square brackets"),
    ] {
        assert_refused(changed(from, to), line, &[word]);
    }
}

#[test]
fn text_from_a_file_cannot_control_a_terminal_or_flood_it() {
    let long = "x".repeat(100_000);
    for bad in ["\u{1b}[2J", "\\u001b[2J", "\u{9b}2J", "\\n\\r", "\u{202e}", "\u{7}", &long] {
        for (from, to) in [
            ("\"Duel\"", format!("\"{bad}\"")),
            ("seed", format!("\"{bad}\"")),
            ("= 7", format!("= \"{bad}\"")),
            ("= 7", format!("= {bad}")),
            ("[\"field\"]", format!("[\"{bad}\", 1]")),
            ("[\"field\"]", format!("[\"{bad}\"]")),
        ] {
            let bytes = changed(from, &to).into_bytes();
            let error = phalanx_mods::Scenario::parse(&bytes, "\u{1b}[2J.toml", &game());
            let message = error.unwrap_err().to_string();
            let odd = |c: char| c != '\n' && c.is_control() || c == '\u{202e}';
            assert!(!message.contains(odd) && message.lines().count() == 5, "{message:?}");
            assert!(message.len() < 800, "{}", message.len());
        }
    }
}

#[test]
fn any_one_damaged_byte_gives_an_error_or_a_match_that_starts() {
    std::thread::scope(|scope| {
        for text in [DUEL, crate::content::ARSENAL, crate::settings::LAYERS, crate::starts::LISTED]
        {
            scope.spawn(|| damage_each_byte_of(text));
        }
    });
}

fn damage_each_byte_of(text: &str) {
    let mut loaded = 0;
    for place in 0..text.len() {
        for byte in *b"9-\n\"[\xc3" {
            let mut bytes = text.as_bytes().to_vec();
            bytes[place] = byte;
            match parse(bytes) {
                Ok(scenario) => {
                    Frame::create(&game(), &scenario.setup, 1).unwrap();
                    loaded += 1;
                }
                Err(error) => assert!(error.to_string().starts_with("duel.toml:"), "{error}"),
            }
        }
    }
    assert!(loaded > 0);
}

#[test]
fn deep_nesting_is_an_error() {
    for opener in ["[", "{a="] {
        assert_refused(format!("seed = {}", opener.repeat(100_000)), 1, &[]);
    }
    // Dotted keys multiply the depth that the parser allows for braces.
    let opener = format!("{{ {}a = ", "a.".repeat(20));
    assert_refused(format!("kind = {}1{}", opener.repeat(70), "}".repeat(70)), 1, &["limit of 32"]);
}
