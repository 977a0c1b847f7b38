//! What a host needs of the space war beside one match: more matches, planners and bots.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use phalanx_engine::files::{FileKind, Save};
use phalanx_engine::{Frame, Planner, Refusal, codec};
use phalanx_factions::{Bot, host_planners};
use phalanx_mods::{Pack, Scenario};
use phalanx_netplay::{Catalogue, Settings, Staff};
use phalanx_sim::{PLAYER, SpaceWar};

use crate::Fault;
use crate::mods::{self, Reloader};
use crate::plans::Choices;
use crate::{Briefing, Chart, home, source};

pub const SEED: &str = "seed";
pub const DIFFICULTY: &str = "difficulty";
/// Each of these two is a list of names, with commas between.
pub const MODS: &str = "mods";
pub const ADD: &str = "add";

pub fn bot(_: &Frame<SpaceWar>, seat: u16) -> Box<dyn Planner<SpaceWar>> {
    Box::new(Bot::new(seat))
}

/// It holds the mods that the user has named.
#[derive(Default)]
pub struct BaseStaff(Vec<Pack>);

impl BaseStaff {
    pub fn new(given: Vec<Pack>) -> Self {
        Self(given)
    }

    pub(crate) fn reloader(&self) -> Box<dyn Planner<SpaceWar>> {
        Box::new(Reloader::new(self.0.clone()))
    }
}

impl Staff<SpaceWar> for BaseStaff {
    fn planners(&self) -> Vec<Box<dyn Planner<SpaceWar>>> {
        host_planners(&crate::live_game()).into_iter().chain([self.reloader()]).collect()
    }

    fn bot(&self, frame: &Frame<SpaceWar>, seat: u16) -> Option<Box<dyn Planner<SpaceWar>>> {
        Some(bot(frame, seat))
    }

    fn remarks(&self, frame: &Frame<SpaceWar>, seat: u16) -> Vec<u8> {
        // A bug in a mod's notifications costs those, as it does in lockstep, and not the match.
        let write = || Briefing::write(&crate::game(), frame, seat);
        catch_unwind(AssertUnwindSafe(write)).unwrap_or_default()
    }
}

/// The games and the mods that a host offers, each under a name that gives no path away.
pub struct Offer {
    games: Vec<(String, PathBuf)>,
    /// The mods that the user has named, which come before the installed ones.
    given: Vec<Pack>,
    /// It stands for each scenario's own seed, and no player is told it.
    secret_seed: Option<u64>,
}

impl Offer {
    pub fn new(given: Vec<Pack>, secret_seed: Option<u64>) -> Self {
        Self { games: Vec::new(), given, secret_seed }
    }

    /// Adds a game if it is not there, and returns its name.
    pub fn add(&mut self, game: &Path) -> String {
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

    pub fn add_built_ins(&mut self) {
        home::built_in_scenarios().for_each(|name| drop(self.add(&name)));
    }

    /// Adds a game, and gives it with the command line's choices as the lobby shows them.
    pub fn settings(&mut self, game: &Path, choices: &Choices) -> Settings {
        let mut settings = Settings::new(self.add(game));
        let list = |names: Vec<&str>| Some(names.join(",")).filter(|list| !list.is_empty());
        let options = [
            (SEED, choices.seed.map(|seed| seed.to_string())),
            (DIFFICULTY, choices.difficulty.clone()),
            (MODS, list(self.given.iter().map(Pack::name).collect())),
            (ADD, list(choices.add.iter().map(String::as_str).collect())),
        ];
        settings
            .options
            .extend(options.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
        settings
    }

    fn mods(&self) -> Vec<Pack> {
        let is_hidden = |pack: &Pack| self.given.iter().any(|it| it.name() == pack.name());
        let installed = mods::newest().into_iter().filter(|pack| !is_hidden(pack));
        self.given.iter().cloned().chain(installed).collect()
    }

    /// A leader may be a stranger, so a mod is chosen from those on offer, and never by its path.
    fn choices(&self, settings: &Settings) -> Result<Choices, String> {
        let mut choices = Choices::default();
        for (key, value) in &settings.options {
            match key.as_str() {
                SEED => choices.seed = Some(value.parse().map_err(|_| "a seed is a whole number")?),
                DIFFICULTY => choices.difficulty = Some(value.clone()),
                ADD => choices.add = names(value).map(String::from).collect(),
                MODS => {
                    let offered = self.mods();
                    let folders = names(value).map(|name| {
                        let pack =
                            offered.iter().find(|pack| pack.name().eq_ignore_ascii_case(name));
                        let folder = pack.and_then(Pack::folder).map(PathBuf::from);
                        folder.ok_or_else(|| format!("this host has no mod {name}"))
                    });
                    choices.mods = folders.collect::<Result<_, _>>()?;
                }
                _ => {
                    return Err(format!(
                        "there is no option {key}; there are {SEED}, {DIFFICULTY}, {MODS} and {ADD}"
                    ));
                }
            }
        }
        Ok(choices)
    }
}

/// The items of an option that is a list.
pub fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}

impl Catalogue<SpaceWar> for Offer {
    fn scenarios(&self) -> Vec<String> {
        self.games.iter().map(|(name, _)| name.clone()).collect()
    }

    fn preview(&self, settings: &Settings, start: &Frame<SpaceWar>) -> Vec<u8> {
        let found = self.games.iter().find(|(name, _)| *name == settings.scenario);
        let loaded = found
            .zip(self.choices(settings).ok())
            .map(|((_, path), choices)| source::scenario(&crate::game(), path, &choices));
        let scenario = loaded.and_then(Result::ok).flatten().filter(|_| start.step() == 0);
        let mut chart = Chart::of(start, scenario, &self.mods());
        chart.seed.take_if(|_| self.secret_seed.is_some() && !settings.options.contains_key(SEED));
        codec::encode(&chart)
    }

    fn open(&self, settings: &Settings, number: u32) -> Result<Save<SpaceWar>, Refusal> {
        let found = self.games.iter().find(|(name, _)| *name == settings.scenario);
        let (name, path) = found.ok_or_else(|| Refusal::new("this host has no such scenario"))?;
        let is_changed =
            !settings.teams.is_empty() || settings.options.keys().any(|key| key != MODS);
        if is_changed && FileKind::of(path) == Some(FileKind::Save) {
            return Err(Refusal::new(format!(
                "{name} is a save, whose teams and options are fixed"
            )));
        }
        let adapt = |scenario: &mut Scenario| {
            let seats = scenario.setup.factions.iter_mut().filter(|faction| faction.kind == PLAYER);
            for (seat, faction) in (0..).zip(seats) {
                faction.team = settings.teams.get(&seat).unwrap_or(&faction.team).clone();
            }
            // Each match has a galaxy of its own.
            self.secret_seed.unwrap_or(scenario.seed).wrapping_add(number.into())
        };
        let choices = self.choices(settings).map_err(Refusal::new)?;
        source::load(&crate::live_game(), path, &choices, adapt).map_err(|error: Fault| {
            let message = error.into_message().replace(&*path.to_string_lossy(), name);
            let mods = self.mods();
            let folders =
                mods.iter().filter_map(|pack| Some((pack.folder()?.to_str()?, pack.name())));
            let folders = folders.filter(|(folder, _)| Path::new(folder).is_absolute());
            Refusal::new(folders.fold(message, |all, (folder, name)| all.replace(folder, name)))
        })
    }
}
