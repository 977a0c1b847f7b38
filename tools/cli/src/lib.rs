//! The `phalanx` command. It only wires the libraries together, and holds no game rules.
//!
//! A mod in Rust calls [`main`] from its own, and so gets the window and every subcommand.

mod args;
mod commands;
mod console;
mod ending;
mod herald;
mod places;
mod scoreboard;
mod server;
mod summary;
mod watch;
mod window;

use std::process::ExitCode;

use args::{Command, ReplayCommand};
use commands::{
    about, bench, demo, diff, dump, games, hunt, live, mods, replay, report, run, soak,
};
use phalanx_mods::{LoadError, Pack};
use phalanx_session::{Fault, log, terminal};
use phalanx_sim::SpaceWar;

/// Runs the command line of this process, for `game`. Every new match has `packs`.
///
/// # Panics
/// If it is called twice.
pub fn main(game: SpaceWar, packs: impl IntoIterator<Item = Result<Pack, LoadError>>) -> ExitCode {
    let cli = match server::parse_command_line() {
        Ok(cli) => cli,
        Err(fault) => return fault.report(),
    };
    log::init(cli.verbose, cli.log);
    let packs = packs.into_iter().collect::<Result<_, _>>().map_err(Fault::from);
    let ready = packs.map(|packs| phalanx_session::set_edition(game, packs));
    match ready.and_then(|()| dispatch(cli.command)) {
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
        Some(Command::Host(args)) => live::host(args.hosting, &args.serving),
        Some(Command::Console(args)) => server::operate(&args),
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
        Some(Command::Mod(command)) => mods::dispatch(&command),
        Some(Command::Diff(args)) => diff::diff(&args),
        Some(Command::Hunt(args)) => hunt::hunt(&args),
        Some(Command::Version(args)) => about::version(&args),
        Some(Command::Completions { shell }) => about::completions(shell),
    }
}
