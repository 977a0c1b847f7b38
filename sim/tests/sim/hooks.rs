//! Each hook is called exactly once for each of its events, and at no other time.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Frame, Refusal, Workers};
use phalanx_sim::{
    Ability, Action, BehaviourSpec, Block, Blueprint, Order, Setup, ShipKey, Splash,
};

use crate::arena::{Arena, BLUE, ISLAND, RED, assert_refused, heap, ship_type};
use crate::campaign::{campaign_with, setup};
use crate::test_code::{Call, HookRecorder, Spell, Splitter, Volatile, behaviour_spec, game};

/// An arena in which drones record their hook calls, and have the ability "wave".
fn recording_arena(change: impl FnOnce(&mut Setup)) -> Arena {
    let mut arena = campaign_with(|setup| {
        let drone = ship_type(setup, "drone");
        (drone.behaviour_specs, drone.blueprint) =
            (vec![behaviour_spec(HookRecorder, ())], Some(Blueprint::new(2)));
        drone.behaviour_specs[0].ability = Some(Ability::new("wave", 1));
        change(setup);
    });
    arena.spawn_at(ISLAND, RED, Block::new("post", 6, Vec2::ZERO));
    arena
}

fn with_timer(period: u16) -> impl FnOnce(&mut Setup) {
    move |setup| ship_type(setup, "drone").behaviour_specs[0].period_ticks = Some(period)
}

/// The hooks that have been called, each with how often.
fn calls(arena: &Arena) -> Vec<(Call, i32)> {
    use Call::{Arrival, Death, Hit, Spawn, Timer, Trigger};
    let counts = arena.view(ISLAND).ships().map(|counter_ship| 100 - counter_ship.hull().trunc());
    let all = [Spawn, Hit, Death, Arrival, Timer, Trigger];
    all.into_iter().zip(counts).filter(|call| call.1 > 0).collect()
}

fn last_argument(arena: &Arena, call: Call) -> i32 {
    arena.view(ISLAND).ships().nth(call as usize).unwrap().field(HookRecorder::LAST_ARGUMENT)
}

fn wave(arena: &mut Arena, ships: &[ShipKey], aim: Vec2) -> Result<(), Refusal> {
    arena.act(Action::Trigger { ships: arena.select(ships), ability: "wave".into(), aim })
}

#[test]
fn spawn_is_called_once_even_across_a_save() {
    let mut arena = recording_arena(|_| {});
    arena.spawn(RED, Block::new("drone", 3, Vec2::ZERO).asleep());
    let mut arena = arena.reloaded(&Workers::new(1));
    arena.run(25);
    assert_eq!(calls(&arena), [(Call::Spawn, 3)]);
}

#[test]
fn a_building_site_has_no_hooks_until_it_is_finished() {
    let mut arena = recording_arena(with_timer(1));
    for x in [0, 100] {
        arena.act(Action::Build { ship: "drone".into(), place: arena.place(0, x, 0) }).unwrap();
    }
    arena.destroy(arena.all("drone")[0]);
    arena.run(19);
    assert_eq!(calls(&arena), []);
    arena.run(5);
    assert_eq!(calls(&arena), [(Call::Spawn, 1), (Call::Timer, 5)]);
}

#[test]
fn hit_is_called_for_each_shot_and_burst_and_not_for_an_effect() {
    let mut arena = recording_arena(|setup| {
        ship_type(setup, "drone").armour = Fx::int(4);
        let gun = ship_type(setup, "turret").weapon.as_mut().unwrap();
        gun.splash = Some(Splash::new(Fx::int(100), 5));
    });
    let drones = arena.spawn(RED, Block::new("drone", 3, Vec2::ZERO));
    arena.spawn(BLUE, heap("turret", 2, Vec2::int(500, 0)));
    arena.cast(drones[0], Spell::Damage(Fx::int(5))).unwrap();
    arena.run(30);
    assert_eq!(calls(&arena), [(Call::Spawn, 3), (Call::Hit, 6)]);
    assert_eq!(last_argument(&arena, Call::Hit), 26);
}

#[test]
fn death_is_called_once_however_many_shots_land_and_not_for_scrap() {
    let mut arena = recording_arena(|_| {});
    let [shot, scrapped] = [0, -5000].map(|x| arena.one(RED, "drone", x, 0));
    arena.spawn(BLUE, heap("turret", 9, Vec2::int(500, 0)));
    // Four shots are fired, and then one becomes enough.
    arena.run_until(5, |arena| arena.world().shots_fired() == 4);
    arena.cast(shot, Spell::Damage(Fx::int(90))).unwrap();
    arena.run_until(20, |arena| arena.is_gone(shot));
    arena.act(Action::Scrap(arena.select(&[scrapped]))).unwrap();
    arena.run(10);
    assert_eq!(calls(&arena), [(Call::Spawn, 2), (Call::Hit, 4), (Call::Death, 1)]);
}

#[test]
fn the_dead_cannot_be_scrapped_out_of_their_hook() {
    let mut arena = recording_arena(|_| {});
    let drone = arena.one(RED, "drone", 0, 0);
    arena.cast(drone, Spell::Destroy).unwrap();
    assert_refused(arena.act(Action::Scrap(arena.select(&[drone]))), "none of those ships");
    arena.run(1);
    assert_eq!(calls(&arena), [(Call::Spawn, 1), (Call::Death, 1)]);
}

#[test]
fn arrival_is_called_at_each_wormhole_and_not_for_a_teleport() {
    let mut arena = recording_arena(|_| {});
    let drone = arena.one(RED, "drone", 0, 0);
    arena.cast(drone, Spell::Teleport(arena.place(1, 0, 0))).unwrap();
    arena.orders(&[drone], &[Order::Travel(arena.planet(3))]).unwrap();
    assert_eq!(arena.follow(drone), [1, 2, 3]);
    assert_eq!(calls(&arena), [(Call::Spawn, 1), (Call::Arrival, 2)]);
    assert_eq!(last_argument(&arena, Call::Arrival), arena.planet(2).number().cast_signed());
}

#[test]
fn a_timer_fires_once_a_period_for_ships_that_are_awake() {
    let mut arena = recording_arena(|setup| {
        with_timer(7)(setup);
        ship_type(setup, "drone").behaviour_specs.push(behaviour_spec(HookRecorder, ()));
    });
    arena.spawn(RED, Block::new("drone", 2, Vec2::ZERO));
    arena.spawn(RED, Block::new("drone", 1, Vec2::int(500, 0)).asleep());
    arena.run(70);
    // Both behaviour specs get the spawn hook, and only the one with a period gets the timer hook.
    assert_eq!(calls(&arena), [(Call::Spawn, 6), (Call::Timer, 20)]);
}

#[test]
fn hooks_that_are_due_follow_a_ship_through_a_wormhole() {
    let mut arena = recording_arena(with_timer(1));
    let drone = arena.spawn(RED, Block::new("drone", 1, arena.view(0).gates()[0].at))[0];
    arena.order(&[drone], Order::Travel(arena.planet(1))).unwrap();
    arena.run(1);
    assert_eq!(arena.planet_of(drone), 1);
    assert_eq!(calls(&arena), [(Call::Spawn, 1), (Call::Arrival, 1), (Call::Timer, 1)]);
}

#[test]
fn a_trigger_at_a_wormhole_goes_off_before_its_ship_leaves() {
    let mut arena = recording_arena(|_| {});
    let gate = arena.view(0).gates()[0].at;
    let drone = arena.spawn(RED, Block::new("drone", 1, gate))[0];
    arena.order(&[drone], Order::Travel(arena.planet(1))).unwrap();
    wave(&mut arena, &[drone], gate + Vec2::int(30, 40)).unwrap();
    arena.run(2);
    assert_eq!(calls(&arena), [(Call::Spawn, 1), (Call::Arrival, 1), (Call::Trigger, 1)]);
    assert_eq!(last_argument(&arena, Call::Trigger), 50);
}

#[test]
fn a_chain_reaction_spreads_a_link_a_tick_and_ends() {
    let mut arena = recording_arena(|setup| {
        ship_type(setup, "drone").behaviour_specs.push(behaviour_spec(Volatile, Fx::int(150)));
    });
    let chain = [0, 100, 200, 300, 400].map(|x| arena.one(RED, "drone", x, 0));
    let apart = arena.one(RED, "drone", 600, 0);
    arena.cast(chain[0], Spell::Destroy).unwrap();
    for links in 1..=5 {
        arena.run(1);
        assert_eq!(arena.world().ships_destroyed(), links);
    }
    arena.run(10);
    assert_eq!(arena.all("drone"), [apart]);
    assert_eq!(calls(&arena), [(Call::Spawn, 6), (Call::Death, 5)]);
}

#[test]
fn a_request_for_ships_runs_once_with_keys_from_the_host() {
    let mut arena = recording_arena(|setup| {
        ship_type(setup, "barge").behaviour_specs = vec![behaviour_spec(Splitter, "flag".into())];
    });
    let barges = arena.spawn(BLUE, Block::new("barge", 3, Vec2::ZERO));
    barges.iter().for_each(|&barge| arena.cast(barge, Spell::Destroy).unwrap());
    arena.run(1);
    assert_eq!((arena.all("flag").len(), arena.frame().requests()), (0, (1, 1)));

    let mut arena = arena.reloaded(&Workers::new(1));
    let turn = arena.host.advance().unwrap().turn;
    let grant = turn.commands.iter().map(|it| it.keys).find(|keys| keys.count > 0).unwrap();
    arena.run(20);
    let fleets = arena.world().fleets().map(|fleet| fleet.key().number());
    let mut keys: Vec<_> = arena.all("flag").iter().map(|it| it.number()).chain(fleets).collect();
    keys.sort_unstable();
    assert!(keys.into_iter().eq(grant.first..grant.first + 12));
    assert_eq!((grant.count, arena.frame().requests()), (12, (1, 0)));
}

#[test]
fn a_request_for_ships_past_the_edge_spoils_no_other() {
    let mut arena = recording_arena(|setup| {
        ship_type(setup, "buoy").behaviour_specs = vec![behaviour_spec(Splitter, "dart".into())];
    });
    for y in [100_000, 0] {
        let buoy = arena.one(RED, "buoy", 0, y);
        arena.cast(buoy, Spell::Destroy).unwrap();
    }
    arena.run(2);
    assert_eq!(arena.all("dart").len(), 2);
}

#[test]
fn an_invalid_behaviour_spec_starts_no_match() {
    let settings = behaviour_spec(HookRecorder, ()).settings;
    for (behaviour_spec, words) in [
        (BehaviourSpec::new("ghostly", settings), "no behaviour \"ghostly\""),
        (behaviour_spec(Splitter, "ghost".into()), "no ship type is called \"ghost\""),
    ] {
        let mut setup = setup();
        ship_type(&mut setup, "drone").behaviour_specs.push(behaviour_spec);
        assert_refused(Frame::create(&game(), &setup, 1), words);
    }
}
