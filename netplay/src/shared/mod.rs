//! The state that all features read: who the members are, and the match so far.
//!
//! Each feature has a host half and a client half, which keep their own state private. A host half
//! is passed a [`HostCtx`] for each call, and a client half a [`ClientCtx`].

mod bans;
mod checksum_log;
mod client_ctx;
mod delay;
mod history;
mod host_ctx;
mod hosted_match;
mod join;
mod local_peer;
mod notice;
mod roster;
mod task;
pub(crate) mod turn_log;

pub(crate) use bans::BanList;
pub(crate) use checksum_log::ChecksumLog;
pub(crate) use client_ctx::ClientCtx;
pub(crate) use history::History;
pub(crate) use host_ctx::{HostCtx, HostPolicy, OPERATOR, Phase, SILENT_AFTER};
pub(crate) use hosted_match::HostedMatch;
pub(crate) use join::{JoinRequest, LOAD_TIMEOUT, ResumeInfo, SeatRequest, StreamMode, Welcome};
pub(crate) use local_peer::{LocalPeer, POLL_PERIOD, Profile};
pub(crate) use notice::Notice;
pub use roster::MAX_PEERS;
pub(crate) use roster::{Entry, Remote, Roster};
pub(crate) use task::BackgroundTask;
pub(crate) use turn_log::{Term, TurnLog};
