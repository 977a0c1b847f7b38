//! What a peer tells its driver.

use std::sync::Arc;

use phalanx_engine::files::{Excerpt, Repair, Save};
use phalanx_engine::{Checksum, Game, PlannerReport, Refusal, Snapshot, Stepped, Turn};
use phalanx_transport::Address;

use crate::{Ban, Condition, Lobby, Outcome, PublicKey, Stats};

/// Something that happened to a peer. All text in it is safe to print, except in a report.
#[non_exhaustive]
pub enum Event<G: Game> {
    /// This peer is in. It comes once, first. A host with no player has none.
    #[non_exhaustive]
    Admitted {
        /// What its player is called, which differs from their wish if that was taken.
        name: String,
        /// The host's key, to expect next time.
        host: PublicKey,
    },
    /// The lobby has changed.
    Lobby(Arc<Lobby>),
    /// Part of a state or a patch has come.
    #[non_exhaustive]
    Progress {
        /// This much.
        bytes: u64,
        /// Of this much.
        total: u64,
    },
    /// This peer has the state that it will step from, or its first view. It comes once a match,
    /// before any step.
    #[non_exhaustive]
    Loaded {
        /// That state.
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
        /// As much of it as this client is shown.
        snapshot: Snapshot<G>,
        /// The host's [remarks](crate::Staff::remarks). Nothing has checked them.
        remarks: Arc<[u8]>,
        /// Whether its view is missing, so that it is reckoned from an earlier one.
        is_reckoned: bool,
        /// See [`View::is_filling`](phalanx_engine::view::View::is_filling).
        is_filling: bool,
    },
    /// What a streaming client is told of a turn: its own commands, and any that set the pace.
    Ran(Turn),
    /// A member is streamed the match from now on, and had not asked to be.
    #[non_exhaustive]
    Streaming {
        /// Who. It may be the local player.
        name: String,
        /// Why.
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
        /// That state.
        snapshot: Snapshot<G>,
    },
    /// The save that the local user asked for.
    Saved(Box<Save<G>>),
    /// The host's save of the step that has just run, for the driver to write. One comes when it
    /// quits, too. There is none of a match that has been won.
    Autosave(Box<Save<G>>),
    /// Someone else has come in.
    #[non_exhaustive]
    Joined {
        /// What to call them.
        name: String,
        /// Their seat, or `None` for a spectator.
        seat: Option<u16>,
    },
    /// Someone else has gone before the end.
    #[non_exhaustive]
    Left {
        /// What they were called.
        name: String,
        /// What went wrong, if anything did.
        fault: Option<String>,
    },
    /// A member has become slow, silent or away, or is fine again.
    #[non_exhaustive]
    Watchdog {
        /// Who. It may be the local player.
        name: String,
        /// How they are now.
        condition: Condition,
    },
    /// Somebody has said something. They hear it too.
    #[non_exhaustive]
    Chat {
        /// Who.
        name: String,
        /// What.
        text: String,
        /// Whether only their team hears it.
        to_team: bool,
    },
    /// Somebody on this peer's team has sent a [signal](crate::Control::Signal). They get it too.
    #[non_exhaustive]
    Signal {
        /// Who.
        name: String,
        /// What. Nothing has checked it.
        data: Vec<u8>,
    },
    /// The host is not answering, and this client is looking for it or for a successor.
    CutOff,
    /// It has found neither so far, and looks on. Its user may want to save, or to
    /// [go on alone](crate::Control::GoOnAlone).
    Stranded,
    /// It has found its host again.
    Reconnected,
    /// Another peer hosts from now on.
    #[non_exhaustive]
    NewHost {
        /// Its player.
        name: String,
        /// Whether it is this peer.
        is_local: bool,
        /// Where this peer has called it, if it has.
        address: Option<Address>,
    },
    /// For some time the host has lacked enough players to elect another host. It plays on and
    /// looks for them, but confirms no result unless they come back or its user
    /// [goes on alone](crate::Control::GoOnAlone). It comes again when that is over.
    #[non_exhaustive]
    Isolation {
        /// Whether it has begun, or else ended.
        is_isolated: bool,
        /// Whether this peer is that host.
        is_local: bool,
    },
    /// This host has refused a caller from the internet, because it is not
    /// [public](crate::HostOptions::public). It comes at most once in ten seconds.
    #[non_exhaustive]
    TurnedAway {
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
    /// A client's state has parted from the host's. Both are told, and play goes on.
    #[non_exhaustive]
    Desync {
        /// The client.
        name: String,
        /// The first step that differs.
        step: u64,
        /// The host's checksum of that step.
        expected: Checksum,
        /// The client's.
        actual: Checksum,
    },
    /// The report of a desync, to keep. Both ends make one.
    Report(Excerpt<G>),
    /// A client has been patched, or this host has repaired itself.
    #[non_exhaustive]
    Repaired {
        /// That peer.
        name: String,
        /// The step that was patched.
        step: u64,
        /// The traffic that it cost, which for a host is none.
        bytes: u64,
        /// On that peer, its past as it now stands. Its steps are not shown again.
        rewritten: Option<Repair<G>>,
    },
    /// A client keeps diverging, so its repairs grow rarer. It is said once.
    #[non_exhaustive]
    Diagnosis {
        /// The client.
        name: String,
        /// The first field that differed when last it was compared.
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
        /// Why.
        reason: Refusal,
    },
    /// A [`Control`](crate::Control) was not carried out.
    #[non_exhaustive]
    Denied {
        /// Why.
        reason: Refusal,
    },
    /// What the peer has measured so far. [`live`](crate::live) adds one each second.
    Measured(Stats),
    /// What the planners have done, if this peer hosts. `live` adds one of these each second too.
    Planners(Vec<PlannerReport>),
    /// A match is over, and this peer stays for the next. The last has no such event.
    Results(Box<Outcome<G>>),
    /// This peer has no more to do. It is the last event.
    Ended,
}
