//! An injected fault changes the checksum, and leaves a world that still runs.

use phalanx_engine::math::Vec2;
use phalanx_engine::{Frame, Game, HashTree, State};
use phalanx_sim::{Block, CORRUPTIONS, Command, Order, Setup, SpaceWar};

use crate::arena::{Arena, BLUE, RED, assert_refused};
use crate::faction_api::{arena_with_scribes, game};

/// A world with some of everything: shots in flight, a forcefield, travellers and faction data.
fn busy_arena() -> Arena {
    let mut arena = arena_with_scribes();
    let gate = arena.world().planets().next().unwrap().gates()[0].at;
    let travellers = arena.spawn(RED, Block::new("fighter", 3, gate + Vec2::int(420, 0)));
    arena.order(&travellers, Order::Travel(arena.planet(2))).unwrap();
    arena.spawn(RED, Block::new("fighter", 3, Vec2::ZERO));
    arena.one(RED, "dome", 0, 60);
    arena.one(BLUE, "turret", 900, 0);
    arena.one(BLUE, "buoy", 150, 0);
    arena.run(10);
    arena
}

#[test]
fn each_kind_changes_the_checksum_and_leaves_a_world_that_runs() {
    for &what in CORRUPTIONS {
        let (mut honest, mut faulty) = (busy_arena(), busy_arena());
        let step = faulty.frame().step() + 1;
        faulty.host.corrupt(format!("{what}@{step}").parse().unwrap());
        honest.run(1);
        faulty.run(1);
        assert_ne!(faulty.hash(), honest.hash(), "{what}");
        faulty.run(150);
    }
}

#[test]
fn each_kind_is_an_error_with_nothing_to_alter() {
    let frame = Frame::create(&game(), &Setup::default(), 1).unwrap();
    let mut world = frame.world().clone();
    for &what in CORRUPTIONS {
        assert_refused(game().corrupt(&mut world, what), "it needs");
    }
    assert_refused(game().corrupt(&mut world, "luck"), "missing-ship");
    assert_eq!(HashTree::of(&world).root(), HashTree::of(frame.world()).root());
}

#[test]
fn an_extra_ship_takes_a_key_that_no_planet_has() {
    let mut arena = Arena::new();
    let ship = arena.one(RED, "fighter", 0, 0);
    arena.order(&[ship], Order::Travel(arena.planet(1))).unwrap();
    for _ in 0..2 {
        let step = arena.frame().step() + 1;
        arena.host.corrupt(format!("extra-ship@{step}").parse().unwrap());
        arena.run(120);
        arena.one(RED, "post", 0, 0);
    }
    assert_eq!(arena.world().ship_count(), 5);
}

#[test]
fn a_world_with_one_key_at_two_planets_is_not_valid() {
    let mut arena = Arena::new();
    // Makes the keys that follow large, so that their bytes occur nowhere else.
    let burn = arena.command(&Command::Spawn {
        faction: arena.faction(RED),
        planet: arena.planet(0),
        blocks: vec![Block::new("ghost", 3_456_789, Vec2::ZERO)],
    });
    assert_refused(burn, "no ship type");
    let [stays, goes] = [0, 50].map(|x| arena.one(RED, "fighter", x, 0));
    arena.order(&[goes], Order::Travel(arena.planet(1))).unwrap();
    arena.run_until(200, |arena| arena.are_idle(&[goes]));
    let mut bytes = arena.world().to_bytes();
    let place = bytes.windows(4).position(|window| window == goes.to_bytes()).unwrap();
    bytes[place..place + 4].copy_from_slice(&stays.to_bytes());
    let world = State::from_bytes(&bytes).unwrap();
    assert_refused(SpaceWar::new().validate(&world), "two ships have the same key");
}
