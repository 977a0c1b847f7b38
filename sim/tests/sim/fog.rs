//! A team sees the planets that it owns, has ships at, or has sensors next to. It remembers what it
//! last saw of the others.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Action, Block};

use crate::arena::{Arena, BLUE, ISLAND, PINK, RED};
use crate::campaign::campaign;

fn seen_by(arena: &Arena, faction: usize) -> Vec<usize> {
    (0..=ISLAND).filter(|&it| arena.view(it).is_visible_to(arena.faction(faction))).collect()
}

#[test]
fn allies_share_what_their_planets_ships_and_sensors_show() {
    let mut arena = campaign();
    assert_eq!([RED, PINK, BLUE].map(|it| seen_by(&arena, it)), [vec![0], vec![0], vec![]]);
    arena.spawn_at(3, PINK, Block::new("drone", 1, Vec2::ZERO));
    arena.spawn_at(2, BLUE, Block::new("scout", 1, Vec2::ZERO));
    arena.run(10);
    assert_eq!([RED, BLUE].map(|it| seen_by(&arena, it)), [vec![0, 3], vec![1, 2, 3]]);
}

#[test]
fn sensors_show_nothing_until_they_are_built() {
    let mut arena = campaign();
    arena.act(Action::Build { ship: "scout".into(), place: arena.place(0, 0, 0) }).unwrap();
    arena.run(30);
    assert_eq!(seen_by(&arena, RED), [0]);
    arena.run(10);
    assert_eq!(seen_by(&arena, RED), [0, 1]);
}

#[test]
fn what_was_last_seen_is_kept_and_dated() {
    let mut arena = campaign();
    let known = |arena: &Arena| {
        arena.view(2).intel(arena.faction(RED)).map(|it| (it.threat, it.owner, it.stale_since))
    };
    arena.spawn_at(2, BLUE, Block::new("post", 2, Vec2::ZERO));
    arena.run(10);
    assert_eq!(known(&arena), None);
    let spy = arena.spawn_at(2, RED, Block::new("drone", 1, Vec2::int(500, 0)))[0];
    arena.run(10);
    assert_eq!(known(&arena), Some((20, None, None)));
    arena.destroy(spy);
    arena.spawn_at(2, BLUE, Block::new("station", 1, Vec2::int(0, 500)));
    arena.run(40);
    assert_eq!(known(&arena), Some((20, None, Some(30))));
}
