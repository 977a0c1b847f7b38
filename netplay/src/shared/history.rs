//! A peer's recent states and turns, kept for repairs and desync reports.

use std::collections::VecDeque;

use phalanx_engine::files::Excerpt;
use phalanx_engine::{Checksum, Game, Snapshot, Stepped, Turn};

/// How many horizons of turns are kept: 256 steps at normal speed, which outlasts any silence
/// that a link survives.
const HORIZONS: u64 = 64;
/// The memory limit for the recent states, counted as if they shared no data.
const STATE_BUDGET_BYTES: usize = 192 << 20;
const MAX_STATES: usize = 512;

#[derive(Clone)]
pub(crate) struct History<G: Game> {
    steps: VecDeque<(Turn, Checksum)>,
    /// The most recent states, one for each step.
    states: VecDeque<Snapshot<G>>,
    /// Older states at wider intervals, so that a report can start from a state that was agreed.
    keyframes: VecDeque<Snapshot<G>>,
}

impl<G: Game> History<G> {
    pub(crate) fn new(start: Snapshot<G>) -> Self {
        Self { steps: VecDeque::new(), states: [start.clone()].into(), keyframes: [start].into() }
    }

    /// Adds the next step, whose state is about `bytes` large.
    pub(crate) fn push(&mut self, stepped: &Stepped<G>, bytes: usize) {
        let (step, span) = (stepped.turn.step, HORIZONS * stepped.snapshot.horizon());
        self.steps.push_back((stepped.turn.clone(), stepped.checksum));
        self.steps.drain(..self.steps.len().saturating_sub(span as usize));

        let room = (STATE_BUDGET_BYTES / bytes.max(1)).min(MAX_STATES).min(span as usize).max(2);
        self.states.push_back(stepped.snapshot.clone());
        self.states.drain(..self.states.len().saturating_sub(room));

        if self.keyframes.back().is_none_or(|last| step >= last.step() + span / 4) {
            self.keyframes.push_back(stepped.snapshot.clone());
        }
        self.keyframes.retain(|keyframe| keyframe.step() + span >= step);
    }

    pub(crate) fn state(&self, step: u64) -> Option<&Snapshot<G>> {
        self.states.iter().rfind(|state| state.step() == step)
    }

    /// The latest state before this step that is held.
    pub(crate) fn state_before(&self, step: u64) -> Option<&Snapshot<G>> {
        let earlier = self.states.iter().chain(&self.keyframes).filter(|it| it.step() < step);
        earlier.max_by_key(|state| state.step())
    }

    /// The latest keyframe up to this step.
    pub(crate) fn keyframe_by(&self, step: u64) -> Option<&Snapshot<G>> {
        self.keyframes.iter().rfind(|keyframe| keyframe.step() <= step)
    }

    /// Forgets all that came after this state.
    pub(crate) fn rewind(&mut self, to: Snapshot<G>) {
        self.steps.retain(|(turn, _)| turn.step <= to.step());
        self.keyframes.retain(|keyframe| keyframe.step() <= to.step());
        self.states.retain(|state| state.step() < to.step());
        self.states.push_back(to);
    }

    /// The checksum of each step that is held, oldest first.
    pub(crate) fn checksums(&self) -> impl Iterator<Item = (u64, Checksum)> {
        self.steps.iter().map(|(turn, checksum)| (turn.step, *checksum))
    }

    /// The steps after this one. If it is long past, the earliest of them may be missing.
    pub(crate) fn steps_after(&self, step: u64) -> impl Iterator<Item = &(Turn, Checksum)> {
        self.steps.iter().filter(move |(turn, _)| turn.step > step)
    }

    /// Returns an excerpt that runs up to `last`, from the latest held state before that step. If
    /// there is no such state, the excerpt has only the latest state.
    pub(crate) fn lead_up_to(&self, last: u64) -> Excerpt<G> {
        let is_playable = |state: &&Snapshot<G>| {
            self.steps.front().is_some_and(|(oldest, _)| oldest.step <= state.step() + 1)
        };
        let earlier = self.states.iter().chain(&self.keyframes).filter(|state| state.step() < last);
        let start = earlier.filter(is_playable).max_by_key(|state| state.step());
        let mut excerpt =
            Excerpt::new(start.unwrap_or(&self.states[self.states.len() - 1]).clone());
        self.extend(&mut excerpt, last);
        excerpt
    }

    /// Adds the steps that follow an excerpt, up to `last`, if they are still held.
    pub(crate) fn extend(&self, excerpt: &mut Excerpt<G>, last: u64) {
        let end = excerpt.start.step() + excerpt.steps.len() as u64;
        let following = (end + 1..=last).zip(self.steps_after(end));
        let joined = following.take_while(|(step, (turn, _))| turn.step == *step);
        excerpt.steps.extend(joined.map(|(_, step)| step.clone()));
    }
}
