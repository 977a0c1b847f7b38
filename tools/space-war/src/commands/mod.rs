//! What the space war adds to the command line.

mod demo;
mod mods;

use clap::{Arg, ArgMatches, Command, FromArgMatches, Subcommand};
pub(crate) use mods::ModdedApp;
use phalanx_app::{App, Error, missing_display, terminal};

use crate::{bot_style, options};

const ABOUT: &str =
    "A deterministic, multithreaded space war in lockstep. With no command, it opens the game";

const COSMETIC_HELP: &str = "Load a cosmetic mod, for you alone. The match has its own mods";

#[derive(Subcommand)]
enum OwnCommand {
    /// Play a short match on loopback, a host and two bots, and narrate it
    Demo(demo::Demo),
    /// Make and check mods
    #[command(subcommand)]
    Mod(mods::ModCommand),
}

pub(crate) fn extend(app: &impl App, command: Command) -> Command {
    let (names, cases) = (app.scenarios().join(", "), app.benchmarks());
    let game = format!("A built-in scenario ({names}), a mod's, a scenario file or a save");
    let cases = Vec::from_iter(cases.iter().map(|case| case.name)).join(", ");
    let command = command.mut_subcommands(|command| match command.get_name() {
        "play" | "host" | "run" => command.mut_arg("game", |arg| arg.help(&game)),
        "bench" => command.mut_arg("game", |arg: Arg| {
            arg.help(format!("{game}; or a hard case: {cases}")).default_value("clash")
        }),
        "join" => command.arg(options::mods().help(COSMETIC_HELP)),
        "replay" => {
            command.mut_subcommand("watch", |it| it.arg(options::mods().help(COSMETIC_HELP)))
        }
        _ => command,
    });
    OwnCommand::augment_subcommands(command).mut_subcommands(bot_style::offer).about(ABOUT)
}

/// Returns `None` for a command line that is left to the standard subcommands.
pub(crate) fn run(app: &impl ModdedApp, matches: &ArgMatches) -> Option<Result<(), Error>> {
    match matches.subcommand() {
        None => {
            let missing =
                app.window().map_or(Some("this build has no window"), |_| missing_display())?;
            terminal::note(format_args!(
                "The game cannot open, as {missing}. Here is `phalanx demo`.\n"
            ));
            Some(demo::demo(app, &demo::Demo::default()))
        }
        Some(_) => Some(match OwnCommand::from_arg_matches(matches).ok()? {
            OwnCommand::Demo(args) => demo::demo(app, &args),
            OwnCommand::Mod(command) => mods::dispatch(app, &command),
        }),
    }
}
