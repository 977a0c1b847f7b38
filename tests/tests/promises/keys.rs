//! Two factions that create things on one step get the same keys on every peer, and one key
//! names one thing.

use std::collections::BTreeSet;

use phalanx_engine::Issuer;
use phalanx_factions::shapers::Shapers;
use phalanx_netplay::fake::HOST;
use phalanx_sim::World;
use phalanx_tests::{Lockstep, Subject};

/// For each planet that a shaper has made, its key and those of its wormhole and its ships.
fn keys_made(world: &World) -> Vec<Vec<u32>> {
    let made = world.factions().filter_map(|it| it.data::<Shapers>()).flat_map(|it| it.made);
    let keys = made.map(|key| {
        let planet = world.planet(key).unwrap();
        let wormholes = planet.gates().iter().map(|gate| gate.wormhole.number());
        let ships = planet.ships().map(|ship| ship.key().number());
        [key.number()].into_iter().chain(wormholes).chain(ships).collect()
    });
    keys.collect()
}

#[test]
fn two_shapers_that_act_on_one_step_get_the_same_keys_everywhere() {
    // Both first ask on tick 100, and the next turn answers.
    const STEP: u64 = 101;
    let mut game = Lockstep::of_bots(&Subject::calm(STEP), 4);
    game.finish_in_agreement();

    let turn = game.net.log(HOST).turns.last().unwrap();
    let requests = turn.commands.iter().filter(|it| it.issuer == Issuer::Request);
    let granted: Vec<_> = requests
        .map(|it| BTreeSet::from_iter(it.keys.first..it.keys.first + it.keys.count))
        .collect();
    assert_eq!(granted.len(), 2);
    assert!(granted[0].is_disjoint(&granted[1]));

    let on_host = keys_made(game.latest(HOST).world());
    assert_eq!(on_host.len(), 2);
    for (keys, granted) in on_host.iter().zip(&granted) {
        assert_eq!((&BTreeSet::from_iter(keys.clone()), keys.len()), (granted, granted.len()));
    }
    for node in game.net.nodes() {
        assert_eq!(keys_made(game.latest(node).world()), on_host, "{node:?}");
    }
}
