//! Finds the cause of a desync or a panic from a report or a replay.
//!
//! A [`Hunt`] re-simulates a file under several kinds of [`Stress`], side by side. On the first
//! step where the runs diverge from each other or from the recording, it finds the fields that
//! differ, and runs the step again to see what wrote them.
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
mod file;
mod finding;
mod minimise;
mod open_replay;
mod page;
mod pair;
mod place;
mod stress;
mod wording;

use phalanx_engine::repair::Path;
use phalanx_engine::{Frame, Game};

pub use file::{FileResult, Progress};
pub use finding::{Fields, Finding, Kind, RecordedRun, Verdict};
pub use minimise::ShortReplay;
pub use page::{PAGE_START, page};
pub use place::{Dot, Map, Place};
pub use stress::Stress;

/// A configured search for the causes of desyncs and panics in one game's files.
pub struct Hunt<'a, G: Game> {
    new_game: Box<dyn Fn() -> G + 'a>,
    locate: Box<Locate<'a, G>>,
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
            threads: Vec::new(),
            rerun: false,
        }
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
