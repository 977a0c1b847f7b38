//! The `clash` battle is real: ships fire and die, they keep apart, and neither key order nor
//! rounding favours a side.

use phalanx_engine::{Pace, Workers};
use phalanx_factions::base_game;
use phalanx_sim::World;
use phalanx_tests::{CLASH, Subject};

#[test]
fn as_it_is_written() {
    assert_real_and_fair(CLASH);
}

#[test]
fn with_the_other_side_holding_the_lower_keys() {
    const FLEET: &str = "[[planet.fleet]]";
    let [top, red, blue] = Vec::from_iter(CLASH.split(FLEET))[..] else { panic!("two fleets") };
    assert_real_and_fair(&[top, blue, red].join(FLEET));
}

#[test]
fn away_from_the_origin() {
    let moves = [("[-760, 0]", "[2417.375, -1291.625]"), ("[760, 0]", "[3937.375, -1291.625]")];
    assert_real_and_fair(&moves.into_iter().fold(CLASH.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no fleet is at {from}");
        text.replace(from, to)
    }));
}

#[test]
fn a_pile_is_seen_as_one() {
    let text = CLASH.replace("5000", "100").replace("spacing = 32", "spacing = 7");
    let start = Subject::scenario(base_game(), &text, 0).start();
    assert_eq!(piled_ships(start.frame.world()), 200);
}

fn assert_real_and_fair(text: &str) {
    let subject = Subject::scenario(base_game(), text, 600);
    let mut host = subject.host(subject.start(), Workers::new(1), Pace::Inline);
    for step in 1..=subject.steps {
        let frame = host.advance().unwrap().snapshot;
        if step.is_multiple_of(50) {
            let (piled, ships) = (piled_ships(frame.world()), frame.world().ship_count());
            assert!(piled * 100 <= ships, "on step {step}, {piled} of {ships} ships are piled up");
        }
    }
    let world = host.simulation().snapshot().world();
    // It takes 50 shots to destroy a ship. Few others are damaged, and no shot is wasted.
    let needed = 50 * world.ships_destroyed();
    assert!((needed..needed * 11 / 10).contains(&world.shots_fired()), "{}", world.shots_fired());
    assert!(world.ships_destroyed() >= 4000, "{} destroyed", world.ships_destroyed());
    let losses: Vec<_> = world.factions().map(|side| side.ships_lost()).collect();
    assert!(losses[0].abs_diff(losses[1]) * 20 <= losses[0].max(losses[1]), "losses: {losses:?}");
}

/// How many ships are within a third of a diameter of another.
fn piled_ships(world: &World) -> u64 {
    let planet = world.planets().next().unwrap();
    let near = planet.ships().next().unwrap().ship_type().radius * 2 / 3;
    let mut places: Vec<_> = planet.ships().map(|ship| ship.position()).collect();
    places.sort_by_key(|place| place.y);
    let mut piled = vec![false; places.len()];
    for (a, place) in places.iter().enumerate() {
        for b in (a + 1..places.len()).take_while(|&b| places[b].y - place.y <= near) {
            if place.is_within(near, places[b]) {
                (piled[a], piled[b]) = (true, true);
            }
        }
    }
    piled.into_iter().map(u64::from).sum()
}
