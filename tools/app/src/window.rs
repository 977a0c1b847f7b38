//! How the tools open a game's window.

use phalanx_engine::files::Replay;
use phalanx_engine::{Game, Snapshot};

use crate::session::{Ended, Session};

/// A game's graphical interface. Each method runs on the main thread until the window is closed,
/// and its error is a message for the user.
pub trait Window<G: Game> {
    /// Shows a live match. It draws [`Session::status`], sends the player's commands to
    /// [`Session::play`], and returns what [`Session::finish`] does. If `close_at_end` is set, the
    /// user gave `--steps`, and the window should close when the session ends.
    fn play(&self, session: Session<G>, close_at_end: bool) -> Result<Ended<G>, String>;

    /// Shows a replay, for `replay watch`.
    fn watch(&self, _replay: Replay<G>) -> Result<(), String> {
        Err("this game's window does not show replays".into())
    }

    /// Shows two states side by side, each with its name, for `diff --window`.
    fn compare(&self, _sides: [(String, Snapshot<G>); 2]) -> Result<(), String> {
        Err("this game's window does not compare states".into())
    }

    /// Shows the main menu, when the program is started with no subcommand. A game that returns
    /// `None` has no menu, and plays its first scenario instead.
    fn menu(&self) -> Option<Result<(), String>> {
        None
    }

    /// The name that the player has stored in the game's settings, which replaces the default of
    /// `--name`.
    fn player_name(&self) -> Option<String> {
        None
    }
}

/// Returns the reason that no window can be opened, if the environment clearly has no display.
pub fn missing_display() -> Option<&'static str> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_missing = cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set);
    is_missing.then_some("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set")
}
