//! The built-in factions get nothing that a mod cannot have: their source compiles here, in
//! another crate, against public APIs alone.

#![allow(dead_code, unreachable_pub, unused_imports, reason = "the modules are a library's")]

use phalanx_factions::{brood, fireteams, roster, squad};
use phalanx_mods::Scenario;
use phalanx_sim::SpaceWar;

#[path = "../src/behaviours/mod.rs"]
mod behaviours;
#[path = "../src/bot/mod.rs"]
mod bot;
#[path = "../src/dominion/mod.rs"]
mod dominion;
#[path = "../src/hunters/mod.rs"]
mod hunters;
#[path = "../src/shapers/mod.rs"]
mod shapers;
#[path = "../src/wardens/mod.rs"]
mod wardens;

#[test]
fn a_game_made_of_the_copies_starts_the_same_skirmish() {
    let copy = behaviours::add_to(SpaceWar::new())
        .with_faction(dominion::Dominion)
        .with_faction(hunters::Hunters)
        .with_faction(shapers::Shapers)
        .with_faction(wardens::Wardens);
    let [copied, built_in] = [copy, phalanx_factions::base_game()].map(|game| {
        let setup = Scenario::built_in("skirmish", &game).unwrap().setup;
        phalanx_engine::Frame::create(&game, &setup, 1).unwrap().pack()
    });
    assert_eq!(copied, built_in);
}
