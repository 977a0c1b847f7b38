//! Running one match in several ways, side by side.

use std::fmt;

use phalanx_engine::repair::Path;
use phalanx_engine::{
    Checksum, Frame, Game, Simulation, Snapshot, State, StepError, Turn, Workers, Write,
};

/// The limit on a thread count. Counts come from files, so they may be too large to start.
const MAX_THREADS: usize = 256;
/// The most thread counts that are tried in addition to the default ones.
const MAX_EXTRA_COUNTS: usize = 4;

/// A way to run a step that must not change its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stress {
    /// On this many threads.
    Threads(usize),
    /// On this many threads, with parallel work started in a random order.
    Shuffled(usize),
    /// From a state that has been encoded and decoded, with a fresh game and fresh scratch data.
    Reloaded,
    /// Twice, with a rollback between, as after a repair.
    RolledBack,
}

impl Stress {
    /// The run that the others are compared with.
    pub(super) const PLAIN: Self = Self::Threads(1);

    /// Every stress, with the plain run first.
    pub(super) fn all(more_threads: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut all = vec![Self::PLAIN, Self::Threads(2), Self::Threads(5)];
        let most = all.len() + MAX_EXTRA_COUNTS;
        for stress in more_threads.map(|threads| Self::Threads(threads.clamp(1, MAX_THREADS))) {
            if all.len() < most && !all.contains(&stress) {
                all.push(stress);
            }
        }
        // On one thread a shuffle is the same on every hunt; on several, tasks also overlap.
        all.extend([Self::Shuffled(1), Self::Shuffled(3), Self::Reloaded, Self::RolledBack]);
        all
    }

    fn workers(self) -> Workers {
        match self {
            Self::Threads(threads) => Workers::new(threads),
            Self::Shuffled(threads) => Workers::new(threads).shuffled((threads as u64) << 32),
            Self::Reloaded | Self::RolledBack => Workers::new(1),
        }
    }
}

impl fmt::Display for Stress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Threads(1) => f.write_str("1 thread"),
            Self::Threads(threads) => write!(f, "{threads} threads"),
            Self::Shuffled(threads) => write!(f, "shuffled jobs on {}", Self::Threads(*threads)),
            Self::Reloaded => f.write_str("save, reload and rebuilt caches"),
            Self::RolledBack => f.write_str("a rollback"),
        }
    }
}

/// A simulation of the match under one stress.
pub(super) struct Variant<'a, G: Game> {
    stress: Stress,
    new_game: &'a dyn Fn() -> G,
    workers: Workers,
    pub(super) simulation: Simulation<G>,
}

impl<'a, G: Game> Variant<'a, G> {
    pub(super) fn new(stress: Stress, new_game: &'a dyn Fn() -> G, start: Frame<G>) -> Self {
        let workers = stress.workers();
        let simulation = Simulation::new(new_game(), start, workers.clone());
        Self { stress, new_game, workers, simulation }
    }

    /// Runs a turn. Returns the writes to the `watched` paths, or the reason that the step failed.
    pub(super) fn step(&mut self, turn: &Turn, watched: &[Path]) -> Result<Vec<Write>, String> {
        let before = self.simulation.snapshot().clone();
        match self.stress {
            Stress::Reloaded => {
                let game = (self.new_game)();
                let frame = Frame::from_bytes(&before.to_bytes())
                    .map_err(Into::into)
                    .and_then(|frame: Frame<G>| frame.validate(&game).map(|()| frame))
                    .map_err(|cause| format!("the state before it cannot be reloaded: {cause}"))?;
                self.simulation = Simulation::new(game, frame, self.workers.clone());
            }
            Stress::RolledBack => {
                self.simulation.step(turn.clone()).map_err(message_of)?;
                self.simulation.replace((*before).clone());
            }
            Stress::Threads(_) | Stress::Shuffled(_) => {}
        }
        Ok(self.simulation.step_watching(turn.clone(), watched).map_err(message_of)?.1)
    }
}

fn message_of(error: StepError) -> String {
    match error {
        StepError::Panic { message, .. } => message,
        other => other.to_string(),
    }
}

/// Runs one simulation of the match for each stress.
pub(super) struct StressRunner<'a, G: Game> {
    from: u64,
    variants: Vec<Variant<'a, G>>,
}

/// The results of one step under every stress.
pub(super) struct Round<G: Game> {
    /// The keyframe that the run started from.
    pub(super) from: u64,
    pub(super) turn: Turn,
    /// The plain run's state before the step.
    pub(super) before: Snapshot<G>,
    /// The results of the variants that finished the step, in the order of the stresses.
    pub(super) results: Vec<VariantResult<G>>,
    /// The stresses that failed to finish the step, each with its error message.
    pub(super) panics: Vec<(Stress, String)>,
}

pub(super) struct VariantResult<G: Game> {
    pub(super) stress: Stress,
    pub(super) checksum: Checksum,
    pub(super) state: Snapshot<G>,
}

impl<'a, G: Game> StressRunner<'a, G> {
    pub(super) fn new(stresses: &[Stress], new_game: &'a dyn Fn() -> G, start: &Frame<G>) -> Self {
        let variants = stresses.iter().map(|&stress| Variant::new(stress, new_game, start.clone()));
        Self { from: start.step(), variants: variants.collect() }
    }

    /// Runs a turn in every variant. They run one after another, so that any state which they
    /// wrongly share gives the same result on every hunt.
    pub(super) fn step(&mut self, turn: Turn) -> Round<G> {
        let before = self.variants[0].simulation.snapshot().clone();
        let (mut results, mut panics) = (Vec::new(), Vec::new());
        for variant in &mut self.variants {
            match variant.step(&turn, &[]) {
                Ok(_) => results.push(VariantResult {
                    stress: variant.stress,
                    checksum: variant.simulation.checksum(),
                    state: variant.simulation.snapshot().clone(),
                }),
                Err(message) => panics.push((variant.stress, message)),
            }
        }
        Round { from: self.from, turn, before, results, panics }
    }
}

impl<G: Game> Round<G> {
    /// Returns the plain run's result, if no variant panicked.
    pub(super) fn plain(&self) -> Option<&VariantResult<G>> {
        self.results.first().filter(|_| self.panics.is_empty())
    }

    /// Returns the results whose checksum differs from `checksum`.
    pub(super) fn other_than(&self, checksum: Checksum) -> impl Iterator<Item = &VariantResult<G>> {
        self.results.iter().filter(move |result| result.checksum != checksum)
    }

    /// Returns the checksum, if every variant finished the step with the same one.
    pub(super) fn agreed(&self) -> Option<Checksum> {
        let checksum = self.plain()?.checksum;
        self.other_than(checksum).next().is_none().then_some(checksum)
    }
}
