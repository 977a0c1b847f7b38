//! What a client asks for when it calls a host.

use std::time::Duration;

use phalanx_engine::files::Build;
use serde::{Deserialize, Serialize};

use super::Term;
use crate::api::MemberId;
use crate::connection::messages;
use crate::identity::random;

/// How long the state may take to reach a joiner.
pub(crate) const LOAD_TIMEOUT: Duration = Duration::from_secs(300);

messages!(Join: JoinRequest, Welcome);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JoinRequest {
    pub(crate) name: String,
    /// Whether the client's key will outlast its process.
    pub(crate) has_stored_key: bool,
    /// Distinguishes a process that is reconnecting from a second process with the same key and
    /// name.
    pub(crate) process: [u8; 8],
    pub(crate) seat: SeatRequest,
    /// Whether the client is ready for every match without having to say so.
    pub(crate) is_ready: bool,
    pub(crate) repair: bool,
    pub(crate) streams: StreamMode,
    /// The step after which the client will leave.
    pub(crate) last_step: u64,
    pub(crate) build: Build,
    pub(crate) can_host: bool,
    pub(crate) resume: ResumeInfo,
}

/// The host's answer, which admits the caller under this id.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Welcome(pub(crate) MemberId);

/// When a client is sent views instead of turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum StreamMode {
    Never,
    /// If it cannot keep up, or keeps diverging.
    IfNeeded,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SeatRequest {
    Any,
    Seat(u16),
    Watch,
    /// This seat if it is free, and otherwise any.
    Prefer(u16),
}

/// What a client already has of the match.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ResumeInfo {
    /// The term whose turns it has been receiving.
    pub(crate) term: Option<Term>,
    /// The last of those turns, if they follow on from its state.
    pub(crate) last_turn: Option<u64>,
    pub(crate) has_state: bool,
    pub(crate) has_views: bool,
    /// The term of the last host that admitted it. A process that has just started has none.
    pub(crate) admitted_in: Option<Term>,
    /// The step on which it has seen the match end, if it has.
    pub(crate) end_step: Option<u64>,
}

impl JoinRequest {
    /// A request with the default options, from a client that has nothing of the match.
    pub(crate) fn new(name: String, build: Build) -> Self {
        Self {
            name,
            has_stored_key: false,
            process: random(),
            seat: SeatRequest::Any,
            is_ready: true,
            repair: true,
            streams: StreamMode::IfNeeded,
            last_step: u64::MAX,
            build,
            can_host: false,
            resume: ResumeInfo::default(),
        }
    }
}
