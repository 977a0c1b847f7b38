//! What a peer carries over when it changes between following and hosting.

use std::collections::BTreeSet;

use phalanx_engine::{Game, GameCommand, HostState, Pace, Planners, PlayerId, Simulation};
use phalanx_transport::LinkId;

use super::claim::Endpoint;
use super::message::ElectionInfo;
use crate::Lobby;
use crate::api::MemberId;
use crate::connection::Caller;
use crate::lockstep::{Replica, TurnFeed};
use crate::shared::{HostPolicy, JoinRequest, LocalPeer};

/// Why a client takes over.
pub(crate) enum MigrationReason {
    /// The old host has quit, and has left this state.
    Handover(HostState),
    /// It has won an election among these voters. The old host, whose player is `replaced`, may
    /// only be cut off.
    Election { voters: BTreeSet<MemberId>, replaced: Option<MemberId> },
    /// Its user has chosen to go on alone.
    Alone,
}

/// All that a client has when it takes over.
pub(crate) struct MigrationState<G: Game> {
    pub(crate) reason: MigrationReason,
    pub(crate) local: LocalPeer<G>,
    pub(crate) pace: Pace,
    pub(crate) replica: Replica<G>,
    pub(crate) feed: TurnFeed,
    pub(crate) lobby: Lobby,
    pub(crate) policy: HostPolicy,
    pub(crate) me: MemberId,
    pub(crate) player: PlayerId,
    pub(crate) bots: Planners<G>,
    /// Its own commands that may not have reached a turn.
    pub(crate) commands: Vec<(u64, GameCommand)>,
    /// The step after which its user wants to leave, and whether they have asked to quit.
    pub(crate) last_step: u64,
    pub(crate) is_quitting: bool,
    pub(crate) previous_host: PreviousHostInfo,
    /// The members who are already calling it.
    pub(crate) callers: Vec<(LinkId, Caller, JoinRequest)>,
}

/// What a client knows of the host that it replaces.
pub(crate) struct PreviousHostInfo {
    pub(super) info: ElectionInfo,
    pub(super) old_host: Option<Endpoint>,
}

/// All that a host has when it steps down.
pub(crate) struct SteppedDown<G: Game> {
    pub(crate) local: LocalPeer<G>,
    pub(crate) pace: Pace,
    /// Its own state, which serves only as something for the new host to patch.
    pub(crate) simulation: Simulation<G>,
    pub(crate) lobby: Lobby,
    pub(crate) policy: HostPolicy,
    pub(crate) last_step: u64,
    pub(crate) info: ElectionInfo,
    pub(crate) new_host: Endpoint,
}
