//! What this binary has built in. One that is made from a Rust mod has more than the base game.

use std::sync::{Arc, OnceLock};

use phalanx_mods::{Pack, Scripts};
use phalanx_sim::SpaceWar;

use crate::journal::Journal;

struct Edition {
    quiet: SpaceWar,
    live: SpaceWar,
    packs: Vec<Pack>,
}

static EDITION: OnceLock<Edition> = OnceLock::new();

impl Edition {
    fn new(game: SpaceWar, packs: Vec<Pack>) -> Self {
        let live = game.clone().with_interpreter(Scripts::with_observer(Arc::new(Journal)));
        Self { quiet: game.with_interpreter(Scripts::new()), live, packs }
    }

    fn get() -> &'static Self {
        EDITION.get_or_init(|| Self::new(phalanx_factions::base_game(), Vec::new()))
    }
}

/// # Panics
/// If the game has already been asked for.
pub fn set_edition(game: SpaceWar, packs: Vec<Pack>) {
    assert!(EDITION.set(Edition::new(game, packs)).is_ok(), "the edition is set once, and first");
}

/// The game that this program plays.
pub fn game() -> SpaceWar {
    Edition::get().quiet.clone()
}

/// The same, for a match whose scripts' log the user is to see.
pub fn live_game() -> SpaceWar {
    Edition::get().live.clone()
}

/// The mods that every new match has.
pub(crate) fn packs() -> &'static [Pack] {
    &Edition::get().packs
}
