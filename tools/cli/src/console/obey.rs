//! Doing what a typed line says.

use phalanx_session::{Fault, Resignation, Session, Status, narration};

use super::line::{HELP, Line};

/// What comes of a line that is understood.
pub(crate) enum Answer {
    Nothing,
    Now(String),
    /// The session will tell of it soon.
    Later,
    /// The session will tell of it once a save is written.
    OnceSaved,
}

pub(crate) fn obey(session: &Session, line: &str, status: &Status) -> Result<Answer, Fault> {
    Ok(match Line::parse(line, &status.lobby).map_err(Fault::BadInput)? {
        Line::Control(control) => session.control(control).map(|()| Answer::Later)?,
        Line::Command(command) => session.issue(command).map(|()| Answer::Later)?,
        Line::Save(path) => session.save(path).map(|()| Answer::OnceSaved)?,
        Line::Resign { for_all } => resign(session, status, for_all).map(|()| Answer::Later)?,
        Line::Who => Answer::Now(narration::lobby(&status.lobby)),
        Line::Net => {
            let step = status.latest.as_ref().map_or(0, |latest| latest.step());
            Answer::Now(format!("at step {step}, {}", narration::link(&status.stats)))
        }
        Line::Help => Answer::Now(HELP.into()),
        Line::Quit => {
            session.stop();
            Answer::Later
        }
        Line::Blank => Answer::Nothing,
    })
}

fn resign(session: &Session, status: &Status, for_all: bool) -> Result<(), Fault> {
    let resignation = Resignation::of(status)?;
    if !for_all && !resignation.sharers.is_empty() {
        return Err(Fault::BadInput(format!(
            "you share your seat with {}; /spectate leaves it to them, and /resign all resigns for \
             them too",
            resignation.sharers.join(", ")
        )));
    }
    resignation.issue(session)
}
