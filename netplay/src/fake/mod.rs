//! A seeded fake network, and whole matches on it in virtual time.
//!
//! With [`Pace::Inline`](phalanx_engine::Pace::Inline) planners, one seed gives one result.

mod harness;
mod network;

pub use harness::{Harness, Log};
pub use network::{Conditions, Network, Node};
