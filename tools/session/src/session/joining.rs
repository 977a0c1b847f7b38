//! Joining.

use std::time::{Duration, Instant};

use phalanx_engine::Pace;
use phalanx_netplay::transport::{Address, Socket, resolve};
use phalanx_netplay::{Client, ClientOptions};
use phalanx_sim::SpaceWar;
use phalanx_text::clean_text;

use super::stage::Call;
use super::{Session, Stage};
use crate::catalogue::{self, BaseStaff};
use crate::identity::{self, OwnName};
use crate::invites::{self, Telling};
use crate::known_hosts::KnownHost;
use crate::plans::Peer;
use crate::{Fault, Joining, bans, mods, search, source, terminal};

const TIMEOUT_SECONDS: u64 = 30;
/// A code is shown only once its host is waiting, so less will do. It counts the wait for the relay.
const INVITED_TIMEOUT_SECONDS: u64 = 10;
/// What is left for the host, however slow the relay was.
const LEAST_TIMEOUT_SECONDS: u64 = 4;

impl Session {
    pub fn join(args: &Joining) -> Result<Self, Fault> {
        let Peer { name, steps, transport, play, .. } = &args.peer;
        let (mut stage, workers) = Stage::new(play)?;
        let last = steps.unwrap_or(u64::MAX);
        source::check_steps(0, last, &play.corrupt)?;
        if !mods::given("".as_ref(), &args.mods)?.is_empty() {
            terminal::note("a match has its host's mods, so --mod changes nothing here");
        }
        let (invite, started) = (invites::given(args)?, Instant::now());
        let (address, kind) = match (&invite, &args.address) {
            (Some(invite), _) => {
                let address = format!("the host at {}", invites::place(invite.relay()));
                (address, transport.unwrap_or_default())
            }
            (None, Some(address)) => (address.clone(), transport.unwrap_or_default()),
            (None, None) => {
                let (address, listing) = search::the_only_one(args.reach.scope())?;
                (address.to_string(), transport.unwrap_or(listing.transport))
            }
        };
        // A code is itself a key, so there is none to note.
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
            options(args, &own.name).identity(identity::load()?).steps(last).bans(bans::load()?);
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
        let client = Client::new(crate::live_game(), workers, Pace::Threads, host, options)?;
        let transport = Telling::new(stage.start(socket, &args.peer, kind)?);

        terminal::note(format_args!("calling {address}"));
        let call =
            Call { address, has_own_key: args.host_key.is_some(), is_invited: invite.is_some() };
        (stage.known_host, stage.own_name, stage.call) = (known, Some(own), Some(call));
        Ok(Self::start(client, transport, stage))
    }
}

fn options(args: &Joining, name: &str) -> ClientOptions<SpaceWar> {
    let Peer { password, autosave, no_repair, play, .. } = &args.peer;
    let mut options = ClientOptions::new(name).staff(BaseStaff::default()).autosave(*autosave);
    options = play.corrupt.iter().cloned().fold(options, ClientOptions::corrupt);
    options = password.iter().map(|it| clean_text(it)).fold(options, ClientOptions::password);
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
