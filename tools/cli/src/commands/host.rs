//! `phalanx host`.

use phalanx_engine::files::FileKind;
use phalanx_engine::{Authority, Pace};
use phalanx_factions::base_game;
use phalanx_netplay::transport::Socket;
use phalanx_netplay::{Host, HostOptions};
use phalanx_sim::SpaceWar;

use crate::args::{self, Choices, Peer};
use crate::catalogue::{self, BaseStaff, Offer};
use crate::console::Console;
use crate::exit::Exit;
use crate::identity::{self, OwnName};
use crate::outputs::check_game_file;
use crate::session::{Session, Stage};
use crate::{source, terminal};

pub(crate) fn host(args: &args::Host) -> Result<(), Exit> {
    let Peer { name, steps, play, .. } = &args.peer;
    let console = Console::open(args.peer.console);
    if args.lobby && !args.dedicated && console.is_none() {
        let advice = "--lobby waits for you to type /start; run it at a terminal, or add --console";
        return Err(Exit::BadInput(advice.into()));
    }
    let mut stage = Stage::new(&args.peer)?;
    let mut authority = first_match(args)?;
    let last = steps.unwrap_or(u64::MAX);
    source::check_steps(authority.simulation().snapshot().step(), last, &play.corrupt)?;
    play.corrupt.iter().for_each(|corruption| authority.corrupt(corruption.clone()));

    let (identity, wait) = (identity::load()?, args.wait.unwrap_or(args.dedicated.into()));
    let key = identity.public_key();
    let mut options = options(args)?.identity(identity).steps(last).wait(wait);
    let name = name.as_deref().unwrap_or("host");
    let own = (!args.dedicated).then(|| OwnName::take(name));
    if let Some(own) = &own {
        options = options.player(&own.name);
    }
    let host = Host::new(authority, options)?;
    let socket = Socket::listen(&args.listen)?;
    let address = socket.local_addr();
    (stage.resume, stage.hosts_as) = (args.resume.clone(), Some(name.into()));
    let transport = stage.start(socket, &args.peer, args.peer.transport.unwrap_or_default())?;

    terminal::catch_interrupts();
    terminal::note(format_args!("listening on {address}"));
    terminal::note(format_args!("this host's key is {key}"));
    if wait > 0 && !args.lobby {
        terminal::note(format_args!("waiting for {wait} to join"));
    }
    let ended = Session::start(host, transport, stage).watch(*steps, console);
    ended.print(play.common.json)?;
    ended.verdict()
}

fn first_match(args: &args::Host) -> Result<Authority<SpaceWar>, Exit> {
    let workers = args.peer.play.common.workers();
    args.resume.as_deref().map(|path| check_game_file(path, FileKind::Save)).transpose()?;
    match args.resume.as_deref().filter(|path| FileKind::of(path).is_some()) {
        Some(path) => {
            terminal::note(format_args!("going on from {}", path.display()));
            source::authority(path, &Choices::default(), workers, Pace::Threads)
        }
        None => source::authority(&args.game, &args.choices, workers, Pace::Threads),
    }
}

fn options(args: &args::Host) -> Result<HostOptions<SpaceWar>, Exit> {
    let mut offer = Offer::default();
    let settings = catalogue::settings(offer.add(&args.game), &args.choices);
    // A mistake in the third scenario should not wait two matches to be found.
    for game in &args.rotate {
        source::load(&base_game(), game, &args.choices, |scenario| scenario.seed)?;
    }
    let rotation: Vec<_> = args.rotate.iter().map(|game| offer.add(game)).collect();
    if rotation.is_empty() {
        offer.add_built_ins();
    }
    let is_endless = args.lobby || !rotation.is_empty();
    let mut options = HostOptions::new()
        .staff(BaseStaff)
        .catalogue(offer, settings)
        .rotate(rotation)
        .matches(args.matches.unwrap_or(if is_endless { u32::MAX } else { 1 }))
        .speed(args.speed)
        .spectator_delay(args.spectator_delay)
        .autosave(args.peer.autosave);
    options = args.bots.iter().copied().fold(options, HostOptions::bot_seat);
    options = args.peer.password.iter().fold(options, HostOptions::password);
    let switches: [(bool, fn(_) -> _); 6] = [
        (args.lobby, HostOptions::led),
        (args.stand_in, HostOptions::stand_in),
        (args.wait_for_slow, HostOptions::wait_for_slow),
        (args.no_migration, HostOptions::no_migration),
        (args.peer.no_repair, HostOptions::no_repair),
        (args.peer.play.bot, |options| options.bot(catalogue::bot)),
    ];
    Ok(switches.into_iter().filter(|(is_on, _)| *is_on).fold(options, |all, (_, set)| set(all)))
}
