//! Turning a `GAME` argument into a match.

use std::path::Path;

use phalanx_engine::files::{FileKind, Save};
use phalanx_engine::{Authority, Corruption, Frame, GameCommand, Pace, Workers};
use phalanx_factions::host_planners;
use phalanx_mods::{Loader, Scenario};
use phalanx_sim::{Command, SpaceWar};

use crate::Fault;
use crate::plans::Choices;
use crate::{mods, terminal};

/// Loads `source`, and takes it up as its host, with every planner.
pub fn authority(
    source: &Path,
    choices: &Choices,
    workers: Workers,
    pace: Pace,
) -> Result<Authority<SpaceWar>, Fault> {
    let game = crate::live_game();
    let save = load(&game, source, choices, |scenario| scenario.seed)?;
    let reload = newer_mods(&save, source, choices)?;
    let mut authority = take_up(game, save, workers, pace)?;
    reload.into_iter().try_for_each(|command| authority.issue_at_once(command))?;
    Ok(authority)
}

/// The command that moves a save to the versions of its mods that the user has named.
pub(crate) fn newer_mods(
    save: &Save<SpaceWar>,
    source: &Path,
    choices: &Choices,
) -> Result<Option<GameCommand>, Fault> {
    if FileKind::of(source) != Some(FileKind::Save) {
        return Ok(None);
    }
    let packs = mods::given(source, &choices.mods)?;
    let reload = Loader::new(&crate::game()).packs(&packs).reload(save.frame.world())?;
    if reload.is_some() {
        terminal::note("the save moves to the versions of its mods that were given");
    }
    Ok(reload.map(|reload| GameCommand::play(&Command::Reload(reload))))
}

/// Takes a match up as its host, with every planner.
pub fn take_up(
    game: SpaceWar,
    save: Save<SpaceWar>,
    workers: Workers,
    pace: Pace,
) -> Result<Authority<SpaceWar>, Fault> {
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
        return crate::fog::read_save(game, source);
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
    let packs = mods::completed(mods::given(source, &choices.mods)?)?;
    let loader = Loader::new(game).difficulty(choices.difficulty.as_deref());
    let loader = loader.packs(&packs).add(&choices.add);
    let chosen = [
        choices.seed.map(|_| ("seed", "seed")),
        choices.difficulty.as_ref().map(|_| ("difficulty", "difficulty")),
        choices.add.first().map(|_| ("factions", "add")),
    ];
    let word = source.to_str().filter(|text| !text.contains(['.', '/', '\\']));
    Ok(Some(match word {
        // A word that names no file is a built-in scenario, or a misspelling of one.
        Some(name) if loader.scenario_names().contains(&name) || !source.exists() => {
            if source.is_file() {
                terminal::note(format_args!(
                    "playing the built-in {name}; for the file of that name, write ./{name}"
                ));
            }
            loader.built_in(name)?
        }
        _ if FileKind::of(source).is_none() => loader.read(source)?,
        _ if let Some((what, option)) = chosen.into_iter().flatten().next()
            && FileKind::of(source) == Some(FileKind::Save) =>
        {
            return Err(Fault::BadInput(format!(
                "{shown}: a save has its own {what}; leave out --{option}"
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
