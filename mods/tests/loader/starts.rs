//! Galaxies, homes and kits.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Block, Galaxy, Home, Layout, Victory};

use crate::{DUEL, assert_change_refused, assert_refused, changed, line_of, setup};

/// Every kind of home, among listed planets.
pub(crate) const LISTED: &str = r#"victory = "annihilation"
kit = [{ name = "pair", fleet = [{ ship = "dart", count = 2, at = [10, 20], asleep = true }] }]
faction = [
  { name = "red", kind = "player", kit = "pair" },
  { name = "guest", kind = "player", home = "red", kit = 'pair', kit_at = [1, 2], reserve = true },
  { name = "settler", kind = "player", home = "moon-2" },
  { name = "tramp", kind = "probe", home = false },
]

[[planet]]
name = "earth"
owner = "red"
at = [3, 4]
richness = 150
drift = 30

[[planet]]
name = "moon"
copies = 2
"#;

const GENERATED: &str = r#"victory = "conquest"
planet_names = ["Ash", "Elm"]
faction = [
  { name = "red", kind = "player", home = true },
  { name = "blue", kind = "player", territory = true },
]

[galaxy]
planets = 20
layout = "spiral"
nomads = 2
drift = 30
richness = [50, 150]
"#;

#[test]
fn every_key_of_a_start_reaches_the_setup() {
    let setup = setup(LISTED);
    let pair = |x, y| vec![Block::new("dart", 2, Vec2::int(x, y)).asleep()];
    let starts = setup.starts.into_iter().map(|it| (it.faction, it.home, it.ships, it.reserve));
    let expected = [
        (0, Home::Own, pair(10, 20), false),
        (1, Home::With(0), pair(11, 22), true),
        (2, Home::At(2), vec![], false),
        (3, Home::Nowhere, vec![], false),
    ];
    assert_eq!(Vec::from_iter(starts), expected);
    let planets = setup.planets.iter().map(|it| (it.at, it.richness, it.drift_seconds));
    let expected = [(Some(Vec2::int(3, 4)), 150, Some(30)), (None, 100, None)];
    assert_eq!(Vec::from_iter(planets.take(2)), expected);
    assert_eq!(setup.rules.victory, Some(Victory::Annihilation));
}

#[test]
fn every_key_of_a_galaxy_reaches_the_setup() {
    let setup = setup(GENERATED);
    let mut galaxy = Galaxy::new(20, Layout::Spiral);
    (galaxy.nomads, galaxy.drift_seconds, galaxy.richness) = (2, 30, 50..=150);
    galaxy.names = vec!["Ash".into(), "Elm".into()];
    assert_eq!((setup.galaxy, setup.rules.victory), (Some(galaxy), Some(Victory::Conquest)));
    assert_eq!(Vec::from_iter(setup.starts.iter().map(|start| start.territory)), [false, true]);
}

#[test]
fn a_galaxy_needs_only_its_size_and_its_layout() {
    let text = &GENERATED[GENERATED.find("faction").unwrap()..GENERATED.find("nomads").unwrap()];
    let setup = setup(text);
    let galaxy = setup.galaxy.unwrap();
    assert_eq!((galaxy.nomads, galaxy.drift_seconds, galaxy.richness), (0, 180, 100..=100));
    assert!(!galaxy.names.is_empty() && setup.rules.victory.is_none());
}

#[test]
fn a_home_is_the_planet_where_a_faction_has_its_name_too() {
    assert_eq!(setup(&LISTED.replace("earth", "red")).starts[1].home, Home::At(0));
}

#[test]
fn mistakes_in_a_galaxy_are_explained() {
    for (from, to, words) in [
        ("conquest", "conqest", "Did you mean \"conquest\"?"),
        ("\"Elm\"", "'Ash'", "defined twice"),
        ("planets = 20", "planets = 9", "10 to 300"),
        ("planets = 20", "planets = 301", "10 to 300"),
        ("spiral", "spirals", "Did you mean \"spiral\"?"),
        ("nomads = 2", "nomads = 21", "0 to 20"),
        ("drift = 30", "drift = 0", "1 to 65535"),
        ("[50, 150]", "[150, 50]", "150 to 10000"),
        ("[50, 150]", "[50]", "[least, most]"),
        ("home = true", "home = 'Ash'", "unknown home"),
        ("home = true", "home = 'red'", "no home of its own"),
        ("[galaxy]", "planet = [{ name = 'Ash' }]\n[galaxy]", "cannot list planets too"),
    ] {
        assert_change_refused(GENERATED, from, to, &[words]);
    }
    let crowded = GENERATED.replace("nomads = 2", "nomads = 19");
    assert_refused(crowded, line_of(GENERATED, "[galaxy]"), &["2 homes and 19 nomads do not fit"]);
}

#[test]
fn mistakes_in_a_start_are_explained() {
    for (from, to, words) in [
        ("kit = \"pair\"", "kit = 'piar'", "Did you mean \"pair\"?"),
        ("kit = \"pair\"", "kit_at = [0, 0]", "needs a `kit`"),
        ("kit = \"pair\"", "territory = true", "needs a [galaxy]"),
        ("[1, 2]", "[100000, 0]", "the kit does not fit"),
        ("home = \"red\"", "home = 'tramp'", "\"tramp\" has no home of its own"),
        ("home = \"red\"", "home = true", "no home planet to put its kit on"),
        ("home = \"red\"", "home = 1", "true, false, or"),
        ("moon-2", "moon", "such as \"moon-1\""),
        ("moon-2", "erth", "Did you mean \"earth\"?"),
        ("home = false", "reserve = true", "only a player"),
        ("asleep = true", "faction = 'red'", "Remove `faction`"),
        ("\"dart\"", "'Dart'", "Did you mean \"dart\"?"),
        ("richness = 150", "richness = 10001", "0 to 10000"),
        ("drift = 30", "drift = 0.5", "1 to 65535"),
        ("copies = 2", "at = [0, 0]\ncopies = 2", "cannot share one place"),
    ] {
        assert_change_refused(LISTED, from, to, &[words]);
    }
    assert_refused(changed("faction = \"red\"", ""), 34, &["`faction` is missing"]);
}

#[test]
fn kits_and_flagships_count_toward_the_limits() {
    let crowd = LISTED.replace("count = 2", "count = 2000001");
    assert_refused(crowd, line_of(LISTED, "'pair'"), &["4000002 ships"]);
    let flagships = DUEL.replace("shield = 50", "flagship.berths = 1");
    setup(&flagships.replace("count = 20", "count = 2048"));
    assert_change_refused(&flagships, "count = 20", "count = 2049", &["4098 flagships"]);
}
