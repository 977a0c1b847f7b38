//! Relics are placed by the seed, are found by scouting, and go to whoever takes their planet.

use std::collections::BTreeSet;

use phalanx_factions::landmarks::Kind;
use phalanx_factions::relics::Relics;

use crate::front::{ALLY, ME, MINOR, front_with};
use crate::galaxy::Galaxy;

/// The war, with these relics at the end of the side arm.
fn with(relics: &[&str]) -> Galaxy {
    let layout = front_with("", "relics", "enabled = false");
    let place = |layout: crate::galaxy::Layout, (n, relic): (i32, &&str)| {
        layout.at(5, MINOR, relic, 2000 + n * 300)
    };
    (0..).zip(relics).fold(layout, place).start(Vec::new())
}

fn planets(settings: &str, seed: u64) -> Vec<String> {
    let galaxy = front_with("", "relics", settings).start_with_seed(seed, Vec::new());
    let unclaimed = galaxy.view(MINOR).data::<Relics>().unwrap().unclaimed;
    unclaimed.values().map(|&key| galaxy.world().planet(key).unwrap().name().into()).collect()
}

#[test]
fn the_seed_places_them_off_the_shortest_way() {
    let settings = "depth = 100\nderelicts = 1\nvaults = 0\nfactories = 0";
    let places = BTreeSet::from_iter((1..=8).flat_map(|seed| planets(settings, seed)));
    assert_eq!(Vec::from_iter(places), ["p4", "p5"]);
    assert_eq!(planets("", 3), planets("", 3));
}

#[test]
fn it_places_as_many_as_it_is_told_but_each_vault_once() {
    assert_eq!(planets("", 1).len(), 4);
    assert_eq!(planets("derelicts = 0\nvaults = 9\nfactories = 0", 1).len(), 3);
    assert_eq!(planets("enabled = false", 1).len(), 0);
}

#[test]
fn a_marker_appears_only_after_scouting_and_outlasts_the_scout() {
    let mut galaxy = with(&["alloy vault"]);
    galaxy.run(30);
    assert_eq!((galaxy.markers(ME), galaxy.objective("prize")), (vec![], None));
    galaxy.scout(5);
    galaxy.remove("listening post");
    assert_eq!(galaxy.markers(ME), [Kind::Vault]);
    assert!(galaxy.objective("prize").unwrap().0.starts_with("Take p5 for its alloy vault"));
    galaxy.take(5);
    assert_eq!((galaxy.markers(ME), galaxy.objective("prize")), (vec![], None));
}

#[test]
fn a_derelict_becomes_a_fleet_and_unlocks_its_line() {
    let mut galaxy = with(&["derelict lodestar"]);
    galaxy.take(5);
    let flagship = galaxy.all("lodestar")[0];
    assert_eq!(
        (flagship.faction(), galaxy.all("derelict lodestar").len()),
        (galaxy.faction(ME), 0)
    );
    let crew = galaxy.all("glaive");
    assert!(!crew.is_empty() && crew.iter().all(|it| it.fleet() == flagship.led_fleet()));
    assert!(galaxy.view(ME).has_upgrade("glaive line"));
}

#[test]
fn a_second_derelict_of_one_type_is_claimed_too() {
    let mut galaxy = with(&["derelict rookery"; 2]);
    galaxy.take(5);
    assert_eq!((galaxy.all("rookery").len(), galaxy.refusals), (2, vec![]));
}

#[test]
fn a_factory_goes_only_to_the_owner_of_its_planet() {
    let mut galaxy = with(&["ancient works"]);
    galaxy.clear(5);
    galaxy.spawn(5, ME, 9, "cutter");
    galaxy.run(30);
    assert_eq!(galaxy.count(5, MINOR), 1);
    let income = galaxy.view(ME).treasury().metal_income;
    galaxy.spawn(5, ME, 1, "outpost");
    galaxy.run(40);
    assert_eq!(galaxy.all("ancient works")[0].faction(), galaxy.faction(ME));
    assert!(galaxy.view(ME).treasury().metal_income >= income + 30);
}

#[test]
fn an_ally_who_joins_late_has_the_teams_upgrades_and_markers() {
    let layout = front_with("", "relics", "enabled = false").at(4, MINOR, "alloy vault", 2000);
    let mut galaxy = layout.at(3, MINOR, "ancient works", 2000).start(Vec::new());
    galaxy.take(4);
    galaxy.scout(3);
    galaxy.remove("listening post");
    galaxy.join(ALLY);
    assert!([ME, ALLY].iter().all(|&it| galaxy.view(it).has_upgrade("ancient alloys")));
    assert_eq!(galaxy.markers(ALLY), [Kind::Factory]);
}
