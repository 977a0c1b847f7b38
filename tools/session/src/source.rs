//! Turning a `GAME` argument into a match.

use std::path::Path;

use phalanx_engine::files::{FileKind, Save};
use phalanx_engine::{Authority, Corruption, Frame, GameCommand, Pace, Workers};
use phalanx_factions::{base_game, host_planners};
use phalanx_mods::{Loader, Scenario};
use phalanx_sim::SpaceWar;

use crate::Fault;
use crate::plans::Choices;
use crate::terminal;

/// Loads `source`, and takes it up as its host, with every planner.
pub fn authority(
    source: &Path,
    choices: &Choices,
    workers: Workers,
    pace: Pace,
) -> Result<Authority<SpaceWar>, Fault> {
    take_up(load(&base_game(), source, choices, |scenario| scenario.seed)?, workers, pace)
}

pub(crate) fn take_up(
    save: Save<SpaceWar>,
    workers: Workers,
    pace: Pace,
) -> Result<Authority<SpaceWar>, Fault> {
    let game = base_game();
    let mut authority = Authority::new(game.clone(), save, workers, pace);
    host_planners(&game).into_iter().for_each(|planner| authority.add_planner(planner));
    // There may be nobody to resume a save that was paused.
    if authority.simulation().snapshot().is_paused() {
        authority.issue_at_once(GameCommand::Resume)?;
    }
    Ok(authority)
}

/// `adapt` may change a scenario, and gives its seed unless one was chosen. A save is not shown to
/// it.
pub fn load(
    game: &SpaceWar,
    source: &Path,
    choices: &Choices,
    adapt: impl FnOnce(&mut Scenario) -> u64,
) -> Result<Save<SpaceWar>, Fault> {
    let shown = source.display();
    let Some(mut scenario) = scenario(game, source, choices)? else {
        return Ok(Save::read(game, source)?);
    };
    let seed = adapt(&mut scenario);
    let frame = Frame::create(game, &scenario.setup, choices.seed.unwrap_or(seed));
    frame.map(Save::from).map_err(|cause| Fault::BadInput(format!("{shown}: {cause}")))
}

/// The scenario that `source` names, unless it is one of the game's own files.
pub(crate) fn scenario(
    game: &SpaceWar,
    source: &Path,
    choices: &Choices,
) -> Result<Option<Scenario>, Fault> {
    let shown = source.display();
    let loader = Loader::new(game).difficulty(choices.difficulty.as_deref());
    let chosen = choices.seed.map(|_| "seed").or(choices.difficulty.as_ref().map(|_| "difficulty"));
    let word = source.to_str().filter(|text| !text.contains(['.', '/', '\\']));
    Ok(Some(match word {
        // A word that names no file is a built-in scenario, or a misspelling of one.
        Some(name) if Scenario::built_in_names().any(|known| known == name) || !source.exists() => {
            if source.is_file() {
                terminal::note(format_args!(
                    "playing the built-in {name}; for the file of that name, write ./{name}"
                ));
            }
            loader.built_in(name)?
        }
        _ if FileKind::of(source).is_none() => loader.read(source)?,
        _ if let Some(option) = chosen
            && FileKind::of(source) == Some(FileKind::Save) =>
        {
            return Err(Fault::BadInput(format!(
                "{shown}: a save has its own {option}; leave out --{option}"
            )));
        }
        _ => return Ok(None),
    }))
}

/// Refuses a step limit that has passed, and a fault that would never be planted.
pub fn check_steps(now: u64, last: u64, corruptions: &[Corruption]) -> Result<(), Fault> {
    if last < now {
        return Err(Fault::BadInput(format!(
            "the match is at step {now}, which is past --steps {last}; \
             --steps counts from the start of the match"
        )));
    }
    match corruptions.iter().find(|corruption| !corruption.acts_between(now + 1, last)) {
        Some(corruption) => Err(Fault::BadInput(format!(
            "--corrupt {corruption} would do nothing: choose a step after {now}, and within --steps"
        ))),
        None => Ok(()),
    }
}
