//! What a peer keeps when it changes between hosting and following.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::{Authority, Corruption, Frame, Game, Planner, Snapshot, Stepped};

use super::delay::Delays;
use super::{BanList, JoinRequest};
use crate::connection::{Compatibility, Connections, Credentials};
use crate::{AssetStore, Event, Failure, Identity, Outcome, Staff, Stats};

/// The longest that a peer sleeps. Planners, repeats and time-outs are polled this often.
pub(crate) const POLL_PERIOD: Duration = Duration::from_millis(10);

pub(crate) struct LocalPeer<G: Game> {
    pub(crate) profile: Profile<G>,
    pub(crate) net: Connections,
    /// The events that the driver has not taken yet.
    pub(crate) events: VecDeque<Event<G>>,
    pub(crate) stats: Stats,
    pub(crate) delays: Delays,
    /// How long it has waited for turns or views that were due.
    pub(crate) stalled: Duration,
    /// When its user asked it to stop.
    pub(crate) quitting_since: Option<Duration>,
    pub(crate) failure: Option<Failure>,
    /// How the last match ended, until the next one starts.
    finished: Option<Outcome<G>>,
    stepped_at: Option<Duration>,
}

/// The options that either kind of peer can have.
pub(crate) struct Profile<G: Game> {
    /// The name that its player asks for, if it has one.
    pub(crate) name: Option<String>,
    pub(crate) identity: Identity,
    pub(crate) password: Option<String>,
    /// What it asks of a host. The name and what it has of the match are filled in for each call.
    pub(crate) request: JoinRequest,
    /// How long it waits for a host's first answer, and how long it looks for one that is lost.
    pub(crate) timeout: Duration,
    pub(crate) reconnect: Duration,
    /// The faults to inject into the first state that it is sent.
    pub(crate) corruptions: Vec<Corruption>,
    /// Makes the bot that plays for its own player.
    pub(crate) bot: Option<MakeBot<G>>,
    pub(crate) staff: Option<Arc<dyn Staff<G>>>,
    pub(crate) assets: Option<Arc<dyn AssetStore<G>>>,
    pub(crate) autosave_seconds: u32,
    /// The bans that apply while it hosts.
    pub(crate) bans: BanList,
}

type MakeBot<G> = Box<dyn Fn(&Frame<G>, u16) -> Box<dyn Planner<G>> + Send>;

impl<G: Game> Profile<G> {
    pub(crate) fn new(name: Option<String>) -> Self {
        Self {
            name,
            identity: Identity::from_secret(&Identity::new_secret()),
            password: None,
            request: JoinRequest::new(String::new(), Build::current(1, Vec::new())),
            timeout: Duration::from_secs(30),
            reconnect: Duration::from_secs(60),
            corruptions: Vec::new(),
            bot: None,
            staff: None,
            assets: None,
            autosave_seconds: 0,
            bans: BanList::default(),
        }
    }

    /// Gives a match that this peer is to host its planners.
    pub(crate) fn with_planners(&self, mut authority: Authority<G>) -> Authority<G> {
        let planners = self.staff.iter().flat_map(|staff| staff.planners());
        planners.for_each(|planner| authority.add_planner(planner));
        authority
    }
}

impl<G: Game> LocalPeer<G> {
    pub(crate) fn new(game: &G, mut profile: Profile<G>) -> Self {
        let (identity, password) = (profile.identity.clone(), profile.password.take());
        let credentials =
            Credentials { compatibility: Compatibility::of(game), identity, password };
        Self {
            profile,
            net: Connections::new(credentials),
            events: VecDeque::new(),
            stats: Stats::default(),
            delays: Delays::default(),
            stalled: Duration::ZERO,
            quitting_since: None,
            failure: None,
            finished: None,
            stepped_at: None,
        }
    }

    pub(crate) fn emit(&mut self, event: Event<G>) {
        self.events.push_back(event);
    }

    /// Tells the driver of a step.
    pub(crate) fn emit_step(&mut self, now: Duration, stepped: Stepped<G>) {
        self.time_gap(now);
        self.emit(Event::Stepped(stepped));
    }

    /// Measures the time since the last step or view.
    pub(crate) fn time_gap(&mut self, now: Duration) {
        let gap = self.stepped_at.replace(now).map_or(Duration::ZERO, |at| now.saturating_sub(at));
        self.stats.longest_gap_ms = self.stats.longest_gap_ms.max(gap.as_millis() as u64);
    }

    /// Tells the driver of a match's first state or first view. The measurements that are running
    /// stop, so that none spans two matches.
    pub(crate) fn start_match(&mut self, snapshot: Snapshot<G>, seat: Option<u16>, is_view: bool) {
        (self.stepped_at, self.finished) = (None, None);
        self.delays.forget_pending();
        self.emit(Event::Loaded { snapshot, seat, is_view });
    }

    /// Tells the driver how a match has ended, when another is to follow.
    pub(crate) fn finish_match(&mut self, outcome: Outcome<G>) {
        self.emit(Event::Results(Box::new(outcome.clone())));
        self.finished = Some(outcome);
    }

    /// The peer's outcome. It is that of the `current` match, once that has started.
    pub(crate) fn outcome(&self, current: Outcome<G>) -> Outcome<G> {
        let failure = self.failure.clone();
        let Some(last) = self.finished.clone() else { return current.with_failure(failure) };
        Outcome { failure: failure.or(last.failure), stats: current.stats, ..last }
    }

    pub(crate) fn measured(&self) -> Stats {
        self.net.add_traffic(Stats {
            command_delay_ms: self.delays.percentiles(),
            stalled_ms: self.stalled.as_millis() as u64,
            ..self.stats.clone()
        })
    }
}
