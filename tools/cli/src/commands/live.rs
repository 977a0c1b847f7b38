//! `phalanx play`, `host` and `join`, in the window or at the terminal.

use phalanx_session::plans::{Common, Hosting, Joining, Solo};
use phalanx_session::{Ended, Fault, Session, source, terminal};

use crate::console::Console;
use crate::server::{Desk, Serving};
use crate::{ending, watch, window};

pub(crate) fn play(mut args: Solo) -> Result<(), Fault> {
    let common = &mut args.play.common;
    if let Some(missing) = window::missing().filter(|_| !common.headless) {
        return Err(Fault::Finding(format!("{missing}. `phalanx run`, or --headless, needs none")));
    }
    let console = choose_face(common, &mut args.name, false);
    terminal::catch_interrupts();
    follow(Session::solo(&args)?, args.steps, &args.play.common, console, None).map(drop)
}

pub(crate) fn host(mut args: Hosting, serving: &Serving) -> Result<(), Fault> {
    args.peer.play.common.headless |= args.dedicated;
    let console = choose_face(&mut args.peer.play.common, &mut args.peer.name, args.peer.console);
    if args.lobby && !args.dedicated && console.is_none() && !args.peer.play.common.has_window {
        let advice = "--lobby waits for you to type /start; run it at a terminal, or add --console";
        return Err(Fault::BadInput(advice.into()));
    }
    terminal::catch_interrupts();
    let (session, desk) = serving.host(&mut args)?;
    follow(session, args.peer.steps, &args.peer.play.common, console, desk).map(drop)
}

pub(crate) fn join(mut args: Joining) -> Result<(), Fault> {
    let console = choose_face(&mut args.peer.play.common, &mut args.peer.name, args.peer.console);
    args.is_attended = console.is_some() || args.peer.play.common.has_window;
    if args.unready && !args.is_attended {
        let advice =
            "--unready waits for you to type /ready; run it at a terminal, or add --console";
        return Err(Fault::BadInput(advice.into()));
    }
    terminal::catch_interrupts();
    let (play, last) = (&args.peer.play, args.peer.steps.unwrap_or(u64::MAX));
    let ended = follow(Session::join(&args)?, args.peer.steps, &play.common, console, None)?;
    // Only now is it known which steps the host had left to play.
    ended.played().map_or(Ok(()), |(first, end)| {
        source::check_steps(first.min(end).min(last), end.min(last), &play.corrupt)
    })
}

/// Settles whether there is a window, whose settings may name the player. Without one,
/// there may be a console.
fn choose_face(
    common: &mut Common,
    name: &mut Option<String>,
    wants_console: bool,
) -> Option<Console> {
    let (wants_window, missing) = (!common.headless && !wants_console, window::missing());
    if let Some(missing) = missing.filter(|_| wants_window) {
        terminal::note(format_args!("{missing}, so the match is told here"));
    }
    common.has_window = wants_window && missing.is_none();
    if !common.has_window {
        return Console::open(wants_console);
    }
    *name = name.take().or_else(window::player_name);
    None
}

fn follow(
    session: Session,
    last_step: Option<u64>,
    common: &Common,
    console: Option<Console>,
    desk: Option<Desk>,
) -> Result<Ended, Fault> {
    let ended = match common.has_window {
        true => window::play(session, last_step.is_some())?,
        false => watch::watch(session, last_step, console, desk, common.json),
    };
    ending::print(&ended, common.json)?;
    ended.verdict().map(|()| ended)
}
