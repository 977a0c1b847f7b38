//! What the host keeps of one match.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use phalanx_engine::files::{Build, Repair};
use phalanx_engine::{Authority, Checksum, Game, Person, Snapshot, Stepped};

use super::judge::Roots;
use super::self_check::SelfCheck;
use crate::history::History;
use crate::identity::random;
use crate::message::{Holding, Term};
use crate::migration::Doubt;
use crate::turn_log::TurnLog;
use crate::{PublicKey, Seat};

/// How many states are kept for each span of the spectators' delay.
const KEYFRAMES_PER_DELAY: u32 = 4;
/// The most seats that a lobby lists.
const MAX_SEATS: usize = 1024;

pub(super) struct Play<G: Game> {
    pub(super) authority: Authority<G>,
    pub(super) term: Term,
    /// The term before, and the last of its turns that stands.
    pub(super) inherited: Option<(Term, u64)>,
    pub(super) doubt: Doubt,
    pub(super) check: SelfCheck<G>,
    /// Whether anyone has been told that the last step is the match's result.
    pub(super) is_confirmed: bool,
    pub(super) log: TurnLog,
    pub(super) roots: Roots,
    pub(super) history: History<G>,
    /// For delayed spectators, each with the time from which they may see it.
    pub(super) keyframes: VecDeque<(Duration, Snapshot<G>, Checksum)>,
    pub(super) preview: OnceLock<Vec<u8>>,
    /// Those who have a seat in the save and have not come yet. Newcomers take other seats first.
    pub(super) expected: BTreeSet<Person>,
    pub(super) build: Build,
    /// The tick of the last autosave, or else the one that the match was taken up on.
    pub(super) saved_tick: u64,
    pub(super) has_had_players: bool,
    /// The seats that anyone but the bot has had.
    pub(super) held: BTreeSet<u16>,
    /// The seats that each key has had during play.
    pub(super) held_by: BTreeMap<PublicKey, BTreeSet<u16>>,
    /// Whether a client has gone while it was desynced.
    pub(super) left_desynced: bool,
    /// The state of one step, packed once for all who are sent it at the same time.
    packed: (u64, Weak<OnceLock<Vec<u8>>>),
}

impl<G: Game> Play<G> {
    pub(super) fn new(authority: Authority<G>) -> Self {
        let simulation = authority.simulation();
        let (start, checksum) = (simulation.snapshot().clone(), simulation.checksum());
        Self {
            term: Term { match_id: random(), epoch: authority.epoch(), nonce: random() },
            inherited: None,
            doubt: Doubt::default(),
            check: SelfCheck::default(),
            is_confirmed: false,
            held_by: BTreeMap::new(),
            log: TurnLog::after(start.step()),
            roots: Roots::new(start.step(), checksum),
            history: History::new(start.clone()),
            expected: start.claims().keys().copied().collect(),
            build: simulation.build(),
            preview: OnceLock::new(),
            saved_tick: start.tick(),
            has_had_players: false,
            held: start.claims().values().copied().collect(),
            left_desynced: false,
            packed: (0, Weak::new()),
            keyframes: [(Duration::ZERO, start, checksum)].into(),
            authority,
        }
    }

    pub(super) fn latest(&self) -> &Snapshot<G> {
        self.authority.simulation().snapshot()
    }

    pub(super) fn seats(&self) -> Vec<Seat> {
        let (game, world) = (self.authority.simulation().game(), self.latest().world());
        let names = (0..).zip(game.seats(world)).take(MAX_SEATS);
        names.map(|(seat, name)| Seat { name, team: game.team(world, seat) }).collect()
    }

    pub(super) fn note(&mut self, now: Duration, stepped: &Stepped<G>, delay: Duration) {
        self.roots.push(stepped.checksum);
        self.history.push(stepped, self.authority.simulation().bytes());
        if delay.is_zero() {
            return self.keyframes.clear();
        }
        let next = self.keyframes.back().map(|(at, ..)| *at + delay / KEYFRAMES_PER_DELAY);
        if next.is_none_or(|next| now + delay >= next) {
            self.keyframes.push_back((now + delay, stepped.snapshot.clone(), stepped.checksum));
        }
        while self.keyframes.get(1).is_some_and(|(at, ..)| *at <= now) {
            self.keyframes.pop_front();
        }
    }

    /// The newest state that may be shown to somebody who is kept `delay` behind, if any may.
    pub(super) fn state_for(
        &self,
        now: Duration,
        delay: Duration,
    ) -> Option<(Snapshot<G>, Checksum)> {
        if delay.is_zero() {
            return Some((self.latest().clone(), self.authority.simulation().checksum()));
        }
        let (_, state, checksum) = self.keyframes.iter().rfind(|(at, ..)| *at <= now)?;
        self.log.follows(state.step()).then(|| (state.clone(), *checksum))
    }

    /// The last turn that may be sent to them.
    pub(super) fn last_turn_for(&self, now: Duration, delay: Duration) -> u64 {
        now.checked_sub(delay).map_or(0, |then| self.log.last_by(then))
    }

    /// The last turn of somebody who can go on from what they hold.
    pub(super) fn continues(&self, Holding { term, last_turn, .. }: Holding) -> Option<u64> {
        let (term, last_turn) = term.zip(last_turn)?;
        let stands = term == self.term
            || self.inherited.is_some_and(|(old, last)| term == old && last_turn <= last);
        (stands && self.log.follows(last_turn)).then_some(last_turn)
    }

    /// Puts the states and checksums of a re-simulation in place of the host's own.
    pub(super) fn repair(&mut self, repair: &Repair<G>, history: History<G>) {
        self.authority.replace((*repair.latest).clone());
        self.roots.rewrite(repair.first_step, &repair.checksums);
        self.keyframes.retain(|(_, state, _)| state.step() < repair.first_step);
        (self.history, self.packed) = (history, (0, Weak::new()));
    }

    /// Packs a state, later and elsewhere.
    pub(super) fn packer(&mut self, state: Snapshot<G>) -> impl FnOnce() -> Vec<u8> + use<G> {
        let shared = self.packed.1.upgrade().filter(|_| self.packed.0 == state.step());
        let shared = shared.unwrap_or_default();
        self.packed = (state.step(), Arc::downgrade(&shared));
        move || shared.get_or_init(|| state.pack()).clone()
    }
}
