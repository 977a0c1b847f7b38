//! The game's window. It reads published steps and gives commands, and never holds a world that
//! it could change.
//!
//! [`open`] runs it. This crate serves the `phalanx` binary, and its API may change in any release.

mod app;
mod art;
mod chat;
mod gpu;
mod job;
mod live;
mod look;
mod menus;
mod play;
mod replay;
mod settings;
mod sound;
mod units;
mod window;

pub use app::Start;
pub use play::{Arrival, Play};
pub use settings::Settings;
pub use window::{missing_display, open};
