//! Commands that create things.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::limits::MAX_SHIPS;
use phalanx_sim::{Block, Command, NewFaction, NewPlanet, Order, PLAYER};

use crate::arena::{Arena, BLUE, ISLAND, RED, assert_refused, heap};

#[test]
fn spawned_ships_stand_whole_in_their_ranks() {
    let mut arena = Arena::new();
    let mut block = Block::new("buoy", 6, Vec2::int(-500, 0));
    (block.abreast, block.spacing) = (Some(3), Some(Fx::int(100)));
    let ships = arena.spawn(BLUE, block);
    let places: Vec<_> = ships.iter().map(|&ship| arena.ship(ship).position()).collect();
    let ranks = [-450, -550].map(|x| [-100, 0, 100].map(|y| Vec2::int(x, y)));
    assert_eq!(places, ranks.concat());
    for ship in ships {
        assert_eq!(arena.ship(ship).faction(), arena.faction(BLUE));
        assert_eq!(arena.health(ship), (20, 100));
    }
}

#[test]
fn a_new_planet_comes_garrisoned_and_opens_a_route() {
    let mut arena = Arena::new();
    let (ship, red, island) =
        (arena.one(RED, "fighter", 0, 0), arena.faction(RED), arena.planet(ISLAND));
    let mut bridge = NewPlanet::new("bridge").with_ships(red, Block::new("post", 3, Vec2::ZERO));
    (bridge.owner, bridge.links) = (Some(red), vec![arena.planet(0), island]);
    arena.command(&Command::CreatePlanet(bridge)).unwrap();
    let bridge = arena.world().planets().last().unwrap();
    assert_eq!((bridge.name(), bridge.owner(), bridge.ships().len()), ("bridge", Some(red), 3));
    assert_eq!(arena.world().routes_to(island).hops(arena.planet(0)), Some(2));
    arena.order(&[ship], Order::Travel(island)).unwrap();
    arena.run_until(400, |arena| arena.ship(ship).planet().key() == island);
}

#[test]
fn a_new_faction_is_allied_to_its_team_alone() {
    let mut arena = Arena::new();
    let mut new = NewFaction::new("orange", PLAYER);
    new.team = Some("warm".into());
    arena.command(&Command::CreateFaction(new)).unwrap();
    arena.command(&Command::CreateFaction(NewFaction::new("loner", PLAYER))).unwrap();
    let enemies = |of| -> Vec<usize> {
        let hostile =
            |&other: &usize| arena.world().are_hostile(arena.faction(of), arena.faction(other));
        (0..5).filter(hostile).collect()
    };
    assert_eq!((enemies(3), enemies(4)), (vec![1, 4], vec![0, 1, 2, 3]));
}

#[test]
fn ships_that_the_match_has_no_room_for_spend_no_keys() {
    let mut arena = Arena::new();
    let first = arena.one(RED, "post", 0, 0);
    let (faction, planet) = (arena.faction(RED), arena.planet(0));
    let blocks = vec![heap("post", MAX_SHIPS, Vec2::ZERO)];
    assert_refused(arena.command(&Command::Spawn { faction, planet, blocks }), "past the limit");
    assert_eq!(arena.one(RED, "post", 0, 0).number(), first.number() + 1);
}
