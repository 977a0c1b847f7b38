//! Finding and loading scenarios, with the mods that the user has chosen.

use std::path::{Path, PathBuf};

use phalanx_app::{Choices, Error, home};
use phalanx_mods::{Loader, Pack, Scenario};
use phalanx_sim::{PLAYER, SpaceWar};

use crate::mods;
use crate::options::{ADD, DIFFICULTY, SETTINGS, chosen_mods};

/// Where the user keeps scenario files.
pub fn scenario_folder() -> PathBuf {
    home::folder().join("scenarios")
}

/// The scenario files of the user and of their mods.
pub(crate) fn installed() -> Vec<PathBuf> {
    let folders = [mods::scenario_folders(), vec![scenario_folder()]].concat();
    let mut files = home::files_in(&folders, &["toml"]);
    files.sort();
    files
}

/// Loads a scenario of the base game or of a mod by its name, or any other by its path.
pub(crate) fn load(
    game: &SpaceWar,
    built_in: &[Pack],
    source: &Path,
    choices: &Choices,
) -> Result<Scenario, Error> {
    load_with(game, built_in, source, choices, |loader| loader)
}

/// As [`load`], with a loader that `adjust` has changed.
pub(crate) fn load_with(
    game: &SpaceWar,
    built_in: &[Pack],
    source: &Path,
    choices: &Choices,
    adjust: fn(Loader<'_>) -> Loader<'_>,
) -> Result<Scenario, Error> {
    let packs = mods::with_dependencies(mods::given(source, chosen_mods(choices))?, built_in)?;
    mods::assets::offer(&packs);
    let difficulty = choices.values(DIFFICULTY).last().map(String::as_str);
    let loader = Loader::new(game).difficulty(difficulty).packs(&packs).add(choices.values(ADD));
    let loader = adjust(loader.settings(choices.values(SETTINGS)));
    let mut scenario = match source.to_str().filter(|text| !text.contains(['.', '/', '\\'])) {
        // A word that names no file is a scenario's name, or a misspelling of one.
        Some(name) if loader.scenario_names().contains(&name) || !source.exists() => {
            loader.built_in(name)?
        }
        _ => loader.read(source)?,
    };
    let seats = scenario.setup.factions.iter_mut().filter(|faction| faction.kind == PLAYER);
    for (seat, faction) in (0..).zip(seats) {
        faction.team = choices.teams.get(&seat).unwrap_or(&faction.team).clone();
    }
    Ok(scenario)
}
