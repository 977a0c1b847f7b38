//! Playing alone: a host with no socket.

use std::collections::BTreeSet;
use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Frame, Game, GameCommand, Occupant, Pace};
use phalanx_netplay::transport::{Input, Output, Transport};
use phalanx_netplay::{Control, Host, HostOptions, Peer};

use super::catalogue::AppStaff;
use super::{SessionConfig, bot_factory};
use crate::app::App;
use crate::error::Error;
use crate::load;
use crate::network::identity::{self, OwnName};
use crate::options::PlayArgs;
use crate::session::Session;

/// Plays a match alone. In a save, the player takes the seat that had their name, or else the first
/// seat that a person played.
pub fn solo<A: App>(app: &A, args: &PlayArgs) -> Result<Session<A::Game>, Error> {
    let app = &app.configure(&args.game, &args.choices)?;
    let save = load::first_state(app, &args.game, &args.choices, |seed| seed)?;
    let commands = load::resume_commands(app, &save, &args.game)?;
    let players = save.frame.players().values();
    let people = players.filter(|it| it.occupant != Occupant::Bot && it.seat.is_some());
    let seat = people.min_by_key(|it| Some(&it.name) != args.name.as_ref()).and_then(|it| it.seat);
    start(app, save, commands, seat.unwrap_or(0), args)
}

/// Plays alone from any state, such as a step of a replay. `args.game` is not used.
pub fn solo_from<A: App>(
    app: &A,
    frame: Frame<A::Game>,
    seat: u16,
    args: &PlayArgs,
) -> Result<Session<A::Game>, Error> {
    start(app, frame.into(), Vec::new(), seat, args)
}

fn start<A: App>(
    app: &A,
    save: Save<A::Game>,
    commands: Vec<GameCommand>,
    seat: u16,
    args: &PlayArgs,
) -> Result<Session<A::Game>, Error> {
    let ((mut config, workers), last) =
        (SessionConfig::new(&args.play)?, args.steps.unwrap_or(u64::MAX));
    load::check_steps(save.frame.step(), last, &args.play.corrupt)?;
    let (world, players) = (save.frame.world(), save.frame.players().values());
    let seats = app.game().seats(world).len() as u16;
    // The bot plays each other seat that had a player, or that needs one.
    let needed = (0..seats).filter(|&seat| A::needs_player(world, seat));
    let mut bots = BTreeSet::from_iter(needed.chain(players.filter_map(|it| it.seat)));
    bots.retain(|&other| other != seat && app.bot(other).is_some());
    let own = (seats > 0).then(|| OwnName::take(args.name.as_deref().unwrap_or("player")));

    let mut authority =
        load::new_host(app, save, workers, Pace::Threads, args.play.common.has_window)?;
    commands.into_iter().try_for_each(|command| authority.issue_at_once(command))?;
    app.live_planners().into_iter().for_each(|planner| authority.add_planner(planner));
    args.play.corrupt.iter().for_each(|corruption| authority.corrupt(corruption.clone()));
    let mut options = HostOptions::new().identity(identity::load()?).staff(AppStaff(app.clone()));
    options = options.autosave(args.autosave).steps(last).speed(args.speed);
    options = own.iter().fold(options, |all, own| all.player(&own.name));
    if args.play.bot {
        options = options.bot(bot_factory(app)?);
    }
    let mut host = Peer::from(Host::new(authority, options)?);
    let seating = own.iter().map(|own| Control::Place(own.name.clone(), Some(seat)));
    for control in seating.chain(bots.into_iter().map(Control::Bot)) {
        host.handle_control(Duration::ZERO, control);
    }
    (config.own_name, config.first_game) = (own, args.game.clone());
    config.go_live();
    Ok(super::start(app, host, Box::new(Offline), config))
}

struct Offline;

impl Transport for Offline {
    fn send(&mut self, _: Output) {}

    fn receive(&mut self, timeout: Duration) -> Option<Input> {
        std::thread::sleep(timeout);
        None
    }
}
