//! The targeting planner finishes off ships, wastes no guns, and sends few bytes.

use phalanx_engine::Planner;
use phalanx_engine::math::Vec2;
use phalanx_factions::Targeting;
use phalanx_sim::{Block, Command, PLAYER};

use crate::galaxy::{Galaxy, Layout};

/// Blocks of the first faction's guns and of the second's unarmed targets, along the x axis.
fn range(blocks: &[(usize, u32, &str, i32)]) -> Layout {
    let layout = Layout::new(&[PLAYER; 2], &[None], &[]);
    blocks.iter().fold(layout, |layout, &(faction, count, ship, x)| {
        layout.block(0, faction, Block::new(ship, count, Vec2::int(x, 0)))
    })
}

/// How many guns the planner's first command moves, and the type of ship that it puts them on.
fn first_volleys(galaxy: &mut Galaxy) -> Vec<(u64, String)> {
    let start = galaxy.world().clone();
    galaxy.run_until(20, |galaxy| !galaxy.commands.is_empty());
    let Command::Focus { volleys, .. } = &galaxy.commands[0] else { panic!("it only focuses") };
    let name = |ship| start.ship(ship).unwrap().ship_type().name.clone();
    volleys.iter().map(|volley| (volley.guns.len(), name(volley.target))).collect()
}

#[test]
fn a_wounded_ship_gets_just_enough_guns_to_finish_it() {
    let layout = range(&[
        (1, 1, "post", -200),
        (0, 3, "sentry", -100),
        (0, 9, "sentry", 120),
        (1, 1, "aegis", 260),
    ]);
    let mut galaxy = layout.start(vec![Box::new(Targeting)]);
    // Three guns have hit it once and will again, which leaves 40 of its 100.
    assert_eq!(first_volleys(&mut galaxy), [(4, "post".into())]);
    galaxy.run_until(12, |galaxy| galaxy.count(0, 1) == 1);
    let mut unaided = layout.start(Vec::new());
    unaided.run(galaxy.host.simulation().snapshot().step() as u32);
    assert_eq!(unaided.count(0, 1), 2);
}

#[test]
fn guns_that_a_doomed_ship_does_not_need_go_to_another() {
    let layout = range(&[
        (1, 1, "post", -230),
        (0, 9, "sentry", -100),
        (0, 1, "sentry", 120),
        (1, 1, "aegis", 260),
    ]);
    let mut galaxy = layout.start(vec![Box::new(Targeting)]);
    // Nine hits leave 10, so one gun stays.
    assert_eq!(first_volleys(&mut galaxy), [(8, "aegis".into())]);
}

#[test]
fn it_keeps_to_its_byte_budget_in_a_large_war() {
    let mut layout = Layout::new(&[PLAYER; 2], &[None; 4], &[]);
    for (planet, (faction, x)) in (0..4).flat_map(|p| [(p, (0, -400)), (p, (1, 400))]) {
        let mut block = Block::new("cutter", 400, Vec2::int(x, 0));
        block.advance = Some(Vec2::int(-2 * x, 0));
        layout = layout.block(planet, faction, block);
    }
    let mut galaxy = layout.start(vec![Box::new(Targeting)]);
    galaxy.run(100);
    let per_second = Targeting.bytes_per_second() as usize;
    // The planner starts with one second of budget.
    assert!((3 * per_second..=11 * per_second).contains(&galaxy.bytes), "{} bytes", galaxy.bytes);
    assert_eq!(galaxy.refusals, [""; 0]);
}

#[test]
fn light_guns_are_taken_off_armour() {
    // The anvil is worth four posts and has four times the hull, so only its armour tells them
    // apart.
    let layout = range(&[
        (1, 1, "post", -400),
        (0, 1, "sentry", -300),
        (0, 9, "sentry", 0),
        (1, 1, "anvil", 150),
    ]);
    let mut galaxy = layout.start(vec![Box::new(Targeting)]);
    assert_eq!(first_volleys(&mut galaxy), [(8, "post".into())]);
}

#[test]
fn idle_ships_answer_fire_from_beyond_their_reach_unless_they_hold() {
    for (holds, cannons_left) in [(false, 0), (true, 1)] {
        let mut galaxy =
            range(&[(0, 9, "dart", 0), (1, 1, "cannon", 800)]).start(vec![Box::new(Targeting)]);
        if holds {
            galaxy.order(0, 0, &[phalanx_sim::Order::Hold]);
        }
        galaxy.run(100);
        assert_eq!(galaxy.count(0, 1), cannons_left);
    }
}

#[test]
fn idle_ships_do_not_go_to_the_help_of_an_enemy() {
    let layout = Layout::new(&[PLAYER; 3], &[None], &[])
        .block(0, 0, Block::new("dart", 9, Vec2::ZERO))
        .block(0, 1, Block::new("post", 1, Vec2::int(800, 0)))
        .block(0, 2, Block::new("cannon", 1, Vec2::int(1500, 0)));
    let mut galaxy = layout.start(vec![Box::new(Targeting)]);
    galaxy.run_until(600, |galaxy| galaxy.count(0, 1) == 0);
    assert!(!galaxy.commands.iter().any(|command| matches!(command, Command::Park { .. })));
}

#[test]
fn in_a_battle_that_is_too_large_to_read_whole_idle_ships_still_answer_fire() {
    let mut galaxy =
        range(&[(0, 900, "dart", 0), (1, 1, "cannon", 1100)]).start(vec![Box::new(Targeting)]);
    galaxy.run_until(150, |galaxy| galaxy.count(0, 1) == 0);
}
