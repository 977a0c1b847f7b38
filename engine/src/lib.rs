//! A deterministic, multithreaded lockstep simulation engine.
//!
//! A game implements [`Game`]: its world is [`State`], and changes only through commands and
//! ticks. The engine does the rest:
//!
//! - a [`Simulation`] runs one [`Turn`] a step on a thread pool, hashes all state into a
//!   [`HashTree`], and publishes a [`Snapshot`];
//! - an [`Authority`] adds what only the host does: it runs [`Planner`]s, grants keys and seals
//!   turns;
//! - [`repair`] finds and fixes the differences between two states;
//! - [`view`] shows a match to a peer that runs no simulation;
//! - [`files`] holds saves, replays and reports.
//!
//! The engine knows nothing of ships, planets or sockets. `examples/orchard` in the repository
//! is a whole game in one file.

// Lets the derives name this crate from inside it.
extern crate self as phalanx_engine;

pub mod codec;
pub mod files;
pub mod math;
pub mod repair;
pub mod state;
pub mod table;
pub mod view;

mod build_info;
mod command;
mod critical_path;
mod frame;
mod game;
mod host;
mod key;
mod key_set;
mod lookout;
mod player;
mod refusal;
mod rewind;
mod rng;
mod sim_thread;
mod spare;
mod step;
mod view_data;

pub use command::{GameCommand, Issuer, MAX_COMMAND_BYTES, Rejected, Speed, Turn, TurnCommand};
pub use frame::{Frame, HORIZON, Snapshot};
pub use game::{Admitted, Game, Origin};
pub use host::{
    Authority, Cadence, HostState, Memory, Pace, PlanCtx, Planner, PlannerReport, Planners, Sealed,
};
pub use key::{Grant, Key, KeyKind, KeyRange};
pub use key_set::KeySet;
pub use lookout::Lookout;
pub use phalanx_derive::{Row, State};
pub use player::{Occupant, Person, Player, PlayerId};
pub use refusal::{Refusal, RefusalKind};
pub use rewind::Rewind;
pub use rng::{HostRng, SimRng};
pub use sim_thread::{SimLink, SimThread, StepClock};
pub use state::{Checksum, HashTree, State};
pub use step::{
    CommandCtx, Corruption, JobCtx, Jobs, Kernels, Pool, Simulation, Span, StageCtx, StepError,
    Stepped, TickCtx, Workers, Write,
};
