//! The space war's options for a new match.

use std::path::PathBuf;

use clap::{Arg, ArgAction, value_parser};
use phalanx_app::Choices;

/// The option that holds the name of a difficulty.
pub const DIFFICULTY: &str = "difficulty";
/// The option that lists the mods to load.
pub const MODS: &str = "mods";
/// The option that lists the factions of mods to add.
pub const ADD: &str = "add";
/// The option that lists the values chosen for the scenario's galaxy options and the settings of
/// mods, each as `KIND.KEY=VALUE`.
pub const SETTINGS: &str = "settings";

pub(crate) fn all() -> Vec<Arg> {
    vec![
        Arg::new(DIFFICULTY)
            .long(DIFFICULTY)
            .value_name("NAME")
            .help("Replace the scenario's difficulty, such as easy, normal or hard"),
        mods().help(
            "Load a mod: its folder, its zip, or the name of an installed one. Repeat it for more",
        ),
        Arg::new(ADD)
            .long(ADD)
            .value_name("FACTION")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .help("Add a faction that a mod offers. Repeat it for more"),
        Arg::new(SETTINGS)
            .long("setting")
            .value_name("KIND.KEY=VALUE")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .help(
                "Choose a galaxy option or a mod's setting, as in hill.points=500. Repeat it for more",
            ),
    ]
}

pub(crate) fn mods() -> Arg {
    let arg = Arg::new(MODS).long("mod").value_name("DIR");
    arg.action(ArgAction::Append).value_parser(value_parser!(PathBuf))
}

pub(crate) fn chosen_mods(choices: &Choices) -> &[PathBuf] {
    choices.paths.get(MODS).map_or(&[], Vec::as_slice)
}
