//! The match that the other promises are tested on puts every system to work, solo and on the
//! network. Equal checksums say nothing of what never happened.

use std::path::Path;

use phalanx_engine::files::Replay;
use phalanx_engine::math::Fx;
use phalanx_engine::{Simulation, Snapshot, Workers};
use phalanx_factions::dominion::Dominion;
use phalanx_netplay::fake::HOST;
use phalanx_sim::{Order, PLAYER, PlanetView, ShipView, SpaceWar, World};
use phalanx_tests::{Lockstep, Subject};

/// Whether a step shows something.
type Sign = fn(Step<'_>) -> bool;

const SIGNS: &[(&str, Sign)] = &[
    ("a bot builds", |step| {
        step.survivors().any(|(was, is)| is_a(is, "mill") && !was.is_finished() && is.is_finished())
    }),
    ("a bot researches", |step| step.after.seats().any(|seat| seat.has_upgrade("thick hulls"))),
    ("a factory refills a fleet", |step| {
        ships(step.after).any(|ship| is_a(ship, "pike") && ship.fleet().is_some())
    }),
    ("a bot captures a planet", |step| {
        let is_a_seats =
            |it: PlanetView<'_>| step.after.seats().any(|s| it.owner() == Some(s.key()));
        step.planets().any(|(was, is)| !is_a_seats(was) && is_a_seats(is))
    }),
    ("a bot triggers an ability", |step| {
        ships(step.after).any(|it| it.ready_at("barrage") > Some(0))
    }),
    ("a ship is boosted", |step| {
        step.survivors().any(|(was, is)| is.stats().speed > was.stats().speed)
    }),
    ("a ship is turned", |step| step.survivors().any(|(was, is)| was.faction() != is.faction())),
    ("a mine bursts", |step| {
        ships(step.before).any(|ship| is_a(ship, "mine") && step.after.ship(ship.key()).is_none())
    }),
    ("a hydra splits", |step| ships(step.after).any(|ship| is_a(ship, "whelp"))),
    ("a mender heals under fire", |step| {
        step.survivors()
            .any(|(was, is)| is.hull() - was.hull() == HEAL && is.planet().is_contested())
    }),
    ("a tractor holds", |step| step.after.planets().any(|planet| !planet.holds().is_empty())),
    ("splash lands", |step| {
        step.survivors().any(|(was, is)| {
            was.hull() - is.hull() == SPLASH
                && was.planet().shots().all(|it| it.target() != was.key())
        })
    }),
    ("orders are queued", |step| ships(step.after).any(|ship| !ship.queue().is_empty())),
    ("a garrison wakes", |step| {
        step.survivors()
            .any(|(was, is)| was.order() == Some(Order::Sleep) && is.order() != was.order())
    }),
    ("a nomad moves", |step| {
        let mut nomads = step.planets().filter(|(was, _)| was.drift_seconds().is_some());
        nomads.any(|(was, is)| was.gates().iter().any(|gate| !is.gates().contains(gate)))
    }),
    ("a shaper makes a planet", |step| step.after.planets().len() > step.before.planets().len()),
    ("a wave is announced", |step| {
        step.after.factions().filter_map(|it| it.data::<Dominion>()).any(|it| !it.waves.is_empty())
    }),
    ("a wave is launched and arrives", |step| {
        let is_a_players = |planet: PlanetView<'_>| {
            planet
                .owner()
                .and_then(|it| step.after.faction(it))
                .is_some_and(|it| it.kind() == PLAYER)
        };
        ships(step.after).any(|ship| is_a(ship, "marauder") && is_a_players(ship.planet()))
    }),
    ("wardens strike", |step| fires_away_from_home(step.after, "wardens")),
    ("hunters strike", |step| fires_away_from_home(step.after, "hunters")),
];

/// What a mender heals and a mortar's shell does. Nothing else in the scenario has these numbers.
const HEAL: Fx = Fx::int(7);
const SPLASH: Fx = Fx::int(13);

#[derive(Clone, Copy)]
struct Step<'a> {
    before: &'a World,
    after: &'a World,
}

impl<'a> Step<'a> {
    /// Each planet, before and after.
    fn planets(self) -> impl Iterator<Item = (PlanetView<'a>, PlanetView<'a>)> {
        self.before.planets().zip(self.after.planets())
    }

    /// Each ship that lives through it, before and after.
    fn survivors(self) -> impl Iterator<Item = (ShipView<'a>, ShipView<'a>)> {
        ships(self.before).filter_map(move |ship| Some((ship, self.after.ship(ship.key())?)))
    }
}

fn ships(world: &World) -> impl Iterator<Item = ShipView<'_>> {
    world.planets().flat_map(|planet| planet.ships())
}

fn is_a(ship: ShipView<'_>, name: &str) -> bool {
    ship.ship_type().name == name
}

fn fires_away_from_home(world: &World, kind: &str) -> bool {
    let faction = world.factions().find(|faction| faction.kind() == kind).unwrap();
    let away = world.planets().filter(|planet| Some(planet.key()) != faction.home());
    away.flat_map(|planet| planet.shots()).any(|shot| shot.faction() == faction.key())
}

#[track_caller]
fn assert_all_happens(
    mut before: Snapshot<SpaceWar>,
    states: impl Iterator<Item = Snapshot<SpaceWar>>,
) {
    let mut awaited = SIGNS.to_vec();
    for after in states {
        awaited.retain(|(_, shows)| !shows(Step { before: before.world(), after: after.world() }));
        before = after;
    }
    let missing: Vec<_> = awaited.iter().map(|sign| sign.0).collect();
    assert!(missing.is_empty(), "in {} steps, never seen: {missing:?}", before.step());
}

#[test]
fn with_one_bot() {
    let subject = Subject::busy();
    let mut host = subject.solo(subject.start(), Workers::new(1));
    let start = host.simulation().snapshot().clone();
    assert_all_happens(start, (0..subject.steps).map(|_| host.advance().unwrap().snapshot));
}

#[test]
fn with_four_bots_on_a_bad_network() {
    let subject = Subject::busy();
    let mut game = Lockstep::of_bots(&subject, 4);
    game.finish_in_agreement();
    let mut again = Simulation::new(subject.game.clone(), subject.start().frame, Workers::new(1));
    let turns = game.net.log(HOST).turns.iter();
    assert_all_happens(
        again.snapshot().clone(),
        turns.map(|turn| again.step(turn.clone()).unwrap().snapshot),
    );
    assert_eq!(again.checksum(), game.net.log(HOST).checksums[&subject.steps]);
}

#[test]
fn in_its_golden_replay() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/replays/busy.replay");
    let mut replay = Replay::open(Subject::busy().game, &path).unwrap();
    let mut playback = replay.play_near(0, Workers::new(1)).unwrap();
    let start = playback.simulation().snapshot().clone();
    let next = || playback.advance().unwrap().then(|| playback.simulation().snapshot().clone());
    assert_all_happens(start, std::iter::from_fn(next));
}
