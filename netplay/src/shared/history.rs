//! A peer's recent states, turns and checksums, kept for repairs and desync reports.

use std::collections::VecDeque;

use phalanx_engine::files::Excerpt;
use phalanx_engine::{Checksum, Game, Simulation, Snapshot, Stepped, Turn};

use super::ChecksumLog;

/// How many horizons of turns are kept: 256 steps at normal speed, which outlasts any silence
/// that a link survives.
const HORIZONS: u64 = 64;
/// The memory limit for the recent states, counted as if they shared no data.
const STATE_BUDGET_BYTES: usize = 192 << 20;
const MAX_STATES: usize = 512;

#[derive(Clone)]
pub(crate) struct History<G: Game> {
    /// It goes back much further than the rest, so that a client which takes over can still correct
    /// the recording of another that has long been desynced.
    pub(crate) checksums: ChecksumLog,
    steps: VecDeque<(Turn, Checksum)>,
    /// The most recent states, one for each step.
    states: VecDeque<Snapshot<G>>,
    /// Older states at wider intervals, so that a report can start from a state that was agreed.
    keyframes: VecDeque<Snapshot<G>>,
}

impl<G: Game> History<G> {
    /// Starts from a simulation's present state.
    pub(crate) fn new(simulation: &Simulation<G>) -> Self {
        let start = simulation.snapshot().clone();
        let checksums = ChecksumLog::new(start.step(), simulation.checksum());
        let states = VecDeque::from([start]);
        Self { checksums, steps: VecDeque::new(), keyframes: states.clone(), states }
    }

    /// Adds the next step, whose state is about `bytes` large.
    pub(crate) fn push(&mut self, stepped: &Stepped<G>, bytes: usize) {
        let (step, span) = (stepped.turn.step, HORIZONS * stepped.snapshot.horizon());
        self.checksums.push(stepped.checksum);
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
    pub(crate) fn keyframe_at_or_before(&self, step: u64) -> Option<&Snapshot<G>> {
        self.keyframes.iter().rfind(|keyframe| keyframe.step() <= step)
    }

    /// Forgets all that came after this state.
    pub(crate) fn rewind(&mut self, to: Snapshot<G>) {
        self.checksums.rewrite(to.step(), &[]);
        self.steps.retain(|(turn, _)| turn.step <= to.step());
        self.keyframes.retain(|keyframe| keyframe.step() <= to.step());
        self.states.retain(|state| state.step() < to.step());
        self.states.push_back(to);
    }

    /// The oldest step whose turn is held.
    pub(crate) fn first_turn(&self) -> Option<u64> {
        self.steps.front().map(|(turn, _)| turn.step)
    }

    /// Returns an excerpt that runs up to `last`, from the oldest state that it can be played
    /// from, because data that is hidden outside the state needs time to go stale. It also has the
    /// state before `last`. If no earlier state is held, it has only the latest state.
    pub(crate) fn lead_up_to(&self, last: u64) -> Excerpt<G> {
        let is_playable =
            |it: &&Snapshot<G>| self.first_turn().is_some_and(|at| at <= it.step() + 1);
        let before = self.state_before(last).filter(is_playable);
        let oldest = self.keyframes.iter().find(is_playable).filter(|it| it.step() < last);
        let start = oldest.or(before).or(self.states.back()).expect("the latest state is held");
        let mut excerpt = Excerpt::new(start.clone());
        self.extend(&mut excerpt, last);
        excerpt.keyframes.extend(before.filter(|it| it.step() > start.step()).cloned());
        excerpt
    }

    /// Adds the steps that follow an excerpt, up to `last`, if they are still held.
    pub(crate) fn extend(&self, excerpt: &mut Excerpt<G>, last: u64) {
        let end = excerpt.start.step() + excerpt.steps.len() as u64;
        let later = self.steps.iter().filter(|(turn, _)| turn.step > end);
        let joined = (end + 1..=last).zip(later).take_while(|(step, (turn, _))| turn.step == *step);
        excerpt.steps.extend(joined.map(|(_, step)| step.clone()));
    }
}
