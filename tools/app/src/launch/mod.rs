//! Starting a live match: hosting one, joining one, or playing alone.

mod catalogue;
mod config;
mod event_handler;
mod host;
mod join;
mod solo;
mod status_updater;

use std::sync::mpsc::sync_channel;

pub use config::SessionConfig;
use event_handler::EventHandler;
pub use host::host;
pub use join::join;
use phalanx_engine::{Frame, Planner, SimThread};
use phalanx_netplay::transport::Transport;
use phalanx_netplay::{Peer, live};
pub use solo::{solo, solo_from};

use crate::app::App;
use crate::error::Error;
use crate::session::Session;

type Bot<A> = Box<dyn Planner<<A as App>::Game>>;

/// Runs a host or a client on the sim thread. [`host()`], [`join()`] and [`solo()`] call this after
/// they have built the peer from the user's arguments.
pub fn start<A: App>(
    app: &A,
    peer: impl Into<Peer<A::Game>> + Send + 'static,
    transport: Box<dyn Transport + Send>,
    config: SessionConfig,
) -> Session<A::Game> {
    let first_game = config.first_game.clone();
    let (mut handler, (controls, waiting)) =
        (EventHandler::new(app.clone(), config), sync_channel(64));
    let (shared, attacher) = (handler.shared.clone(), handler.attacher.clone());
    let sim = SimThread::spawn(move |link| {
        let controls = || waiting.try_recv().ok();
        let outcome = live(peer, transport, link, controls, |event| handler.handle(event));
        handler.finish(outcome)
    });
    Session::new(sim, controls, shared, attacher, first_game)
}

/// Returns the function that creates the bot for `--bot`, for the options of a host or a client.
/// Fails if the game has no bot.
#[expect(clippy::type_complexity, reason = "a type alias cannot name a closure")]
pub fn bot_factory<A: App>(
    app: &A,
) -> Result<impl Fn(&Frame<A::Game>, u16) -> Bot<A> + Send + Sync + use<A>, Error> {
    let missing = || Error::BadInput("this game has no bot".into());
    let app = app.bot(0).map(|_| app.clone()).ok_or_else(missing)?;
    Ok(move |_: &Frame<A::Game>, seat| app.bot(seat).expect("a game has a bot for every seat"))
}
