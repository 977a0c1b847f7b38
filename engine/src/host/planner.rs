//! Planners: slow decision-making code that runs outside the simulation and acts through commands.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Frame, Game, GameCommand, HostRng, Snapshot};

/// Code that reads a snapshot and issues commands. It runs on one machine only, so it may take
/// its time and need not be deterministic. A bot is a planner with a seat.
///
/// A headless run is repeatable if a cycle depends on nothing but its context and its memory.
pub trait Planner<G: Game>: Send + 'static {
    /// The planner's unique name, which identifies its thread, its random stream and its saved
    /// memory.
    fn name(&self) -> String;

    /// When its cycles start.
    fn cadence(&self) -> Cadence;

    /// The average number of bytes of commands that the planner may issue per second.
    fn bytes_per_second(&self) -> u32 {
        4096
    }

    /// Runs one planning cycle. If it panics, its commands and its changes to `memory` are
    /// discarded.
    fn plan(&self, cx: &mut PlanCtx<G>, memory: &mut Memory);
}

impl<G: Game> dyn Planner<G> {
    /// Runs one cycle with an empty memory, and discards its commands. A hunt uses this to find a
    /// planner that affects the simulation in some other way.
    pub fn dry_run(&self, snapshot: Snapshot<G>) {
        let mut cx = PlanCtx::new(snapshot, &self.name(), self.bytes_per_second().into());
        self.plan(&mut cx, &mut Memory::default());
    }
}

/// When a planner's next cycle starts. A cycle never starts before the commands of the previous one
/// have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cadence {
    /// As soon as there is a new step to look at, also while the game is paused.
    Continuous,
    /// One input delay after the last cycle ended, and only while the game is not paused.
    Intermittent,
}

/// The context of one planning cycle.
pub struct PlanCtx<G: Game> {
    snapshot: Snapshot<G>,
    rng: HostRng,
    pub(super) credit: i64,
    pub(super) commands: Vec<GameCommand>,
}

impl<G: Game> PlanCtx<G> {
    pub(super) fn new(snapshot: Snapshot<G>, name: &str, credit: i64) -> Self {
        let rng = HostRng::new(snapshot.seed(), snapshot.step(), name);
        Self { snapshot, rng, credit, commands: Vec::new() }
    }

    /// The step that this cycle looks at.
    pub fn frame(&self) -> &Frame<G> {
        &self.snapshot
    }

    /// The same state as a snapshot, which can be held while issuing commands.
    pub fn snapshot(&self) -> Snapshot<G> {
        self.snapshot.clone()
    }

    /// A random stream that the simulation never sees.
    pub fn host_rng(&mut self) -> &mut HostRng {
        &mut self.rng
    }

    /// How many bytes of the budget are left.
    pub fn budget(&self) -> usize {
        self.credit.max(0) as usize
    }

    /// Issues a command, unless the budget is spent, and says whether it did. One command may
    /// overdraw the budget; later cycles then pay it back.
    pub fn issue(&mut self, command: &G::Command) -> bool {
        if self.credit <= 0 {
            return false;
        }
        let command = GameCommand::play(command);
        self.credit -= command.size() as i64;
        self.commands.push(command);
        true
    }
}

/// What a planner keeps from cycle to cycle. It is saved, but never synced or hashed.
///
/// The memory is stored encoded, with field names. Every cycle therefore starts exactly as it would
/// after a reload, and a later release can add a field with `#[serde(default)]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
pub struct Memory(#[serde(with = "serde_bytes")] Vec<u8>);

impl Memory {
    /// Decodes the memory as a `T`, passes it to `work`, and stores the result. If the memory does
    /// not hold a `T`, `work` gets the default value.
    ///
    /// # Panics
    /// If `T`'s `Serialize` fails.
    pub fn with<T, R>(&mut self, work: impl FnOnce(&mut T) -> R) -> R
    where
        T: Serialize + DeserializeOwned + Default,
    {
        let mut value = self.read();
        let result = work(&mut value);
        self.0.clear();
        ciborium::into_writer(&value, &mut self.0).expect("a planner's memory encodes");
        result
    }

    /// Decodes the memory as a `T`, if it is one.
    pub fn peek<T: DeserializeOwned>(&self) -> Option<T> {
        ciborium::from_reader(&self.0[..]).ok()
    }

    fn read<T: DeserializeOwned + Default>(&self) -> T {
        if self.0.is_empty() {
            return T::default();
        }
        ciborium::from_reader(&self.0[..]).unwrap_or_else(|error| {
            tracing::warn!("a planner cannot read its saved memory, and starts afresh: {error}");
            T::default()
        })
    }
}
