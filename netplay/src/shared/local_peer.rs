//! What a peer keeps when it changes between hosting and following.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx_engine::{Game, Stepped};

use super::Profile;
use super::delay::Delays;
use crate::connection::{Compatibility, Connections, Credentials};
use crate::{Event, Stats};

pub(crate) struct LocalPeer<G: Game> {
    pub(crate) profile: Profile<G>,
    pub(crate) net: Connections,
    /// The events that the driver has not taken yet.
    pub(crate) events: VecDeque<Event<G>>,
    pub(crate) delays: Delays,
    pub(crate) stats: Stats,
    stepped_at: Option<Duration>,
}

impl<G: Game> LocalPeer<G> {
    pub(crate) fn new(game: &G, mut profile: Profile<G>) -> Self {
        let credentials = Credentials {
            compatibility: Compatibility::of(game),
            identity: profile.identity.clone(),
            password: profile.password.take(),
        };
        Self {
            profile,
            net: Connections::new(credentials),
            events: VecDeque::new(),
            delays: Delays::default(),
            stats: Stats::default(),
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

    /// Stops the measurements that are running, so that none spans two matches.
    pub(crate) fn start_match(&mut self) {
        self.stepped_at = None;
        self.delays.forget_pending();
    }

    pub(crate) fn measured(&self) -> Stats {
        self.net.add_traffic(Stats {
            command_delay_ms: self.delays.percentiles(),
            ..self.stats.clone()
        })
    }
}
