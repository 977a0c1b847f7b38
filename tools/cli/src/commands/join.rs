//! `phalanx join`.

use std::time::Duration;

use phalanx_engine::Pace;
use phalanx_factions::base_game;
use phalanx_netplay::quic::Quic;
use phalanx_netplay::{Client, ClientOptions, Failure};

use crate::args::{Join, Peer, Transport};
use crate::exit::Exit;
use crate::keepsakes::Keepsakes;
use crate::session::{self, Session};
use crate::{source, terminal};

pub(crate) fn join(args: &Join) -> Result<(), Exit> {
    let Peer { name, steps, no_repair, transport, play } = &args.peer;
    let keepsakes = Keepsakes::new(play)?;
    let last = steps.unwrap_or(u64::MAX);
    source::check_steps(0, last, &play.corrupt)?;

    let options = ClientOptions::new(name.as_deref().unwrap_or("player"));
    let mut options = options.steps(last).timeout(Duration::from_secs(args.timeout.into()));
    options = play.corrupt.iter().cloned().fold(options, ClientOptions::corrupt);
    if args.spectate {
        options = options.spectate();
    }
    if *no_repair {
        options = options.no_repair();
    }
    if play.bot {
        options = options.bot(session::bot);
    }
    let client = Client::new(base_game(), play.common.workers(), Pace::Threads, options)?;
    let transport = match transport {
        Transport::Quic => Quic::connect(&args.address)?,
    };

    terminal::catch_interrupts();
    terminal::note(format_args!("calling {}", args.address));
    let ended = Session::start(client, transport, keepsakes.live(), terminal::note).watch(*steps);
    ended.print(play.common.json)?;
    let played = ended.played();
    if let Some(failure @ Failure::Unreachable(_)) = &ended.outcome.failure {
        // A client knows its host only as a link, so it cannot say whom it called.
        return Err(Exit::Finding(format!("{}: {failure}", args.address)));
    }
    ended.verdict()?;
    // Only now is it known which steps the host had left to play.
    played.map_or(Ok(()), |(first, end)| source::check_steps(first, end.min(last), &play.corrupt))
}
