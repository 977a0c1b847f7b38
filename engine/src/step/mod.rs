//! One step, as every peer runs it.

mod context;
mod corruption;
mod execute;
mod jobs;
mod pool;
mod workers;

use std::sync::Arc;

pub use context::{CommandCtx, StageCtx, TickCtx};
pub use corruption::Corruption;
pub(crate) use execute::origin_of;
pub use jobs::{JobCtx, Jobs};
pub use pool::Pool;
pub use workers::Workers;

use crate::{Checksum, Frame, Game, HashTree, Refusal, Rejected, Snapshot, Turn};

/// A match on one peer: its state, and the threads that step it.
pub struct Simulation<G: Game> {
    game: G,
    frame: Frame<G>,
    scratch: G::Scratch,
    workers: Workers,
    corruptions: Vec<Corruption>,
    snapshot: Snapshot<G>,
    tree: HashTree,
}

/// What a step gave.
#[non_exhaustive]
pub struct Stepped<G: Game> {
    /// The turn that ran.
    pub turn: Turn,
    /// The state after it.
    pub snapshot: Snapshot<G>,
    /// The hash of that state.
    pub checksum: Checksum,
    /// The turn's commands that were refused.
    pub rejected: Vec<Rejected>,
}

/// Why a step did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    /// The turn is for another step. Nothing has changed.
    #[error("the turn for step {given} came when step {expected} was next")]
    OutOfOrder {
        /// The step that is next.
        expected: u64,
        /// The turn's step.
        given: u64,
    },
    /// A planted fault found nothing to alter.
    #[error("cannot corrupt {corruption}: {cause}")]
    Corruption {
        /// The fault.
        corruption: Corruption,
        /// What the game said.
        cause: Refusal,
    },
}

impl<G: Game> Simulation<G> {
    /// Takes up a match at `frame`.
    pub fn new(game: G, frame: Frame<G>, workers: Workers) -> Self {
        let tree = workers.install(|| HashTree::of(&frame));
        let snapshot = Arc::new(frame.clone());
        let scratch = G::Scratch::default();
        Self { game, frame, scratch, workers, corruptions: Vec::new(), snapshot, tree }
    }

    /// Runs the next turn.
    pub fn step(&mut self, turn: Turn) -> Result<Stepped<G>, StepError> {
        let expected = self.frame.step + 1;
        if turn.step != expected {
            return Err(StepError::OutOfOrder { expected, given: turn.step });
        }
        let Self { game, frame, scratch, workers, corruptions, snapshot, tree } = self;
        let workers = &*workers;
        workers.install(|| {
            frame.step = turn.step;
            let rejected = workers.timed("commands", || execute::turn(game, frame, &turn));
            if !frame.paused {
                context::tick(game, frame, scratch, workers);
            }
            corruptions.iter().try_for_each(|corruption| corruption.apply(game, frame))?;
            *tree = workers.timed("checksum", || HashTree::of(frame));
            workers.timed("publish", || *snapshot = Arc::new(frame.clone()));
            Ok(Stepped { turn, snapshot: snapshot.clone(), checksum: tree.root(), rejected })
        })
    }

    /// Plants a fault in steps to come.
    pub fn corrupt(&mut self, corruption: Corruption) {
        self.corruptions.push(corruption);
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The state after the last step.
    pub fn snapshot(&self) -> &Snapshot<G> {
        &self.snapshot
    }

    /// The hashes of that state.
    pub fn tree(&self) -> &HashTree {
        &self.tree
    }

    /// The root of [`tree`](Self::tree).
    pub fn checksum(&self) -> Checksum {
        self.tree.root()
    }

    /// Who has won, if anyone has.
    pub fn winner(&self) -> Option<String> {
        self.game.winner(&self.frame.world)
    }
}
