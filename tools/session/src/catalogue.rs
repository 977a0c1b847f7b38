//! What a host needs of the space war beside one match: more matches, planners and bots.

use std::path::{Path, PathBuf};

use phalanx_engine::files::{FileKind, Save};
use phalanx_engine::{Frame, Planner, Refusal, codec};
use phalanx_factions::{Bot, base_game, host_planners};
use phalanx_mods::Scenario;
use phalanx_netplay::{Catalogue, Settings, Staff};
use phalanx_sim::{PLAYER, SpaceWar};

use crate::Fault;
use crate::plans::Choices;
use crate::{Chart, source};

pub const SEED: &str = "seed";
pub const DIFFICULTY: &str = "difficulty";

pub fn bot(_: &Frame<SpaceWar>, seat: u16) -> Box<dyn Planner<SpaceWar>> {
    Box::new(Bot::new(seat))
}

pub struct BaseStaff;

impl Staff<SpaceWar> for BaseStaff {
    fn planners(&self) -> Vec<Box<dyn Planner<SpaceWar>>> {
        host_planners(&base_game())
    }

    fn bot(&self, frame: &Frame<SpaceWar>, seat: u16) -> Option<Box<dyn Planner<SpaceWar>>> {
        Some(bot(frame, seat))
    }
}

/// The games that a host offers, each under a name that gives no path away.
#[derive(Default)]
pub struct Offer(Vec<(String, PathBuf)>);

impl Offer {
    /// Adds a game if it is not there, and returns its name.
    pub fn add(&mut self, game: &Path) -> String {
        if let Some((name, _)) = self.0.iter().find(|(_, known)| known == game) {
            return name.clone();
        }
        let mut name = game.file_name().unwrap_or(game.as_os_str()).to_string_lossy().into_owned();
        if self.0.iter().any(|(known, _)| *known == name) {
            name = format!("{name} ({})", self.0.len() + 1);
        }
        self.0.push((name.clone(), game.to_owned()));
        name
    }

    pub fn add_built_ins(&mut self) {
        Scenario::built_in_names().for_each(|name| drop(self.add(Path::new(name))));
    }
}

/// A game's name and the command line's choices, as the lobby shows them.
pub fn settings(name: String, choices: &Choices) -> Settings {
    let mut settings = Settings::new(name);
    settings.options.extend(choices.seed.map(|seed| (SEED.into(), seed.to_string())));
    settings.options.extend(choices.difficulty.clone().map(|name| (DIFFICULTY.into(), name)));
    settings
}

fn choices(settings: &Settings) -> Result<Choices, String> {
    let mut choices = Choices::default();
    for (key, value) in &settings.options {
        match key.as_str() {
            SEED => choices.seed = Some(value.parse().map_err(|_| "a seed is a whole number")?),
            DIFFICULTY => choices.difficulty = Some(value.clone()),
            _ => {
                return Err(format!("there is no option {key}; there are {SEED} and {DIFFICULTY}"));
            }
        }
    }
    Ok(choices)
}

impl Catalogue<SpaceWar> for Offer {
    fn scenarios(&self) -> Vec<String> {
        self.0.iter().map(|(name, _)| name.clone()).collect()
    }

    fn preview(&self, settings: &Settings, start: &Frame<SpaceWar>) -> Vec<u8> {
        let found = self.0.iter().find(|(name, _)| *name == settings.scenario);
        let loaded = found
            .zip(choices(settings).ok())
            .map(|((_, path), choices)| source::scenario(&base_game(), path, &choices));
        let scenario = loaded.and_then(Result::ok).flatten().filter(|_| start.step() == 0);
        codec::encode(&Chart::of(start, scenario))
    }

    fn open(&self, settings: &Settings, number: u32) -> Result<Save<SpaceWar>, Refusal> {
        let found = self.0.iter().find(|(name, _)| *name == settings.scenario);
        let (name, path) = found.ok_or_else(|| Refusal::new("this host has no such scenario"))?;
        let is_changed = !settings.teams.is_empty() || !settings.options.is_empty();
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
            scenario.seed.wrapping_add(number.into())
        };
        let save =
            source::load(&base_game(), path, &choices(settings).map_err(Refusal::new)?, adapt);
        save.map_err(|error: Fault| {
            Refusal::new(error.into_message().replace(&*path.to_string_lossy(), name))
        })
    }
}
