//! A siege's phases, goals and attacks.

use phalanx_factions::besiegers::{Besiegers, targets};
use phalanx_sim::ObjectiveStatus::{Active, Done, Failed};
use phalanx_sim::{Order, ShipView};

use crate::front::{ME, parse};
use crate::galaxy::Galaxy;

const LEGION: usize = 1;

/// Two phases of ten seconds. The second has an attack, which the loss of the reactor calls off.
const SIEGE: &str = r#"
victory = "conquest"
faction = [{ name = "me", kind = "player" }, { name = "legion", kind = "besiegers" }]

[[planet]]
name = "keep"
owner = "me"
fleet = [{ faction = "me", ship = "citadel", count = 1, at = [0, 0] }]

[[planet]]
name = "wall"
owner = "me"
links = ["keep"]
fleet = [{ faction = "me", ship = "outpost", count = 1, at = [0, 0] }]

[[planet]]
name = "camp"
owner = "legion"
links = ["wall"]
fleet = [
  { faction = "legion", ship = "throne", count = 1, at = [0, 0] },
  { faction = "legion", ship = "reactor", count = 1, at = [0, 900] },
  { faction = "legion", ship = "foundry", count = 1, at = [0, -900] },
  { faction = "legion", ship = "dart", count = 40, at = [900, 0], asleep = true },
  { faction = "legion", ship = "cutter", count = 20, at = [-900, 0], asleep = true },
]

[kind.besiegers]
variation = 0
warning = 5

[[kind.besiegers.phases]]
title = "The wall"
seconds = 10
goals = [
  { name = "wall", text = "Hold the wall", planet = "wall" },
  { name = "supplies", text = "Destroy the reactor", planet = "camp", destroy = "reactor" },
]

[[kind.besiegers.phases]]
title = "The sally"
seconds = 10
goals = [{ name = "gun", text = "Destroy the foundry", planet = "camp", destroy = "foundry", required = true }]
attacks = [{ at = 2, ships = 30, unless = "supplies", ways = [{ from = "camp", to = "wall" }] }]
"#;

fn start() -> Galaxy {
    let mut galaxy = parse(SIEGE).start(Vec::new());
    galaxy.run(20);
    galaxy
}

fn marching(galaxy: &Galaxy) -> [usize; 2] {
    let is_marching = |it: &&ShipView<'_>| matches!(it.order(), Some(Order::Travel(_)));
    ["dart", "cutter"].map(|ship| galaxy.all(ship).iter().filter(is_marching).count())
}

#[test]
fn each_phase_shows_its_goals_and_judges_them_at_its_end() {
    let mut galaxy = start();
    let state = |galaxy: &Galaxy| {
        (
            galaxy.objective("phase").unwrap().0,
            ["wall", "supplies", "gun"].map(|it| galaxy.status(it)),
        )
    };
    assert_eq!(state(&galaxy), ("The wall".into(), [Some(Active), Some(Active), None]));
    galaxy.run(100);
    assert_eq!(state(&galaxy), ("The sally".into(), [Some(Done), Some(Failed), Some(Active)]));
    assert_eq!(targets(galaxy.world(), galaxy.faction(ME)), [(galaxy.planet(2).key(), true)]);
}

#[test]
fn an_attack_is_announced_and_takes_the_same_share_of_each_type() {
    let mut galaxy = start();
    assert_eq!(galaxy.news("wave due"), [""; 0]);
    galaxy.run(70);
    assert_eq!(galaxy.news("wave due"), ["an attack of strength 450 leaves camp for wall"]);
    assert_eq!(marching(&galaxy), [0, 0]);
    galaxy.run(50);
    assert_eq!(marching(&galaxy), [20, 10]);
}

#[test]
fn a_goal_that_is_met_calls_off_its_attack() {
    let mut galaxy = start();
    galaxy.remove("reactor");
    galaxy.run(100);
    assert_eq!(galaxy.view(LEGION).data::<Besiegers>().unwrap().results["supplies"], Done);
    assert_eq!(marching(&galaxy), [0, 0]);
}

#[test]
fn the_players_lose_with_a_required_goal() {
    let mut galaxy = start();
    galaxy.run_until(200, |galaxy| galaxy.world().winner().is_some());
    assert_eq!((galaxy.world().winner(), galaxy.status("gun")), (Some("legion"), Some(Failed)));
}

#[test]
fn the_players_win_by_outlasting_the_plan_even_if_other_goals_fail() {
    let mut galaxy = start();
    galaxy.remove("outpost");
    galaxy.remove("foundry");
    assert_eq!(galaxy.status("wall"), Some(Failed));
    assert!(galaxy.run_until(160, |galaxy| galaxy.world().winner().is_some()) > 130);
    assert_eq!(galaxy.world().winner(), Some("me"));
}
