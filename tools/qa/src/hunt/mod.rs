//! Finds the cause of a desync or a panic from a report or a replay.
//!
//! A [`Hunt`] takes the steps that a file notes as faulty, and searches for more by re-simulating
//! it under several kinds of [`Stress`]. It then experiments on each such step, to find what the
//! result depends on, which field differs first, and what wrote that field.
//!
//! ```no_run
//! # fn hunt<G: phalanx_engine::Game>(new_game: fn() -> G) -> Result<(), phalanx_engine::files::FileError> {
//! use phalanx_qa::hunt::Hunt;
//!
//! let result = Hunt::new(new_game).file("match.replay".as_ref(), |_| {})?;
//! for finding in &result.findings {
//!     println!("{finding}");
//! }
//! # Ok(())
//! # }
//! ```

mod analysis;
mod dependence;
mod experiment;
mod file;
mod finding;
mod groups;
mod junit;
mod minimise;
mod open_replay;
mod page;
mod pair;
mod place;
mod process;
mod search;
mod shapes;
mod shrink;
mod side_by_side;
mod stress;
mod trial;
mod wording;
mod writers;

use std::process::Command;

use phalanx_engine::repair::Path;
use phalanx_engine::{Frame, Game};

pub use dependence::{Dependence, Evidence};
pub use file::{FileResult, Progress, Retried};
pub use finding::{Fields, Finding, Kind, RecordedRun, Verdict};
pub use groups::{Group, groups};
pub use junit::Junit;
pub use minimise::ShortReplay;
pub use page::{PAGE_START, page};
pub use place::{Dot, Map, Place};
pub(crate) use process::play_elsewhere;
pub use process::run_trial;
pub use shrink::Shrunk;
pub use stress::Stress;

/// A configured search for the causes of desyncs and panics in one game's files.
pub struct Hunt<'a, G: Game> {
    new_game: Box<dyn Fn() -> G + 'a>,
    locate: Box<Locate<'a, G>>,
    new_process: Option<Box<dyn Fn() -> Command + 'a>>,
    threads: Vec<usize>,
    rerun: bool,
}

type Locate<'a, G> = dyn Fn(&Frame<G>, &Path) -> Place + 'a;

impl<'a, G: Game> Hunt<'a, G> {
    /// Creates a hunt for the game that `new_game` builds. Each call of `new_game` must return a
    /// value that shares nothing with earlier ones, because the hunt uses it to rebuild caches.
    pub fn new(new_game: impl Fn() -> G + 'a) -> Self {
        Self {
            new_game: Box::new(new_game),
            locate: Box::new(|_, _| Place::default()),
            new_process: None,
            threads: Vec::new(),
            rerun: false,
        }
    }

    /// Runs each trial of an experiment in a process of its own. `command` must start a program
    /// that calls [`run_trial`] with the folder that the hunt adds as its last argument.
    ///
    /// Without this, a hunt cannot find what depends on the process, the environment or a static.
    #[must_use]
    pub fn processes(mut self, command: impl Fn() -> Command + 'a) -> Self {
        self.new_process = Some(Box::new(command));
        self
    }

    fn has_processes(&self) -> bool {
        self.new_process.is_some()
    }

    /// Also tries this many threads.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads.push(threads);
        self
    }

    /// Ignores what was recorded, and only compares the stresses and looks for a panic, to
    /// confirm a fix. A file with older rules is always hunted this way.
    #[must_use]
    pub fn rerun(mut self, rerun: bool) -> Self {
        self.rerun = rerun;
        self
    }

    /// Sets a function that describes the entity at a state path, and where it is in the game
    /// world.
    #[must_use]
    pub fn places(mut self, locate: impl Fn(&Frame<G>, &Path) -> Place + 'a) -> Self {
        self.locate = Box::new(locate);
        self
    }
}
