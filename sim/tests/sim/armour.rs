//! Armour reduces each hit, and splash damage also hits nearby enemies.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Block, Splash};

use crate::arena::{Arena, BLUE, PINK, RED, ship_type};
use crate::campaign::campaign_with;

/// The hull of a post after one turret shot, which does 30 damage.
fn hull_after_a_shot(armour: i32, least_damage: u8) -> i32 {
    let mut arena = campaign_with(|setup| {
        ship_type(setup, "post").armour = Fx::int(armour);
        setup.rules.least_damage = least_damage;
    });
    arena.one(RED, "turret", 0, 0);
    let post = arena.one(BLUE, "post", 100, 0);
    arena.run(10);
    arena.health(post).1
}

fn mortars(ships: u16) -> Arena {
    campaign_with(|setup| {
        let gun = ship_type(setup, "turret").weapon.as_mut().unwrap();
        gun.splash = Some(Splash::new(Fx::int(100), ships));
    })
}

#[test]
fn armour_comes_off_each_hit_down_to_the_least_that_gets_through() {
    assert_eq!(hull_after_a_shot(12, 10), 82);
    assert_eq!(hull_after_a_shot(500, 10), 97);
    assert_eq!(hull_after_a_shot(500, 0), 100);
}

#[test]
fn a_splash_hits_the_nearest_enemies_within_its_radius_and_no_friend() {
    for (ships, hulls) in [(1, [70, 70, 100, 100]), (9, [70, 70, 70, 100])] {
        // The shot lands on a search tick for one of these distances, and on other ticks for the
        // rest.
        for x in [300, 350, 400] {
            let mut arena = mortars(ships);
            arena.one(RED, "turret", 0, 0);
            let friend = arena.one(PINK, "post", x + 10, 0);
            let posts = [0, 50, 100, 101].map(|beyond| arena.one(BLUE, "post", x + beyond, 0));
            arena.run(20);
            assert_eq!(posts.map(|post| arena.health(post).1), hulls);
            assert_eq!(arena.health(friend), (0, 100));
        }
    }
}

#[test]
fn a_forcefield_takes_a_splash_for_each_ship_that_it_shelters() {
    let mut arena = mortars(9);
    arena.one(RED, "turret", 0, 0);
    let posts = arena.spawn(BLUE, Block::new("post", 2, Vec2::int(500, 0)));
    let dome = arena.one(BLUE, "dome", 700, 0);
    arena.run(20);
    assert_eq!(
        [dome, posts[0], posts[1]].map(|it| arena.health(it)),
        [(0, 100), (0, 100), (0, 80)]
    );
}
