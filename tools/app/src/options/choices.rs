//! What a user can choose for a new match: the seed, and the game's own options.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Arg, ArgGroup, ArgMatches, Args, Command, FromArgMatches, Id, value_parser};

use crate::error::Error;

/// The clap group of the game's own options, by which [`Choices`] finds them.
const GROUP: &str = "game options";

/// What the user has chosen for a new match, on the command line or in the lobby.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Choices {
    /// The seed that replaces the scenario's. The tools apply it themselves.
    pub seed: Option<u64>,
    /// The values of the game's [options](crate::App::options), by their ids.
    pub options: BTreeMap<String, Vec<String>>,
    /// The values of the options that take paths, by their ids. Only these options can be given
    /// with a save.
    pub paths: BTreeMap<String, Vec<PathBuf>>,
    /// The team that the lobby's leader has set or cleared for a seat.
    pub teams: BTreeMap<u16, Option<String>>,
}

impl Choices {
    /// The lobby's name for the seed.
    pub const SEED: &str = "seed";

    /// Returns all the values that were given for an option.
    pub fn values(&self, option: &str) -> &[String] {
        self.options.get(option).map_or(&[], Vec::as_slice)
    }

    /// Parses the value of an option, if it was given.
    pub fn parse<T: FromStr<Err: Display>>(&self, option: &str) -> Result<Option<T>, Error> {
        let parse = |text: &String| {
            text.parse().map_err(|why| Error::BadInput(format!("{option} {text:?}: {why}")))
        };
        self.values(option).last().map(parse).transpose()
    }

    /// Returns the name of the first choice that applies only to a new match, and not to a save.
    pub(crate) fn for_new_match(&self) -> Option<&str> {
        let chosen = self.options.iter().find(|(_, values)| !values.is_empty());
        self.seed.map(|_| Self::SEED).or(chosen.map(|(option, _)| option.as_str()))
    }
}

/// Adds a game's options after `--seed`, if the subcommand has that.
pub(crate) fn add_game_options(command: Command, options: &[Arg]) -> Command {
    let seed = command.get_arguments().find(|arg| arg.get_id() == Choices::SEED);
    let Some(order) = seed.map(Arg::get_display_order) else { return command };
    let place = |arg: &Arg| arg.clone().group(GROUP).display_order(order).help_heading(None);
    command.group(ArgGroup::new(GROUP).multiple(true)).args(options.iter().map(place))
}

/// Whether [`add_game_options`] added this option to a subcommand that has since been built.
pub(crate) fn is_game_option(command: &Command, option: &Arg) -> bool {
    let mut groups = command.get_groups().filter(|group| group.get_id() == GROUP);
    groups.any(|group| group.get_args().any(|id| id == option.get_id()))
}

pub(crate) fn takes_path(option: &Arg) -> bool {
    option.get_value_parser().type_id() == TypeId::of::<PathBuf>()
}

impl Args for Choices {
    fn augment_args(command: Command) -> Command {
        let seed = Arg::new(Self::SEED).long(Self::SEED).value_name("N");
        command.arg(seed.value_parser(value_parser!(u64)).help("Replace the scenario's seed"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Choices {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut choices = Self { seed: matches.get_one(Self::SEED).copied(), ..Self::default() };
        for id in matches.try_get_many::<Id>(GROUP).into_iter().flatten().flatten() {
            if let Ok(Some(paths)) = matches.try_get_many::<PathBuf>(id.as_str()) {
                choices.paths.insert(id.to_string(), paths.cloned().collect());
            } else {
                let values = matches.get_raw(id.as_str()).into_iter().flatten();
                let values = values.map(|value| value.to_string_lossy().into_owned());
                choices.options.insert(id.to_string(), values.collect());
            }
        }
        Ok(choices)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|choices| *self = choices)
    }
}
