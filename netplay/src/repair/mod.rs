//! Getting a client's state to equal the host's: when it joins, when it skips ahead, and after a
//! desync.
//!
//! A client reports its checksum of every step. When one differs, the [`RepairHost`] first checks
//! its own state by re-simulating. If that is right, it finds and sends a patch, which the
//! [`RepairClient`] applies before it runs the later turns again. Nobody waits for any of this.

mod attempt;
mod backoff;
mod blob;
mod client;
mod download;
mod follower;
mod host;
mod loading;
mod message;
mod report;
mod resimulation;
mod self_check;
mod tracker;
mod verifier;

#[cfg(test)]
pub(crate) use blob::{add_round_header, split_round_header};
pub(crate) use client::RepairClient;
pub(crate) use host::RepairHost;
#[cfg(test)]
pub(crate) use message::{AttemptReply, Load};
pub(crate) use message::{REPAIR_TIMEOUT, ToClient, ToHost};
