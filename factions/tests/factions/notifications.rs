//! What players are told.

use phalanx_engine::math::Vec2;
use phalanx_factions::{base_game, notifications};
use phalanx_sim::{Order, PLAYER};

use crate::galaxy::{Galaxy, Layout};

fn told(galaxy: &Galaxy, reader: usize, topic: &str) -> Vec<String> {
    let all =
        notifications(&base_game(), galaxy.host.simulation().snapshot(), galaxy.faction(reader));
    all.into_iter().filter(|it| it.topic == topic).map(|it| it.text).collect()
}

#[test]
fn a_wave_is_told_to_the_team_that_it_is_aimed_at() {
    let layout = Layout::new(&[PLAYER, "dominion", PLAYER], &[Some(0), Some(1)], &[(0, 1)]);
    let mut galaxy = layout.start(Vec::new());
    galaxy.run(390);
    assert_eq!(told(&galaxy, 0, "wave due"), [""; 0]);
    galaxy.run(60);
    assert_eq!(told(&galaxy, 0, "wave due"), ["f1 sends a wave of strength 600 to p0"]);
    assert_eq!(told(&galaxy, 2, "wave due"), [""; 0]);
}

#[test]
fn an_attack_is_told_to_the_planets_team() {
    let layout = Layout::new(&[PLAYER; 3], &[Some(0), Some(1)], &[]).team(&[0, 2]);
    let galaxy = layout.at(0, 0, "sentry", 0).at(0, 1, "dart", 900).start(Vec::new());
    let counts = [0, 1, 2].map(|reader| told(&galaxy, reader, "planet under attack").len());
    assert_eq!(counts, [1, 0, 1]);
    assert_eq!(
        told(&galaxy, 0, "planet under attack"),
        ["p0 is under attack: strength 30 against 100"]
    );
}

#[test]
fn a_fleet_is_idle_until_it_has_orders() {
    let mut galaxy = Layout::new(&[PLAYER], &[None], &[]).at(0, 0, "flag", 0).start(Vec::new());
    assert_eq!(told(&galaxy, 0, "fleet idle"), ["Fleet 1 is idle at p0"]);
    galaxy.order(0, 0, &[Order::Patrol(Vec2::int(300, 0))]);
    for _ in 0..50 {
        galaxy.run(1);
        assert_eq!(told(&galaxy, 0, "fleet idle"), [""; 0]);
    }
}

#[test]
fn a_stalled_economy_says_what_it_lacks() {
    let stall = |ships: &[&str], steps| {
        let layout = Layout::new(&[PLAYER], &[None], &[]);
        let layout = (0..).zip(ships).fold(layout, |it, (x, ship)| it.at(0, 0, ship, 300 * x));
        let mut galaxy = layout.start(Vec::new());
        galaxy.run(steps);
        told(&galaxy, 0, "economy stalled")
    };
    assert_eq!(stall(&["keep", "flag"], 100), [""; 0]);
    assert_eq!(stall(&["flag"], 40), ["you have no factory to refill your fleets"]);
    assert_eq!(stall(&["keep", "flag", "flag"], 400), ["there is no energy for more ships"]);
    assert_eq!(stall(&["keep"], 510), ["your metal store is full, and income is being lost"]);
}
