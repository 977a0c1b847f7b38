//! Every step has one checksum, however many threads run it and in whatever order they work.

use std::sync::atomic::{AtomicU32, Ordering};

use phalanx_engine::{Game, State, Workers};
use phalanx_factions::base_game;
use phalanx_sim::{Faction, Stage};
use phalanx_tests::{CLASH, Subject};

for_both_games!(threads_change_nothing);

/// Every way of running a step but the plainest, which is the reference.
fn other_workers() -> impl Iterator<Item = (String, Workers)> {
    let plain = [2, 3, 16].map(|count| (format!("{count} threads"), Workers::new(count)));
    let shuffled = [1, 2, 3, 16].map(|count| {
        (format!("{count} threads, shuffled"), Workers::new(count).shuffled(count as u64))
    });
    plain.into_iter().chain(shuffled)
}

fn threads_change_nothing<G: Game>(subject: Subject<G>) {
    let reference = subject.play(Workers::new(1));
    for (what, workers) in other_workers() {
        subject.play(workers).assert_follows(&reference, what);
    }
}

#[test]
fn nor_do_they_on_one_planet_that_is_cut_into_chunks() {
    const CHUNK_ROWS: u64 = 4096;
    // The fleets start in range, and are frail enough that rows are removed as well as moved.
    let text = CLASH.replace("5000", "7000").replace("760", "850").replace("= 500\n", "= 30\n");
    let subject = Subject::scenario(base_game(), &text, 36);
    let mut last = (0, 0);
    subject.play_with(Workers::new(1), |host| {
        let world = host.simulation().snapshot().world();
        last = (world.ship_count(), world.ships_destroyed());
    });
    assert!(last.0 > 2 * CHUNK_ROWS && last.1 > 0, "ships left and destroyed: {last:?}");
    threads_change_nothing(subject);
}

/// Breaks the rules: its factions draw tickets from a counter that is outside the state.
#[derive(Default)]
struct Racers(AtomicU32);

#[derive(State, Clone, Default)]
struct Ticket {
    number: u32,
}

impl Faction for Racers {
    const KIND: &'static str = "racers";
    type Settings = ();
    type Data = Ticket;
    type Shared = ();
    type Command = ();
    type Memory = ();

    fn stage1(&self, _: &mut Stage<'_, Self>, ticket: &mut Ticket) {
        ticket.number = self.0.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn a_planted_race_is_caught_on_its_first_step_and_named() {
    let racers = (0..12).map(|n| format!("[[faction]]\nname = 'racer {n}'\nkind = 'racers'\n"));
    let text = format!("name = 'Race'\n{}[[planet]]\nname = 'track'\n", String::from_iter(racers));
    // Each run has a counter of its own, so only the order of the stages can tell them apart.
    let play = |workers| {
        Subject::scenario(base_game().with_faction(Racers::default()), &text, 20).play(workers)
    };
    let reference = play(Workers::new(1));
    play(Workers::new(1)).assert_follows(&reference, "the same order");

    let parting = play(Workers::new(1).shuffled(1)).parting_from(&reference).expect("it is caught");
    assert_eq!(parting.step, 10, "stages first run on the tenth tick");
    let named = |field: &String| field.contains("factions") && field.contains("data");
    assert!(!parting.fields.is_empty() && parting.fields.iter().all(named), "{parting:?}");
}
