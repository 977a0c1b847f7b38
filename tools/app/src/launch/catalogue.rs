//! The adapters that give netplay an app's planners and bots, and the matches that a lobby offers.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction};
use phalanx_engine::files::Save;
use phalanx_engine::{Frame, Planner, Refusal};
use phalanx_netplay::{Catalogue, Settings, Staff};

use crate::app::App;
use crate::load;
use crate::options::{Choices, takes_path};

pub(super) struct AppStaff<A>(pub(super) A);

impl<A: App> Staff<A::Game> for AppStaff<A> {
    fn planners(&self) -> Vec<Box<dyn Planner<A::Game>>> {
        self.0.planners().into_iter().chain(self.0.live_planners()).collect()
    }

    fn bot(&self, _: &Frame<A::Game>, seat: u16) -> Option<Box<dyn Planner<A::Game>>> {
        self.0.bot(seat)
    }

    fn remarks(&self, frame: &Frame<A::Game>, seat: u16) -> Vec<u8> {
        self.0.remarks(frame, seat)
    }
}

/// The scenarios and saves that a host offers. Each has a name that does not reveal its path.
pub(super) struct AppCatalogue<A> {
    app: A,
    games: Vec<(String, PathBuf)>,
    /// The seed that replaces each scenario's own. No player is told it.
    secret_seed: Option<u64>,
}

impl<A: App> AppCatalogue<A> {
    pub(super) fn new(app: A, secret_seed: Option<u64>) -> Self {
        Self { app, games: Vec::new(), secret_seed }
    }

    /// Adds a scenario or a save unless it is already listed, and returns its name in the lobby.
    pub(super) fn add(&mut self, game: &Path) -> String {
        if let Some((name, _)) = self.games.iter().find(|(_, known)| known == game) {
            return name.clone();
        }
        let mut name = game.file_name().unwrap_or(game.as_os_str()).to_string_lossy().into_owned();
        if self.games.iter().any(|(known, _)| *known == name) {
            name = format!("{name} ({})", self.games.len() + 1);
        }
        self.games.push((name.clone(), game.to_owned()));
        name
    }

    /// Adds a scenario or a save, and returns the lobby settings for it and the given choices.
    pub(super) fn settings(&mut self, game: &Path, choices: &Choices) -> Settings {
        let mut settings = Settings::new(self.add(game));
        settings.options.extend(choices.seed.map(|seed| (Choices::SEED.into(), seed.to_string())));
        for option in self.app.options() {
            let id = option.get_id().as_str();
            let chosen = self.app.offered_paths(id).into_iter().filter(|it| it.is_chosen);
            let values = [choices.values(id).to_vec(), chosen.map(|it| it.name).collect()].concat();
            settings.options.extend((!values.is_empty()).then(|| (id.into(), values.join(","))));
        }
        settings
    }

    /// Reads what the leader has set. Each value is checked as it would be on the command line.
    fn choices(&self, settings: &Settings) -> Result<Choices, String> {
        let (mut choices, options) = (Choices::default(), self.app.options());
        choices.teams.clone_from(&settings.teams);
        for (key, text) in &settings.options {
            match options.iter().find(|option| option.get_id() == key.as_str()) {
                Some(option) if takes_path(option) => {
                    let paths = values(option, text).map(|name| self.offered_path(option, name));
                    choices.paths.insert(key.clone(), paths.collect::<Result<_, _>>()?);
                }
                Some(option) => {
                    let checked = values(option, text).map(|value| checked(option, value));
                    choices.options.insert(key.clone(), checked.collect::<Result<_, _>>()?);
                }
                None if key == Choices::SEED => {
                    choices.seed = Some(text.parse().map_err(|_| "a seed is a whole number")?);
                }
                None => {
                    let ids = options.iter().map(|option| format!(", {}", option.get_id()));
                    let ids = String::from_iter(ids);
                    return Err(format!("there is no option {key}; the options are seed{ids}"));
                }
            }
        }
        Ok(choices)
    }

    fn offered_path(&self, option: &Arg, name: &str) -> Result<PathBuf, String> {
        let mut offered = self.app.offered_paths(option.get_id().as_str()).into_iter();
        let found = offered.find(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.path);
        found.ok_or_else(|| format!("this host has no {} {name}", option.get_long().unwrap_or("")))
    }

    fn path_of(&self, settings: &Settings) -> Option<&Path> {
        self.games.iter().find(|(name, _)| *name == settings.scenario).map(|(_, path)| &**path)
    }

    /// Replaces this machine's paths in a message by the names that the lobby uses.
    fn hide_paths(&self, message: &str, game: &Path, name: &str) -> String {
        let options = self.app.options();
        let offered = options.iter().flat_map(|it| self.app.offered_paths(it.get_id().as_str()));
        let offered = offered.filter(|it| it.path.is_absolute());
        offered.fold(message.replace(&*game.to_string_lossy(), name), |message, it| {
            message.replace(&*it.path.to_string_lossy(), &it.name)
        })
    }
}

/// In the lobby, the values of an option that can be repeated are separated by commas.
fn values<'a>(option: &Arg, text: &'a str) -> impl Iterator<Item = &'a str> {
    let count = if matches!(option.get_action(), ArgAction::Append) { usize::MAX } else { 1 };
    text.splitn(count, ',').map(str::trim).filter(|value| !value.is_empty())
}

fn checked(option: &Arg, value: &str) -> Result<String, String> {
    let id = option.get_id();
    let alone = Arg::new(id.clone()).value_parser(option.get_value_parser().clone());
    match clap::Command::new("").arg(alone).try_get_matches_from(["", "--", value]) {
        Ok(_) => Ok(value.into()),
        Err(error) => {
            let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
            Err(format!("{id} cannot be {value:?}{}", cause.unwrap_or_default()))
        }
    }
}

impl<A: App> Catalogue<A::Game> for AppCatalogue<A> {
    fn scenarios(&self) -> Vec<String> {
        self.games.iter().map(|(name, _)| name.clone()).collect()
    }

    fn preview(&self, settings: &Settings, start: &Frame<A::Game>) -> Vec<u8> {
        let choices = self.choices(settings).unwrap_or_default();
        let hide_seed = self.secret_seed.is_some() && choices.seed.is_none();
        let preview = |path| self.app.preview(path, &choices, start, hide_seed);
        self.path_of(settings).map(preview).unwrap_or_default()
    }

    fn open(&self, settings: &Settings, number: u32) -> Result<Save<A::Game>, Refusal> {
        let (name, path) = (&settings.scenario, self.path_of(settings));
        let path = path.ok_or_else(|| Refusal::new("this host has no such scenario"))?;
        let choices = self.choices(settings).map_err(Refusal::new)?;
        let is_changed = !choices.teams.is_empty() || choices.for_new_match().is_some();
        if is_changed && load::is_save(&self.app, path) {
            return Err(Refusal::new(format!(
                "{name} is a save, whose teams and options are fixed"
            )));
        }
        // Each match gets a different seed.
        let seed = |own: u64| self.secret_seed.unwrap_or(own).wrapping_add(number.into());
        load::first_state(&self.app, path, &choices, seed)
            .map_err(|error| Refusal::new(self.hide_paths(&error.into_message(), path, name)))
    }
}
