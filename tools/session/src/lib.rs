//! A match of the space war as one machine runs it: its options, its sim thread, its player's
//! identity and its files. The command line and the window are two faces on a [`Session`].
//!
//! This crate serves the `phalanx` binary, and its API may change in any release.

#![allow(missing_docs, reason = "its items are public only for the binary's other two crates")]

pub mod catalogue;
pub mod fog;
pub mod home;
pub mod journal;
pub mod log;
pub mod mods;
pub mod narration;
pub mod output_files;
pub mod outputs;
pub mod plans;
pub mod source;
pub mod terminal;

mod bans;
mod briefing;
mod bundle;
mod chart;
mod edition;
mod fault;
mod file_lock;
mod identity;
mod invites;
mod known_hosts;
mod resignation;
mod saves;
mod search;
mod session;
mod signals;
mod stopwatch;

pub use briefing::{Briefing, alert_level};
pub use bundle::{Bundle, bundle};
pub use catalogue::{ADD, DIFFICULTY, MODS, SEED};
pub use chart::{Chart, Home, OfferedMod};
pub use edition::{game, live_game, set_edition};
pub use fault::Fault;
pub use plans::{Choices, Hosting, Joining, Solo};
pub use resignation::Resignation;
pub use search::{find_games, games_table};
pub use session::{Contact, Ended, News, Session, Stage, Status, ping};
pub use stopwatch::Stopwatch;
