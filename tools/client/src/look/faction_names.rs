//! The names under which factions are shown.

use super::words;

/// The base game's scenarios, and so its saves and commands, call their seats after colours. The
/// window colours a faction by its stance towards the viewer, so it shows these names instead. Each
/// keeps its initial.
const CALL_SIGNS: [(&str, &str); 10] = [
    ("amber", tr_noop!("Anvil")),
    ("cobalt", tr_noop!("Comet")),
    ("jade", tr_noop!("Javelin")),
    ("violet", tr_noop!("Vigil")),
    ("coral", tr_noop!("Condor")),
    ("ochre", tr_noop!("Outrider")),
    ("pearl", tr_noop!("Pilot")),
    ("slate", tr_noop!("Sabre")),
    ("red", tr_noop!("Ranger")),
    ("blue", tr_noop!("Beacon")),
];

/// The name that the window shows for the faction or the side that the rules call `name`.
pub(crate) fn faction_title(name: &str) -> String {
    let call_sign = CALL_SIGNS.iter().find(|it| it.0 == name);
    words::capital(crate::text::term(call_sign.map_or(name, |it| it.1)))
}

/// The title of a side in a battle, which says so if the side is the viewer's.
pub(crate) fn side_title(title: String, is_own: bool) -> String {
    if is_own { tr!("{side} (your side)", side = title) } else { title }
}
