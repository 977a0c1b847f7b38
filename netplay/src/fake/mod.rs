//! Whole matches on a seeded fake network, in virtual time.
//!
//! With [`Pace::Inline`](phalanx_engine::Pace::Inline) planners, one seed gives one result.

mod harness;
mod log;
mod running;
mod wiretap;

pub use harness::{HOST, Harness};
pub use log::Log;
pub use phalanx_transport::Conditions;
pub use phalanx_transport::fake::Node;
pub use wiretap::{Captured, Wiretap};
