//! Abilities cost metal, and have a range and a cooldown.

use phalanx_engine::Refusal;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Ability, Action, Order, ShipKey};

use crate::arena::{Arena, BLUE, ISLAND, RED, assert_refused, ship_type};
use crate::campaign::campaign_with;
use crate::test_code::{HookRecorder, TeleportAndHeal, behaviour_spec};

/// Tugs have two abilities. "flee" teleports the tug to the island. "wave" does nothing, costs 400
/// metal, and has a range of 500.
fn arena() -> Arena {
    campaign_with(|setup| {
        let (mut flee, mut wave) =
            (behaviour_spec(TeleportAndHeal, Fx::ZERO), behaviour_spec(HookRecorder, ()));
        let mut ability = Ability::new("wave", 200);
        (ability.range, ability.metal) = (Some(Fx::int(500)), 400);
        (flee.ability, wave.ability) = (Some(Ability::new("flee", 10)), Some(ability));
        ship_type(setup, "tug").behaviour_specs = vec![flee, wave];
    })
}

fn trigger(arena: &mut Arena, ships: &[ShipKey], ability: &str, x: i32) -> Result<(), Refusal> {
    let (ships, aim) = (arena.select(ships), Vec2::int(x, 0));
    arena.act(Action::Trigger { ships, ability: ability.into(), aim })
}

#[test]
fn only_the_ships_that_can_use_it_do_and_pay() {
    let mut arena = arena();
    let [near, far] = [0, 2000].map(|x| arena.one(RED, "tug", x, 0));
    let drone = arena.one(RED, "drone", 50, 0);
    trigger(&mut arena, &[near, far, drone], "wave", 500).unwrap();
    assert_eq!(arena.treasury(RED).metal, 600);
    let ready = [near, far, drone].map(|ship| arena.ship(ship).ready_at("wave"));
    assert_eq!(ready, [Some(200), Some(0), None]);
}

#[test]
fn each_ability_calls_its_own_behaviour_and_has_its_own_cooldown() {
    let mut arena = arena();
    let tug = arena.one(RED, "tug", 0, 0);
    trigger(&mut arena, &[tug], "wave", 0).unwrap();
    arena.run(1);
    assert_eq!(arena.planet_of(tug), 0);
    trigger(&mut arena, &[tug], "flee", 9000).unwrap();
    arena.run(1);
    assert_eq!(arena.planet_of(tug), ISLAND);
}

#[test]
fn a_cooldown_travels_with_its_ship_and_ends_on_time() {
    let mut arena = arena();
    let tug = arena.one(RED, "tug", 0, 0);
    trigger(&mut arena, &[tug], "wave", 0).unwrap();
    assert_refused(trigger(&mut arena, &[tug], "wave", 0), "wave is ready in 20 s");
    arena.orders(&[tug], &[Order::Travel(arena.planet(1)), Order::Move(Vec2::ZERO)]).unwrap();
    arena.run(199);
    assert_eq!(arena.planet_of(tug), 1);
    assert_refused(trigger(&mut arena, &[tug], "wave", 0), "wave is ready in 1 s");
    arena.run(1);
    trigger(&mut arena, &[tug], "wave", 0).unwrap();
}

#[test]
fn a_trigger_that_cannot_go_off_is_refused() {
    let mut arena = arena();
    let tugs = [0, 30, 60].map(|y| arena.one(RED, "tug", 0, y));
    let theirs = arena.one(BLUE, "tug", 0, 90);
    for (ships, ability, x, words) in [
        (&tugs[..], "wave", 0, "not enough metal: it takes 1200, and you have 1000"),
        (&tugs[..1], "wave", 501, "past the range of 500"),
        (&tugs[..1], "flee", 100_001, "±100000"),
        (&tugs[..1], "sing", 0, "none of those ships has the ability \"sing\""),
        (&[theirs], "flee", 0, "not yours"),
    ] {
        assert_refused(trigger(&mut arena, ships, ability, x), words);
    }
}
