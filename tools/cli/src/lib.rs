//! The `phalanx` command: the space war's app, with its window if this build has one.
//!
//! A mod in Rust calls [`main`] from its own, and so gets the window and every subcommand.

use std::process::ExitCode;

use phalanx_mods::{LoadError, Pack};
use phalanx_sim::SpaceWar;
use phalanx_space_war::SpaceWarApp;

/// Runs the command line of this process, for `game`. Every new match has `packs`.
///
/// # Panics
/// If it is called twice.
pub fn main(game: SpaceWar, packs: impl IntoIterator<Item = Result<Pack, LoadError>>) -> ExitCode {
    let app = match packs.into_iter().collect() {
        Ok(packs) => SpaceWarApp::new(game, packs),
        Err(error) => return phalanx_app::terminal::report_error(error.into()),
    };
    #[cfg(feature = "window")]
    let app = app.with_window(phalanx_client::window);
    app.main()
}
