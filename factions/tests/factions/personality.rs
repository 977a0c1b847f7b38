//! How a dominion's personality answers the players.

use std::collections::BTreeSet;

use phalanx_factions::dominion::Cause;
use phalanx_sim::{Action, Order};

use crate::front::{FOE, ME, MINOR, front, front_with};
use crate::galaxy::Galaxy;

fn personality(keys: &str) -> String {
    format!("personality = 'test'\npersonalities.test = {{ {keys} }}")
}

fn start(keys: &str) -> Galaxy {
    front(&personality(keys)).start(Vec::new())
}

fn announced(galaxy: &Galaxy) -> Vec<(Cause, u64)> {
    galaxy.dominion().announced().map(|wave| (wave.cause, wave.strength)).collect()
}

#[test]
fn the_seed_picks_a_random_one() {
    let layout = front("personality = 'random'");
    let pick = |seed| layout.start_with_seed(seed, Vec::new()).dominion().personality;
    let picked = BTreeSet::from_iter((1..=12).map(pick));
    assert_eq!(Vec::from_iter(picked), ["entrenched", "restless", "vengeful"]);
}

#[test]
fn its_boosts_scale_the_garrisons_and_the_alert() {
    let mut galaxy = start("boost = { garrisons = -50, alert_per_planet = 50 }");
    galaxy.take(1);
    assert_eq!((galaxy.count_of(2, "dart"), galaxy.dominion().alert), (10, 15));
    assert_eq!(announced(&galaxy), []);
}

#[test]
fn it_counter_attacks_a_planet_that_it_has_lost() {
    let mut galaxy = start("counterattack = 50");
    galaxy.take(1);
    assert_eq!(galaxy.news("wave due"), ["foe counter-attacks p1 with strength 100"]);
    galaxy.run_until(600, |galaxy| galaxy.count(1, FOE) == 10);
}

#[test]
fn it_retakes_a_planet_whose_second_loss_raises_no_alert() {
    let mut galaxy = start("retake = { seconds = 10, strength = 50 }");
    galaxy.clear(5);
    galaxy.run_until(150, |galaxy| announced(galaxy) == [(Cause::Retake, 200)]);
    galaxy.run_until(600, |galaxy| galaxy.planet(5).owner() == Some(galaxy.faction(FOE)));
    galaxy.run(30);
    assert_eq!(galaxy.count_of(5, "bastion"), 1);
    galaxy.act(FOE, Action::Scrap(galaxy.selection(5, FOE)));
    galaxy.run(20);
    assert_eq!(galaxy.planet(5).owner(), None);
    assert_eq!((galaxy.dominion().planets_lost, galaxy.dominion().alert), (1, 10));
}

/// The player holds p1, and an assault has gathered at p2 and at p4.
fn gathered() -> Galaxy {
    let mut galaxy = start(
        "assaults = { first = 20, seconds = 900, gathering = 10, strength = 100, planets = 3 }",
    );
    galaxy.take(1);
    assert_eq!(announced(&galaxy), []);
    galaxy.run_until(150, |it| [2, 4].map(|planet| it.count_of(planet, "dart")) == [40; 2]);
    galaxy
}

#[test]
fn an_assault_gathers_in_sight_at_several_planets_and_leaves_their_garrisons() {
    let mut galaxy = gathered();
    let mut news = galaxy.news("wave due");
    news.sort();
    let text = |from| format!("foe gathers an assault of strength 200 at {from}, against p1");
    assert_eq!((news, galaxy.count(1, FOE)), (["p2", "p4"].map(text).to_vec(), 0));
    galaxy.run_until(300, |it| [2, 4].map(|planet| it.count_of(planet, "dart")) == [20; 2]);
    assert!(galaxy.count(1, FOE) > 30);
}

#[test]
fn taking_its_planet_calls_off_a_part_of_an_assault() {
    let mut galaxy = start(
        "assaults = { first = 30, seconds = 900, gathering = 20, strength = 100, planets = 3 }",
    );
    galaxy.take(1);
    galaxy.run_until(150, |galaxy| announced(galaxy).len() == 2);
    galaxy.run(10);
    galaxy.clear(4);
    assert_eq!(announced(&galaxy), [(Cause::Assault(galaxy.planet(2).key()), 200)]);
}

#[test]
fn it_builds_the_counter_to_what_has_beaten_it() {
    let lancers = [0, 50].map(|percent| {
        let keys = personality(&format!("adaptation = {percent}"));
        let layout = front(&format!("{keys}\nwaves.first = 10\ncounters.bulwark = 'lancer'"));
        let mut galaxy = layout.ships(5, ME, 30, "bulwark").start(Vec::new());
        galaxy.run(120);
        galaxy.all("lancer").len()
    });
    assert_eq!(lancers, [0, 5]);
}

#[test]
fn a_damaged_throne_calls_its_neighbours_and_a_guard_once() {
    let mut galaxy = start("last_stand = { hops = 1, guard = 50 }");
    galaxy.run(30);
    assert!(!galaxy.dominion().makes_last_stand);
    galaxy.spawn(3, ME, 200, "lancer");
    galaxy.run(1);
    galaxy.order(3, ME, &[Order::Sweep]);
    galaxy.run_until(200, |galaxy| galaxy.dominion().makes_last_stand);
    assert_eq!(galaxy.news("last stand"), ["foe makes its last stand at p3"]);
    galaxy.act(ME, Action::Scrap(galaxy.selection(3, ME)));
    let before = galaxy.all("dart").len();
    galaxy.run_until(400, |galaxy| galaxy.count_of(2, "dart") == 0);
    assert_eq!((galaxy.count_of(1, "dart"), galaxy.all("dart").len()), (20, before + 10));
}

#[test]
fn a_claimed_relic_raises_the_alert() {
    let layout = front_with(&personality("relic_alert = 25"), "relics", "enabled = false");
    let mut galaxy = layout.at(5, MINOR, "alloy vault", 2000).start(Vec::new());
    galaxy.take(5);
    galaxy.run(20);
    assert_eq!(galaxy.dominion().alert, 35);
}
