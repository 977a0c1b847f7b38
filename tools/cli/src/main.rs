//! The `phalanx` command. It only wires the libraries together, and holds no game rules.

mod args;
mod autosave;
mod catalogue;
mod commands;
mod console;
mod exit;
mod herald;
mod home;
mod identity;
mod keepsakes;
mod known_hosts;
mod log;
mod narration;
mod outputs;
mod places;
mod scoreboard;
mod session;
mod source;
mod summary;
mod terminal;

use std::process::ExitCode;

use args::{Cli, Command, ReplayCommand};
use clap::Parser;
use commands::{bench, demo, diff, dump, games, host, hunt, join, replay, report, run, soak};
use exit::Exit;

fn main() -> ExitCode {
    let cli = Cli::parse();
    log::init(cli.verbose);
    match dispatch(cli.command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(exit) => exit.report(),
    }
}

fn dispatch(command: Option<Command>) -> Result<(), Exit> {
    match command {
        None => {
            terminal::note("This build has no window to open, so here is `phalanx demo`.\n");
            demo::demo(&args::Demo::default())
        }
        Some(Command::Demo(args)) => demo::demo(&args),
        Some(Command::Run(args)) => run::run(&args),
        Some(Command::Host(args)) => host::host(&args),
        Some(Command::Join(args)) => join::join(&args),
        Some(Command::Games(args)) => games::games(&args),
        Some(Command::Report(args)) => report::report(&args),
        Some(Command::Soak(args)) => soak::soak(&args),
        Some(Command::Bench(args)) => bench::bench(&args),
        Some(Command::Replay(ReplayCommand::Info(args))) => replay::info(&args),
        Some(Command::Replay(ReplayCommand::Verify(args))) => replay::verify(&args),
        Some(Command::Replay(ReplayCommand::Dump(args))) => dump::dump(&args),
        Some(Command::Replay(ReplayCommand::Save(args))) => replay::save(&args),
        Some(Command::Diff(args)) => diff::diff(&args),
        Some(Command::Hunt(args)) => hunt::hunt(&args),
    }
}
