//! `play`, `host` and `join`, in the window or at the terminal.

use phalanx_engine::Game;

use crate::app::App;
use crate::console::Console;
use crate::ending::print_ending;
use crate::error::Error;
use crate::options::{CommonArgs, HostArgs, JoinArgs, PeerArgs, PlayArgs};
use crate::server::{AdminSocket, ServerArgs};
use crate::session::{Ended, Session};
use crate::window::{Window, missing_display};
use crate::{headless, launch, load, program, terminal};

/// The game's window, or the reason that none can be opened.
pub(super) fn window<A: App>(app: &A) -> Result<Box<dyn Window<A::Game>>, &'static str> {
    let window = app.window().ok_or("this build has no window")?;
    missing_display().map_or(Ok(window), Err)
}

/// Opens the game's menu, or else its first scenario. With no window, it prints the help.
pub(super) fn start_without_subcommand(app: &impl App) -> Result<(), Error> {
    let (Ok(window), Some(first)) = (window(app), app.scenarios().into_iter().next()) else {
        return terminal::say(super::args::command_line(app).render_help());
    };
    terminal::catch_interrupts();
    match window.menu() {
        Some(result) => result.map_err(Error::Failed),
        None => play(app, PlayArgs::new(first)),
    }
}

pub(super) fn play(app: &impl App, mut args: PlayArgs) -> Result<(), Error> {
    let common = &mut args.play.common;
    if let Some(missing) = window(app).err().filter(|_| !common.headless && !args.console) {
        let run = program::command("run");
        return Err(Error::Failed(format!(
            "{missing}. To play without a window, use {run} or --headless"
        )));
    }
    let console = choose_interface(app, common, &mut args.name, args.console);
    terminal::catch_interrupts();
    follow(app, launch::solo(app, &args)?, args.steps, &args.play.common, console, None).map(drop)
}

pub(super) fn host(app: &impl App, mut args: HostArgs, server: &ServerArgs) -> Result<(), Error> {
    let peer = &mut args.peer;
    peer.play.common.headless |= args.dedicated;
    let console = choose_interface(app, &mut peer.play.common, &mut peer.name, peer.console);
    if args.lobby && !args.dedicated && console.is_none() && !peer.play.common.has_window {
        let advice = "--lobby waits for you to type /start; run it at a terminal, or add --console";
        return Err(Error::BadInput(advice.into()));
    }
    terminal::catch_interrupts();
    let (session, admin_socket) = server.host(app, &mut args)?;
    let ended =
        follow(app, session, args.peer.steps, &args.peer.play.common, console, admin_socket)?;
    check_desyncs(&ended, &args.peer)
}

pub(super) fn join(app: &impl App, mut args: JoinArgs) -> Result<(), Error> {
    let peer = &mut args.peer;
    let console = choose_interface(app, &mut peer.play.common, &mut peer.name, peer.console);
    args.is_attended = console.is_some() || peer.play.common.has_window;
    if args.unready && !args.is_attended {
        let advice =
            "--unready waits for you to type /ready; run it at a terminal, or add --console";
        return Err(Error::BadInput(advice.into()));
    }
    terminal::catch_interrupts();
    let (play, last) = (&args.peer.play, args.peer.steps.unwrap_or(u64::MAX));
    let session = launch::join(app, &args)?;
    let ended = follow(app, session, args.peer.steps, &play.common, console, None)?;
    check_desyncs(&ended, &args.peer)?;
    // A client learns only at the end which steps the match covered, so `--corrupt` is checked
    // again.
    let Some(end) = ended.outcome.last.map(|it| it.snapshot.step().min(last)) else {
        return Ok(());
    };
    load::check_steps(ended.first_step.min(end), end, &play.corrupt)
}

fn check_desyncs<G: Game>(ended: &Ended<G>, args: &PeerArgs) -> Result<(), Error> {
    match ended.outcome.stats.desyncs {
        count @ 1.. if args.fail_on_desync => Err(Error::Failed(format!(
            "--fail-on-desync was given, and the count of desyncs is {count}"
        ))),
        _ => Ok(()),
    }
}

/// Decides whether the match is shown in the window, and if so takes the player's default name from
/// its settings. Without a window, it returns the console if there is one.
fn choose_interface(
    app: &impl App,
    common: &mut CommonArgs,
    name: &mut Option<String>,
    wants_console: bool,
) -> Option<Console> {
    match (!common.headless && !wants_console).then(|| window(app)) {
        Some(Ok(window)) => {
            (common.has_window, *name) = (true, name.take().or_else(|| window.player_name()));
            return None;
        }
        Some(Err(missing)) => {
            terminal::note(format_args!("{missing}, so the match runs in the terminal"))
        }
        None => {}
    }
    Console::open(wants_console)
}

fn follow<A: App>(
    app: &A,
    session: Session<A::Game>,
    last_step: Option<u64>,
    common: &CommonArgs,
    console: Option<Console>,
    admin_socket: Option<AdminSocket>,
) -> Result<Ended<A::Game>, Error> {
    let ended = match app.window().filter(|_| common.has_window) {
        Some(window) => window
            .play(session, last_step.is_some())
            .map_err(|why| Error::Failed(format!("{why}. --headless needs no window")))?,
        None => headless::follow(app, session, last_step, console, admin_socket, common.json),
    };
    print_ending(app, &ended, common.json)?;
    ended.result().map(|()| ended)
}
