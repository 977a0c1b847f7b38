//! The game's graphical client. It reads published snapshots and issues commands, and never has
//! mutable access to a world.
//!
//! [`window()`] creates the client. This crate serves the `phalanx` binary, and its API may change in any
//! release.

#[macro_use]
mod text;

mod app;
mod art;
mod assets;
mod chat;
mod comparison;
mod encyclopedia;
mod gpu;
mod job;
mod live;
mod look;
mod menus;
mod play;
mod replay;
mod saves;
mod settings;
mod sound;
mod units;
mod window;

pub use play::{Arrival, Play};
pub use settings::Settings;
pub use window::window;
