//! The bot plays a seat.

use phalanx_engine::math::Vec2;
use phalanx_sim::{Block, PLAYER};

use crate::galaxy::Layout;

fn chain() -> Layout {
    Layout::new(&[PLAYER; 2], &[Some(0), None, Some(1)], &[(0, 1), (1, 2)])
}

#[test]
fn it_destroys_a_weaker_enemy_and_comes_home() {
    let layout = chain().ships(0, 0, 30, "dart").ships(2, 1, 2, "sentry");
    let mut galaxy = layout.start(Vec::new()).with_bot(0);
    galaxy.run_until(600, |galaxy| galaxy.count(2, 1) == 0);
    galaxy.run_until(600, |galaxy| galaxy.count(0, 0) as u64 == galaxy.world().ship_count());
    assert_eq!(galaxy.refusals, [""; 0]);
}

#[test]
fn it_leaves_a_stronger_enemy_alone() {
    let layout = chain().ships(0, 0, 5, "dart").ships(2, 1, 9, "sentry");
    let mut galaxy = layout.start(Vec::new()).with_bot(0);
    galaxy.run(50);
    assert_eq!(galaxy.commands, []);
}

#[test]
fn it_goes_to_a_home_that_it_can_reach() {
    let layout = Layout::new(&[PLAYER], &[Some(0), None, Some(0)], &[(0, 1)]);
    let layout = layout.ships(1, 0, 5, "dart").ships(2, 0, 9, "sentry");
    let mut galaxy = layout.start(Vec::new()).with_bot(0);
    galaxy.run_until(200, |galaxy| galaxy.count(0, 0) == 5);
    assert_eq!(galaxy.refusals, [""; 0]);
}

#[test]
fn it_sends_no_unarmed_ship_into_a_fight() {
    let enemy = Block::new("post", 1, Vec2::int(900, 0));
    let layout = chain().ships(0, 0, 4, "barge").block(0, 1, enemy);
    let mut galaxy = layout.start(Vec::new()).with_bot(0);
    galaxy.run(50);
    assert_eq!(galaxy.commands, []);
}
