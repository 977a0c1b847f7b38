//! The built-in behaviours.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Action, Order, PLAYER};

use crate::galaxy::{Galaxy, Layout};

fn field() -> Layout {
    Layout::new(&[PLAYER; 2], &[None], &[])
}

fn trigger(galaxy: &mut Galaxy, ability: &str, x: i32) {
    let action = Action::Trigger {
        ships: galaxy.selection(0, 0),
        ability: ability.into(),
        aim: Vec2::int(x, 0),
    };
    galaxy.act(0, action);
    galaxy.run(1);
    assert_eq!(galaxy.refusals, [""; 0]);
}

#[test]
fn a_mine_waits_for_an_enemy_and_bursts_once_on_the_nearest() {
    let layout = field().at(0, 0, "trap", 0).at(0, 0, "post", -50).at(0, 1, "barge", 400);
    let mut galaxy = layout.at(0, 1, "post", -150).at(0, 1, "post", -190).start(Vec::new());
    galaxy.run(20);
    assert_eq!(galaxy.all("trap").len(), 1);
    galaxy.order(0, 1, &[Order::Move(Vec2::ZERO)]);
    galaxy.run_until(30, |galaxy| galaxy.all("trap").is_empty());
    galaxy.run(5);
    assert_eq!((galaxy.hulls("barge"), galaxy.hulls("post")), (vec![40], vec![100, 40, 100]));
}

#[test]
fn a_ship_splits_on_death_into_ones_that_decay() {
    let mut galaxy = field().at(0, 0, "wizard", 0).at(0, 1, "pod", 500).start(Vec::new());
    trigger(&mut galaxy, "shell", 500);
    assert_eq!(galaxy.count(0, 1), 0, "its young wait for their keys");
    galaxy.run(1);
    let spores = galaxy.all("spore");
    assert_eq!((spores.len(), galaxy.count(0, 1)), (3, 3));
    assert!(spores.iter().all(|it| it.position().is_within(Fx::int(30), Vec2::int(500, 0))));
    assert!(galaxy.run_until(30, |galaxy| galaxy.count(0, 1) == 0) >= 20);
}

#[test]
fn an_aura_heals_the_nearest_hurt_allies_in_reach_up_to_the_whole() {
    let layout = field().at(0, 0, "wizard", 0).at(0, 1, "medic", 700).at(0, 1, "post", 380);
    let mut galaxy = layout.at(0, 1, "post", 420).at(0, 1, "post", 460).start(Vec::new());
    trigger(&mut galaxy, "shell", 420);
    galaxy.run_until(10, |galaxy| galaxy.hulls("post") == [30, 30, 55]);
    galaxy.run(100);
    assert_eq!(galaxy.hulls("post"), [30, 100, 100]);
}

#[test]
fn a_jump_puts_the_ship_where_it_is_aimed() {
    let mut galaxy = field().at(0, 0, "wizard", 0).start(Vec::new());
    trigger(&mut galaxy, "jump", 900);
    assert_eq!(galaxy.all("wizard")[0].position(), Vec2::int(900, 0));
}

#[test]
fn subversion_turns_small_ships_but_no_strong_one_or_structure() {
    let layout = field().at(0, 0, "wizard", 0).at(0, 1, "barge", 900).at(0, 1, "post", 950);
    let mut galaxy = layout.at(0, 1, "dart", 850).start(Vec::new());
    trigger(&mut galaxy, "turn", 900);
    let is_turned = |ship| galaxy.all(ship)[0].faction() == galaxy.faction(0);
    assert_eq!(["barge", "post", "dart"].map(is_turned), [true, false, false]);
}

#[test]
fn a_boost_reaches_the_allies_nearby_and_wears_off() {
    let layout = field().at(0, 0, "wizard", 0).at(0, 0, "barge", 100).at(0, 0, "barge", 500);
    let mut galaxy = layout.at(0, 1, "barge", -100).start(Vec::new());
    let speeds = |galaxy: &Galaxy| -> Vec<i32> {
        galaxy.all("barge").iter().map(|it| it.stats().speed.trunc()).collect()
    };
    trigger(&mut galaxy, "hurry", 0);
    assert_eq!(speeds(&galaxy), [400, 200, 200]);
    assert_eq!(galaxy.run_until(30, |galaxy| speeds(galaxy) == [200; 3]), 20);
}
