//! The space war as an [`App`](phalanx_app::App): its scenarios and mods, the summary of a match,
//! and the subcommands that only it has.
//!
//! The window and the `phalanx` binary both build on this crate. Its API may change in any release.

pub mod mods;
pub mod narration;
pub mod options;
pub mod script_log;

mod app;
mod benchmarks;
mod bot_style;
mod briefing;
mod commands;
mod console;
mod difficulty;
mod notifier;
mod places;
mod preview;
mod scenarios;
mod scoreboard;
mod ship_list;
mod soak;

pub use app::SpaceWarApp;
pub use benchmarks::BENCHMARK_SCENARIOS;
pub use briefing::{Briefing, Contingent, alert_level};
pub use difficulty::difficulty_of;
use phalanx_sim::SpaceWar;
pub use preview::{Home, OfferedMod, OfferedSetting, Preview};
pub use scenarios::scenario_folder;

/// A live match of the space war.
pub type Session = phalanx_app::Session<SpaceWar>;
/// The current state of a [`Session`].
pub type Status = phalanx_app::Status<SpaceWar>;
/// The result of a [`Session`].
pub type Ended = phalanx_app::Ended<SpaceWar>;
