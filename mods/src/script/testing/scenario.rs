//! The scenario that the tests of one file start from, which the file's constants choose.

use std::collections::BTreeSet;

use phalanx_sim::{Home, SpaceWar};

use crate::canonical::quoted;
use crate::script::args::FromScript;
use crate::script::program::Program;
use crate::{LoadError, Loader, Pack, Scenario};

const ARENA: &str = include_str!("arena.toml");

/// `file` is the test file's name, for messages.
pub(super) fn load(
    game: &SpaceWar,
    pack: &Pack,
    packs: &[Pack],
    program: &Program,
    file: &str,
) -> Result<Scenario, LoadError> {
    check_spelling(program, file)?;
    let text = |name| constant::<String>(program, name, file);
    let (names, difficulty) = (text("ADD")?.unwrap_or_default(), text("DIFFICULTY")?);
    let (added, settings) = (items(&names), items(&text("SETTINGS")?.unwrap_or_default()));
    let loader = Loader::new(game).packs(packs).add(&added).settings(&settings);
    let loader = loader.difficulty(difficulty.as_deref());
    let mut scenario = match text("SCENARIO")? {
        Some(name) if pack.scenario(&name).is_some() => loader.pack_scenario(pack, &name)?,
        Some(name) => loader.built_in(&name)?,
        None => arena(&loader, &added)?,
    };
    scenario.seed = constant::<u32>(program, "SEED", file)?.map_or(scenario.seed, u64::from);
    Ok(scenario)
}

fn items(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}

/// Refuses a constant whose name is one letter away from one that chooses the match. The tests
/// would otherwise run in another match, and might pass.
fn check_spelling(program: &Program, file: &str) -> Result<(), LoadError> {
    for name in program.own_constants() {
        let is_typo_of = |known: &&str| strsim::osa_distance(known, &name) == 1;
        if let Some(known) = ["SCENARIO", "DIFFICULTY", "SETTINGS"].into_iter().find(is_typo_of) {
            let cause = format!("the constant {name} does not change the match");
            return Err(LoadError::new(
                file,
                cause,
                format!("Write {known}, or choose another name."),
            ));
        }
    }
    Ok(())
}

fn constant<T: FromScript>(
    program: &Program,
    name: &str,
    file: &str,
) -> Result<Option<T>, LoadError> {
    let value = program.constant(name).map(|value| T::convert(name, value)).transpose();
    value.map_err(|cause| LoadError::new(file, cause, "Change the constant."))
}

/// Loads the arena, with a planet for each added faction that wants a home of its own.
fn arena(loader: &Loader<'_>, added: &[String]) -> Result<Scenario, LoadError> {
    let with_homes = |owners: &BTreeSet<&str>| {
        let planets = owners.iter().map(|owner| {
            let (name, owner) = (quoted(&format!("{owner} home")), quoted(owner));
            format!("[[planet]]\nname = {name}\nowner = {owner}\nlinks = [\"middle\"]\n")
        });
        loader.parse((ARENA.to_owned() + &String::from_iter(planets)).as_bytes(), "the test arena")
    };
    let all = BTreeSet::from_iter(added.iter().map(String::as_str));
    // Only the loaded factions tell which of them want a home.
    let first = with_homes(&all)?;
    let mut owners = all.clone();
    for start in first.setup.starts.iter().filter(|start| start.home != Home::Own) {
        owners.remove(first.setup.factions[start.faction].name.as_str());
    }
    if owners == all { Ok(first.clone()) } else { with_homes(&owners) }
}
