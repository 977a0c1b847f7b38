//! The base pack's ship types counter each other, and the targeting planner gives an advantage.

use phalanx_engine::HostRng;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_factions::{base_game, host_planners};
use phalanx_mods::Scenario;
use phalanx_sim::{Block, Order, PLAYER, Rules, ShipType};

use crate::galaxy::Layout;

/// The metal on each side of a duel, unless one ship costs more.
const STAKE: u32 = 2400;

/// Each type, with one that it beats. Every type must be named on both sides.
const COUNTERS: [(&str, &str); 31] = [
    ("dart", "lancer"),
    ("cutter", "dart"),
    ("raider", "ballista"),
    ("bulwark", "mortar"),
    ("lancer", "bulwark"),
    ("mortar", "raider"),
    ("ballista", "sentry"),
    ("ballista", "mine"),
    ("hydra", "longbow"),
    ("mender", "cutter"),
    ("mender", "hydra"),
    ("grappler", "aegis"),
    ("herald", "flak"),
    ("paragon", "snare"),
    ("sentry", "paragon"),
    ("flak", "mender"),
    ("longbow", "herald"),
    ("snare", "cutter"),
    ("lancer", "grappler"),
    ("mine", "bulwark"),
    ("aegis", "mortar"),
    ("glaive", "cutter"),
    ("culverin", "glaive"),
    ("swift", "lancer"),
    ("rampart", "swift"),
    ("lancer", "rampart"),
    ("prowler", "culverin"),
    ("spotter", "prowler"),
    ("cutter", "spotter"),
    ("sovereign", "flak"),
    ("lancer", "sovereign"),
];

fn base_rules() -> Rules {
    let mut rules = Scenario::built_in("rivals", &base_game()).unwrap().setup.rules;
    // With no metal, nothing is repaired.
    (rules.victory, rules.economy.start_metal) = (None, 0);
    rules
}

fn field() -> Layout {
    let mut layout = Layout::new(&[PLAYER; 2], &[None], &[]);
    layout.0.rules = base_rules();
    layout
}

/// Fights to the finish, and returns the faction that is left.
fn survivor(layout: &Layout) -> Option<usize> {
    let mut galaxy = layout.start(host_planners(&base_game()));
    (0..2).for_each(|faction| galaxy.order(0, faction, &[Order::Sweep]));
    galaxy.run_until(3000, |galaxy| !galaxy.planet(0).is_contested());
    (0..2).find(|&faction| galaxy.count(0, faction) > 0)
}

#[test]
fn each_type_beats_another_at_equal_cost_and_loses_to_another() {
    let rules = base_rules();
    let fights =
        |it: &&ShipType| it.cost > 0 && (it.weapon.is_some() || !it.behaviour_specs.is_empty());
    for ShipType { name, .. } in rules.ship_types.iter().filter(fights) {
        assert!(COUNTERS.iter().any(|it| it.0 == name), "{name} beats nothing");
        assert!(COUNTERS.iter().any(|it| it.1 == name), "nothing beats {name}");
    }
    let upsets = COUNTERS.into_iter().filter(|&(winner, loser)| {
        let cost_of = |ship| rules.ship_type(ship).unwrap().cost;
        let stake = STAKE.max(cost_of(winner)).max(cost_of(loser));
        let block = |ship, x| {
            let cost = cost_of(ship);
            Block::new(ship, (stake + cost / 2) / cost, Vec2::int(x, 0))
        };
        survivor(&field().block(0, 0, block(winner, -900)).block(0, 1, block(loser, 900)))
            != Some(0)
    });
    assert_eq!(upsets.collect::<Vec<_>>(), []);
}

#[test]
fn in_an_even_fight_the_side_with_the_targeting_planner_wins() {
    let is_won = |&seed: &u64| {
        let (mut layout, mut rng, aided) = (field(), HostRng::from_seed(seed), seed as usize % 2);
        layout.0.factions[1 - aided].steered = false;
        for (ship, count) in
            [("dart", 30), ("cutter", 20), ("bulwark", 6), ("lancer", 10), ("mortar", 5)]
        {
            let at = Vec2::int(900, 0) + rng.in_disc(Fx::int(250));
            layout = layout.block(0, 0, Block::new(ship, count, -at)).block(
                0,
                1,
                Block::new(ship, count, at),
            );
        }
        survivor(&layout) == Some(aided)
    };
    let lost = Vec::from_iter((1..=10).filter(|seed| !is_won(seed)));
    assert_eq!(lost, [0; 0]);
}

#[test]
fn mixed_fleets_fight_from_their_own_ranges() {
    let rules = base_rules();
    let names = "dart ballista cutter mortar raider lancer bulwark mender hydra grappler";
    let types = Vec::from_iter(names.split(' ').map(|name| rules.ship_type(name).unwrap()));
    let mut layout = field();
    for (faction, x) in [(0, -1400), (1, 1400)] {
        let mut block = Block::new("dart", 500, Vec2::int(x, 0));
        block.advance = Some(Vec2::int(-2 * x, 0));
        let squads = block.in_squads(&types, 10).into_iter();
        layout = squads.fold(layout, |layout, squad| layout.block(0, faction, squad));
    }
    let mut galaxy = layout.start(host_planners(&base_game()));
    galaxy.run(60);
    for _ in 0..12 {
        galaxy.run(20);
        let planet = galaxy.planet(0);
        let aims = planet.ships().filter_map(|ship| Some((ship, planet.ship(ship.target()?)?)));
        let (far, near): (Vec<_>, Vec<_>) = aims.partition(|(ship, target)| {
            !ship.position().is_within(ship.stats().range * 3 / 5, target.position())
        });
        assert!(far.len() > 150 && far.len() >= 9 * near.len(), "{} and {}", far.len(), near.len());
    }
}
