//! Looking at a match changes nothing in it, and a step that is held never changes.

use std::hint::black_box;

use phalanx_engine::state::Value;
use phalanx_engine::{Game, Workers};
use phalanx_tests::{Subject, Trace};

for_both_games!(holding_and_reading_steps_changes_nothing);

fn holding_and_reading_steps_changes_nothing<G: Game>(subject: Subject<G>) {
    let mut held = Vec::new();
    let watched = subject.play_with(Workers::new(1), |host| {
        let (game, frame) = (host.simulation().game(), host.simulation().snapshot());
        black_box((game.seats(frame.world()), game.winner(frame.world())));
        // Columns that a snapshot shares are copied before a write, and the others are not.
        if frame.step().is_multiple_of(7) {
            black_box(Value::of(&**frame));
            held.push(frame.clone());
        }
    });
    let reference = subject.play(Workers::new(1));
    watched.assert_follows(&reference, "watched");
    let mut afterwards = Trace::default();
    held.iter().for_each(|frame| afterwards.note_frame(frame));
    afterwards.assert_follows(&reference, "the steps that were held");
}

#[test]
fn a_flood_of_route_and_view_queries_changes_nothing() {
    let subject = Subject::busy();
    let queried = subject.play_with(Workers::new(1), |host| {
        let world = host.simulation().snapshot().world();
        for planet in world.planets() {
            let routes = world.routes_to(planet.key());
            for from in world.planets() {
                assert_eq!(routes.next_gate(from.key()).is_none(), from.key() == planet.key());
            }
            for faction in world.factions() {
                black_box((planet.strength_of(faction.key()), planet.threat_to(faction.key())));
            }
            for ship in planet.ships().step_by(10) {
                assert_eq!(world.ship(ship.key()).map(|it| it.position()), Some(ship.position()));
            }
            for shot in planet.shots() {
                black_box(planet.ship(shot.target()).map(|ship| ship.order()));
            }
        }
    });
    queried.assert_follows(&subject.play(Workers::new(1)), "queried");
}
