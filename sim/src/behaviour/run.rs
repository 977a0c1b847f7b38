//! Finding the hooks that are due, and calling them.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;

use super::{Caller, Hook};
use crate::faction::Change;
use crate::limits::HOOK_OPERATIONS;
use crate::world::{Dead, Event, PendingHook};
use crate::{PlanetKey, PlanetView, SpaceWar, World};

/// Calls the hooks that commands, hits, arrivals and timers have set off.
pub(crate) fn run_hooks(game: &SpaceWar, cx: &mut TickCtx<'_, SpaceWar>, world: &mut World) {
    let waiting = world.planets.iter_mut().filter(|(_, planet)| !planet.pending_hooks.is_empty());
    let due =
        waiting.map(|(key, planet)| (key, std::mem::take(&mut planet.pending_hooks))).collect();
    call(game, cx, world, "hooks", due);
}

/// Calls the death hooks of the ships in `dead`, which is in order of planet.
///
/// Ships that these hooks kill are not removed until the next tick, so a chain reaction spreads by
/// one link per tick.
pub(crate) fn run_death_hooks(
    game: &SpaceWar,
    cx: &mut TickCtx<'_, SpaceWar>,
    world: &mut World,
    dead: &[Dead],
) {
    let due = dead.chunk_by(|a, b| a.planet == b.planet).filter_map(|ships| {
        let planet = ships[0].planet;
        let kinds = &world.planets[planet].ships.kind;
        let with_behaviours =
            ships.iter().filter(|it| !world.type_of(kinds[it.row]).behaviour_specs.is_empty());
        let due: Vec<PendingHook> =
            with_behaviours.map(|it| PendingHook { ship: it.ship, event: Event::Death }).collect();
        (!due.is_empty()).then_some((planet, due))
    });
    let due = due.collect();
    call(game, cx, world, "death hooks", due);
}

fn call(
    game: &SpaceWar,
    cx: &mut TickCtx<'_, SpaceWar>,
    world: &mut World,
    phase: &'static str,
    due: Vec<(PlanetKey, Vec<PendingHook>)>,
) {
    if due.is_empty() {
        return;
    }
    let planets = fuel_shares(world, &due).into_iter().zip(due);
    let planets = planets.map(|(share, (key, due))| (key.number().into(), (key, due, share)));
    let changes = cx.stage(phase, planets, |cx, (key, due, fuel)| {
        let planet = world.planet(key).expect("planets are never removed");
        let mut hook = Hook::new(cx, planet, fuel);
        let changes = call_at(game, &mut hook, planet, due);
        hook.finish();
        changes
    });
    for (name, changes) in changes.into_iter().flatten() {
        // A change that fails is ignored, in the same way on every peer.
        cx.write(format_args!("the behaviour {name}"), world, |world| {
            changes.into_iter().for_each(|change| drop(change(world)));
        });
    }
}

/// Divides the scripts' fuel among the planets before any is spent, so that no planet's share
/// depends on how fast another planet's thread runs. Half is divided evenly, so that one large
/// battle cannot starve the other planets.
fn fuel_shares(world: &World, due: &[(PlanetKey, Vec<PendingHook>)]) -> Vec<u64> {
    let scripts = world.rules.mods.scripts.iter().filter(|script| script.is_behaviour);
    let scripts: BTreeSet<&str> = scripts.map(|script| &*script.name).collect();
    if scripts.is_empty() {
        return vec![0; due.len()];
    }
    let calls = due.iter().map(|(planet, due)| {
        let ships = due.iter().filter_map(|due| world.planet(*planet)?.ship(due.ship));
        let behaviour_specs = ships.flat_map(|ship| &ship.ship_type().behaviour_specs);
        behaviour_specs
            .filter(|behaviour_spec| scripts.contains(&*behaviour_spec.behaviour))
            .count() as u64
    });
    let calls: Vec<u64> = calls.collect();
    let planets = calls.iter().filter(|&&calls| calls > 0).count().max(1) as u64;
    let (half, all) = (HOOK_OPERATIONS / 2, calls.iter().sum::<u64>().max(1));
    calls.into_iter().map(|calls| half / planets + half * calls / all).collect()
}

/// Returns the changes that the hooks made, in consecutive groups that each name their behaviour.
fn call_at<'a>(
    game: &'a SpaceWar,
    hook: &mut Hook<'_>,
    planet: PlanetView<'_>,
    mut due: Vec<PendingHook>,
) -> Vec<(&'a str, Vec<Change>)> {
    due.sort_by_key(|due| due.ship);
    let mut callers: BTreeMap<(&str, u8), (&'a str, Caller<'_>)> = BTreeMap::new();
    let mut runs: Vec<(&'a str, Vec<Change>)> = Vec::new();
    for PendingHook { ship, event } in due {
        let Some(ship) = planet.ship(ship).filter(|ship| ship.is_finished()) else { continue };
        let only = match event {
            Event::Timer { .. } if ship.hull() == Fx::ZERO => continue,
            Event::Timer { behaviour_spec } | Event::Trigger { behaviour_spec, .. } => {
                Some(behaviour_spec)
            }
            _ => None,
        };
        let behaviour_specs = (0..).zip(&ship.ship_type().behaviour_specs);
        for (place, behaviour_spec) in
            behaviour_specs.filter(|it| only.is_none_or(|only| only == it.0))
        {
            let (name, caller) =
                callers.entry((&ship.ship_type().name, place)).or_insert_with(|| {
                    let (name, code) =
                        game.behaviour(&behaviour_spec.behaviour).expect("the rules are checked");
                    (name, code.caller(&behaviour_spec.settings))
                });
            caller(hook, ship, event);
            match (runs.last_mut(), hook.take_changes()) {
                (_, changes) if changes.is_empty() => {}
                (Some(run), changes) if run.0 == *name => run.1.extend(changes),
                (_, changes) => runs.push((name, changes)),
            }
        }
    }
    runs
}
