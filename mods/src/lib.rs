//! The loader, which turns mods and scenario files into a [`Setup`](phalanx_sim::Setup), and the
//! sandbox that runs mods' [scripts](Scripts).
//!
//! The base game is a pack like any other, built into the binary. A whole file is checked against
//! the game's [limits](phalanx_sim::limits) before anything large is built from it. Every problem
//! is reported as a [`LoadError`] that says where it is and what to do.

pub mod assets;

mod base;
mod canonical;
mod colour;
mod content;
mod file;
#[cfg(test)]
mod generated;
mod loader;
mod names;
mod number;
mod pack;
mod patch;
mod reload;
mod renames;
mod scaffold;
mod scenario;
mod script;
mod settings;
mod spanned;
mod tables;
mod tree;

pub use loader::Loader;
pub use pack::path::check_path;
pub use pack::{MANIFEST, Pack};
pub use patch::{Change, ValueHistory};
pub use phalanx_text::LoadError;
pub use scaffold::scaffold;
pub use scenario::Scenario;
pub use script::{
    DEFINITIONS_PATH, HookCost, LogEntry, Observer, Scripts, TestFailure, TestFile, TestOutcome,
    script_definitions, script_reference,
};
pub use settings::{Allowed, PlayerSetting};

/// Returns the base game, with an interpreter for mods' scripts.
pub fn game() -> phalanx_sim::SpaceWar {
    phalanx_factions::base_game().with_interpreter(Scripts::new())
}
