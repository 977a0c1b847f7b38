//! Following a live match at a terminal.

use std::time::Duration;

use crate::app::App;
use crate::console::{Answer, Console, execute};
use crate::ending::print_ending;
use crate::server::AdminSocket;
use crate::session::{Ended, Session};
use crate::terminal;

/// How often the main thread polls a running match.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Waits for the session to end, with a progress bar if the last step is known. Meanwhile it
/// executes the lines from the console and the admin socket, and prints a seated player's
/// notifications.
pub(crate) fn follow<A: App>(
    app: &A,
    session: Session<A::Game>,
    last_step: Option<u64>,
    console: Option<Console>,
    mut admin_socket: Option<AdminSocket>,
    json: bool,
) -> Ended<A::Game> {
    let (mut bar, mut notifier) = (None, None);
    if console.is_some() {
        terminal::note("type to chat, or /help");
    }
    loop {
        let (is_running, status) = (session.is_running(), session.status());
        session
            .results()
            .iter()
            .for_each(|ended| print_ending(app, ended, json).unwrap_or_else(terminal::note));
        admin_socket.iter_mut().for_each(|admin_socket| admin_socket.serve(app, &session, &status));
        if !is_running {
            return session.finish();
        }
        if let Some((latest, last)) = status.latest.as_ref().zip(last_step) {
            bar.get_or_insert_with(|| terminal::progress(latest.step(), last))
                .set_position(latest.step());
        }
        if let Some(seat) = status.seat().filter(|_| status.latest.is_some()) {
            let reader = (status.loads, seat);
            notifier.take_if(|(old, _)| *old != reader);
            let (_, notify) = notifier.get_or_insert_with(|| (reader, app.notifier(seat)));
            notify.iter_mut().flat_map(|notify| notify(&status)).for_each(terminal::note);
        }
        // Lines that are typed while the client is still connecting wait until the lobby arrives.
        let has_lobby = status.is_solo || !status.lobby.settings.scenario.is_empty();
        if let Some(line) = console.as_ref().filter(|_| has_lobby).and_then(Console::next) {
            match execute(app, &session, &line, &status) {
                Ok(Answer::Now(text)) => terminal::note(text),
                Ok(_) => {}
                Err(error) => terminal::note(error),
            }
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
