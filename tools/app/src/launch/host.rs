//! Starting a session that hosts a match.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use phalanx_engine::{Authority, Pace, Workers};
use phalanx_netplay::transport::Socket;
use phalanx_netplay::{Host, HostOptions};
use phalanx_text::clean_text;

use super::catalogue::{AppCatalogue, AppStaff};
use super::{SessionConfig, bot_factory};
use crate::app::App;
use crate::error::Error;
use crate::match_files::play_outputs;
use crate::network::identity::{self, OwnName};
use crate::network::{bans, invites};
use crate::options::{Choices, HostArgs, PeerArgs};
use crate::saves::ResumeFile;
use crate::session::Session;
use crate::storage::checks::check_distinct;
use crate::storage::deletion::InUse;
use crate::storage::home;
use crate::{load, terminal};

/// Hosts a match.
pub fn host<A: App>(app: &A, args: &HostArgs) -> Result<Session<A::Game>, Error> {
    let app = &app.configure(&args.game, &args.choices)?;
    let PeerArgs { name, steps, play, .. } = &args.peer;
    let games = [&args.game].into_iter().chain(&args.rotate);
    let saved_games = Vec::from_iter(games.filter(|game| load::is_save(app, game)).cloned());
    check_resume_is_distinct(args, &saved_games)?;
    let (mut config, workers) = SessionConfig::new(play)?;
    let open = |path| ResumeFile::open(path, home::autosaves(), terminal::note);
    let resume = args.resume.as_deref().map(open).transpose()?;
    let resumed = resume.as_ref().and_then(ResumeFile::found);
    config.collects_news |= args.has_admin_socket;
    // A player who knew the seed could generate the map on their own machine, and see it without
    // fog.
    let secret_seed = args.stream_only.then(|| RandomState::new().hash_one(()));
    let (mut authority, games) = first_match(app, args, resumed, secret_seed, workers)?;
    config.first_game = resumed.unwrap_or(&args.game).into();
    config.first_state = Some(authority.simulation().checksum());
    // On Windows a marked file cannot be replaced, and `--save` may name one of these.
    if cfg!(unix) && (args.lobby || !args.rotate.is_empty()) {
        config.needed_saves.extend(saved_games.iter().map(|save| InUse::mark(save)));
    }
    (config.resume, config.saved_games) = (resume, saved_games);
    app.live_planners().into_iter().for_each(|planner| authority.add_planner(planner));
    let last = steps.unwrap_or(u64::MAX);
    load::check_steps(authority.simulation().snapshot().step(), last, &play.corrupt)?;
    play.corrupt.iter().for_each(|corruption| authority.corrupt(corruption.clone()));

    let (identity, wait) = (identity::load()?, args.wait.unwrap_or(args.dedicated.into()));
    let key = identity.public_key();
    let options = options(app, args, &games, secret_seed)?;
    let options = options.identity(identity).steps(last).wait(wait);
    let name = name.as_deref().unwrap_or("host");
    config.own_name = (!args.dedicated).then(|| OwnName::take(name));
    let options = config.own_name.iter().fold(options, |all, own| all.player(&own.name));
    let host = Host::new(authority, options)?;
    let socket = invites::for_host(Socket::listen(&args.listen)?, args)?;
    let (address, code) = (socket.local_addr(), socket.invited_addr().cloned());
    config.host_name = Some(name.into());
    let kind = args.peer.transport.unwrap_or_default();
    let transport = config.start_transport::<A::Game>(socket, &args.peer, kind)?;

    terminal::note(format_args!("listening on {address}"));
    terminal::note(format_args!("this host's key is {key}"));
    code.inspect(|code| terminal::note(format_args!("the invite code is {code}")));
    if wait > 0 && !args.lobby {
        terminal::note(format_args!("waiting for {wait} to join"));
    }
    Ok(super::start(app, host, transport, config))
}

/// The `--resume` file is replaced and removed as matches go by, so it can serve no other purpose.
fn check_resume_is_distinct(args: &HostArgs, saved_games: &[PathBuf]) -> Result<(), Error> {
    let Some(resume) = &args.resume else { return Ok(()) };
    let games = saved_games.iter().map(|game| ("GAME", game.as_path()));
    let mut others = play_outputs(&args.peer.play).into_iter().chain(games);
    others.try_for_each(|other| check_distinct(&[("--resume", resume), other]))
}

/// Loads the first match. Also returns the rotation of scenarios and saves, starting with this one.
fn first_match<A: App>(
    app: &A,
    args: &HostArgs,
    resumed: Option<&Path>,
    secret_seed: Option<u64>,
    workers: Workers,
) -> Result<(Authority<A::Game>, Vec<PathBuf>), Error> {
    let mut games = Vec::from_iter([&args.game].into_iter().chain(&args.rotate).cloned());
    let keeps_pause = args.peer.play.common.has_window;
    let open = |game: &Path, choices: &Choices| {
        load::open(app, game, choices, workers, Pace::Threads, keeps_pause)
    };
    let Some(path) = resumed else {
        let seed = args.choices.seed.or(secret_seed.filter(|_| !load::is_save(app, &args.game)));
        let choices = Choices { seed, ..args.choices.clone() };
        return Ok((open(&args.game, &choices)?, games));
    };
    terminal::note(format_args!("going on from {}", path.display()));
    let choices = Choices { paths: args.choices.paths.clone(), ..Choices::default() };
    let authority = open(path, &choices)?;
    let title = Some(A::title(authority.simulation().snapshot().world()));
    let is_resumed = |game: &PathBuf| {
        let scenario = load::scenario(app, game, &choices).ok().flatten();
        scenario.is_some_and(|it| it.title == title)
    };
    match games.iter().position(is_resumed) {
        Some(place) => games.rotate_left(place),
        None if args.rotate.is_empty() => {
            let built_in = app.scenarios().into_iter().map(PathBuf::from).find(is_resumed);
            games = built_in.map_or(games, |game| vec![game]);
        }
        None => {}
    }
    Ok((authority, games))
}

fn options<A: App>(
    app: &A,
    args: &HostArgs,
    games: &[PathBuf],
    secret_seed: Option<u64>,
) -> Result<HostOptions<A::Game>, Error> {
    let mut catalogue = AppCatalogue::new(app.clone(), secret_seed);
    catalogue.add(&args.game);
    let settings = catalogue.settings(&games[0], &args.choices);
    // Load every entry of the rotation now, so that a mistake in one is reported at the start.
    for game in &games[1..] {
        load::first_state(app, game, &args.choices, |seed| seed)?;
    }
    let rotation: Vec<_> = games[1..].iter().map(|game| catalogue.add(game)).collect();
    if rotation.is_empty() {
        app.scenarios().iter().for_each(|name| drop(catalogue.add(name.as_ref())));
    }
    let is_endless = args.lobby || !rotation.is_empty();
    let mut options = HostOptions::new()
        .staff(AppStaff(app.clone()))
        .catalogue(catalogue, settings)
        .rotate(rotation)
        .matches(args.matches.unwrap_or(if is_endless { u32::MAX } else { 1 }))
        .speed(args.speed)
        .bans(bans::load()?)
        .spectator_delay(args.spectator_delay)
        .autosave(args.peer.autosave);
    options = app.asset_store().into_iter().fold(options, HostOptions::assets);
    options = args.bots.iter().copied().fold(options, HostOptions::bot_seat);
    options =
        args.peer.password.iter().map(|it| clean_text(it)).fold(options, HostOptions::password);
    if args.peer.play.bot {
        options = options.bot(bot_factory(app)?);
    }
    let switches: [(bool, fn(_) -> _); 9] = [
        (args.public, HostOptions::public),
        (args.lobby, HostOptions::wait_for_leader),
        (args.stand_in, HostOptions::stand_in),
        (args.wait_for_slow, HostOptions::wait_for_slow),
        (args.no_migration, HostOptions::no_migration),
        (args.stream_only, HostOptions::stream_only),
        (args.no_rewind, HostOptions::no_rewind),
        (args.peer.no_stream, HostOptions::no_stream),
        (args.peer.no_repair, HostOptions::no_repair),
    ];
    Ok(switches.into_iter().filter(|(is_on, _)| *is_on).fold(options, |all, (_, set)| set(all)))
}
