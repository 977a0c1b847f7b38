//! With 100,000 ships, on a 20 Mbit/s link with a 100 ms round trip, every kind of fault is gone
//! within two seconds, and costs little more than what differs. `--nocapture` shows the figures.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::state::{Schema, Value};
use phalanx_engine::{Authority, Corruption, Pace, Snapshot, State, Workers, codec};
use phalanx_factions::base_game;
use phalanx_netplay::fake::{Conditions, HOST, Harness, Node};
use phalanx_netplay::{Client, ClientOptions, Event, Host, HostOptions};
use phalanx_sim::{CORRUPTIONS, SpaceWar, World};
use phalanx_tests::Subject;

const ALLOWANCE_BYTES: u64 = 16_000;
const FACTIONS: &str = r#"faction = [
    { name = "red", kind = "player" },
    { name = "blue", kind = "player" },
    { name = "makers", kind = "shapers" },
]"#;

/// The match after a few steps, so that shots are in flight.
fn under_way(planets: &str, steps: u64) -> Save<SpaceWar> {
    let subject = Subject::with_props(base_game(), &format!("{FACTIONS}\n{planets}"), steps);
    let mut host = Authority::new(base_game(), subject.start(), Workers::new(0), Pace::Inline);
    (0..steps).for_each(|_| drop(host.advance().unwrap()));
    assert!(host.simulation().snapshot().world().ship_count() >= 100_000);
    host.save()
}

/// Plants a fault on a client's next step, checks its repair, and returns what that cost.
fn assert_repaired(start: &Save<SpaceWar>, what: &str) -> u64 {
    let (workers, step) = (Workers::new(0), start.frame.step() + 1);
    let host = Authority::new(base_game(), start.clone(), workers.clone(), Pace::Inline);
    let mut net = Harness::new(Host::new(host, HostOptions::new().wait(1)).unwrap(), 1);
    let options = ClientOptions::new("Ada").corrupt(format!("{what}@{step}").parse().unwrap());
    let client =
        Client::new(base_game(), workers, Pace::Inline, net.address(HOST), options).unwrap();
    let ada = net.add(client, Conditions::new().delay_ms(50).bytes_per_second(2_500_000));
    let states = Rc::<RefCell<BTreeMap<Node, Snapshot<SpaceWar>>>>::default();
    let watched = states.clone();
    net.watch(move |node, event| match event {
        Event::Stepped(it) if it.turn.step == step => {
            watched.borrow_mut().insert(node, it.snapshot.clone());
        }
        _ => {}
    });
    net.run_until(|net| net.step(ada) >= step || net.has_ended(ada));
    assert!(!net.has_ended(ada), "{what}: {:?}", net.outcome(ada).failure);
    let planted = net.now();
    let is_repaired = |event: &Event<SpaceWar>| matches!(event, Event::Repaired { .. });
    net.run_until(|net| {
        assert!(net.now() - planted <= Duration::from_secs(2), "{what} is not gone in time");
        net.log(ada).events.iter().any(is_repaired)
    });
    let (took, bytes) = (net.now() - planted, net.outcome(ada).stats.repair_bytes);
    let expected = &net.log(HOST).checksums;
    assert!(net.log(ada).checksums.iter().all(|(step, own)| expected[step] == *own), "{what}");

    let states = states.take();
    let differing = differing_bytes(states[&HOST].world(), states[&ada].world());
    println!("{what}: {} ms, {bytes} bytes, of {differing} that differ", took.as_millis());
    assert!(bytes <= ALLOWANCE_BYTES + differing, "{what} costs {bytes} bytes");
    bytes
}

/// The size of the host's planets and factions that the client has otherwise, compressed.
fn differing_bytes(host: &World, client: &World) -> u64 {
    let (Schema::Record(fields), Value::Record(ours), Value::Record(theirs)) =
        (World::schema(), Value::of(host), Value::of(client))
    else {
        panic!("a world is a record");
    };
    let mut bytes = Vec::new();
    for (field, (ours, theirs)) in fields.iter().zip(ours.iter().zip(&theirs)) {
        if let ("planets" | "factions", Schema::Map(_, item)) = (field.0.as_str(), &field.1)
            && let (Value::Map(ours), Value::Map(theirs)) = (&ours.1, &theirs.1)
        {
            let differing = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs);
            differing.for_each(|(ours, _)| bytes.extend(ours.1.to_bytes(item).unwrap()));
        }
    }
    codec::compress(&bytes).len() as u64
}

fn assert_every_kind_is_repaired(start: &Save<SpaceWar>) {
    for what in CORRUPTIONS.iter().copied().chain([Corruption::KEY_COUNTER]) {
        let bytes = assert_repaired(start, what);
        assert!(what != "ship" || bytes <= ALLOWANCE_BYTES, "one field costs {bytes} bytes");
    }
}

#[test]
fn on_one_planet_of_mostly_idle_ships() {
    let planets = r#"
        [[planet]]
        name = "hive"
        links = ["moon"]
        fleet = [
          { faction = "red", ship = "cutter", count = 100000, at = [0, 0], spacing = 40 },
          { faction = "red", ship = "cutter", count = 50, at = [20000, 0] },
          { faction = "blue", ship = "cutter", count = 50, at = [20400, 0] },
        ]

        [[planet]]
        name = "moon"
    "#;
    assert_every_kind_is_repaired(&under_way(planets, 2));
}

#[test]
fn on_several_planets_with_a_battle_on_each() {
    let planets = r#"
        [[planet]]
        name = "front"
        copies = 5
        links = ["rear"]

        [[planet.fleet]]
        faction = "red"
        ship = "cutter"
        count = 10050
        at = [-720, 0]
        abreast = 250
        spacing = 32
        advance = [1500, 0]

        [[planet.fleet]]
        faction = "blue"
        ship = "cutter"
        count = 10050
        at = [720, 0]
        abreast = 250
        spacing = 32
        advance = [-1500, 0]

        [[planet]]
        name = "rear"
    "#;
    assert_every_kind_is_repaired(&under_way(planets, 8));
}

#[test]
fn among_ten_thousand_small_planets() {
    let planets = r#"
        [[planet]]
        name = "speck"
        copies = 10000
        fleet = [{ faction = "red", ship = "cutter", count = 10, at = [0, 0] }]
    "#;
    let start = under_way(planets, 1);
    assert!(assert_repaired(&start, "ship") <= ALLOWANCE_BYTES);
    assert_repaired(&start, "planet-keys");
}

#[test]
fn when_dozens_of_those_differ() {
    // Every spoke's wormhole leads elsewhere once the first two planets have swapped keys.
    let planets = r#"
        planet = [
          { name = "hub", links = ["spoke"], fleet = [{ faction = "red", ship = "dart", count = 1000, at = [0, 0] }] },
          { name = "speck", copies = 9900, fleet = [{ faction = "red", ship = "dart", count = 10, at = [0, 0] }] },
          { name = "spoke", copies = 80 },
        ]
    "#;
    assert_repaired(&under_way(planets, 1), "planet-keys");
}
