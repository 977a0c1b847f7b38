//! The `phalanx` command. It only wires the libraries together, and holds no game rules.

mod args;
mod commands;
mod console;
mod ending;
mod herald;
mod places;
mod scoreboard;
mod summary;
mod watch;
mod window;

use std::process::ExitCode;

use args::{Cli, Command, ReplayCommand};
use clap::Parser;
use commands::{bench, demo, diff, dump, games, hunt, live, replay, report, run, soak};
use phalanx_session::{Fault, log, terminal};

fn main() -> ExitCode {
    let cli = Cli::parse();
    log::init(cli.verbose);
    match dispatch(cli.command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => fault.report(),
    }
}

fn dispatch(command: Option<Command>) -> Result<(), Fault> {
    match command {
        None if let Some(missing) = window::missing() => {
            terminal::note(format_args!(
                "The game cannot open, as {missing}. Here is `phalanx demo`.\n"
            ));
            demo::demo(&args::Demo::default())
        }
        None => {
            terminal::catch_interrupts();
            window::menu()
        }
        Some(Command::Demo(args)) => demo::demo(&args),
        Some(Command::Run(args)) => run::run(&args),
        Some(Command::Play(args)) => live::play(args),
        Some(Command::Host(args)) => live::host(args),
        Some(Command::Join(args)) => live::join(args),
        Some(Command::Games(args)) => games::games(&args),
        Some(Command::Report(args)) => report::report(&args),
        Some(Command::Soak(args)) => soak::soak(&args),
        Some(Command::Bench(args)) => bench::bench(&args),
        Some(Command::Replay(ReplayCommand::Info(args))) => replay::info(&args),
        Some(Command::Replay(ReplayCommand::Verify(args))) => replay::verify(&args),
        Some(Command::Replay(ReplayCommand::Watch(args))) => {
            terminal::catch_interrupts();
            window::watch(replay::open(&args.file)?)
        }
        Some(Command::Replay(ReplayCommand::Dump(args))) => dump::dump(&args),
        Some(Command::Replay(ReplayCommand::Save(args))) => replay::save(&args),
        Some(Command::Diff(args)) => diff::diff(&args),
        Some(Command::Hunt(args)) => hunt::hunt(&args),
    }
}
