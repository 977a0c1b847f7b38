//! The arguments of a match. The doc comments on their fields are the `--help` text. The window
//! fills in the same structs, so each default is stated once.

mod choices;
mod live;

use std::ffi::OsStr;
use std::path::PathBuf;

pub use choices::Choices;
pub(crate) use choices::{add_game_options, is_game_option, takes_path};
use clap::{Args, FromArgMatches};
pub use live::{HostArgs, JoinArgs, PeerArgs, PlayArgs};
pub(crate) use live::{SearchArgs, speed};
use phalanx_engine::{Corruption, Kernels, Workers};

use crate::program;

/// The arguments that every subcommand that plays a match takes.
#[derive(Args, Default)]
pub struct MatchArgs {
    /// Let the built-in bot play this seat (in `run`, the first)
    #[arg(long)]
    pub bot: bool,
    /// Corrupt this peer's state to cause a desync, once (WHAT@50) or from then on (WHAT@50..)
    #[arg(long, value_name = "WHAT@STEP")]
    pub corrupt: Vec<Corruption>,
    /// Where to write reports of desyncs and panics [default: in the data folder]
    #[arg(long, value_name = "DIR")]
    pub reports: Option<PathBuf>,
    /// Record a replay here [default: a live match is recorded in the data folder]
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Write a save at the end
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// The arguments for threads and output.
    #[command(flatten)]
    pub common: CommonArgs,
}

/// The arguments for threads and output, which most subcommands take.
#[derive(Args, Clone, Default)]
pub struct CommonArgs {
    /// Threads for the simulation [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Start parallel work in a random order, to test determinism
    #[arg(long, value_name = "SEED", num_args = 0..=1, require_equals = true,
        default_missing_value = "1")]
    shuffle: Option<u64>,
    /// The widest vector instructions to use: plain, baseline, avx2 or widest
    #[arg(long, value_name = "SET", default_value_t)]
    pub(crate) kernels: Kernels,
    /// Open no window
    #[arg(long, env = program::variable("HEADLESS"),
        value_parser = clap::builder::FalseyValueParser::new())]
    pub headless: bool,
    /// End standard output with one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Whether the match is shown in the window.
    #[arg(skip)]
    pub(crate) has_window: bool,
}

impl CommonArgs {
    /// Returns how many threads the simulation uses.
    pub(crate) fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(cores, usize::from)
    }

    /// Starts the simulation's worker threads as these arguments ask.
    pub fn workers(&self) -> Workers {
        let workers = Workers::new(self.threads()).with_kernels(self.kernels);
        let workers = if self.has_window { workers.profiled() } else { workers };
        match self.shuffle {
            Some(seed) => workers.shuffled(seed),
            None => workers,
        }
    }
}

/// Returns a struct of arguments with its one positional argument set, and defaults for the rest.
pub(crate) fn defaults<T: Args + FromArgMatches>(argument: &OsStr) -> T {
    // Clap rejects an empty path and exits. A space passes, and the loader then reports it.
    let argument = if argument.is_empty() { " ".as_ref() } else { argument };
    let words = [program::name().as_ref(), "--".as_ref(), argument];
    let command =
        T::augment_args(clap::Command::new(program::name())).mut_args(|arg| arg.env(None));
    T::from_arg_matches(&command.get_matches_from::<_, &OsStr>(words))
        .expect("the matches are its own")
}
