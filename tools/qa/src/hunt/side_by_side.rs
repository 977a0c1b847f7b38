//! Running one match under several stresses at once, in this process.

use phalanx_engine::{Frame, Game, Snapshot, Turn};

use super::Stress;
use super::stress::Variant;
use super::trial::Sample;

/// One simulation of the match for each stress.
pub(super) struct SideBySide<'a, G: Game> {
    variants: Vec<Variant<'a, G>>,
}

/// The results of one step under every stress.
pub(super) struct Round<G: Game> {
    /// The plain run's state before the step.
    pub(super) before: Snapshot<G>,
    /// The results of the variants that finished the step, in the order of the stresses.
    pub(super) results: Vec<(Stress, Sample<G>)>,
    /// The stresses that failed to finish the step, each with its error message.
    pub(super) panics: Vec<(Stress, String)>,
}

impl<'a, G: Game> SideBySide<'a, G> {
    /// The first of the `stresses` is the plain run.
    pub(super) fn new(stresses: &[Stress], new_game: &'a dyn Fn() -> G, start: &Frame<G>) -> Self {
        let variants = stresses.iter().map(|&stress| Variant::new(stress, new_game, start.clone()));
        Self { variants: variants.collect() }
    }

    /// Runs a turn in every variant. They run one after another, so that any state which they
    /// wrongly share gives the same result on every hunt. A variant that diverges goes on from the
    /// plain run's state, so that it can still expose another bug.
    pub(super) fn step(&mut self, turn: &Turn) -> Round<G> {
        let before = self.variants[0].simulation.snapshot().clone();
        let mut round = Round { before, results: Vec::new(), panics: Vec::new() };
        for variant in &mut self.variants {
            match variant.step(turn, &[]) {
                Ok(writes) => {
                    round.results.push((variant.stress, Sample::of(&variant.simulation, writes)))
                }
                Err(message) => round.panics.push((variant.stress, message)),
            }
            let checksum = variant.simulation.checksum();
            if let Some(plain) = round.plain().filter(|plain| plain.checksum != checksum) {
                variant.simulation.replace((*plain.state).clone());
            }
        }
        round
    }
}

impl<G: Game> Round<G> {
    /// Returns the plain run's result, if no variant panicked.
    pub(super) fn plain(&self) -> Option<&Sample<G>> {
        self.results.first().filter(|_| self.panics.is_empty()).map(|(_, plain)| plain)
    }
}
