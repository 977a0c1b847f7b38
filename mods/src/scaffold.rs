//! The files of a new mod.

use phalanx_sim::SpaceWar;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::pack::{NAME_CHARS, path};
use crate::{DEFINITIONS_PATH, base, script_definitions};

/// What the template calls the mod, its kind of faction, and its scenario.
const PLACEHOLDER: &str = "newcomers";

const FILES: [(&str, &str); 7] = [
    ("mod.toml", include_str!("../template/mod.toml")),
    ("faction.toml", include_str!("../template/faction.toml")),
    ("faction.rhai", include_str!("../template/faction.rhai")),
    ("scenarios/newcomers.toml", include_str!("../template/scenarios/newcomers.toml")),
    ("tests/faction.rhai", include_str!("../template/tests/faction.rhai")),
    (".schema/mod.json", include_str!("../schema/mod.json")),
    (".schema/content.json", include_str!("../schema/content.json")),
];

/// Generates a new mod with a working faction and a scenario. Returns the mod's name, which is
/// derived from `title`, and the path and text of each file.
pub fn scaffold(game: &SpaceWar, title: &str) -> (String, Vec<(String, String)>) {
    let plain = String::from_iter(title.nfd().filter(|&c| !is_combining_mark(c))).to_lowercase();
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    name = name.trim_start_matches(['_', '-']).chars().take(NAME_CHARS - "-mod".len()).collect();
    let is_taken = game.kinds().any(|it| it == name)
        || base::scenario_names().chain([base::NAME, "amber", "cobalt"]).any(|it| it == name);
    if name.is_empty() {
        name = PLACEHOLDER.into();
    } else if is_taken || path::fold(&format!("{name}.toml")).is_err() {
        name.push_str("-mod");
    }
    let files = FILES
        .map(|(path, text)| (path.replace(PLACEHOLDER, &name), text.replace(PLACEHOLDER, &name)));
    let definitions = (DEFINITIONS_PATH.into(), script_definitions());
    (name, files.into_iter().chain([definitions]).collect())
}
