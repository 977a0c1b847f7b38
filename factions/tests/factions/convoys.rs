//! Convoys load, travel and deliver, unless they are raided.

use phalanx_engine::GameCommand;
use phalanx_engine::math::Vec2;
use phalanx_factions::convoys::{ConvoyData, Convoys};
use phalanx_factions::landmarks::Kind;
use phalanx_sim::{Block, Command};

use crate::front::{ME, MINOR, front_with};
use crate::galaxy::Galaxy;

fn start(settings: &str) -> Galaxy {
    let settings = format!("seconds = 10\nescort = 50\nmetal = 2000\nalert = 2\n{settings}");
    front_with("", "convoys", &settings).start(Vec::new())
}

fn data(galaxy: &Galaxy) -> ConvoyData {
    galaxy.view(MINOR).data::<Convoys>().unwrap()
}

#[test]
fn the_dominions_loads_at_the_border_and_raises_the_alert_when_it_arrives() {
    let mut galaxy = start("intensity = 3\nloading = 5");
    galaxy.run(130);
    assert_eq!((galaxy.count_of(1, "ore hauler"), galaxy.markers(ME)), (3, vec![Kind::Convoy]));
    assert_eq!(galaxy.news("convoy"), ["a convoy is loading at p1"]);
    galaxy.run_until(3000, |galaxy| data(galaxy).convoy.is_none());
    assert_eq!(
        (data(&galaxy).delivered, galaxy.dominion().alert, galaxy.markers(ME)),
        (3, 6, vec![])
    );
    galaxy.run_until(120, |galaxy| data(galaxy).convoy.is_some());
    assert_eq!(galaxy.refusals, [""; 0]);
}

#[test]
fn the_players_brings_them_metal() {
    let mut galaxy = start("intensity = 2\nloading = 1\nside = 'players'");
    galaxy.take(1);
    galaxy.run_until(100, |galaxy| galaxy.count_of(1, "ore hauler") == 2);
    galaxy.run_until(2000, |galaxy| {
        galaxy.count_of(0, "ore hauler") > 0 || data(galaxy).delivered > 0
    });
    let metal = galaxy.resource(ME, "metal");
    galaxy.run_until(300, |galaxy| data(galaxy).delivered == 2);
    assert!(galaxy.resource(ME, "metal") >= metal + 4000);
}

#[test]
fn each_hauler_pays_a_bounty_to_whoever_destroys_it() {
    let mut galaxy = start("intensity = 3\nloading = 900");
    galaxy.run(130);
    let at = galaxy.all("ore hauler")[0].position() + Vec2::int(0, 100);
    let (faction, planet, blocks) =
        (galaxy.faction(ME), galaxy.planet(1).key(), vec![Block::new("cutter", 40, at)]);
    galaxy
        .host
        .issue_at_once(GameCommand::play(&Command::Spawn { faction, planet, blocks }))
        .unwrap();
    galaxy.run_until(300, |galaxy| galaxy.all("ore hauler").is_empty());
    galaxy.run(20);
    assert_eq!((galaxy.resource(ME, "ciphers"), galaxy.markers(ME)), (6, vec![]));
    assert_eq!((data(&galaxy).delivered, galaxy.news("convoy")), (0, vec![]));
}

#[test]
fn at_intensity_0_there_are_none() {
    let mut galaxy = start("intensity = 0");
    galaxy.run(150);
    assert_eq!(data(&galaxy), ConvoyData::default());
}

#[test]
fn an_escort_without_haulers_is_not_announced() {
    let mut galaxy = start("intensity = 2\nloading = 900");
    galaxy.run(130);
    (0..2).for_each(|_| galaxy.remove("ore hauler"));
    assert!(galaxy.count(1, MINOR) > 0);
    assert_eq!((galaxy.news("convoy"), galaxy.markers(ME)), (vec![], vec![]));
}
