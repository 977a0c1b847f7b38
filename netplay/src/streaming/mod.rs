//! Playing with no simulation: the host sends a [view](phalanx_engine::view) of each step.
//!
//! The host's [`ViewStreams`] makes each member's views to fit their link. The client's
//! [`ViewPlayer`] shows them, and extrapolates when one is late or lost.

mod client;
mod host;
mod message;
mod shards;
mod throttle;

pub(crate) use client::ViewPlayer;
pub(crate) use host::ViewStreams;
pub(crate) use message::ToClient;
pub(crate) use shards::Assembler;
