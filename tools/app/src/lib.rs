//! The whole product around a game: its command line, lobby, console, autosaves, replays, desync
//! hunts, soak tests and dedicated server.
//!
//! A game implements [`Game`](phalanx_engine::Game) for its rules and [`App`] for what the tools
//! need, and its `main` is one call of [`main`]. `docs/engine.md` builds such a game step by step,
//! and `examples/orchard` is one with a window.

pub mod fog;
pub mod launch;
pub mod load;
pub mod narration;
pub mod terminal;

mod app;
mod commands;
mod console;
mod ending;
mod error;
mod headless;
mod match_files;
mod network;
mod options;
mod program;
mod resignation;
mod saves;
mod server;
mod session;
mod simulate;
mod stopwatch;
mod storage;
mod summary;
#[cfg(test)]
mod test_app;
mod window;

pub use app::{App, Benchmark, Command, Fog, Notifier, OfferedPath, Scenario, Summary, World};
pub use clap;
pub use commands::bench::{Measurement, run_benchmark};
pub use commands::hunt::{hunt_file, new_hunt};
pub use commands::main;
pub use ending::print_ending;
pub use error::Error;
pub use match_files::{MatchFiles, OutputFiles};
pub use network::search::find_games;
pub use options::{Choices, CommonArgs, HostArgs, JoinArgs, MatchArgs, PeerArgs, PlayArgs};
pub use resignation::Resignation;
pub use saves::Attachment;
pub use session::{Contact, Ended, News, Session, Status};
pub use simulate::{Timings, check_not_interrupted, simulate};
pub use stopwatch::Stopwatch;
pub use storage::bundle::{Bundle, bundle};
pub use storage::deletion::delete;
pub use storage::home;
pub use window::{Window, missing_display};
