//! `phalanx join`.

use std::time::Duration;

use phalanx_engine::Pace;
use phalanx_factions::base_game;
use phalanx_netplay::transport::{Socket, resolve};
use phalanx_netplay::{Client, ClientOptions, Failure};
use phalanx_sim::SpaceWar;

use super::games;
use crate::args::{Join, Peer};
use crate::catalogue::{self, BaseStaff};
use crate::console::Console;
use crate::exit::Exit;
use crate::identity::{self, OwnName};
use crate::known_hosts::{self, KnownHost};
use crate::session::{Session, Stage};
use crate::{source, terminal};

pub(crate) fn join(args: &Join) -> Result<(), Exit> {
    let Peer { name, steps, transport, play, .. } = &args.peer;
    let console = Console::open(args.peer.console);
    if args.unready && console.is_none() {
        let advice =
            "--unready waits for you to type /ready; run it at a terminal, or add --console";
        return Err(Exit::BadInput(advice.into()));
    }
    let mut stage = Stage::new(&args.peer)?;
    let last = steps.unwrap_or(u64::MAX);
    source::check_steps(0, last, &play.corrupt)?;
    let (address, kind) = match &args.address {
        Some(address) => (address.clone(), transport.unwrap_or_default()),
        None => {
            let (address, listing) = games::the_only_one(args.reach.scope())?;
            (address.to_string(), transport.unwrap_or(listing.transport))
        }
    };
    let host = resolve(&address)?;
    let known = KnownHost::look_up(&address, &host)?;

    let own = OwnName::take(name.as_deref().unwrap_or("player"));
    let mut options = options(args, &own.name).identity(identity::load()?).steps(last);
    options = args.host_key.or(known.key).into_iter().fold(options, ClientOptions::host_key);
    // Somebody at a console can decide for themselves when to give up.
    if let Some(seconds) = args.reconnect.or(console.as_ref().map(|_| u32::MAX)) {
        options = options.reconnect(Duration::from_secs(seconds.into()));
    }
    let socket = args.listen.as_deref().map_or_else(|| Socket::toward(&host), Socket::listen)?;
    let client = Client::new(base_game(), play.common.workers(), Pace::Threads, host, options)?;
    stage.known_host = Some(known);
    let transport = stage.start(socket, &args.peer, kind)?;

    terminal::catch_interrupts();
    terminal::note(format_args!("calling {address}"));
    let ended = Session::start(client, transport, stage).watch(*steps, console);
    ended.print(play.common.json)?;
    let played = ended.played();
    // A client knows its host only as a link, so it cannot say whom it called.
    match &ended.outcome.failure {
        Some(failure @ (Failure::Unreachable(_) | Failure::CallFailed(_))) => {
            return Err(Exit::Finding(format!("{address}: {failure}")));
        }
        Some(failure @ Failure::WrongHost { found, .. }) if args.host_key.is_none() => {
            return Err(Exit::Finding(format!(
                "{address}: {failure} from {}. Somebody may be posing as it. If its owner confirms \
                 the new key, join with --host-key {found}",
                known_hosts::path().display()
            )));
        }
        _ => ended.verdict()?,
    }
    // Only now is it known which steps the host had left to play.
    played.map_or(Ok(()), |(first, end)| {
        source::check_steps(first.min(end).min(last), end.min(last), &play.corrupt)
    })
}

fn options(args: &Join, name: &str) -> ClientOptions<SpaceWar> {
    let Peer { password, autosave, no_repair, play, .. } = &args.peer;
    let mut options = ClientOptions::new(name)
        .staff(BaseStaff)
        .autosave(*autosave)
        .timeout(Duration::from_secs(args.timeout.into()));
    options = play.corrupt.iter().cloned().fold(options, ClientOptions::corrupt);
    options = password.iter().fold(options, ClientOptions::password);
    options = args.seat.into_iter().fold(options, ClientOptions::seat);
    let switches: [(bool, fn(_) -> _); 4] = [
        (args.spectate, ClientOptions::spectate),
        (args.unready, ClientOptions::unready),
        (*no_repair, ClientOptions::no_repair),
        (play.bot, |options| options.bot(catalogue::bot)),
    ];
    switches.into_iter().filter(|(is_on, _)| *is_on).fold(options, |all, (_, set)| set(all))
}
