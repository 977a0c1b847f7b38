//! Tractor beams hold enemies still, and resolve alike on every peer.

use phalanx_engine::Workers;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Block, Order, ShipKey, Tractor};

use crate::arena::{Arena, BLUE, PINK, RED, ship_type};
use crate::campaign::campaign_with;
use crate::test_code::Spell;

/// A post's beams reach 300, and hold anything but a barge.
fn arena(beams: u16) -> Arena {
    let tractor = Tractor::new(Fx::int(300), beams, Fx::int(50));
    campaign_with(|setup| ship_type(setup, "post").tractor = Some(tractor))
}

/// Each ship that is held, with its holder.
fn holds(arena: &Arena) -> Vec<(ShipKey, ShipKey)> {
    arena.view(0).holds().iter().map(|hold| (hold.ship, hold.by)).collect()
}

#[test]
fn a_held_ship_stays_and_fires_and_goes_on_when_it_is_free() {
    let (mut arena, goal) = (arena(1), Vec2::int(2000, 0));
    let (fighter, post) = (arena.one(RED, "fighter", 0, 0), arena.one(BLUE, "post", 100, 0));
    arena.run(4);
    arena.order(&[fighter], Order::Move(goal)).unwrap();
    arena.run(20);
    assert_eq!(
        (holds(&arena), arena.ship(fighter).position()),
        (vec![(fighter, post)], Vec2::ZERO)
    );
    arena.run_until(60, |arena| arena.is_gone(post));
    arena.run_until(110, |arena| arena.is_near(fighter, 1, goal));
    assert_eq!(holds(&arena), []);
}

#[test]
fn beams_take_the_nearest_enemies_that_are_light_and_can_move() {
    for (beams, caught) in [(2, 2), (9, 3)] {
        let mut arena = arena(beams);
        let post = arena.one(BLUE, "post", 0, 0);
        arena.one(BLUE, "drone", 30, 0);
        arena.one(RED, "buoy", 60, 0);
        arena.one(RED, "barge", 0, -200);
        let drones = [100, 200, 300, 330].map(|y| arena.one(RED, "drone", 0, y));
        arena.run(10);
        assert_eq!(holds(&arena), Vec::from_iter(drones[..caught].iter().map(|&it| (it, post))));
    }
}

#[test]
fn a_beam_stays_on_its_ship_when_a_nearer_one_comes() {
    let mut arena = arena(1);
    let (post, first) = (arena.one(BLUE, "post", 0, 0), arena.one(RED, "drone", 250, 0));
    arena.run(4);
    let second = arena.one(PINK, "drone", 50, 0);
    arena.run(6);
    assert_eq!(holds(&arena), [(first, post)]);
    arena.cast(first, Spell::Teleport(arena.place(0, 900, 0))).unwrap();
    arena.run(3);
    assert_eq!(holds(&arena), [(second, post)]);
}

#[test]
fn a_held_ship_takes_no_wormhole() {
    let mut arena = arena(1);
    let gate = arena.view(0).gates()[0].at;
    let drone = arena.spawn(RED, Block::new("drone", 1, gate))[0];
    let post = arena.spawn(BLUE, Block::new("post", 1, gate + Vec2::int(200, 0)))[0];
    arena.run(4);
    arena.order(&[drone], Order::Travel(arena.planet(1))).unwrap();
    arena.run(10);
    assert_eq!(arena.planet_of(drone), 0);
    arena.destroy(post);
    assert_eq!(arena.follow(drone), [0, 1]);
}

#[test]
fn two_tractors_on_one_ship_resolve_alike_everywhere() {
    let mut start = arena(1);
    let [older, nearer] = [-250, 50].map(|x| start.one(BLUE, "post", x, 0));
    let [prize, other] = [0, 340].map(|x| start.one(RED, "drone", x, 0));
    let mut hashes = Vec::new();
    for threads in [1, 2, 3, 16] {
        let workers = Workers::new(threads).shuffled(threads as u64);
        let mut arena = start.reloaded(&workers);
        for _ in 0..8 {
            arena.run(1);
            if threads > 1 {
                arena = arena.reloaded(&workers);
            }
        }
        // The older tractor gets the ship that both can reach, and the other does not waste its
        // beam on that ship.
        assert_eq!(holds(&arena), [(prize, older), (other, nearer)]);
        hashes.push(arena.hash());
    }
    assert_eq!(hashes, [hashes[0]; 4]);
}
