//! What the dominion loses with each of its installations.

use phalanx_factions::landmarks::Kind;

use crate::front::{FOE, ME, front};
use crate::galaxy::Galaxy;

/// The war, with two of an installation at the end of the side arm.
fn with_two(ship: &str, settings: &str) -> Galaxy {
    let mut galaxy =
        front(settings).at(5, FOE, ship, 2000).at(5, FOE, ship, -2000).start(Vec::new());
    galaxy.run(20);
    galaxy
}

#[test]
fn the_seed_places_them_away_from_the_throne_and_scouting_finds_them() {
    let settings = "installations.'signal relay' = { count = 4, nearest = 0, furthest = 100 }";
    let mut galaxy = front(settings).start(Vec::new());
    let relays = Vec::from_iter((0..6).map(|planet| galaxy.count_of(planet, "signal relay")));
    assert_eq!(relays, [0, 1, 1, 0, 1, 1]);
    galaxy.run(30);
    assert!(galaxy.markers(ME).len() <= 1);
    [2, 5].into_iter().for_each(|planet| galaxy.scout(planet));
    assert_eq!(galaxy.markers(ME), [Kind::Relay; 4]);
    galaxy.remove("signal relay");
    assert_eq!(galaxy.markers(ME), [Kind::Relay; 3]);
}

#[test]
fn a_relay_lowers_the_alert_but_earns_no_credit_below_zero() {
    let mut galaxy = with_two("signal relay", "installations.'signal relay'.alert = -7");
    galaxy.remove("signal relay");
    galaxy.take(1);
    assert_eq!(galaxy.dominion().alert, 10);
    galaxy.remove("signal relay");
    assert_eq!(galaxy.dominion().alert, 3);
}

#[test]
fn each_wave_gate_sends_its_share_of_the_waves() {
    let strengths = [0, 1, 2].map(|destroyed| {
        let mut galaxy =
            with_two("wave gate", "waves.first = 15\ninstallations.'wave gate'.alert = 4");
        (0..destroyed).for_each(|_| galaxy.remove("wave gate"));
        galaxy.run_until(150, |galaxy| galaxy.dominion().rounds == 1);
        assert_eq!(galaxy.dominion().alert, 4 * destroyed);
        galaxy.dominion().waves.first().map(|wave| wave.strength)
    });
    assert_eq!(strengths, [Some(400), Some(200), None]);
}

#[test]
fn each_shield_hardens_the_throne_and_its_loss_does_not_count_as_damage() {
    let mut galaxy = with_two("shield pylon", "");
    let stacks = |galaxy: &Galaxy| {
        let throne = galaxy.all("throne")[0];
        assert_eq!(throne.hull(), throne.stats().hull);
        throne.modifiers().map(|it| it.1).sum::<u8>()
    };
    assert_eq!(stacks(&galaxy), 4);
    for left in [2, 0] {
        galaxy.remove("shield pylon");
        assert_eq!(stacks(&galaxy), left);
    }
}

#[test]
fn reinforcements_end_with_the_last_muster_yard() {
    let mut galaxy =
        with_two("muster yard", "garrisons = { start = 0, seconds = 5, reinforcement = 10 }");
    let gain = |galaxy: &mut Galaxy| {
        let before = galaxy.count(2, FOE);
        galaxy.run(100);
        galaxy.count(2, FOE) - before
    };
    assert_eq!(gain(&mut galaxy), 4);
    for expected in [2, 0] {
        galaxy.remove("muster yard");
        assert_eq!(gain(&mut galaxy), expected);
    }
}
