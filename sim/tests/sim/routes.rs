//! Ships find their way, also while the map changes.

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;
use phalanx_sim::{Block, Command, Order, PlanetKey, PlanetSetup};

use crate::arena::{Arena, BLUE, ISLAND, PINK, RED, assert_refused};
use crate::campaign::{campaign, campaign_with};

/// Makes the wormhole between two planets lead from the first to a third.
fn redirect(arena: &mut Arena, [from, old, new]: [usize; 3]) -> Result<(), Refusal> {
    let gate = arena.view(from).gates().iter().find(|gate| gate.to == arena.planet(old));
    let (planet, wormhole) = (arena.planet(from), gate.unwrap().wormhole);
    arena.command(&Command::MoveWormhole { planet, wormhole, to: arena.planet(new) })
}

/// From 0 to 2, the short way is by 1, where blue is, and the long way by 4 and 3.
fn ring() -> Arena {
    let mut arena = campaign_with(|setup| setup.links.extend([(3, 4), (4, 0)]));
    arena.spawn_at(1, BLUE, Block::new("post", 5, Vec2::ZERO));
    arena
}

fn way_to_2(arena: &mut Arena, order: fn(PlanetKey) -> Order) -> Vec<usize> {
    let tug = arena.one(RED, "tug", 0, 0);
    arena.order(&[tug], order(arena.planet(2))).unwrap();
    arena.follow(tug)
}

#[test]
fn a_route_survives_a_wormhole_moving() {
    for (moved, way) in [([1, 2, 3], vec![0, 1, 3]), ([0, 1, 2], vec![0, 2, 3])] {
        let mut arena = campaign();
        let dart = arena.one(RED, "dart", 0, 0);
        arena.order(&[dart], Order::Travel(arena.planet(3))).unwrap();
        arena.run(20);
        redirect(&mut arena, moved).unwrap();
        assert_eq!(arena.follow(dart), way);
    }
}

#[test]
fn a_ship_whose_way_is_cut_stops_and_drops_its_queue() {
    let mut arena = campaign();
    let dart = arena.one(RED, "dart", 0, 0);
    arena.orders(&[dart], &[Order::Travel(arena.planet(3)), Order::Move(Vec2::ZERO)]).unwrap();
    redirect(&mut arena, [0, 1, ISLAND]).unwrap();
    assert_eq!(arena.follow(dart), [0]);
    assert!(!arena.is_near(dart, 1000, Vec2::ZERO));
}

#[test]
fn a_wormhole_cannot_lead_home_or_double_another() {
    for new in [1, 2] {
        assert_refused(redirect(&mut campaign(), [1, 0, new]), "already joined");
    }
}

#[test]
fn the_safest_way_goes_round_a_threat_that_the_team_has_seen() {
    let mut arena = ring();
    arena.spawn_at(1, PINK, Block::new("drone", 1, Vec2::int(500, 0)));
    arena.run(10);
    assert_eq!(way_to_2(&mut arena, Order::Travel), [0, 1, 2]);
    assert_eq!(way_to_2(&mut arena, Order::TravelSafely), [0, 4, 3, 2]);
}

#[test]
fn the_safest_way_knows_nothing_of_what_the_fog_hides() {
    let mut arena = ring();
    arena.run(10);
    assert_eq!(way_to_2(&mut arena, Order::TravelSafely), [0, 1, 2]);
    // The first ship has seen what is there.
    assert_eq!(way_to_2(&mut arena, Order::TravelSafely), [0, 4, 3, 2]);
}

#[test]
fn nomads_move_their_wormholes_and_never_cut_the_galaxy() {
    // In a tree every wormhole is the only route to its far side. With two extra links, some are
    // not.
    for extra in [vec![], vec![(0, 11), (4, 9)]] {
        let mut arena = campaign_with(|setup| {
            setup.planets.resize(12, PlanetSetup::new("rock"));
            setup.planets.iter_mut().step_by(2).for_each(|it| it.drift_seconds = Some(2));
            setup.links = (1..12).map(|planet| (planet / 2, planet)).chain(extra).collect();
        });
        let map =
            |arena: &Arena| Vec::from_iter(arena.world().planets().map(|it| it.gates().to_vec()));
        let (wormholes, mut changes) = (arena.world().wormhole_count(), 0);
        for second in 1..=60 {
            let before = map(&arena);
            arena.run(10);
            assert!(second % 2 == 0 || map(&arena) == before);
            changes += u32::from(map(&arena) != before);
            let routes = arena.world().routes_to(arena.planet(0));
            assert!(arena.world().planets().all(|planet| routes.hops(planet.key()).is_some()));
        }
        assert!(changes > 20, "the map changed {changes} times");
        assert_eq!(arena.world().wormhole_count(), wormholes);
    }
}
