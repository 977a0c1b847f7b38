//! The freehold's side, and how the players win it over.

use phalanx_factions::freehold::GIFT;
use phalanx_factions::{base_game, host_planners};
use phalanx_sim::Stance::{self, Allied, Hostile, Neutral};

use crate::front::{ALLY, FOE, ME, MINOR, front_with};
use crate::galaxy::Galaxy;

/// The freehold's planet is added to the six, next to p1.
const HOME: usize = 6;

fn start(settings: &str) -> Galaxy {
    front_with("", "freehold", settings).start(host_planners(&base_game()))
}

/// Its stances toward the player, the seat in reserve and the dominion.
fn stances(galaxy: &Galaxy) -> [Stance; 3] {
    [ME, ALLY, FOE]
        .map(|it| galaxy.world().stance(galaxy.faction(MINOR), galaxy.faction(it)).unwrap())
}

#[test]
fn it_starts_on_the_side_that_it_is_given() {
    assert_eq!(stances(&start("side = 'nobody'")), [Neutral; 3]);
    assert_eq!(stances(&start("side = 'players'")), [Allied, Allied, Hostile]);
    assert_eq!(stances(&start("side = 'dominion'")), [Hostile, Hostile, Allied]);
}

#[test]
fn at_intensity_0_it_has_no_planet() {
    assert_eq!(
        [0, 1].map(|it| start(&format!("intensity = {it}")).world().planets().len()),
        [6, 7]
    );
}

#[test]
fn gifts_win_it_over_and_it_takes_twice_as_many_from_the_dominions_side() {
    for (side, gifts) in [("nobody", 2), ("dominion", 4)] {
        let mut galaxy = start(&format!("side = '{side}'\ngift = 300\nper_gift = 50"));
        galaxy.run(30);
        assert_eq!(galaxy.widget(ME, "freehold"), None);
        galaxy.scout(HOME);
        for _ in 0..gifts {
            galaxy.run(20);
            let metal = galaxy.resource(ME, "metal");
            assert_eq!(galaxy.press(ME, "freehold", GIFT, None), None);
            assert!(galaxy.resource(ME, "metal") <= metal - 250);
        }
        galaxy.run(20);
        assert_eq!(
            (stances(&galaxy), galaxy.widget(ME, "freehold")),
            ([Allied, Allied, Hostile], None)
        );
    }
}

#[test]
fn a_neighbour_wins_it_over_and_its_militia_then_defends_them() {
    let mut galaxy = start("per_minute = 600\nbrood = { seconds = 5, strength = 400 }");
    galaxy.run(150);
    assert_eq!(stances(&galaxy), [Neutral; 3]);
    galaxy.take(1);
    galaxy.run_until(120, |galaxy| stances(galaxy)[0] == Allied);
    galaxy.spawn(1, FOE, 3, "bulwark");
    galaxy.run_until(900, |galaxy| galaxy.count(1, MINOR) > 0);
}
