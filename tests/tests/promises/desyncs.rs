//! A peer whose state parts from the host's is noticed on that very step, and no other is blamed.
//! It is then repaired.

use phalanx_engine::Game;
use phalanx_factions::base_game;
use phalanx_netplay::fake::HOST;
use phalanx_netplay::{ClientOptions, Event, HostOptions};
use phalanx_sim::CORRUPTIONS;
use phalanx_tests::{Lockstep, Subject, lossy};

for_both_games!(a_planted_fault_is_noticed);

fn a_planted_fault_is_noticed<G: Game>(subject: Subject<G>) {
    let subject = Subject { steps: 40, ..subject };
    assert_noticed(&subject, subject.fault, 25);
    assert_noticed(&subject, "key-counter", 25);
}

#[test]
fn so_is_every_kind_of_fault_in_the_space_war() {
    const FRONT: &str = r#"
        name = "Something of everything"
        faction = [{ name = "red", kind = "player" }, { name = "blue", kind = "shapers" }]

        [[planet]]
        name = "front"
        owner = "red"
        links = ["rear", "flank"]
        fleet = [
          { faction = "red", ship = "cutter", count = 40, at = [-200, 0] },
          { faction = "blue", ship = "cutter", count = 40, at = [200, 0] },
        ]

        [[planet]]
        name = "rear"

        [[planet]]
        name = "flank"
    "#;
    let subject = Subject::with_props(base_game(), FRONT, 30);
    CORRUPTIONS.iter().for_each(|what| assert_noticed(&subject, what, 15));
}

#[test]
fn and_among_fleets_sites_and_waves() {
    let subject = Subject { steps: 170, ..Subject::busy() };
    CORRUPTIONS.iter().for_each(|what| assert_noticed(&subject, what, 150));
}

#[test]
fn and_in_skirmish_which_starts_with_no_shot_in_flight() {
    let subject = Subject { steps: 30, ..Subject::skirmish() };
    let kinds = CORRUPTIONS.iter().copied().chain(["key-counter"]).filter(|&what| what != "shot");
    kinds.for_each(|what| assert_noticed(&subject, what, 15));
}

fn assert_noticed<G: Game>(subject: &Subject<G>, what: &str, step: u64) {
    let mut game = Lockstep::host(subject, HostOptions::new().wait(2));
    let fault = format!("{what}@{step}").parse().unwrap();
    let faulty = game.join(ClientOptions::new("faulty").corrupt(fault), lossy());
    let sound = game.join(ClientOptions::new("sound").spectate(), lossy());
    game.net.finish();
    let first_desync = |node| {
        game.net.log(node).events.iter().find_map(|event| match event {
            Event::Desync { name, step, .. } => Some((name.as_str(), *step)),
            _ => None,
        })
    };
    assert_eq!(first_desync(HOST), Some(("faulty", step)), "{what}");
    assert_eq!(first_desync(faulty), Some(("faulty", step)), "{what}");
    assert_eq!(first_desync(sound), None, "{what}");
    for (node, repairs) in [(sound, 0), (faulty, 1)] {
        assert_eq!(game.net.outcome(node).stats.repairs, repairs, "{what}");
        assert_eq!(game.net.log(node).checksums, game.net.log(HOST).checksums, "{what}");
    }
}
