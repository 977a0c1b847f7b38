//! Hosting.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use phalanx_engine::files::FileKind;
use phalanx_engine::{Authority, Pace, Workers};
use phalanx_mods::Pack;
use phalanx_netplay::transport::Socket;
use phalanx_netplay::{Host, HostOptions};
use phalanx_sim::SpaceWar;
use phalanx_text::clean_text;

use super::{Session, Stage};
use crate::catalogue::{self, BaseStaff, Offer};
use crate::identity::{self, OwnName};
use crate::output_files::play_outputs;
use crate::outputs::check_distinct;
use crate::plans::Peer;
use crate::saves::ResumeFile;
use crate::{Choices, Fault, Hosting, bans, home, invites, mods, source, terminal};

impl Session {
    pub fn host(args: &Hosting) -> Result<Self, Fault> {
        let Peer { name, steps, play, .. } = &args.peer;
        let saved_games = saved_games(args);
        check_resume_is_distinct(args, &saved_games)?;
        let (mut stage, workers) = Stage::new(play)?;
        let resume = args.resume.as_deref().map(|path| ResumeFile::open(path, terminal::note));
        let resume = resume.transpose()?;
        let resumed = resume.as_ref().and_then(ResumeFile::found);
        stage.keeps_news |= args.is_operated;
        // Whoever knows the seed can make the galaxy for themselves, with no fog on it.
        let secret_seed = args.stream_only.then(|| RandomState::new().hash_one(()));
        let (mut authority, games) = first_match(args, resumed, secret_seed, workers)?;
        stage.first_game = resumed.unwrap_or(&args.game).into();
        stage.first_state = Some(authority.simulation().checksum());
        (stage.resume, stage.saved_games) = (resume, saved_games);
        let given = mods::given(&args.game, &args.choices.mods)?;
        authority.add_planner(BaseStaff::new(given.clone()).reloader());
        let last = steps.unwrap_or(u64::MAX);
        source::check_steps(authority.simulation().snapshot().step(), last, &play.corrupt)?;
        play.corrupt.iter().for_each(|corruption| authority.corrupt(corruption.clone()));

        let (identity, wait) = (identity::load()?, args.wait.unwrap_or(args.dedicated.into()));
        let key = identity.public_key();
        let options = options(args, &games, given, secret_seed)?;
        let options = options.identity(identity).steps(last).wait(wait);
        let name = name.as_deref().unwrap_or("host");
        stage.own_name = (!args.dedicated).then(|| OwnName::take(name));
        let options = stage.own_name.iter().fold(options, |all, own| all.player(&own.name));
        let host = Host::new(authority, options)?;
        let socket = invites::for_host(Socket::listen(&args.listen)?, args)?;
        let (address, code) = (socket.local_addr(), socket.invited_addr().cloned());
        stage.hosts_as = Some(name.into());
        let transport = stage.start(socket, &args.peer, args.peer.transport.unwrap_or_default())?;

        terminal::note(format_args!("listening on {address}"));
        terminal::note(format_args!("this host's key is {key}"));
        code.inspect(|code| terminal::note(format_args!("the invite code is {code}")));
        if wait > 0 && !args.lobby {
            terminal::note(format_args!("waiting for {wait} to join"));
        }
        Ok(Self::start(host, transport, stage))
    }
}

/// The games that are saves, and not scenarios.
fn saved_games(args: &Hosting) -> Vec<PathBuf> {
    let is_save = |game: &&PathBuf| {
        FileKind::of(game) == Some(FileKind::Save)
            && home::built_in_scenarios().all(|name| name != **game)
    };
    [&args.game].into_iter().chain(&args.rotate).filter(is_save).cloned().collect()
}

/// The `--resume` file is replaced and removed as matches go by, so it can serve no other purpose.
fn check_resume_is_distinct(args: &Hosting, saved_games: &[PathBuf]) -> Result<(), Fault> {
    let Some(resume) = &args.resume else { return Ok(()) };
    let games = saved_games.iter().map(|game| ("GAME", game.as_path()));
    let mut others = play_outputs(&args.peer.play).into_iter().chain(games);
    others.try_for_each(|other| check_distinct(&[("--resume", resume), other]))
}

/// It comes with the games that are played in turn, its own first.
fn first_match(
    args: &Hosting,
    resumed: Option<&Path>,
    secret_seed: Option<u64>,
    workers: Workers,
) -> Result<(Authority<SpaceWar>, Vec<PathBuf>), Fault> {
    let mut games = Vec::from_iter([&args.game].into_iter().chain(&args.rotate).cloned());
    let Some(path) = resumed else {
        let seed = args.choices.seed.or(secret_seed.filter(|_| FileKind::of(&args.game).is_none()));
        let choices = Choices { seed, ..args.choices.clone() };
        return Ok((source::authority(&args.game, &choices, workers, Pace::Threads)?, games));
    };
    terminal::note(format_args!("going on from {}", path.display()));
    let choices = Choices { mods: args.choices.mods.clone(), ..Choices::default() };
    let authority = source::authority(path, &choices, workers, Pace::Threads)?;
    let title = authority.simulation().snapshot().world().name();
    let is_resumed = |game: &PathBuf| {
        let scenario = source::scenario(&crate::game(), game, &choices).ok().flatten();
        scenario.is_some_and(|it| it.setup.name == title)
    };
    match games.iter().position(is_resumed) {
        Some(place) => games.rotate_left(place),
        None if args.rotate.is_empty() => {
            games = home::built_in_scenarios().find(is_resumed).map_or(games, |game| vec![game]);
        }
        None => {}
    }
    Ok((authority, games))
}

fn options(
    args: &Hosting,
    games: &[PathBuf],
    given: Vec<Pack>,
    secret_seed: Option<u64>,
) -> Result<HostOptions<SpaceWar>, Fault> {
    let mut offer = Offer::new(given.clone(), secret_seed);
    offer.add(&args.game);
    let settings = offer.settings(&games[0], &args.choices);
    // A mistake in the third scenario should not wait two matches to be found.
    for game in &games[1..] {
        source::load(&crate::game(), game, &args.choices, |scenario| scenario.seed)?;
    }
    let rotation: Vec<_> = games[1..].iter().map(|game| offer.add(game)).collect();
    if rotation.is_empty() {
        offer.add_built_ins();
    }
    let is_endless = args.lobby || !rotation.is_empty();
    let mut options = HostOptions::new()
        .staff(BaseStaff::new(given))
        .catalogue(offer, settings)
        .rotate(rotation)
        .matches(args.matches.unwrap_or(if is_endless { u32::MAX } else { 1 }))
        .speed(args.speed)
        .bans(bans::load()?)
        .spectator_delay(args.spectator_delay)
        .autosave(args.peer.autosave);
    options = args.bots.iter().copied().fold(options, HostOptions::bot_seat);
    options =
        args.peer.password.iter().map(|it| clean_text(it)).fold(options, HostOptions::password);
    let switches: [(bool, fn(_) -> _); 10] = [
        (args.public, HostOptions::public),
        (args.lobby, HostOptions::wait_for_leader),
        (args.stand_in, HostOptions::stand_in),
        (args.wait_for_slow, HostOptions::wait_for_slow),
        (args.no_migration, HostOptions::no_migration),
        (args.stream_only, HostOptions::stream_only),
        (args.no_rewind, HostOptions::no_rewind),
        (args.peer.no_stream, HostOptions::no_stream),
        (args.peer.no_repair, HostOptions::no_repair),
        (args.peer.play.bot, |options| options.bot(catalogue::bot)),
    ];
    Ok(switches.into_iter().filter(|(is_on, _)| *is_on).fold(options, |all, (_, set)| set(all)))
}
