//! Whole matches on the fake network, in virtual time, under seeded faults.
//!
//! One seed picks a [`Plan`]: the scenario, the peers, their links, joins, drops, pauses,
//! corruptions and the loss of the host. One seed in three instead freezes hosts and splits the
//! network. The match is played and recorded, and each [`Checker`] then reads the record. The same
//! seed gives the same match, so a failure replays exactly.
//!
//! A game takes part by implementing [`SoakTarget`], and [`Soak`] runs it.

mod checkers;
mod disruptions;
mod generate;
mod junit;
mod outages;
mod plan;
mod play;
mod processes;
mod random;
mod record;
mod runner;
mod target;
#[cfg(test)]
mod tests;
mod trial;

pub use checkers::{Checker, Finding};
pub use junit::Junit;
pub use plan::Plan;
pub use runner::Soak;
pub use target::{Scenario, SoakTarget};
pub use trial::Trial;
