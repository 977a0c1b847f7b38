//! Properties of generated galaxies that hold for every layout, size and seed.

use std::collections::BTreeSet;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Frame, HashTree};
use phalanx_sim::{
    Galaxy, Home, Layout, NewFaction, PLAYER, PlanetView, Setup, SpaceWar, Start, World,
};

const SIZES: [u32; 9] = [10, 11, 12, 16, 23, 40, 80, 150, 300];

/// A seat for each team named, called `f0`, `f1` and so on. An empty name is no team.
fn setup(galaxy: Galaxy, teams: &[&str]) -> Setup {
    let mut setup = Setup::default();
    for (place, team) in teams.iter().enumerate() {
        let mut faction = NewFaction::new(format!("f{place}"), PLAYER);
        faction.team = (!team.is_empty()).then(|| team.to_string());
        setup.factions.push(faction);
        setup.starts.push(Start::new(place));
    }
    setup.galaxy = Some(galaxy);
    setup
}

fn generate(setup: &Setup, seed: u64) -> Frame<SpaceWar> {
    Frame::create(&SpaceWar::new(), setup, seed).unwrap()
}

/// Checks every layout at each size, on more seeds the smaller it is. `check` is also given the
/// case's name.
fn for_each_galaxy(sizes: &[u32], make: impl Fn(Galaxy) -> Setup, check: impl Fn(&World, &str)) {
    for (layout, &size) in
        Layout::ALL.iter().copied().flat_map(|it| sizes.iter().map(move |n| (it, n)))
    {
        let setup = make(Galaxy::new(size, layout));
        for seed in 0..u64::from(600 / size) {
            check(
                generate(&setup, seed).world(),
                &format!("{} of {size}, seed {seed}", layout.name()),
            );
        }
    }
}

fn home(world: &World, faction: usize) -> PlanetView<'_> {
    world.planet(world.factions().nth(faction).unwrap().home().unwrap()).unwrap()
}

fn hops(world: &World, from: PlanetView<'_>, to: PlanetView<'_>) -> u32 {
    world.routes_to(to.key()).hops(from.key()).unwrap()
}

/// The most hops between two planets that both pass `filter`.
fn width(world: &World, filter: impl Fn(&PlanetView<'_>) -> bool) -> u32 {
    let farthest = |to: PlanetView<'_>| {
        let routes = world.routes_to(to.key());
        world.planets().filter(&filter).filter_map(|from| routes.hops(from.key())).max()
    };
    world.planets().filter(&filter).filter_map(farthest).max().unwrap()
}

fn suits_a_seat(planet: &PlanetView<'_>) -> bool {
    matches!(planet.gates().len(), 2..=3)
}

fn lines(world: &World) -> Vec<(Vec2, Vec2)> {
    let pairs = world.planets().flat_map(|a| a.neighbours().map(move |b| (a, b)));
    pairs.filter(|(a, b)| a.key() < b.key()).map(|(a, b)| (a.position(), b.position())).collect()
}

fn assert_no_crossings(world: &World, case: &str) {
    let parts = |(a, b): (Vec2, Vec2), (c, d): (Vec2, Vec2)| {
        let side = |point: Vec2| (b - a).perpendicular().dot(point - a).signum();
        side(c) * side(d) < 0
    };
    let lines = lines(world);
    for &one in &lines {
        assert!(!lines.iter().any(|&other| parts(one, other) && parts(other, one)), "{case}");
    }
}

#[test]
fn every_map_is_connected_uncrossed_and_evenly_spaced() {
    let check = |world: &World, case: &str| {
        let planets: Vec<_> = world.planets().collect();
        let routes = world.routes_to(planets[0].key());
        for (place, planet) in planets.iter().enumerate() {
            assert!(routes.hops(planet.key()).is_some(), "{case}");
            assert!(planet.gates().len() <= 6, "{case}");
            let is_near =
                |it: &PlanetView<'_>| it.position().is_within(Fx::int(75), planet.position());
            assert!(!planets[..place].iter().any(is_near), "{case}");
        }
        assert_no_crossings(world, case);

        let usual = planets.iter().filter(|it| matches!(it.gates().len(), 2..=4)).count();
        assert!(usual * 2 > planets.len(), "{case}: few planets have 2 to 4 wormholes");
        let mut lengths: Vec<_> = lines(world).iter().map(|&(a, b)| (a - b).length()).collect();
        lengths.sort();
        assert!(lengths.len() >= planets.len(), "{case}: it has no loop");
        assert!((85..=115).contains(&lengths[lengths.len() / 2].trunc()), "{case}");
        assert!(lengths[lengths.len() - 1] < Fx::int(400), "{case}");
    };
    for_each_galaxy(&SIZES, |galaxy| setup(galaxy, &[]), check);
}

#[test]
fn every_size_can_be_generated() {
    for (size, layout) in Galaxy::PLANETS.zip(Layout::ALL.iter().copied().cycle()) {
        let frame = generate(&setup(Galaxy::new(size, layout), &[]), size.into());
        assert_eq!(frame.world().planets().len(), size as usize);
    }
}

#[test]
fn the_seed_decides_the_galaxy() {
    for &layout in Layout::ALL {
        let setup = setup(Galaxy::new(30, layout), &["", ""]);
        let checksum = || HashTree::of(generate(&setup, 1).world()).root();
        assert_eq!(checksum(), checksum());
        assert_ne!(lines(generate(&setup, 1).world()), lines(generate(&setup, 2).world()));
    }
}

#[test]
fn a_web_is_the_quickest_layout_to_cross() {
    for seed in 0..5 {
        let across =
            |layout| width(generate(&setup(Galaxy::new(80, layout), &[]), seed).world(), |_| true);
        let [web, others @ ..] =
            [Layout::Web, Layout::Ring, Layout::Clusters, Layout::Spiral].map(across);
        assert!(others.iter().all(|&other| other > web), "seed {seed}: {web}, {others:?}");
    }
}

#[test]
fn rival_teams_begin_as_far_apart_as_the_map_allows() {
    let check = |world: &World, case: &str| {
        let [a, b, ally_of_a, ally_of_b] = [0, 1, 2, 3].map(|faction| home(world, faction));
        assert!(suits_a_seat(&a) && suits_a_seat(&b), "{case}");
        assert_eq!(hops(world, a, b), width(world, suits_a_seat), "{case}");
        for (ally, leader, enemy) in [(ally_of_a, a, b), (ally_of_b, b, a)] {
            let distance = hops(world, ally, leader);
            assert!(distance > 0 && distance < hops(world, ally, enemy), "{case}");
            assert!(distance > 1 || world.planets().len() < 40, "{case}: allies are adjacent");
        }
    };
    for_each_galaxy(&SIZES, |galaxy| setup(galaxy, &["a", "b", "a", "b"]), check);
}

#[test]
fn no_one_of_three_enemies_is_much_safer_than_the_others() {
    let check = |world: &World, case: &str| {
        let to_enemy = |faction: usize| {
            let to = |other| hops(world, home(world, faction), home(world, (faction + other) % 3));
            to(1).min(to(2))
        };
        let mut distances = [0, 1, 2].map(to_enemy);
        distances.sort_unstable();
        assert!(distances[0] >= 2 && distances[2] <= distances[0] * 2, "{case}: {distances:?}");
    };
    for_each_galaxy(&[23, 80], |galaxy| setup(galaxy, &["", "", ""]), check);
}

#[test]
fn territory_is_all_that_is_nobodys_home() {
    let co_op = |mut galaxy: Galaxy| {
        (galaxy.nomads, galaxy.richness) = (2, 60..=90);
        let mut setup = setup(galaxy, &["us", "us", "us", "them", "them", "makers"]);
        setup.starts[1].reserve = true;
        setup.starts[2].home = Home::With(0);
        setup.starts[3].territory = true;
        setup.starts[4].home = Home::With(3);
        setup.starts[5].home = Home::Nowhere;
        setup
    };
    let check = |world: &World, case: &str| {
        let keys: Vec<_> = world.factions().map(|faction| faction.key()).collect();
        let homes = [0, 1, 2, 3, 4].map(|faction| home(world, faction).key());
        assert_eq!((homes[2], homes[4]), (homes[0], homes[3]), "{case}");
        assert_eq!(world.factions().nth(5).unwrap().home(), None, "{case}");
        for planet in world.planets() {
            let resident = homes.iter().position(|&home| home == planet.key());
            let owner = (resident != Some(1)).then(|| keys[resident.unwrap_or(3)]);
            assert_eq!(planet.owner(), owner, "{case}");
            let richness = if resident.is_some() { 100..=100 } else { 60..=90 };
            assert!(richness.contains(&planet.richness()), "{case}");
            assert!(resident.is_none() || planet.drift_seconds().is_none(), "{case}");
        }
        assert_eq!(world.planets().filter(|it| it.drift_seconds() == Some(180)).count(), 2);
    };
    for_each_galaxy(&[10, 80], co_op, check);
}

#[test]
fn two_territories_each_take_the_nearer_planets() {
    let rivals = |galaxy| {
        let mut setup = setup(galaxy, &["", ""]);
        setup.starts.iter_mut().for_each(|start| start.territory = true);
        setup
    };
    for_each_galaxy(&[40], rivals, |world, case| {
        for planet in world.planets() {
            let owner = world.factions().position(|it| Some(it.key()) == planet.owner()).unwrap();
            let [own, other] = [owner, 1 - owner].map(|it| hops(world, planet, home(world, it)));
            assert!(own <= other, "{case}");
        }
    });
}

#[test]
fn nomads_have_two_wormholes_even_when_they_fill_the_galaxy() {
    let crowded = |mut galaxy: Galaxy| {
        galaxy.nomads = galaxy.planets - 2;
        let mut setup = setup(galaxy, &["", ""]);
        setup.starts.clear();
        setup
    };
    for_each_galaxy(&[10, 40], crowded, |world, case| {
        let nomads = world.planets().filter(|planet| planet.drift_seconds().is_some());
        assert_eq!(nomads.filter(|it| it.gates().len() >= 2).count() + 2, world.planets().len());
        assert_no_crossings(world, case);
    });
}

#[test]
fn every_planet_can_be_a_home() {
    let full = |galaxy| setup(galaxy, &["a", "a", "a", "a", "a", "b", "b", "", "", ""]);
    for_each_galaxy(&[10], full, |world, case| {
        let homes: BTreeSet<_> = (0..10).map(|faction| home(world, faction).key()).collect();
        assert_eq!(homes.len(), 10, "{case}");
    });
}

#[test]
fn names_come_round_again_with_a_number() {
    let names = |stems: &[&str]| {
        let mut galaxy = Galaxy::new(10, Layout::Web);
        galaxy.names = stems.iter().map(|stem| stem.to_string()).collect();
        let frame = generate(&setup(galaxy, &[]), 1);
        frame.world().planets().map(|planet| planet.name().to_owned()).collect::<BTreeSet<_>>()
    };
    assert_eq!(names(&[]), (1..=10).map(|number| format!("Planet {number}")).collect());
    let named = names(&["Ash", "Elm", "Fir", "Oak"]);
    assert_eq!(named.len(), 10);
    assert!(["Ash", "Oak", "Ash 2", "Oak 2"].iter().all(|name| named.contains(*name)), "{named:?}");
}

#[test]
fn a_galaxy_that_cannot_be_generated_is_refused_with_the_reason() {
    type Invalidate = fn(&mut Galaxy, &mut [Start]);
    let cases: [(Invalidate, &str); 10] = [
        (|galaxy, _| galaxy.planets = 9, "planets is 9, outside 10 to 300"),
        (|galaxy, _| galaxy.planets = 301, "planets is 301"),
        (|galaxy, _| galaxy.drift_seconds = 0, "drift is 0"),
        (|galaxy, _| galaxy.richness = 101..=*galaxy.richness.end(), "least richness is 101"),
        (|galaxy, _| galaxy.nomads = 9, "2 homes and 9 nomads do not fit in 10 planets"),
        (|galaxy, _| galaxy.names = vec!["x".repeat(64)], "past the limit"),
        (|_, starts| starts[0].home = Home::At(0), "because the galaxy is generated"),
        (|_, starts| starts[0].home = Home::With(0), "has none of its own"),
        (|_, starts| starts[0].home = Home::With(2), "faction 2, but there are only 2"),
        (|_, starts| starts[0].faction = 7, "faction 7, but there are only 2"),
    ];
    for (invalidate, reason) in cases {
        let mut galaxy = Galaxy::new(10, Layout::Ring);
        let mut setup = setup(galaxy.clone(), &["", ""]);
        invalidate(&mut galaxy, &mut setup.starts);
        let refusal = galaxy.check(&setup).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
}
