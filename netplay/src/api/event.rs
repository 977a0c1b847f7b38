//! The events that a peer reports to its driver.

use std::sync::Arc;

use phalanx_engine::files::{Excerpt, Repair, Save};
use phalanx_engine::{Checksum, Game, PlannerReport, Refusal, Snapshot, Stepped, Turn};
use phalanx_transport::Address;

use crate::{Ban, Condition, Lobby, Outcome, PublicKey, Stats};

/// Something that happened to a peer. All text in it is safe to print, except in a report.
#[non_exhaustive]
pub enum Event<G: Game> {
    /// This peer has been admitted. It is the first event, and comes once. A host with no player
    /// does not emit it.
    #[non_exhaustive]
    Admitted {
        /// The player's name. It differs from the requested name if that was taken.
        name: String,
        /// The host's public key, which the client can require the next time that it connects.
        host: PublicKey,
    },
    /// The lobby has changed.
    Lobby(Arc<Lobby>),
    /// Part of a state or a patch has been downloaded.
    #[non_exhaustive]
    Progress {
        /// The bytes received so far.
        bytes: u64,
        /// The total size in bytes.
        total: u64,
    },
    /// This peer has loaded the state that it will simulate from, or its first view. It is emitted
    /// once per match, before any step.
    #[non_exhaustive]
    Loaded {
        /// The loaded state.
        snapshot: Snapshot<G>,
        /// The local player's seat.
        seat: Option<u16>,
        /// Whether it is only a view, which cannot be stepped or saved.
        is_view: bool,
    },
    /// A step has run.
    Stepped(Stepped<G>),
    /// A streaming client has a step to show.
    #[non_exhaustive]
    Viewed {
        /// The part of the state that this client may see.
        snapshot: Snapshot<G>,
        /// The host's [remarks](crate::Staff::remarks). They have not been validated.
        remarks: Arc<[u8]>,
        /// Whether the step's view is missing, so that the snapshot is extrapolated from an earlier
        /// view.
        is_extrapolated: bool,
        /// See [`View::is_scope_changing`](phalanx_engine::view::View::is_scope_changing).
        is_scope_changing: bool,
    },
    /// The part of a turn that a streaming client is sent: its own commands, and any that pause,
    /// resume or set the speed.
    PartialTurn(Turn),
    /// A member who did not ask for streaming has been moved to it.
    #[non_exhaustive]
    Streaming {
        /// The member's name. It may be the local player.
        name: String,
        /// Why the member was moved.
        reason: String,
    },
    /// This client was too far behind, and has been sent a later state.
    #[non_exhaustive]
    Skipped {
        /// The turns that it did not run, each with the host's checksum.
        steps: Vec<(Turn, Checksum)>,
        /// The state after them.
        snapshot: Snapshot<G>,
    },
    /// This client has been sent a state that does not follow from its own, and may be earlier:
    /// its host has restarted, or the others have gone on without turns that it ran.
    #[non_exhaustive]
    Reloaded {
        /// The new state.
        snapshot: Snapshot<G>,
    },
    /// The save that the local user asked for.
    Saved(Box<Save<G>>),
    /// An autosave of the step that has just run, for the driver to write. The host also emits one
    /// when it quits. A match that has been won is not autosaved.
    Autosave(Box<Save<G>>),
    /// Another member has joined.
    #[non_exhaustive]
    Joined {
        /// The member's name.
        name: String,
        /// Their seat, or `None` for a spectator.
        seat: Option<u16>,
    },
    /// Another member has left before the end of the match.
    #[non_exhaustive]
    Left {
        /// The member's name.
        name: String,
        /// What went wrong, if anything did.
        fault: Option<String>,
    },
    /// A member has become slow, silent or away, or is fine again.
    #[non_exhaustive]
    Watchdog {
        /// The member's name. It may be the local player.
        name: String,
        /// The member's new condition.
        condition: Condition,
    },
    /// A chat message has arrived. Its sender gets this event too.
    #[non_exhaustive]
    Chat {
        /// The sender's name.
        name: String,
        /// The message.
        text: String,
        /// Whether only the sender's team receives it.
        to_team: bool,
    },
    /// Somebody on this peer's team has sent a [signal](crate::Control::Signal). The sender gets
    /// this event too.
    #[non_exhaustive]
    Signal {
        /// The sender's name.
        name: String,
        /// The signal's data. It has not been validated.
        data: Vec<u8>,
    },
    /// The host is not answering, and this client is looking for it or for a successor.
    Reconnecting,
    /// This client has found neither the host nor a successor so far, and keeps looking. Its user
    /// may want to save, or to [go on alone](crate::Control::GoOnAlone).
    NoHostFound,
    /// This client has reconnected to its host.
    Reconnected,
    /// Another peer hosts from now on.
    #[non_exhaustive]
    NewHost {
        /// The name of the new host's player.
        name: String,
        /// Whether the new host is this peer.
        is_local: bool,
        /// The address at which this peer called the new host, if it has called.
        address: Option<Address>,
    },
    /// For some time, the host has been out of touch with enough players that they could elect
    /// another host. It keeps playing and looking for them, but confirms no result unless they come
    /// back or its user [goes on alone](crate::Control::GoOnAlone). The event is emitted again when
    /// the isolation ends.
    #[non_exhaustive]
    Isolation {
        /// True when the isolation begins, and false when it ends.
        is_isolated: bool,
        /// Whether this peer is that host.
        is_local: bool,
    },
    /// This host has refused a caller from the internet, because it is not
    /// [public](crate::HostOptions::public). It comes at most once in ten seconds.
    #[non_exhaustive]
    CallerRefused {
        /// Where they called from.
        address: Address,
    },
    /// This host has banned somebody.
    Banned(Ban),
    /// This host has lifted a ban.
    Unbanned(Ban),
    /// The host has found by re-simulating that its own state was wrong, and has corrected it.
    /// Everyone is told, up to three times a match.
    #[non_exhaustive]
    HostRepaired {
        /// The first step that was wrong.
        step: u64,
    },
    /// A client's state has diverged from the host's. Both peers get this event, and play goes on.
    #[non_exhaustive]
    Desync {
        /// The client.
        name: String,
        /// The first step that differs.
        step: u64,
        /// The host's checksum of that step.
        expected: Checksum,
        /// The client's checksum of that step.
        actual: Checksum,
    },
    /// A desync report, for the driver to store. The host and the client each make one.
    Report(Excerpt<G>),
    /// A client has been patched, or this host has repaired itself.
    #[non_exhaustive]
    Repaired {
        /// The name of the repaired peer.
        name: String,
        /// The step that was patched.
        step: u64,
        /// The network traffic that the repair cost. It is zero when a host repairs itself.
        bytes: u64,
        /// On the repaired peer, the corrected history. The re-simulated steps are not emitted
        /// again.
        rewritten: Option<Repair<G>>,
    },
    /// A client keeps diverging, so it is repaired less and less often. This is emitted once.
    #[non_exhaustive]
    KeepsDiverging {
        /// The client.
        name: String,
        /// The first field that differed in the latest comparison.
        field: Option<String>,
    },
    /// A desync is over: the checksums agree again.
    #[non_exhaustive]
    Agreed {
        /// The client.
        name: String,
        /// The first step that agrees.
        step: u64,
    },
    /// A command of the local player's, or of their bot's, was not carried out.
    #[non_exhaustive]
    Rejected {
        /// Why the command was refused.
        reason: Refusal,
    },
    /// A [`Control`](crate::Control) was not carried out.
    #[non_exhaustive]
    Denied {
        /// Why the control was refused.
        reason: Refusal,
    },
    /// What the peer has measured so far. [`live`](crate::live) adds one each second.
    Measured(Stats),
    /// What the planners have done, if this peer hosts. `live` adds one of these each second too.
    Planners(Vec<PlannerReport>),
    /// A match is over, and this peer stays for the next one. The last match has no such event.
    Results(Box<Outcome<G>>),
    /// This peer has finished. It is the last event.
    Ended,
}
