//! The built-in factions get nothing that a mod cannot have: their source compiles here, in
//! another crate, against public APIs alone.

#![allow(dead_code, unreachable_pub, unused_imports, reason = "the modules are a library's")]

use phalanx_factions::{brood, fireteams, garrison, landmarks, minor, roster, squad, widgets};
use phalanx_mods::Scenario;
use phalanx_sim::SpaceWar;

#[path = "../src/behaviours/mod.rs"]
mod behaviours;
#[path = "../src/besiegers/mod.rs"]
mod besiegers;
#[path = "../src/blight/mod.rs"]
mod blight;
#[path = "../src/bot/mod.rs"]
mod bot;
#[path = "../src/convoys/mod.rs"]
mod convoys;
#[path = "../src/dominion/mod.rs"]
mod dominion;
#[path = "../src/freehold/mod.rs"]
mod freehold;
#[path = "../src/hunters/mod.rs"]
mod hunters;
#[path = "../src/relics/mod.rs"]
mod relics;
#[path = "../src/shapers/mod.rs"]
mod shapers;
#[path = "../src/wardens/mod.rs"]
mod wardens;

#[test]
fn a_game_made_of_the_copies_starts_the_same_skirmish() {
    let copy = behaviours::add_to(SpaceWar::new())
        .with_faction(besiegers::Besiegers)
        .with_faction(blight::Blight)
        .with_faction(convoys::Convoys)
        .with_faction(dominion::Dominion)
        .with_faction(freehold::Freehold)
        .with_faction(relics::Relics)
        .with_faction(hunters::Hunters)
        .with_faction(shapers::Shapers)
        .with_faction(wardens::Wardens);
    let [copied, built_in] = [copy, phalanx_factions::base_game()].map(|game| {
        let setup = Scenario::built_in("skirmish", &game).unwrap().setup;
        phalanx_engine::Frame::create(&game, &setup, 1).unwrap().pack()
    });
    assert_eq!(copied, built_in);
}
