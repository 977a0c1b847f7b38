//! The `--bot-style` option. It is no choice of the match: it steers the bots of this process only.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Command};
use phalanx_factions::Style;

const ID: &str = "bot_style";

/// Adds the option to a subcommand, if that lets the user run bots.
pub(crate) fn offer(command: Command) -> Command {
    let style = |name: String| {
        let known = Style::NAMES.into_iter().find(|(known, _)| *known == name);
        known.expect("clap accepts only the listed names").1
    };
    let arg = Arg::new(ID)
        .long("bot-style")
        .value_name("STYLE")
        .value_parser(PossibleValuesParser::new(Style::NAMES.map(|(name, _)| name)).map(style))
        .help("Which planets the bots of this process attack [default: selective]");
    match command.get_name() {
        "run" => command.arg(arg.requires("bot")),
        // These can also give a seat to a bot later, in the lobby or the console.
        "play" | "host" | "join" | "demo" => command.arg(arg),
        _ => command,
    }
}

/// Returns the style that the command line names.
pub(crate) fn given(matches: &ArgMatches) -> Option<Style> {
    matches.subcommand()?.1.try_get_one(ID).ok()?.copied()
}
