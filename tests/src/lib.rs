//! What the whole-product tests share: matches of either game, and ways to compare them.
//!
//! The tests are in `tests/promises`, one file for each promise.

pub mod forgery;

mod modded;
mod network;
mod subject;
mod trace;
mod viewing;

pub use modded::{Modded, Notebook, RULE_MODS, RUNAWAYS, SHOWDOWN, example};
pub use network::{Crew, Lockstep, lan, lossy};
pub use subject::{CLASH, Subject};
pub use trace::{Parting, Trace};
pub use viewing::Viewing;
