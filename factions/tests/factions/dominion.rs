//! The dominion's garrisons, waves and alert level.

use phalanx_factions::dominion::{Dominion, DominionData};
use phalanx_sim::{Home, Order, PLAYER, Start};

use crate::galaxy::{Galaxy, Layout};

/// A chain, with the player at one end and the throne at the other.
fn strategic(kinds: &[&str]) -> Layout {
    let layout =
        Layout::new(kinds, &[Some(0), Some(1), Some(1), Some(1)], &[(0, 1), (1, 2), (2, 3)]);
    let mut layout = layout.for_conquest().at(0, 0, "keep", 0);
    let mut start = Start::new(1);
    start.home = Home::At(3);
    layout.0.starts.push(start);
    layout
}

fn start() -> Galaxy {
    strategic(&[PLAYER, "dominion"]).start(Vec::new())
}

fn dominion_data(galaxy: &Galaxy) -> DominionData {
    galaxy.world().faction(galaxy.faction(1)).unwrap().data::<Dominion>().unwrap()
}

/// The darts at each of its planets, which also have a station each.
fn garrisons(galaxy: &Galaxy) -> [usize; 3] {
    [1, 2, 3].map(|planet| galaxy.count(planet, 1).saturating_sub(1))
}

#[test]
fn garrisons_are_stronger_further_in_and_are_reinforced_up_to_their_quotas() {
    let mut galaxy = start();
    assert_eq!(garrisons(&galaxy), [5, 10, 20]);
    galaxy.run(300);
    assert_eq!(garrisons(&galaxy), [10, 20, 40]);
    assert!((1..4).all(|planet| galaxy.planet(planet).is_dormant()));
}

#[test]
fn a_second_player_doubles_them() {
    let galaxy = strategic(&[PLAYER, "dominion", PLAYER]).team(&[0, 2]).start(Vec::new());
    assert_eq!(garrisons(&galaxy), [10, 20, 40]);
}

#[test]
fn a_garrison_lets_a_scout_by_wakes_for_a_raid_and_goes_back_to_sleep() {
    let mut galaxy = start();
    galaxy.spawn(1, 0, 1, "spotter");
    galaxy.run(300);
    assert_eq!((galaxy.hulls("spotter"), garrisons(&galaxy)[0]), (vec![100], 10));

    galaxy.spawn(0, 0, 1, "dart");
    galaxy.run(1);
    galaxy.order(0, 0, &[Order::Travel(galaxy.planet(1).key())]);
    galaxy.run_until(100, |galaxy| galaxy.count(1, 0) == 2);
    galaxy.run_until(150, |galaxy| galaxy.count(1, 0) == 0);
    assert!(galaxy.planet(2).is_dormant());
    galaxy.run_until(150, |galaxy| galaxy.planet(1).is_dormant());
}

#[test]
fn a_wave_is_announced_and_then_comes_as_announced() {
    let mut galaxy = start();
    assert_eq!(galaxy.run_until(600, |galaxy| !dominion_data(galaxy).waves.is_empty()), 400);
    let wave = dominion_data(&galaxy).waves[0];
    assert_eq!((wave.target, wave.due, wave.strength), (galaxy.planet(0).key(), 600, 300));
    galaxy.run(200);
    assert_eq!(garrisons(&galaxy)[0], 10);
    galaxy.run_until(100, |galaxy| galaxy.count(0, 1) == 10);
    galaxy.run_until(300, |galaxy| galaxy.world().winner() == Some("f1"));
}

#[test]
fn a_lost_planet_raises_the_alert_and_with_it_garrisons_and_waves() {
    let mut galaxy = start();
    galaxy.spawn(1, 0, 60, "dart");
    galaxy.run(1);
    galaxy.order(1, 0, &[Order::Sweep]);
    galaxy.run_until(200, |galaxy| dominion_data(galaxy).alert == 50);
    galaxy.run_until(600, |galaxy| !dominion_data(galaxy).waves.is_empty());
    assert_eq!((dominion_data(&galaxy).waves[0].strength, garrisons(&galaxy)), (600, [0, 30, 60]));
}

#[test]
fn it_falls_with_its_throne() {
    let mut galaxy = start();
    galaxy.spawn(3, 0, 90, "dart");
    galaxy.run(1);
    galaxy.order(3, 0, &[Order::Sweep]);
    galaxy.run_until(300, |galaxy| galaxy.world().winner() == Some("f0"));
    assert!(galaxy.count(2, 1) > 0);
}

#[test]
fn two_dominions_each_keep_their_own_planets_and_waves() {
    let layout = Layout::new(
        &[PLAYER, "dominion", "dominion"],
        &[Some(0), Some(1), Some(2)],
        &[(0, 1), (0, 2)],
    );
    let mut galaxy = layout.team(&[1, 2]).at(0, 0, "keep", 0).start(Vec::new());
    assert_eq!(galaxy.all("keep").len(), 3);
    galaxy.run_until(700, |galaxy| (galaxy.count(0, 1), galaxy.count(0, 2)) == (10, 10));
}
