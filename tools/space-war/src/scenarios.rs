//! Finding and loading scenarios, with the mods that the user has chosen.

use std::path::{Path, PathBuf};

use phalanx_app::{Choices, Error, home};
use phalanx_mods::{Loader, Pack, Scenario};
use phalanx_sim::{PLAYER, SpaceWar};

use crate::mods::{self, bundled};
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
    let word = source.to_str().filter(|text| !text.contains(['.', '/', '\\']));
    let mut packs = mods::with_dependencies(mods::given(source, chosen_mods(choices))?, built_in)?;
    if let Some(name) = word {
        add_bundled(game, name, source.exists(), &mut packs)?;
    }
    mods::assets::offer(&packs);
    let difficulty = choices.values(DIFFICULTY).last().map(String::as_str);
    let loader = Loader::new(game).difficulty(difficulty).packs(&packs).add(choices.values(ADD));
    let loader = adjust(loader.settings(choices.values(SETTINGS)));
    let mut scenario = match word {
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

/// Adds the bundled mod that has the scenario `name`, unless another mod has one of that name. If
/// nothing has the name, all are added, so that the error can suggest their scenarios.
fn add_bundled(
    game: &SpaceWar,
    name: &str,
    is_file: bool,
    packs: &mut Vec<Pack>,
) -> Result<(), Error> {
    if Loader::new(game).packs(packs).scenario_names().contains(&name) {
        return Ok(());
    }
    let wanted = match bundled::with_scenario(name) {
        Some(owner) => std::slice::from_ref(owner),
        None if is_file => &[],
        None => bundled::all(),
    };
    for bundled in wanted {
        if packs.iter().all(|it| it.name() != bundled.name) {
            packs.push(bundled.pack()?);
        }
    }
    Ok(())
}
