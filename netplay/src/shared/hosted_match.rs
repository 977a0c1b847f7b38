//! The match that a host is running, with the recent past that its clients may need.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::{Authority, Game, Snapshot, Stepped};

use super::{History, ResumeInfo, Term, TurnLog};
use crate::Seat;
use crate::identity::random;

/// How many states are kept for each span of the spectators' delay.
const KEYFRAMES_PER_DELAY: u32 = 4;
/// The most seats that a lobby lists.
const MAX_SEATS: usize = 1024;

pub(crate) struct HostedMatch<G: Game> {
    pub(crate) authority: Authority<G>,
    pub(crate) term: Term,
    /// The previous term, and the last of its turns that this host has kept.
    pub(crate) inherited: Option<(Term, u64)>,
    /// Whether any peer has been told that the last step is the match's result.
    pub(crate) is_confirmed: bool,
    pub(crate) log: TurnLog,
    pub(crate) history: History<G>,
    pub(crate) build: Build,
    /// The tick of the last autosave, or else the tick that the match was opened on.
    pub(crate) saved_tick: u64,
    /// States for delayed spectators, each with the time from which they may see it.
    keyframes: VecDeque<(Duration, Snapshot<G>)>,
    /// The state of one step, packed once for all who are sent it at the same time.
    packed: (u64, Weak<OnceLock<Vec<u8>>>),
}

impl<G: Game> HostedMatch<G> {
    /// Delayed spectators may see its first state from `visible_at` on.
    pub(crate) fn new(authority: Authority<G>, visible_at: Duration) -> Self {
        let simulation = authority.simulation();
        let start = simulation.snapshot().clone();
        Self {
            term: Term { match_id: random(), epoch: authority.epoch(), nonce: random() },
            inherited: None,
            is_confirmed: false,
            log: TurnLog::after(start.step()),
            history: History::new(simulation),
            build: simulation.build(),
            saved_tick: start.tick(),
            packed: (0, Weak::new()),
            keyframes: [(visible_at, start)].into(),
            authority,
        }
    }

    pub(crate) fn step(&self) -> u64 {
        self.latest().step()
    }

    pub(crate) fn has_winner(&self) -> bool {
        self.authority.simulation().winner().is_some()
    }

    pub(crate) fn are_allies(&self, a: u16, b: u16) -> bool {
        let (game, world) = (self.authority.simulation().game(), self.latest().world());
        a == b || game.team(world, a).is_some_and(|team| Some(team) == game.team(world, b))
    }

    pub(crate) fn latest(&self) -> &Snapshot<G> {
        self.authority.simulation().snapshot()
    }

    pub(crate) fn seats(&self) -> Vec<Seat> {
        let (game, world) = (self.authority.simulation().game(), self.latest().world());
        let names = (0..).zip(game.seats(world)).take(MAX_SEATS);
        names.map(|(seat, name)| Seat { name, team: game.team(world, seat) }).collect()
    }

    /// Records a step. `delay` is that of the spectators.
    pub(crate) fn record(&mut self, now: Duration, stepped: &Stepped<G>, delay: Duration) {
        self.history.push(stepped, self.authority.simulation().bytes());
        if delay.is_zero() {
            return self.keyframes.clear();
        }
        let next = self.keyframes.back().map(|(at, _)| *at + delay / KEYFRAMES_PER_DELAY);
        if next.is_none_or(|next| now + delay >= next) {
            self.keyframes.push_back((now + delay, stepped.snapshot.clone()));
        }
        while self.keyframes.get(1).is_some_and(|(at, _)| *at <= now) {
            self.keyframes.pop_front();
        }
    }

    /// The newest state that may be shown to somebody who is kept `delay` behind, if any may.
    pub(crate) fn state_for(&self, now: Duration, delay: Duration) -> Option<Snapshot<G>> {
        if delay.is_zero() {
            return Some(self.latest().clone());
        }
        let (_, state) = self.keyframes.iter().rfind(|(at, _)| *at <= now)?;
        self.log.follows(state.step()).then(|| state.clone())
    }

    /// The last turn that may be sent to somebody who is kept `delay` behind.
    pub(crate) fn last_turn_for(&self, now: Duration, delay: Duration) -> u64 {
        now.checked_sub(delay).map_or(0, |then| self.log.last_added_before(then))
    }

    /// The last turn that a client has, if this host's log continues from it.
    pub(crate) fn resume_point(&self, resume: ResumeInfo) -> Option<u64> {
        let (term, last_turn) = resume.term.zip(resume.last_turn)?;
        let stands = term == self.term
            || self.inherited.is_some_and(|(old, last)| term == old && last_turn <= last);
        (stands && self.log.follows(last_turn)).then_some(last_turn)
    }

    /// Replaces the host's states from step `first_wrong` on with those of a re-simulation.
    pub(crate) fn repair(&mut self, first_wrong: u64, latest: &Snapshot<G>, history: History<G>) {
        self.authority.replace((**latest).clone());
        self.keyframes.retain(|(_, state)| state.step() < first_wrong);
        (self.history, self.packed) = (history, (0, Weak::new()));
    }

    /// Returns a function that packs a state, to be called on another thread.
    pub(crate) fn packer(&mut self, state: Snapshot<G>) -> impl FnOnce() -> Vec<u8> + use<G> {
        let shared = self.packed.1.upgrade().filter(|_| self.packed.0 == state.step());
        let shared = shared.unwrap_or_default();
        self.packed = (state.step(), Arc::downgrade(&shared));
        move || shared.get_or_init(|| state.pack()).clone()
    }
}
