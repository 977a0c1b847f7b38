//! The messages of elections and handovers.

use std::collections::BTreeSet;

use phalanx_engine::{HostState, Turn};
use serde::{Deserialize, Serialize};

use super::claim::{Claim, FormerHost, Referral};
use super::quorum::Quorum;
use crate::api::MemberId;
use crate::connection::messages;
use crate::shared::Term;

messages!(Migration: Claim, ToHost, ToClient);

/// What a client says to its host, or to a candidate that it has called.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToHost {
    /// The client has the [`ElectionInfo`] with this serial number.
    HasElectionInfo(u32),
    /// A turn that the candidate lacks.
    MissingTurn(Turn),
    /// A vote. It follows all the turns that the candidate lacks.
    Vote { ballot: u32 },
}

/// What a host says to a client, or any peer to one that has called it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum ToClient {
    ElectionInfo(ElectionInfo),
    /// The host quits. Only its successor is sent the queued commands and the planners' memory.
    Handover {
        successor: Referral,
        state: Option<HostState>,
    },
    /// The host steps down, because the match has gone on without it under this one.
    Replaced(Referral),
    RequestVote(RequestVote),
    /// The candidate has withdrawn, and releases its voters.
    Release,
    /// The peer that was called follows this host.
    Referral(Referral),
    /// The peer that was called hosts the match too.
    Claim(Claim),
}

/// What a client needs in order to replace its host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ElectionInfo {
    pub(super) term: Term,
    /// Whether the host may be replaced now. It may only during play.
    pub(super) can_migrate: bool,
    pub(super) voters: BTreeSet<MemberId>,
    /// The voters who could host, the best first.
    pub(super) succession: Vec<MemberId>,
    pub(super) quorum: Quorum,
    pub(super) former_hosts: Vec<FormerHost>,
}

/// A candidate asks for a vote, and for the turns after its last.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RequestVote {
    pub(super) ballot: u32,
    pub(super) term: Term,
    pub(super) last_turn: u64,
}
