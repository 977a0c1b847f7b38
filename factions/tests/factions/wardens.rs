//! Wardens guard their team's border, and go no further.

use phalanx_factions::base_game;
use phalanx_sim::PLAYER;

use crate::galaxy::{Galaxy, Layout};

/// The wardens' spawn planet, with two of an ally's planets off it. The first of those borders an enemy.
fn start() -> Galaxy {
    let owners = [Some(0), Some(1), Some(1), Some(2)];
    let layout = Layout::new(&["wardens", PLAYER, PLAYER], &owners, &[(0, 1), (0, 2), (1, 3)]);
    let layout = layout.team(&[0, 1]).ships(0, 0, 30, "dart").ships(3, 2, 1, "sentry");
    layout.start(base_game().faction_planners())
}

#[test]
fn they_stand_at_the_border_and_leave_a_weak_enemy_beyond_it_alone() {
    let mut galaxy = start();
    galaxy.run_until(200, |galaxy| galaxy.count(1, 0) == 30);
    galaxy.run(400);
    assert_eq!((galaxy.count(1, 0), galaxy.hulls("sentry")), (30, vec![1000]));
}

#[test]
fn they_go_to_the_help_of_a_planet_and_come_back() {
    let mut galaxy = start();
    galaxy.run(200);
    galaxy.spawn(2, 2, 3, "dart");
    galaxy.run(1);
    galaxy.run_until(600, |galaxy| galaxy.count(2, 2) == 0);
    galaxy.run_until(900, |galaxy| galaxy.count(2, 0) + galaxy.count(0, 0) == 0);
    assert_eq!(galaxy.refusals, [""; 0]);
}
