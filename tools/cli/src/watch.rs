//! Following a live match at a terminal.

use std::time::Duration;

use phalanx_session::{Ended, Session, terminal};

use crate::console::{Answer, Console, obey};
use crate::ending;
use crate::herald::Herald;
use crate::server::Desk;

/// How often the main thread looks at a running match.
pub(crate) const GLANCE: Duration = Duration::from_millis(20);

/// Waits for the end, with a progress bar if it is known which step that is. Meanwhile it obeys the
/// consoles, and a player with a seat is told their notifications.
pub(crate) fn watch(
    session: Session,
    last_step: Option<u64>,
    console: Option<Console>,
    mut desk: Option<Desk>,
    json: bool,
) -> Ended {
    let (mut bar, mut herald) = (None, None);
    if console.is_some() {
        terminal::note("type to chat, or /help");
    }
    loop {
        let (is_running, status) = (session.is_running(), session.status());
        session
            .results()
            .iter()
            .for_each(|ended| ending::print(ended, json).unwrap_or_else(terminal::note));
        desk.iter_mut().for_each(|desk| desk.serve(&session, &status));
        if !is_running {
            return session.finish();
        }
        if let Some((latest, last)) = status.latest.as_ref().zip(last_step) {
            bar.get_or_insert_with(|| terminal::progress(latest.step(), last))
                .set_position(latest.step());
        }
        if let Some((latest, seat)) =
            status.latest.clone().zip(status.member().and_then(|own| own.seat))
        {
            herald.take_if(|(reader, _)| *reader != (status.loads, seat));
            let (_, herald) =
                herald.get_or_insert_with(|| ((status.loads, seat), Herald::new(seat)));
            herald.news(latest, status.briefing.as_ref()).into_iter().for_each(terminal::note);
        }
        // What is typed while the host is still being called waits for the lobby.
        let has_lobby = status.is_solo || !status.lobby.settings.scenario.is_empty();
        if let Some(line) = console.as_ref().filter(|_| has_lobby).and_then(Console::next) {
            match obey(&session, &line, &status) {
                Ok(Answer::Now(text)) => terminal::note(text),
                Ok(_) => {}
                Err(fault) => terminal::note(fault),
            }
        }
        std::thread::sleep(GLANCE);
    }
}
