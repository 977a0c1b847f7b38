//! The command line. These docs are its help text.

mod live;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
pub(crate) use live::{Games, Host, Join, Peer, speed};
use phalanx_engine::{Corruption, Workers};
use phalanx_sim::CORRUPTIONS;

/// A deterministic, multithreaded space war in lockstep.
#[derive(Parser)]
#[command(name = "phalanx", version, after_help = EXIT_STATUS)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    /// Log more, such as the refused commands of planners
    #[arg(long, short, global = true)]
    pub(crate) verbose: bool,
}

const EXIT_STATUS: &str = "Exit status: 0 for success; 1 for a desync left standing or a match \
that could not go on; 2 for bad usage or bad input.";

const GAME: &str =
    "A built-in scenario (skirmish, clash, million, brawl), a scenario file or a save";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Play a short match on loopback, a host and two bots, and narrate it
    Demo(Demo),
    /// Host a match
    Host(Host),
    /// Join a match, in your old seat or the next free one
    Join(Join),
    /// List the games on the local network
    Games(Games),
    /// Simulate with no clock and no network; the same input gives the same checksum
    Run(Run),
    /// Bundle the last match's replay, log and build id for a bug report
    Report(Report),
    /// Time each phase of the step
    Bench(Bench),
    /// Play whole matches on a fake network, under seeded faults
    Soak(crate::commands::soak::Soak),
    /// Look into a recorded match
    #[command(subcommand)]
    Replay(ReplayCommand),
    /// Compare two saves, field by field
    Diff(crate::commands::diff::Diff),
    /// Explain a desync report, or look for a desync in replays
    Hunt(crate::commands::hunt::HuntArgs),
}

#[derive(Subcommand)]
pub(crate) enum ReplayCommand {
    /// Say what a replay holds
    Info(ReplayFile),
    /// Re-simulate from the start, and compare every step
    Verify(ReplayFile),
    /// Print one step's state as JSON
    Dump(Dump),
    /// Write one step as a save, which `host` and `run` can take up
    Save(crate::commands::replay::SaveStep),
}

#[derive(Args, Default)]
pub(crate) struct Demo {
    /// End after this step [default: 900]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub(crate) steps: Option<u64>,
    /// Where to write the reports of its desync [default: in the data folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) reports: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Args)]
pub(crate) struct Run {
    #[arg(help = GAME)]
    pub(crate) game: PathBuf,
    /// Stop after this step, counted from the start of the match
    #[arg(long, value_name = "N")]
    pub(crate) steps: u64,
    #[command(flatten)]
    pub(crate) choices: Choices,
    #[command(flatten)]
    pub(crate) play: Play,
}

/// What a player can choose in place of the scenario's own.
#[derive(Args, Default)]
pub(crate) struct Choices {
    /// Replace the scenario's seed
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Replace the scenario's difficulty, such as easy, normal or hard
    #[arg(long, value_name = "NAME")]
    pub(crate) difficulty: Option<String>,
}

/// What every command that plays a match takes.
#[derive(Args, Default)]
pub(crate) struct Play {
    /// Let the built-in bot play this seat (in `run`, the first)
    #[arg(long)]
    pub(crate) bot: bool,
    /// Alter this peer's state, once (ship@50) or from then on (ship@50..)
    #[arg(long, value_name = "WHAT@STEP", value_parser = corruption)]
    pub(crate) corrupt: Vec<Corruption>,
    /// Where to write reports of desyncs and panics [default: in the data folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) reports: Option<PathBuf>,
    /// Record a replay here [default: a live match is recorded in the data folder]
    #[arg(long, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    /// Write a save at the end
    #[arg(long, value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Args)]
pub(crate) struct Report {
    /// The replay to bundle [default: the last live match's]
    pub(crate) replay: Option<PathBuf>,
    /// Where to write it [default: in the data folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) reports: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Args)]
pub(crate) struct Bench {
    #[arg(help = GAME, default_value = "clash")]
    pub(crate) game: PathBuf,
    /// Stop after this step [default: 600 steps on]
    #[arg(long, value_name = "N")]
    pub(crate) steps: Option<u64>,
    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Args)]
pub(crate) struct ReplayFile {
    /// The replay
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) common: Common,
}

#[derive(Args)]
pub(crate) struct Dump {
    /// The step to print
    #[arg(long, value_name = "N")]
    pub(crate) step: u64,
    #[command(flatten)]
    pub(crate) replay: ReplayFile,
}

/// What every command takes.
#[derive(Args, Clone, Default)]
pub(crate) struct Common {
    /// Threads for the simulation [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Start parallel work in a random order, to test determinism
    #[arg(long, value_name = "SEED", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    shuffle: Option<u64>,
    /// Open no window
    #[arg(long)]
    headless: bool,
    /// End standard output with one line of JSON
    #[arg(long)]
    pub(crate) json: bool,
}

impl Common {
    pub(crate) fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(cores, usize::from)
    }

    pub(crate) fn workers(&self) -> Workers {
        let workers = Workers::new(self.threads());
        match self.shuffle {
            Some(seed) => workers.shuffled(seed),
            None => workers,
        }
    }
}

fn corruption(text: &str) -> Result<Corruption, String> {
    let corruption: Corruption = text.parse()?;
    let kinds = [&CORRUPTIONS[..], &[Corruption::KEY_COUNTER]].concat();
    if kinds.contains(&corruption.what()) {
        Ok(corruption)
    } else {
        Err(format!("WHAT is one of {}", kinds.join(", ")))
    }
}
