//! The command line, with one file for each subcommand.

mod about;
mod args;
pub(crate) mod bench;
mod config;
mod diff;
mod dump;
mod games;
pub(crate) mod hunt;
mod live;
mod replay;
mod report;
mod run;
mod soak;

use std::process::ExitCode;

use args::{Command, ReplayCommand};
use clap::{ArgMatches, FromArgMatches};

use crate::app::App;
use crate::error::Error;
use crate::terminal::{self, log};
use crate::{program, server};

/// Runs the command line of this process for an app. It is the whole `main` of a game's binary.
///
/// # Panics
/// If it is called twice.
pub fn main<A: App>(app: A) -> ExitCode {
    program::set_name(A::NAME);
    let result = config::parse(args::command_line(&app)).and_then(|matches| {
        let format = *matches.get_one("log").expect("it has a default");
        log::init(matches.get_flag("verbose"), format, [crate_of::<A>(), crate_of::<A::Game>()]);
        app.run(&matches).unwrap_or_else(|| dispatch(&app, &matches))
    });
    result.map_or_else(terminal::report_error, |()| ExitCode::SUCCESS)
}

/// The name of the crate that defines a type, which is the target of that crate's log lines.
fn crate_of<T>() -> &'static str {
    std::any::type_name::<T>().split("::").next().unwrap_or_default()
}

fn dispatch<A: App>(app: &A, matches: &ArgMatches) -> Result<(), Error> {
    if matches.subcommand().is_none() {
        return live::start_without_subcommand(app);
    }
    match Command::from_arg_matches(matches).unwrap_or_else(|error| error.exit()) {
        Command::Run(args) => run::run(app, &args),
        Command::Play(args) => live::play(app, args),
        Command::Host(args) => live::host(app, args.hosting, &args.server),
        Command::Console(args) => server::run_console(&args),
        Command::Join(args) => live::join(app, args),
        Command::Games(args) => games::games::<A::Game>(&args),
        Command::Report(args) => report::report(app.game(), &args),
        Command::Soak(args) => soak::soak(app, &args),
        Command::Bench(args) => bench::bench(app, &args),
        Command::Replay(ReplayCommand::Info(args)) => replay::info(app, &args),
        Command::Replay(ReplayCommand::Verify(args)) => replay::verify(app, &args),
        Command::Replay(ReplayCommand::Watch(args)) => {
            let replay = replay::open(app.game(), &args.file)?;
            terminal::catch_interrupts();
            let window = live::window(app).map_err(|why| Error::Failed(why.into()))?;
            window.watch(replay).map_err(Error::Failed)
        }
        Command::Replay(ReplayCommand::Dump(args)) => dump::dump(app, &args),
        Command::Replay(ReplayCommand::Save(args)) => replay::save(app, &args),
        Command::Diff(args) => diff::diff(app, &args),
        Command::Hunt(args) => hunt::hunt(app, &args),
        Command::HuntTrial { folder } => hunt::trial(app, &folder),
        Command::Version(args) => about::version(app, &args),
        Command::Completions { shell } => about::completions(args::command_line(app), shell),
    }
}
