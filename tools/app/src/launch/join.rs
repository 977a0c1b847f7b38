//! Starting a session that joins a match.

use std::time::{Duration, Instant};

use phalanx_engine::Pace;
use phalanx_netplay::transport::{Address, Socket, resolve};
use phalanx_netplay::{Client, ClientOptions};
use phalanx_text::clean_text;

use super::catalogue::AppStaff;
use super::{SessionConfig, bot_factory};
use crate::app::App;
use crate::error::Error;
use crate::network::identity::{self, OwnName};
use crate::network::invites::{self, PathLogger};
use crate::network::known_hosts::KnownHost;
use crate::network::{bans, search};
use crate::options::{JoinArgs, PeerArgs};
use crate::session::{Call, Session};
use crate::{load, terminal};

const TIMEOUT_SECONDS: u64 = 30;
/// The timeout with an invite code, including the wait for the relay. It can be shorter, because a
/// host shows its code only once it is listening.
const INVITED_TIMEOUT_SECONDS: u64 = 10;
/// The time that the host always gets to answer, however slow the relay was.
const LEAST_TIMEOUT_SECONDS: u64 = 4;

/// Joins a match.
pub fn join<A: App>(app: &A, args: &JoinArgs) -> Result<Session<A::Game>, Error> {
    let PeerArgs { name, steps, transport, play, .. } = &args.peer;
    let (mut config, workers) = SessionConfig::new(play)?;
    let last = steps.unwrap_or(u64::MAX);
    load::check_steps(0, last, &play.corrupt)?;
    let (invite, started) = (invites::from_args(args)?, Instant::now());
    let (address, kind) = match (&invite, &args.address) {
        (Some(invite), _) => {
            let address = format!("the host at {}", invites::relay_name(invite.relay()));
            (address, transport.unwrap_or_default())
        }
        (None, Some(address)) => (address.clone(), transport.unwrap_or_default()),
        (None, None) => {
            let (address, listing) = search::find_only_game::<A::Game>(args.search.scope())?;
            (address.to_string(), transport.unwrap_or(listing.transport))
        }
    };
    // An invite code contains the host's key, so the known hosts are not needed for it.
    let (host, known) = match &invite {
        Some(invite) => (vec![Address::Invited(invite.clone(), None)], None),
        None => {
            let host = resolve(&address)?;
            let known = KnownHost::look_up(&address, &host)?;
            (host, Some(known))
        }
    };

    let own = OwnName::take(name.as_deref().unwrap_or("player"));
    let mut options =
        options(app, args, &own.name)?.identity(identity::load()?).steps(last).bans(bans::load()?);
    let key = args.host_key.or(known.as_ref().and_then(|known| known.key));
    options = key.into_iter().fold(options, ClientOptions::host_key);
    if let Some(seconds) = args.reconnect.or(args.is_attended.then_some(u32::MAX)) {
        options = options.reconnect(Duration::from_secs(seconds.into()));
    }
    let mut socket =
        args.listen.as_deref().map_or_else(|| Socket::toward(&host), Socket::listen)?;
    let mut seconds = TIMEOUT_SECONDS;
    if let Some(invite) = &invite {
        socket = invites::for_joiner(socket, invite, &args.peer)?;
        let left = INVITED_TIMEOUT_SECONDS.saturating_sub(started.elapsed().as_secs());
        seconds = left.max(LEAST_TIMEOUT_SECONDS);
    }
    options = options.timeout(Duration::from_secs(args.timeout.map_or(seconds, u64::from)));
    let client = Client::new(app.live_game(), workers, Pace::Threads, host, options)?;
    let transport = PathLogger::new(config.start_transport::<A::Game>(socket, &args.peer, kind)?);

    terminal::note(format_args!("calling {address}"));
    let call = Call { address, has_own_key: args.host_key.is_some(), is_invited: invite.is_some() };
    (config.known_host, config.own_name, config.call) = (known, Some(own), Some(call));
    Ok(super::start(app, client, Box::new(transport), config))
}

fn options<A: App>(app: &A, args: &JoinArgs, name: &str) -> Result<ClientOptions<A::Game>, Error> {
    let PeerArgs { password, autosave, no_repair, play, .. } = &args.peer;
    let mut options = ClientOptions::new(name).staff(AppStaff(app.clone())).autosave(*autosave);
    options = play.corrupt.iter().cloned().fold(options, ClientOptions::corrupt);
    options = password.iter().map(|it| clean_text(it)).fold(options, ClientOptions::password);
    options = app.asset_store().into_iter().fold(options, ClientOptions::assets);
    options = args.seat.into_iter().fold(options, ClientOptions::seat);
    if play.bot {
        options = options.bot(bot_factory(app)?);
    }
    let switches: [(bool, fn(_) -> _); 5] = [
        (args.spectate, ClientOptions::spectate),
        (args.unready, ClientOptions::unready),
        (args.stream, ClientOptions::stream),
        (args.peer.no_stream, ClientOptions::no_stream),
        (*no_repair, ClientOptions::no_repair),
    ];
    Ok(switches.into_iter().filter(|(is_on, _)| *is_on).fold(options, |all, (_, set)| set(all)))
}
