//! Joining.

use std::time::Duration;

use phalanx_engine::Pace;
use phalanx_netplay::transport::{Socket, resolve};
use phalanx_netplay::{Client, ClientOptions};
use phalanx_sim::SpaceWar;

use super::stage::Call;
use super::{Session, Stage};
use crate::catalogue::{self, BaseStaff};
use crate::identity::{self, OwnName};
use crate::known_hosts::KnownHost;
use crate::plans::Peer;
use crate::{Fault, Joining, mods, search, source, terminal};

impl Session {
    pub fn join(args: &Joining) -> Result<Self, Fault> {
        let Peer { name, steps, transport, play, .. } = &args.peer;
        let (mut stage, workers) = Stage::new(play)?;
        let last = steps.unwrap_or(u64::MAX);
        source::check_steps(0, last, &play.corrupt)?;
        if !mods::given("".as_ref(), &args.mods)?.is_empty() {
            terminal::note("a match has its host's mods, so --mod changes nothing here");
        }
        let (address, kind) = match &args.address {
            Some(address) => (address.clone(), transport.unwrap_or_default()),
            None => {
                let (address, listing) = search::the_only_one(args.reach.scope())?;
                (address.to_string(), transport.unwrap_or(listing.transport))
            }
        };
        let host = resolve(&address)?;
        let known = KnownHost::look_up(&address, &host)?;

        let own = OwnName::take(name.as_deref().unwrap_or("player"));
        let mut options = options(args, &own.name).identity(identity::load()?).steps(last);
        options = args.host_key.or(known.key).into_iter().fold(options, ClientOptions::host_key);
        if let Some(seconds) = args.reconnect.or(args.is_attended.then_some(u32::MAX)) {
            options = options.reconnect(Duration::from_secs(seconds.into()));
        }
        let socket =
            args.listen.as_deref().map_or_else(|| Socket::toward(&host), Socket::listen)?;
        let client = Client::new(crate::live_game(), workers, Pace::Threads, host, options)?;
        let transport = stage.start(socket, &args.peer, kind)?;

        terminal::note(format_args!("calling {address}"));
        let call = Call { address, has_own_key: args.host_key.is_some() };
        (stage.known_host, stage.own_name, stage.call) = (Some(known), Some(own), Some(call));
        Ok(Self::start(client, transport, stage))
    }
}

fn options(args: &Joining, name: &str) -> ClientOptions<SpaceWar> {
    let Peer { password, autosave, no_repair, play, .. } = &args.peer;
    let mut options = ClientOptions::new(name)
        .staff(BaseStaff::default())
        .autosave(*autosave)
        .timeout(Duration::from_secs(args.timeout.into()));
    options = play.corrupt.iter().cloned().fold(options, ClientOptions::corrupt);
    options = password.iter().fold(options, ClientOptions::password);
    options = args.seat.into_iter().fold(options, ClientOptions::seat);
    let switches: [(bool, fn(_) -> _); 6] = [
        (args.spectate, ClientOptions::spectate),
        (args.unready, ClientOptions::unready),
        (args.stream, ClientOptions::stream),
        (args.peer.no_stream, ClientOptions::no_stream),
        (*no_repair, ClientOptions::no_repair),
        (play.bot, |options| options.bot(catalogue::bot)),
    ];
    switches.into_iter().filter(|(is_on, _)| *is_on).fold(options, |all, (_, set)| set(all))
}
