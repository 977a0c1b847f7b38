//! The arguments of the subcommands. The doc comments in this file are the `--help` text.

use std::path::PathBuf;

use clap::{Arg, Args, CommandFactory, Parser, Subcommand};
use phalanx_engine::Corruption;

use crate::app::App;
use crate::options::{
    Choices, CommonArgs, HostArgs, JoinArgs, MatchArgs, PlayArgs, SearchArgs, add_game_options,
};
use crate::server::ServerArgs;
use crate::terminal::log::Format;

/// Builds the whole command line of an app's program.
pub(super) fn command_line<A: App>(app: &A) -> clap::Command {
    let (names, options) = (app.scenarios(), app.options());
    let help = format!("A scenario ({}), or a save", names.join(", "));
    let command = Cli::command().name(A::NAME).mut_subcommands(|command| {
        let default = names.first().filter(|_| ["play", "bench"].contains(&command.get_name()));
        let complete = |arg: Arg| match (arg.get_id().as_str(), default) {
            ("game", Some(name)) => arg.help(&help).required(false).default_value(name),
            ("game", None) => arg.help(&help),
            ("corrupt", _) => arg.value_parser(|text: &str| corruption(text, A::CORRUPTIONS)),
            _ => arg,
        };
        add_game_options(command.mut_args(complete), &options)
    });
    app.command_line(command)
}

fn corruption(text: &str, kinds: &[&str]) -> Result<Corruption, String> {
    let (corruption, kinds): (Corruption, _) =
        (text.parse()?, [kinds, &[Corruption::KEY_COUNTER]].concat());
    if kinds.contains(&corruption.what()) {
        Ok(corruption)
    } else {
        Err(format!("WHAT is one of {}", kinds.join(", ")))
    }
}

/// A lockstep game on the Phalanx engine.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    /// Log more, such as the refused commands of planners
    #[arg(long, short, global = true)]
    pub(crate) verbose: bool,
    /// The format of the log on standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    pub(crate) log: Format,
}

const EXIT_STATUS: &str = "Exit status: 0 for success; 1 for an unrepaired desync or a match \
that could not continue; 2 for bad usage or bad input.";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Play alone, in the window
    Play(PlayArgs),
    /// Host a match
    Host(Host),
    /// Join a match, in your old seat or the next free one
    Join(JoinArgs),
    /// Give commands to a dedicated host that has --admin
    Console(crate::server::ConsoleArgs),
    /// List the games on the local network
    Games(Games),
    /// Simulate as fast as possible, with no network; the same input gives the same checksum
    Run(Run),
    /// Bundle the last match's replay, log and build id for a bug report
    Report(Report),
    /// Time each phase of the step
    Bench(Bench),
    /// Play whole matches on a simulated network, with faults chosen by a seed
    Soak(super::soak::Soak),
    /// Inspect, verify or watch a recorded match
    #[command(subcommand)]
    Replay(ReplayCommand),
    /// Compare two saves, or two reports of a desync, field by field
    Diff(super::diff::Diff),
    /// Explain a desync report, or look for a desync in replays
    Hunt(super::hunt::HuntArgs),
    /// Run one trial of a hunt, which starts this by itself
    #[command(hide = true)]
    HuntTrial {
        /// The folder that holds the trial
        folder: PathBuf,
    },
    /// Print the build id and the versions of the rules, the protocol and the file format
    Version(Version),
    /// Print a tab-completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub(crate) enum ReplayCommand {
    /// Print what a replay contains
    Info(ReplayFile),
    /// Re-simulate from the start, and compare every step
    Verify(ReplayFile),
    /// Watch a replay in the window
    Watch(ReplayFile),
    /// Print one step's state as JSON
    Dump(Dump),
    /// Write one step as a save, from which `host` and `run` can continue
    Save(super::replay::SaveStep),
}

#[derive(Args)]
pub(crate) struct Host {
    #[command(flatten)]
    pub(crate) hosting: HostArgs,
    #[command(flatten)]
    pub(crate) server: ServerArgs,
}

#[derive(Args)]
pub(crate) struct Run {
    /// A scenario or a save
    pub(crate) game: PathBuf,
    /// Stop after this step, counted from the start of the match
    #[arg(long, value_name = "N")]
    pub(crate) steps: u64,
    #[command(flatten)]
    pub(crate) choices: Choices,
    #[command(flatten)]
    pub(crate) play: MatchArgs,
}

#[derive(Args)]
pub(crate) struct Report {
    /// The replay to bundle [default: the last live match's]
    pub(crate) replay: Option<PathBuf>,
    /// Where to write the report [default: in the data folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) reports: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) common: CommonArgs,
}

#[derive(Args)]
pub(crate) struct Bench {
    /// A scenario or a save
    pub(crate) game: PathBuf,
    /// Stop after this step [default: 600 steps after timing begins]
    #[arg(long, value_name = "N")]
    pub(crate) steps: Option<u64>,
    /// Play up to this step before timing begins
    #[arg(long, value_name = "N", conflicts_with = "cliffs")]
    pub(crate) from: Option<u64>,
    /// Let the bot play every seat. Its time counts as that of the planners
    #[arg(long, conflicts_with = "cliffs")]
    pub(crate) bots: bool,
    /// Time each hard case, and compare its cost per unit with that of GAME
    #[arg(long)]
    pub(crate) cliffs: bool,
    /// Write every task of every step to a file that Perfetto opens
    #[arg(long, value_name = "FILE", conflicts_with = "cliffs")]
    pub(crate) trace: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) choices: Choices,
    #[command(flatten)]
    pub(crate) common: CommonArgs,
}

#[derive(Args)]
pub(crate) struct ReplayFile {
    /// The replay
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) common: CommonArgs,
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
    pub(crate) search: SearchArgs,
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
