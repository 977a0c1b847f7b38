//! The conditions that a hunt varies, none of which may change a step's result.

use std::fmt;

use phalanx_engine::repair::Path;
use phalanx_engine::{Frame, Game, Kernels, Simulation, State, StepError, Turn, Workers, Write};
use serde::{Deserialize, Serialize};

/// The limit on a thread count. Counts come from files, so they may be too large to start.
const MAX_THREADS: usize = 256;
/// The most thread counts that are tried in addition to the default ones.
const MAX_EXTRA_COUNTS: usize = 4;

/// A way to run a step that must not change its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stress {
    /// On this many threads.
    Threads(usize),
    /// On this many threads, with parallel work started in a random order.
    Shuffled(usize),
    /// With no wider vector instructions than these.
    Kernels(Kernels),
    /// From a state that has been encoded and decoded, with a fresh game and fresh scratch data.
    Reloaded,
    /// Reloaded, and also on threads that have run no earlier step.
    NewThreads,
    /// In a process that has run no earlier step, as on a peer that has just joined.
    ColdStart,
    /// After the steps before it, and then a pause.
    Paused,
    /// Twice, with a rollback between, as after a repair.
    RolledBack,
    /// Many times over, with nothing changed.
    Repeated,
    /// In another process.
    NewProcess,
    /// In a process with another time zone, language, working folder and environment.
    Environment,
    /// In a process whose clock is months ahead, and runs a thousand times as fast.
    Clock,
    /// In a process that also runs the code that only a host runs, such as the planners.
    Hosting,
    /// In a fresh process with both another environment and another clock.
    Elsewhere,
}

impl Stress {
    /// The run that the others are compared with.
    pub(super) const PLAIN: Self = Self::Threads(1);

    /// The stresses that change how the workers run a step, with the plain run first.
    pub(super) fn of_workers(more_threads: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut counts = vec![2, 5];
        for threads in more_threads.map(|threads| threads.min(MAX_THREADS)) {
            if threads > 1 && counts.len() < 2 + MAX_EXTRA_COUNTS && !counts.contains(&threads) {
                counts.push(threads);
            }
        }
        // On one thread a shuffle is the same on every hunt; on several, tasks also overlap.
        let mut all = vec![Self::PLAIN, Self::Shuffled(1)];
        all.extend(counts.into_iter().map(Self::Threads));
        all.push(Self::Shuffled(3));
        all.extend(Kernels::all().filter(|&it| it != Kernels::default()).map(Self::Kernels));
        all
    }

    /// Whether it applies `other`, which is one of the stresses on a whole process.
    pub(super) fn includes(self, other: Self) -> bool {
        self == other || self == Self::Elsewhere
    }

    /// Whether the order of tasks varies from run to run, so that a race shows only now and then.
    pub(super) fn is_racy(self) -> bool {
        matches!(self, Self::Threads(2..) | Self::Shuffled(_))
    }

    /// How many times one trial repeats a step under it.
    pub(super) fn repeats(self) -> u32 {
        if self.is_racy() { 10 } else { 1 }
    }

    fn workers(self) -> Workers {
        match self {
            Self::Threads(threads) => Workers::new(threads),
            Self::Shuffled(threads) => Workers::new(threads).shuffled((threads as u64) << 32),
            Self::Kernels(kernels) => Workers::new(1).with_kernels(kernels),
            _ => Workers::new(1),
        }
    }
}

impl fmt::Display for Stress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Threads(1) => f.write_str("1 thread"),
            Self::Threads(threads) => write!(f, "{threads} threads"),
            Self::Shuffled(threads) => write!(f, "shuffled jobs on {}", Self::Threads(*threads)),
            Self::Kernels(kernels) => write!(f, "{kernels} kernels"),
            Self::Reloaded => f.write_str("save, reload and rebuilt caches"),
            Self::NewThreads => f.write_str("new threads"),
            Self::ColdStart => f.write_str("a cold start"),
            Self::Paused => f.write_str("a pause after the steps before it"),
            Self::RolledBack => f.write_str("a rollback"),
            Self::Repeated => f.write_str("nothing changed"),
            Self::NewProcess => f.write_str("a fresh process"),
            Self::Environment => f.write_str("another environment"),
            Self::Clock => f.write_str("another clock"),
            Self::Hosting => f.write_str("the code that only a host runs"),
            Self::Elsewhere => f.write_str("a fresh process with another environment and clock"),
        }
    }
}

/// A simulation of the match under one stress. Only the stresses that a process can put on itself
/// have an effect here.
pub(super) struct Variant<'a, G: Game> {
    pub(super) stress: Stress,
    new_game: &'a dyn Fn() -> G,
    pub(super) simulation: Simulation<G>,
}

impl<'a, G: Game> Variant<'a, G> {
    pub(super) fn new(stress: Stress, new_game: &'a dyn Fn() -> G, start: Frame<G>) -> Self {
        Self { stress, new_game, simulation: Simulation::new(new_game(), start, stress.workers()) }
    }

    /// Runs a turn. Returns the writes to the `watched` paths, or the reason that the step failed.
    pub(super) fn step(&mut self, turn: &Turn, watched: &[Path]) -> Result<Vec<Write>, String> {
        match self.stress {
            Stress::Reloaded => self.reload(self.simulation.workers().clone())?,
            Stress::NewThreads => self.reload(self.stress.workers())?,
            Stress::RolledBack => {
                let before = self.simulation.snapshot().clone();
                self.simulation.step(turn.clone()).map_err(message_of)?;
                self.simulation.replace((*before).clone());
            }
            _ => {}
        }
        Ok(self.simulation.step_watching(turn.clone(), watched).map_err(message_of)?.1)
    }

    fn reload(&mut self, workers: Workers) -> Result<(), String> {
        let game = (self.new_game)();
        let frame = Frame::from_bytes(&self.simulation.snapshot().to_bytes())
            .map_err(Into::into)
            .and_then(|frame: Frame<G>| frame.validate(&game).map(|()| frame))
            .map_err(|cause| format!("the state before it cannot be reloaded: {cause}"))?;
        self.simulation = Simulation::new(game, frame, workers);
        Ok(())
    }
}

fn message_of(error: StepError) -> String {
    match error {
        StepError::Panic { message, .. } => message,
        other => other.to_string(),
    }
}
