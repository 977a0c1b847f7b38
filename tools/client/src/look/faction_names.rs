//! The names under which factions are shown.

use super::words;

/// The base game's scenarios, and so its saves and commands, call their seats after colours. The
/// window colours a faction by its stance towards the viewer, so it shows these names instead. Each
/// keeps its initial.
const CALL_SIGNS: [(&str, &str); 6] = [
    ("amber", "Anvil"),
    ("cobalt", "Comet"),
    ("jade", "Javelin"),
    ("violet", "Vigil"),
    ("red", "Ranger"),
    ("blue", "Beacon"),
];

/// The name that the window shows for the faction or the side that the rules call `name`.
pub(crate) fn faction_title(name: &str) -> String {
    let call_sign = CALL_SIGNS.iter().find(|it| it.0 == name);
    words::capital(call_sign.map_or(name, |it| it.1))
}
