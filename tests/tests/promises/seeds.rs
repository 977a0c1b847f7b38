//! A setup and a seed decide a match. What the process played before does not.

use phalanx_engine::{Game, HashTree, Workers};
use phalanx_tests::Subject;

for_both_games!(a_second_match_equals_the_first, another_seed_gives_another_world);

#[test]
fn so_does_a_second_match_in_a_drawn_galaxy() {
    a_second_match_equals_the_first(Subject::skirmish());
}

fn a_second_match_equals_the_first<G: Game>(mut subject: Subject<G>) {
    // The same threads play all three, so anything that they keep is carried over.
    let workers = Workers::new(2);
    let first = subject.play(workers.clone());
    subject.seed += 1;
    subject.play(workers.clone());
    subject.seed -= 1;
    subject.play(workers).assert_follows(&first, "the second match");
}

fn another_seed_gives_another_world<G: Game>(subject: Subject<G>) {
    // The seed is part of the checksum, so only the worlds show whether it had any effect.
    let world_after = |subject: &Subject<G>| {
        let mut host = subject.solo(subject.start(), Workers::new(1));
        (0..subject.steps).for_each(|_| drop(host.advance().unwrap()));
        HashTree::of(host.simulation().snapshot().world()).root()
    };
    assert_ne!(world_after(&subject), world_after(&Subject { seed: subject.seed + 1, ..subject }));
}
