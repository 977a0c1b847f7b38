//! Turning a `GAME` argument into a match.

use std::path::Path;

use phalanx_engine::files::{FileKind, Save};
use phalanx_engine::{Authority, Corruption, Frame, GameCommand, Pace, Workers};

use crate::app::{App, Scenario};
use crate::error::Error;
use crate::options::Choices;
use crate::{fog, terminal};

/// Loads a scenario or a save, and creates its host with the app's planners.
pub fn authority<A: App>(
    app: &A,
    source: &Path,
    choices: &Choices,
    workers: Workers,
    pace: Pace,
) -> Result<Authority<A::Game>, Error> {
    open(app, source, choices, workers, pace, false)
}

/// As [`authority`], but a paused save stays paused if `keeps_pause` is set.
pub(crate) fn open<A: App>(
    app: &A,
    source: &Path,
    choices: &Choices,
    workers: Workers,
    pace: Pace,
    keeps_pause: bool,
) -> Result<Authority<A::Game>, Error> {
    let save = first_state(app, source, choices, |seed| seed)?;
    let commands = resume_commands(app, &save, source)?;
    let mut authority = new_host(app, save, workers, pace, keeps_pause)?;
    commands.into_iter().try_for_each(|command| authority.issue_at_once(command))?;
    Ok(authority)
}

/// The commands that the app wants run first, if `source` is a save.
pub(crate) fn resume_commands<A: App>(
    app: &A,
    save: &Save<A::Game>,
    source: &Path,
) -> Result<Vec<GameCommand>, Error> {
    if !is_save(app, source) {
        return Ok(Vec::new());
    }
    Ok(app.resume_commands(save.frame.world())?.iter().map(GameCommand::play).collect())
}

/// Creates the host of a match that continues from `save`, with the app's planners.
pub fn host_save<A: App>(
    app: &A,
    save: Save<A::Game>,
    workers: Workers,
    pace: Pace,
) -> Result<Authority<A::Game>, Error> {
    new_host(app, save, workers, pace, false)
}

/// As [`host_save`], but a paused save stays paused if `keeps_pause` is set.
pub(crate) fn new_host<A: App>(
    app: &A,
    save: Save<A::Game>,
    workers: Workers,
    pace: Pace,
    keeps_pause: bool,
) -> Result<Authority<A::Game>, Error> {
    let mut authority = Authority::new(app.live_game(), save, workers, pace);
    app.planners().into_iter().for_each(|planner| authority.add_planner(planner));
    // Without a window there may be no player to resume the match.
    if !keeps_pause && authority.simulation().snapshot().is_paused() {
        authority.issue_at_once(GameCommand::Resume)?;
    }
    Ok(authority)
}

/// Reads a save, or creates step 0 of a scenario. Unless the user has chosen a seed, `seed` turns
/// the scenario's own into the one to use.
pub fn first_state<A: App>(
    app: &A,
    source: &Path,
    choices: &Choices,
    seed: impl FnOnce(u64) -> u64,
) -> Result<Save<A::Game>, Error> {
    let Some(scenario) = scenario(app, source, choices)? else {
        return fog::read_save(app, source);
    };
    let seed = choices.seed.unwrap_or_else(|| seed(scenario.seed));
    let frame = Frame::create(&app.live_game(), &scenario.setup, seed);
    frame.map(Save::from).map_err(|cause| Error::bad_file(source, cause))
}

/// The scenario that `source` names, or `None` if it is a file that the engine wrote.
pub(crate) fn scenario<A: App>(
    app: &A,
    source: &Path,
    choices: &Choices,
) -> Result<Option<Scenario<A::Game>>, Error> {
    if let Some(name) = built_in_name(app, source) {
        if source.is_file() {
            terminal::note(format_args!(
                "playing the built-in {name}; for the file of that name, write ./{name}"
            ));
        }
        return app.scenario(&name, choices).map(Some);
    }
    match (FileKind::of(source), choices.for_new_match()) {
        (None, _) => app.scenario_file(source, choices).map(Some),
        (Some(FileKind::Save), Some(option)) => Err(Error::BadInput(format!(
            "{}: a save keeps the options that its match began with; leave out --{option}",
            source.display()
        ))),
        _ => Ok(None),
    }
}

fn built_in_name(app: &impl App, source: &Path) -> Option<String> {
    app.scenarios().into_iter().find(|name| source.as_os_str() == name.as_str())
}

/// Whether a `GAME` argument is a save. A built-in scenario hides a file of the same name.
pub fn is_save(app: &impl App, source: &Path) -> bool {
    FileKind::of(source) == Some(FileKind::Save) && built_in_name(app, source).is_none()
}

/// Fails if the match is already past `--steps`, or if a `--corrupt` would never take effect.
pub(crate) fn check_steps(now: u64, last: u64, corruptions: &[Corruption]) -> Result<(), Error> {
    if last < now {
        return Err(Error::BadInput(format!(
            "the match is at step {now}, which is past --steps {last}; \
             --steps counts from the start of the match"
        )));
    }
    match corruptions.iter().find(|corruption| !corruption.acts_between(now + 1, last)) {
        Some(corruption) => Err(Error::BadInput(format!(
            "--corrupt {corruption} would do nothing: choose a step after {now}, and within --steps"
        ))),
        None => Ok(()),
    }
}
