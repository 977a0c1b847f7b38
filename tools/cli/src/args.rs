//! The command line. These docs are its help text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use phalanx_session::log::Format;
use phalanx_session::plans::{Choices, Common, GAME, Hosting, Joining, Play, Reach, Solo};

use crate::commands::bench::cases;
use crate::server::Serving;

/// A deterministic, multithreaded space war in lockstep. With no command, it opens the game.
#[derive(Parser)]
#[command(name = "phalanx", version, after_help = EXIT_STATUS)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    /// Log more, such as the refused commands of planners
    #[arg(long, short, global = true)]
    pub(crate) verbose: bool,
    /// The form of the lines on standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    pub(crate) log: Format,
}

const EXIT_STATUS: &str = "Exit status: 0 for success; 1 for a desync left standing or a match \
that could not go on; 2 for bad usage or bad input.";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Play a short match on loopback, a host and two bots, and narrate it
    Demo(Demo),
    /// Play alone, in the window
    Play(Solo),
    /// Host a match
    Host(Host),
    /// Join a match, in your old seat or the next free one
    Join(Joining),
    /// Give commands to a dedicated host that has --admin
    Console(crate::server::Remote),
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
    /// Make and check mods
    #[command(subcommand)]
    Mod(crate::commands::mods::ModCommand),
    /// Compare two saves, field by field
    Diff(crate::commands::diff::Diff),
    /// Explain a desync report, or look for a desync in replays
    Hunt(crate::commands::hunt::HuntArgs),
    /// Say which build this is, and its versions of the rules, the protocol and the files
    Version(Version),
    /// Print a shell's script for completing these commands
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub(crate) enum ReplayCommand {
    /// Say what a replay holds
    Info(ReplayFile),
    /// Re-simulate from the start, and compare every step
    Verify(ReplayFile),
    /// Watch it in the window
    Watch(ReplayFile),
    /// Print one step's state as JSON
    Dump(Dump),
    /// Write one step as a save, which `host` and `run` can take up
    Save(crate::commands::replay::SaveStep),
}

#[derive(Args)]
pub(crate) struct Host {
    #[command(flatten)]
    pub(crate) hosting: Hosting,
    #[command(flatten)]
    pub(crate) serving: Serving,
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
    #[arg(help = format!("{GAME}; or a hard case: {}", cases::names().join(", ")), default_value = "clash")]
    pub(crate) game: PathBuf,
    /// Stop after this step [default: 600 steps on]
    #[arg(long, value_name = "N")]
    pub(crate) steps: Option<u64>,
    /// Time each hard case, and compare its cost per ship with that of GAME
    #[arg(long)]
    pub(crate) cliffs: bool,
    /// Write every task of every step to a file that Perfetto opens
    #[arg(long, value_name = "FILE", conflicts_with = "cliffs")]
    pub(crate) trace: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) choices: Choices,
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

#[derive(Args)]
pub(crate) struct Games {
    #[command(flatten)]
    pub(crate) reach: Reach,
    /// End standard output with one line of JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Version {
    /// End standard output with one line of JSON
    #[arg(long)]
    pub(crate) json: bool,
}
