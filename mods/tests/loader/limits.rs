//! A value past a limit is refused with its name and line, and a value at the limit loads.

use phalanx_engine::Frame;
use phalanx_text::MAX_FILE_BYTES;

use crate::probe::game;
use crate::{DUEL, assert_refused, changed, parse};

#[test]
fn a_number_out_of_range_gives_its_key_and_the_range() {
    for (key, value, line, range) in [
        ("seed", "7", 2, "0 to 18446744073709551615"),
        ("hull", "500", 6, "0.25 to 500000"),
        ("shield", "50", 7, "0 to 500000"),
        ("recharge", "2", 8, "0 to 500000"),
        ("speed", "60", 9, "0 to 100000"),
        ("radius", "12", 10, "0.25 to 4000"),
        ("forcefield", "90", 11, "0 to 100000"),
        ("range", "300", 12, "1 to 300000"),
        ("reload", "1", 12, "0 to 3600"),
        ("damage", "10", 12, "0 to 500000"),
        ("shot_speed", "450", 12, "1 to 300000"),
        ("team", "1", 17, "0 to 4294967295"),
        ("copies", "2", 30, "1 to 10000"),
        ("count", "20", 35, "1 to 4000000"),
        ("abreast", "5", 37, "1 to 4000000"),
        ("spacing", "32", 38, "0 to 100000"),
    ] {
        for bad in ["nan", "inf", "-inf", "-1", "-0.00001", "1e300"] {
            let text = changed(&format!("{key} = {value}"), &format!("{key} = {bad}"));
            assert_refused(text, line, &[&format!("`{key}` cannot be {bad}"), range]);
        }
    }
}

#[test]
fn a_count_is_whole_and_within_its_limit() {
    for bad in ["0", "4000001", "4000000000", "99999999999999999999999"] {
        assert_refused(changed("count = 20", &format!("count = {bad}")), 35, &["whole", "limit"]);
    }
    assert_refused(changed("count = 20", "count = 2.5"), 35, &["whole", "fraction"]);
    assert_refused(changed("copies = 2", "copies = 1e18"), 30, &["`copies`", "10000"]);
}

#[test]
fn ships_are_counted_over_all_copies() {
    let text = |copies: u32, count: u32| {
        changed("copies = 2", &format!("copies = {copies}"))
            .replace("count = 20", &format!("count = {count}"))
            .replace("abreast = 5", "")
    };
    assert!(parse(text(2, 2_000_000)).is_ok());
    assert_refused(text(2, 2_000_001), 35, &["4000002 ships", "limit of 4000000"]);
    assert_refused(text(9999, 4_000_000), 35, &["39996000000 ships"]);
}

#[test]
fn planets_are_counted_over_all_tables() {
    assert_eq!(parse(changed("copies = 2", "copies = 9999")).unwrap().setup.planets.len(), 10_000);
    assert_refused(
        changed("copies = 2", "copies = 10000"),
        30,
        &["10001 planets", "limit of 10000"],
    );
}

#[test]
fn wormholes_are_counted_once_each_and_without_making_them_all() {
    let text = |copies: u32, links: &str| {
        format!(
            "faction = [{{ name = 'red', kind = 'player' }}]\n\
             [[planet]]\nname = 'a'\ncopies = {copies}\nlinks = [{links}]\n\
             [[planet]]\nname = 'b'\ncopies = {copies}\nlinks = ['a']"
        )
    };
    assert_eq!(parse(text(200, &"'b',".repeat(50_000))).unwrap().setup.links.len(), 40_000);
    assert_refused(text(201, "'b'"), 5, &["wormholes", "limit of 40000"]);
    assert_refused(text(5000, "'b'"), 5, &["45000 wormholes"]);
}

#[test]
fn factions_and_ship_types_are_counted() {
    let more = |count: usize, table: &str| -> String {
        (0..count).fold(DUEL.to_owned(), |text, n| text + &table.replace('#', &n.to_string()))
    };
    let faction = "[[faction]]\nname = 'f#'\nkind = 'player'\n";
    assert!(parse(more(254, faction)).is_ok());
    assert_refused(more(255, faction), 41 + 254 * 3, &["257 factions", "limit of 256"]);

    let ship_type = "[[ship_type]]\nname = 's#'\nhull = 1\nspeed = 1\nradius = 1\n";
    let room = 1024 - parse(DUEL).unwrap().setup.rules.ship_types.len();
    assert!(parse(more(room, ship_type)).is_ok());
    assert_refused(more(room + 1, ship_type), 41 + room * 5, &["1025 ship types"]);
}

#[test]
fn a_block_starts_and_ends_within_the_coordinates() {
    let limit = "100000 for coordinates";
    assert_refused(changed("[-760, 0]", "[0, 100001]"), 36, &["`at`", "-100000 to 100000"]);
    assert_refused(changed("[-760, 0]", "[nan, 0]"), 36, &["`at` cannot be nan"]);
    assert_refused(changed("[-760, 0]", "[0, -99990]"), 36, &["does not fit", limit]);
    assert_refused(changed("[1520, 0]", "[101000, 0]"), 39, &["advances too far", limit]);
    let widest =
        changed("count = 20", "count = 4000000").replace("spacing = 32", "spacing = 100000");
    assert_refused(&widest, 36, &[limit]);
    assert_refused(widest.replace("abreast = 5", "abreast = 4000000"), 36, &[limit]);

    let across = changed("[-760, 0]", "[-99000, 0]").replace("[1520, 0]", "[198000, 0]");
    Frame::create(&game(), &parse(across).unwrap().setup, 1).unwrap();
}

#[test]
fn names_are_short_and_printable() {
    let long = "é".repeat(65);
    for (bad, word) in [("", "empty"), (" ", "empty"), (&long, "limit of 64"), ("a\\tb", "control")]
    {
        for (key, good, line) in [
            ("name", "\"Duel\"", 1),
            ("name", "\"trooper\"", 5),
            ("name", "\"red\"", 15),
            ("team", "1", 17),
            ("name", "\"home\"", 24),
        ] {
            let text = changed(&format!("{key} = {good}"), &format!("{key} = \"{bad}\""));
            assert_refused(text, line, &[word]);
        }
    }
    assert!(parse(DUEL.replace("\"field", &format!("\"{}", "é".repeat(62)))).is_ok());
    assert_refused(DUEL.replace("\"field", &format!("\"{}", "é".repeat(63))), 29, &["limit of 64"]);
}

#[test]
fn a_file_has_a_size_limit() {
    let mut bytes = DUEL.as_bytes().to_vec();
    bytes.resize(MAX_FILE_BYTES, b'#');
    assert!(parse(&bytes).is_ok());
    bytes.push(b'#');
    assert_eq!(parse(bytes).unwrap_err().cause(), "the file is past the limit of 8 MiB");
}

#[test]
fn direction_controls_are_stripped_whether_they_are_typed_or_escaped() {
    for mark in ["\u{202e}", "\u{200f}", "\u{61c}", "\\u202e", "\\u2066", "\\u200e"] {
        // The first mention of a name has the direction control, and the others must still find it.
        let marked =
            ["Duel", "trooper", "red", "field"].into_iter().fold(DUEL.to_owned(), |text, name| {
                text.replacen(&format!("\"{name}\""), &format!("\"{name}{mark}\""), 1)
            });
        assert_eq!(parse(&marked).unwrap().name, "Duel");
        assert_eq!(crate::setup(&marked), crate::setup(DUEL));
        let manifest = format!("name = \"a{mark}b\"\nversion = \"1\"\ndescription = \"c{mark}d\"");
        let pack = crate::pack("ab", &[("mod.toml", &manifest)]).unwrap();
        assert_eq!([pack.name(), pack.description()], ["ab", "cd"]);
    }
}
