//! Telling the user when one mod discards another's work.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use phalanx_app::terminal;
use phalanx_mods::{LoadError, Loader};
use phalanx_netplay::Event;
use phalanx_sim::SpaceWar;

/// The most warnings that the window's chat shows at the start of a match.
const MAX_NEWS: usize = 3;

/// Prints each warning once in a process, since a lobby loads its match after every change.
pub(crate) fn print(replacements: &[LoadError]) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut printed = PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    for warning in replacements.iter().filter(|it| printed.insert(it.cause().into())) {
        terminal::note(format_args!("warning: {warning}"));
    }
}

/// Returns the warnings about a match that has just loaded, which may be a save or another
/// machine's, and prints those that are new.
pub(crate) fn news(event: &Event<SpaceWar>) -> Vec<String> {
    let world = match event {
        Event::Loaded { snapshot, is_view: false, .. } => snapshot.world(),
        _ => return Vec::new(),
    };
    if world.rules().mods.packs.len() < 2 {
        return Vec::new();
    }
    let replacements = Loader::replacements_in(world).unwrap_or_default();
    print(&replacements);
    replacements.iter().take(MAX_NEWS).map(|it| it.cause().into()).collect()
}
