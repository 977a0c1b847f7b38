//! Hunters gather, strike where they are the stronger, and fall back where they are not.

use phalanx_factions::base_game;
use phalanx_sim::{Command, Order, PLAYER};

use crate::galaxy::{Galaxy, Layout};

const KINDS: [&str; 2] = ["hunters", PLAYER];

fn start(layout: Layout) -> Galaxy {
    layout.start(base_game().faction_planners())
}

/// The hunters have three times what they need for a planet that is three wormholes away.
fn long_march() -> Layout {
    Layout::new(&KINDS, &[Some(0), None, None, Some(1)], &[(0, 1), (1, 2), (2, 3)])
        .ships(0, 0, 60, "dart")
        .ships(3, 1, 2, "sentry")
}

fn journeys(galaxy: &Galaxy) -> usize {
    let is_journey = |c: &&Command| matches!(c, Command::Order { order: Order::Travel(_), .. });
    galaxy.commands.iter().filter(is_journey).count()
}

#[test]
fn they_wait_until_they_are_strong_enough_and_then_take_the_planet() {
    let layout = Layout::new(&KINDS, &[Some(0), Some(1)], &[(0, 1)]);
    let mut galaxy = start(layout.ships(0, 0, 20, "dart").ships(1, 1, 6, "sentry"));
    galaxy.run(145);
    assert_eq!(galaxy.commands, []);
    galaxy.run_until(30, |galaxy| journeys(galaxy) == 1);
    assert_eq!(galaxy.count(0, 0), 44, "one brood tips the balance");
    galaxy.run_until(900, |galaxy| galaxy.planet(1).owner() == Some(galaxy.faction(0)));
    assert_eq!(galaxy.count(1, 1), 0);
}

#[test]
fn a_fireteam_keeps_its_ships_through_every_wormhole() {
    // Each delay has the first ships come out at another point of the planner's cycle.
    for delay in 0..4 {
        let mut galaxy = start(long_march());
        galaxy.run_until(20, |galaxy| journeys(galaxy) == 1);
        let mut galaxy = {
            // With no planner the cycle's phase slips, and the saved memory is kept.
            let mut unled = Galaxy::resume(galaxy.host.save(), Vec::new());
            unled.run(4 + delay);
            Galaxy::resume(unled.host.save(), base_game().faction_planners())
        };
        galaxy.run_until(900, |galaxy| galaxy.count(3, 0) > 0);
        assert_eq!(journeys(&galaxy), 0, "nobody needs a second order, with a delay of {delay}");
        let target = Some(Order::Travel(galaxy.planet(3).key()));
        assert!((1..3).flat_map(|p| galaxy.planet(p).ships()).all(|ship| ship.order() == target));
    }
}

#[test]
fn fireteams_survive_a_save() {
    let mut unbroken = start(long_march());
    unbroken.run(20);
    // A planner that started afresh would size its strike for these too.
    unbroken.spawn(3, 1, 4, "sentry");
    unbroken.run(20);
    let save = unbroken.host.save();
    let mut loaded = Galaxy::resume(save.clone(), base_game().faction_planners());
    let mut forgetful = Galaxy::resume(save.frame.into(), base_game().faction_planners());
    let [unbroken, loaded, forgetful] =
        [&mut unbroken, &mut loaded, &mut forgetful].map(|galaxy| {
            galaxy.run(400);
            galaxy.host.simulation().checksum()
        });
    assert_eq!(loaded, unbroken);
    assert_ne!(forgetful, unbroken);
}

#[test]
fn an_outmatched_team_falls_back_to_a_planet_that_it_can_reach() {
    let layout = Layout::new(&KINDS, &[Some(0), Some(1), Some(0)], &[(0, 1)]);
    let mut galaxy =
        start(layout.ships(0, 0, 9, "dart").ships(1, 1, 1, "sentry").ships(2, 0, 99, "sentry"));
    galaxy.run_until(200, |galaxy| galaxy.count(0, 0) == 0);
    galaxy.spawn(1, 1, 40, "sentry");
    galaxy.run_until(200, |galaxy| galaxy.count(0, 0) == 9);
    assert_eq!(galaxy.refusals, [""; 0]);
}
