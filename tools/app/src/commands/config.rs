//! Reading `host --config FILE`. Each key of the file is turned into the option of the same name
//! and added to the command line, so the keys and the options always agree.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::options::{is_game_option, takes_path};
use crate::program;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use phalanx_text::{LoadError, Source, nearest};
use toml::{Spanned, Value};

/// The key for the positional `GAME` argument. Every other key is the name of an option.
const GAME: &str = "game";
/// Options whose value must be a TOML string, because as a number `1.10` would become `1.1`.
const TEXTS: [&str; 2] = ["name", "password"];
/// Options that take either a name or a path, and are a path only if the file exists.
const FILES_OR_NAMES: [&str; 2] = [GAME, "rotate"];

/// Parses this process's command line, with the options from any config file. Like clap, it exits
/// if the command line itself is wrong or asks for help.
pub(crate) fn parse(command: Command) -> Result<ArgMatches, Error> {
    let typed = Vec::from_iter(std::env::args_os());
    let matches = command.clone().ignore_errors(true).try_get_matches_from(&typed).ok();
    let given = matches.as_ref().and_then(|all| all.subcommand_matches("host"));
    let Some((given, path)) = given.zip(given.and_then(|it| it.get_one::<PathBuf>("config")))
    else {
        return Ok(command.get_matches());
    };
    let words = Config::read(path, command.clone())?.add_to(typed, given)?;
    command.try_get_matches_from(words).map_err(|error| {
        if !error.use_stderr() {
            error.exit()
        }
        let why = short_message(&error);
        Error::BadInput(format!("with the options in {}, {why}", path.display()))
    })
}

struct Config<'a> {
    source: Source,
    /// The folder of the config file, to which the file's paths are relative.
    folder: &'a Path,
    host: Command,
    /// The whole command line, made to ignore environment variables.
    without_env: Command,
}

impl<'a> Config<'a> {
    fn read(path: &'a Path, mut all: Command) -> Result<Self, LoadError> {
        let without_env =
            all.clone().mut_subcommand("host", |host| host.mut_args(|arg| arg.env(None)));
        all.build();
        let host = all.find_subcommand("host").expect("it is a command").clone();
        let folder = path.parent().unwrap_or(path);
        Ok(Self { source: Source::read(path)?, folder, host, without_env })
    }

    /// Returns the `typed` arguments, and the file's arguments for each option that is not already
    /// `given` on the command line or in the environment.
    fn add_to(&self, typed: Vec<OsString>, given: &ArgMatches) -> Result<Vec<OsString>, LoadError> {
        let end = typed.iter().position(|word| word == "--").unwrap_or(typed.len());
        let mut options = typed[..end].to_vec();
        let mut rest = Vec::from_iter(typed.into_iter().skip(end + 1));
        let table = self.source.parse::<BTreeMap<Spanned<String>, Spanned<Value>>>()?;
        let mut entries = Vec::from_iter(table);
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut spellings = BTreeMap::new();
        for (key, value) in entries {
            let arg = self.find(&key)?;
            if let Some(first) = spellings.insert(name(arg), key.get_ref().clone()) {
                let cause = format!("{:?} is the same key as {first:?}", key.get_ref());
                return Err(self.source.error(key.span(), cause, "Remove one of the two."));
            }
            let words = self.words(arg, &value)?;
            match given.value_source(arg.get_id().as_str()) {
                Some(ValueSource::CommandLine | ValueSource::EnvVariable) => {}
                _ if arg.is_positional() => rest.extend(words),
                _ => options.extend(words),
            }
        }
        Ok([options, vec!["--".into()], rest].concat())
    }

    fn find(&self, key: &Spanned<String>) -> Result<&Arg, LoadError> {
        let args = || self.host.get_arguments().filter(|it| !matches!(name(it), "config" | "help"));
        let wanted = key.get_ref().replace('_', "-");
        args().find(|arg| name(arg) == wanted).ok_or_else(|| {
            let advice = match nearest(&wanted, args().map(name)) {
                Some(meant) => format!("Did you mean {meant:?}?"),
                None => format!(
                    "The keys are the options that {} lists.",
                    program::command("host --help")
                ),
            };
            self.source.error(key.span(), format!("unknown key {:?}", key.get_ref()), advice)
        })
    }

    /// Checks a value, and returns the command-line arguments that are equivalent to it.
    fn words(&self, arg: &Arg, value: &Spanned<Value>) -> Result<Vec<OsString>, LoadError> {
        let (name, takes) = (name(arg), arg.get_num_args().unwrap_or_default());
        let wrong = |what: &str| self.error(arg, value.span(), &format!("it takes {what}"));
        let items = match value.get_ref() {
            Value::Boolean(is_on) if takes.min_values() == 0 => {
                return Ok(Vec::from_iter(is_on.then(|| format!("--{name}").into())));
            }
            _ if !takes.takes_values() => return Err(wrong("true or false")),
            Value::Array(items) if matches!(arg.get_action(), ArgAction::Append) => &items[..],
            one => std::slice::from_ref(one),
        };
        let word = |item: &Value| {
            let text = match item {
                Value::String(text) => self.resolve(arg, text),
                _ if TEXTS.contains(&name) => return Err(wrong("a text in quotes")),
                Value::Integer(number) => number.to_string().into(),
                Value::Float(number) => number.to_string().into(),
                _ => return Err(wrong("a number, or a text in quotes")),
            };
            if arg.is_positional() {
                return Ok(text);
            }
            let word = OsString::from_iter([format!("--{name}=").into(), text]);
            self.check(&word).map_err(|cause| self.error(arg, value.span(), &cause))?;
            Ok(word)
        };
        items.iter().map(word).collect()
    }

    /// Makes a path relative to the config file.
    fn resolve(&self, arg: &Arg, text: &str) -> OsString {
        let beside = self.folder.join(text);
        let is_path = match name(arg) {
            name if FILES_OR_NAMES.contains(&name) => beside.is_file(),
            // A game's own path option may also accept a name.
            _ if is_game_option(&self.host, arg) => takes_path(arg) && beside.exists(),
            _ => takes_path(arg),
        };
        if is_path && !text.is_empty() { beside.into() } else { text.into() }
    }

    /// Checks that one option's value is valid. Conflicts between options are checked later.
    fn check(&self, word: &OsString) -> Result<(), String> {
        let words = [program::name().as_ref(), "host".as_ref(), word.as_os_str()];
        match self.without_env.clone().try_get_matches_from(words) {
            Err(error) if error.kind() != ErrorKind::MissingRequiredArgument => {
                Err(error.source().map_or_else(|| short_message(&error), ToString::to_string))
            }
            _ => Ok(()),
        }
    }

    fn error(&self, arg: &Arg, span: Range<usize>, cause: &str) -> LoadError {
        let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
        self.source.error(span, format!("`{}`: {cause}", name(arg)), format!("{help}."))
    }
}

fn name(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(GAME)
}

/// Returns clap's error message on one line, without the usage text.
fn short_message(error: &clap::Error) -> String {
    let text = error.to_string();
    let first = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Vec::from_iter(first.split_whitespace()).join(" ")
}
