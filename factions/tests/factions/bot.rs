//! The bot plays a seat.

use phalanx_engine::math::Vec2;
use phalanx_factions::{base_game, host_planners};
use phalanx_sim::{Action, Block, Command, PLAYER};

use crate::galaxy::{Galaxy, Layout};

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
    let layout = chain().ships(0, 0, 5, "dart").ships(2, 1, 9, "sentry").at(1, 0, "spotter", 0);
    let mut galaxy = layout.start(Vec::new()).with_bot(0);
    galaxy.run(400);
    assert_eq!(galaxy.count(0, 0), 5);
}

#[test]
fn it_does_not_see_through_the_fog() {
    let orders = |sentries| {
        let layout = chain().ships(0, 0, 5, "dart").ships(2, 1, sentries, "sentry");
        let mut galaxy = layout.start(Vec::new()).with_bot(0);
        galaxy.run(50);
        galaxy.commands
    };
    assert!(!orders(1).is_empty());
    assert_eq!(orders(1), orders(99));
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
fn it_turns_back_to_save_its_home() {
    let layout = chain().at(0, 0, "aegis", 0).ships(1, 0, 20, "dart").ships(2, 1, 2, "sentry");
    let mut galaxy = layout.start(Vec::new()).with_bot(0);
    galaxy.run(20);
    galaxy
        .host
        .issue_at_once(phalanx_engine::GameCommand::play(&Command::Spawn {
            faction: galaxy.faction(1),
            planet: galaxy.planet(0).key(),
            blocks: vec![Block::new("dart", 3, Vec2::int(900, 0))],
        }))
        .unwrap();
    galaxy.run(1);
    galaxy.run_until(400, |galaxy| galaxy.count(0, 1) == 0);
    assert_eq!(galaxy.count(2, 1), 2);
}

fn war(enemy: &str) -> Layout {
    let owners = [Some(0), Some(1), Some(1), Some(1)];
    let layout = Layout::new(&[PLAYER, enemy], &owners, &[(0, 1), (1, 2), (2, 3)]);
    let mut layout = layout.for_conquest().at(0, 0, "keep", 0).at(0, 0, "flag", 300);
    layout.0.starts.push(phalanx_sim::Start::new(1));
    layout.0.starts[0].home = phalanx_sim::Home::At(3);
    layout
}

#[test]
fn it_builds_researches_expands_and_wins_a_war_that_an_idle_player_loses() {
    let planners = || host_planners(&base_game());
    let mut galaxy = war("dominion").start(planners()).with_bot(0);
    galaxy.run_until(4000, |galaxy| galaxy.world().winner().is_some());
    assert_eq!(galaxy.world().winner(), Some("f0"));
    let did = |galaxy: &Galaxy, wanted: &dyn Fn(&Action) -> bool| {
        galaxy.commands.iter().any(|it| matches!(it, Command::Act { action, .. } if wanted(action)))
    };
    for built in ["camp", "dynamo", "flag"] {
        assert!(
            did(&galaxy, &|it| matches!(it, Action::Build { ship, .. } if ship == built)),
            "{built}"
        );
    }
    assert!(did(&galaxy, &|it| matches!(it, Action::Research(_))));
    assert_eq!(galaxy.planet(2).owner(), Some(galaxy.faction(0)));

    let mut idle = war("dominion");
    idle.0.planets[0].fleets.pop();
    let mut idle = idle.start(planners());
    idle.run_until(4000, |galaxy| galaxy.world().winner().is_some());
    assert_eq!(idle.world().winner(), Some("f1"));
}

#[test]
fn it_beats_another_player_who_does_nothing() {
    let mut galaxy =
        war(PLAYER).at(3, 1, "keep", 0).ships(3, 1, 9, "dart").start(Vec::new()).with_bot(0);
    galaxy.run_until(4000, |galaxy| galaxy.world().winner().is_some());
    assert_eq!(galaxy.world().winner(), Some("f0"));
}

#[test]
fn an_enemy_scout_at_its_home_does_not_hold_it_up() {
    let layout = war(PLAYER).at(3, 1, "keep", 0).at(0, 1, "spotter", 99_000);
    let mut galaxy = layout.start(Vec::new()).with_bot(0);
    galaxy.run_until(4000, |galaxy| galaxy.world().winner() == Some("f0"));
}

#[test]
fn allied_bots_take_together_what_neither_could_alone() {
    let layout = Layout::new(&[PLAYER; 3], &[Some(0), Some(2)], &[(0, 1)]).team(&[0, 1]);
    let layout = layout.ships(0, 0, 15, "dart").ships(0, 1, 15, "dart").at(0, 0, "keep", 500);
    let mut galaxy = layout.ships(1, 2, 18, "dart").start(Vec::new()).with_bot(0).with_bot(1);
    galaxy.run_until(400, |galaxy| galaxy.count(1, 2) == 0);
}
