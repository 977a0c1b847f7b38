//! Executing a line that was typed at the console.

use super::line::{HELP, Line, unknown};
use crate::app::{App, Command};
use crate::error::Error;
use crate::narration;
use crate::resignation::Resignation;
use crate::session::{Session, Status};

/// When the answer to a valid line comes.
pub(crate) enum Answer {
    Nothing,
    Now(String),
    /// The answer will soon arrive in the session's news.
    Later,
    /// The answer will arrive in the session's news once the save is written.
    OnceSaved,
}

pub(crate) fn execute<A: App>(
    app: &A,
    session: &Session<A::Game>,
    line: &str,
    status: &Status<A::Game>,
) -> Result<Answer, Error> {
    Ok(match Line::parse(line, &status.lobby).map_err(Error::BadInput)? {
        Line::Control(control) => session.control(control).map(|()| Answer::Later)?,
        Line::Command(command) => session.issue(command).map(|()| Answer::Later)?,
        Line::Save(path) => session.save(path).map(|()| Answer::OnceSaved)?,
        Line::Resign { for_all } => {
            resign(app, session, status, for_all).map(|()| Answer::Later)?
        }
        Line::Who => Answer::Now(narration::lobby(&status.lobby)),
        Line::Net => {
            let step = status.latest.as_ref().map_or(0, |latest| latest.step());
            Answer::Now(format!("at step {step}, {}", narration::link(&status.stats)))
        }
        Line::Help => Answer::Now(format!("{HELP}\n{}", A::CONSOLE_HELP).trim_end().into()),
        Line::Quit => {
            session.stop();
            Answer::Later
        }
        Line::Blank => Answer::Nothing,
        Line::Other(verb, rest) => {
            let seated = status.latest.as_ref().zip(status.seat());
            if let Some(text) = seated.and_then(|(latest, seat)| A::answer(latest, seat, &verb)) {
                return Ok(Answer::Now(text));
            }
            let command = game_command::<A>(status, &verb, &rest).map_err(Error::BadInput)?;
            session.play(&command).map(|()| Answer::Later)?
        }
    })
}

fn game_command<A: App>(
    status: &Status<A::Game>,
    verb: &str,
    rest: &str,
) -> Result<Command<A>, String> {
    let is_listed =
        A::CONSOLE_HELP.split([' ', ',', '\n']).any(|it| it.strip_prefix('/') == Some(verb));
    let parsed = match status.latest.as_ref().zip(status.seat()) {
        Some((latest, seat)) => A::parse_command(latest.world(), seat, verb, rest),
        None => is_listed.then(|| Err(format!("/{verb} needs a seat in a match that has begun"))),
    };
    parsed.unwrap_or_else(|| Err(unknown(verb, A::CONSOLE_HELP)))
}

fn resign<A: App>(
    app: &A,
    session: &Session<A::Game>,
    status: &Status<A::Game>,
    for_all: bool,
) -> Result<(), Error> {
    let resignation = Resignation::of(app, status)?;
    if !for_all && !resignation.sharers.is_empty() {
        return Err(Error::BadInput(format!(
            "you share your seat with {}; /spectate leaves it to them, and /resign all resigns for \
             them too",
            resignation.sharers.join(", ")
        )));
    }
    resignation.issue(session)
}
