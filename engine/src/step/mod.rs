//! One step, as every peer runs it.

mod context;
mod corruption;
mod execute;
mod jobs;
mod kernels;
mod pool;
mod profile;
mod publisher;
mod tick_info;
mod trace;
mod workers;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use context::{CommandCtx, StageCtx, TickCtx};
pub use corruption::Corruption;
pub(crate) use execute::origin_of;
pub use jobs::{JobCtx, Jobs};
pub use kernels::Kernels;
pub use pool::Pool;
pub use profile::Span;
use publisher::Publisher;
pub use trace::Write;
use trace::{Scope, Trace};
pub use workers::Workers;

use crate::build_info::Build;
use crate::repair::Path;
use crate::{Checksum, Frame, Game, Refusal, Rejected, Snapshot, Turn};

/// A match on one peer: its state, and the threads that step it.
pub struct Simulation<G: Game> {
    game: G,
    frame: Frame<G>,
    scratch: G::Scratch,
    workers: Workers,
    corruptions: Vec<Corruption>,
    snapshots: Publisher<G>,
    /// The latest snapshot's checksum and size.
    hashed: (Checksum, usize),
    /// The step of the state that it was created with.
    first_step: u64,
}

/// The result of one step.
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
    /// The turn is for another step.
    #[error("the turn for step {given} came when step {expected} was next")]
    OutOfOrder {
        /// The step that is next.
        expected: u64,
        /// The turn's step.
        given: u64,
    },
    /// The game's code panicked.
    #[error("the simulation panicked on step {}: {message}", turn.step)]
    Panic {
        /// The turn that was running.
        turn: Turn,
        /// The panic message.
        message: String,
    },
    /// A deliberate corruption found nothing to alter.
    #[error("cannot corrupt {corruption}: {cause}")]
    Corruption {
        /// The corruption that failed.
        corruption: Corruption,
        /// The reason that the game gave.
        cause: Refusal,
    },
}

impl<G: Game> Simulation<G> {
    /// Creates a simulation that starts from `frame`.
    pub fn new(game: G, frame: Frame<G>, workers: Workers) -> Self {
        let hashed = workers.install(|| Checksum::and_bytes_of(&frame));
        let snapshots = Publisher::new(&frame);
        let (scratch, corruptions, first_step) = (G::Scratch::default(), Vec::new(), frame.step());
        Self { game, frame, scratch, workers, corruptions, snapshots, hashed, first_step }
    }

    /// Runs the next turn. After an error the match is as it was before.
    pub fn step(&mut self, turn: Turn) -> Result<Stepped<G>, StepError> {
        self.run(turn, &Trace::default())
    }

    /// Like [`step`](Self::step), but also reports, in order, which code changed the values at
    /// these paths.
    pub fn step_watching(
        &mut self,
        turn: Turn,
        paths: &[Path],
    ) -> Result<(Stepped<G>, Vec<Write>), StepError> {
        let trace = Trace::new(paths);
        Ok((self.run(turn, &trace)?, trace.finish()))
    }

    fn run(&mut self, turn: Turn, trace: &Trace<'_>) -> Result<Stepped<G>, StepError> {
        let expected = self.frame.step + 1;
        if turn.step != expected {
            return Err(StepError::OutOfOrder { expected, given: turn.step });
        }
        let workers = self.workers.clone();
        let done = catch_unwind(AssertUnwindSafe(|| workers.step(|| self.phases(&turn, trace))));
        let error = match done {
            Ok(Ok(rejected)) => {
                return Ok(Stepped {
                    turn,
                    snapshot: self.snapshot().clone(),
                    checksum: self.checksum(),
                    rejected,
                });
            }
            Ok(Err(error)) => error,
            Err(panic) => StepError::Panic { turn, message: message_of(&*panic) },
        };
        (self.frame, self.scratch) = ((**self.snapshot()).clone(), G::Scratch::default());
        Err(error)
    }

    fn phases(&mut self, turn: &Turn, trace: &Trace<'_>) -> Result<Vec<Rejected>, StepError> {
        let Self { game, frame, scratch, workers, corruptions, snapshots, hashed, first_step: _ } =
            self;
        frame.step = turn.step;
        let rejected = workers.timed("commands", || execute::turn(game, frame, turn, trace));
        if !frame.paused {
            trace.writing("the tick", Scope::Frame, frame, |frame| {
                context::tick(game, frame, scratch, workers, trace)
            });
        }
        corruption::apply_due(corruptions, game, frame)?;
        *hashed = workers.timed("checksum", || Checksum::and_bytes_of(frame));
        workers.timed("publish", || snapshots.publish(frame));
        Ok(rejected)
    }

    /// Replaces the current state, for example after a repair.
    pub fn replace(&mut self, frame: Frame<G>) {
        self.hashed = self.workers.install(|| Checksum::and_bytes_of(&frame));
        self.snapshots = Publisher::new(&frame);
        // Reset the scratch too, so that nothing from a faulty tick survives the repair.
        (self.frame, self.scratch) = (frame, G::Scratch::default());
    }

    /// Calls the game's methods that only a host calls before it runs this turn, and discards their
    /// results. A hunt uses this to find one that affects the simulation in some other way.
    pub fn dry_admit(&self, turn: &Turn) {
        drop(self.game.remember(&self.frame.world));
        execute::dry_admit(&self.game, &self.frame, turn);
    }

    /// Describes this build, and how it runs the match, for a report.
    pub fn build(&self) -> Build {
        let build = Build::current(self.workers.threads(), self.game.mods(&self.frame.world));
        Build { first_step: Some(self.first_step), ..build.with_kernels(self.workers.kernels()) }
    }

    /// Schedules a deliberate state corruption, to test desync detection.
    pub fn corrupt(&mut self, corruption: Corruption) {
        self.corruptions.push(corruption);
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The threads that step it.
    pub fn workers(&self) -> &Workers {
        &self.workers
    }

    /// The state after the last step.
    pub fn snapshot(&self) -> &Snapshot<G> {
        &self.snapshots.latest
    }

    /// The checksum of the latest state, which is the root of its [`HashTree`](crate::HashTree).
    pub fn checksum(&self) -> Checksum {
        self.hashed.0
    }

    /// The number of bytes hashed for the latest checksum, which is about the size of the state.
    pub fn bytes(&self) -> usize {
        self.hashed.1
    }

    /// Who has won, if anyone has.
    pub fn winner(&self) -> Option<String> {
        self.game.winner(&self.frame.world)
    }
}

fn message_of(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    text.unwrap_or("it gave no message").to_owned()
}
