//! Finding the hooks that are due, and calling them.

use std::collections::BTreeMap;

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;

use super::{Caller, Due, Event, Hook};
use crate::faction::Change;
use crate::{PlanetKey, PlanetView, SpaceWar, World};

/// Calls the hooks that commands, hits, arrivals and timers have set off.
pub(crate) fn run_hooks(game: &SpaceWar, cx: &mut TickCtx<'_, SpaceWar>, world: &mut World) {
    let waiting = world.planets.iter_mut().filter(|(_, planet)| !planet.due.is_empty());
    let due = waiting.map(|(key, planet)| (key, std::mem::take(&mut planet.due))).collect();
    call(game, cx, world, "hooks", due);
}

/// Calls the death hooks of the ships in `dead`, which lists rows by planet.
///
/// Those that these hooks kill stay until the next tick, so a chain reaction spreads a link a tick.
pub(crate) fn mourn(
    game: &SpaceWar,
    cx: &mut TickCtx<'_, SpaceWar>,
    world: &mut World,
    dead: &[(PlanetKey, Vec<crate::ShipKey>)],
) {
    let due = dead.iter().filter_map(|(planet, ships)| {
        let at = world.planet(*planet)?;
        let fitted = ships
            .iter()
            .filter(|&&key| at.ship(key).is_some_and(|it| !it.ship_type().fittings.is_empty()));
        let due: Vec<Due> = fitted.map(|&ship| Due { ship, event: Event::Death }).collect();
        (!due.is_empty()).then_some((*planet, due))
    });
    let due = due.collect();
    call(game, cx, world, "death hooks", due);
}

fn call(
    game: &SpaceWar,
    cx: &mut TickCtx<'_, SpaceWar>,
    world: &mut World,
    phase: &'static str,
    due: Vec<(PlanetKey, Vec<Due>)>,
) {
    if due.is_empty() {
        return;
    }
    let planets = due.into_iter().map(|(key, due)| (key.number().into(), (key, due)));
    let changes = cx.stage(phase, planets, |cx, (key, due)| {
        let planet = world.planet(key).expect("planets are never removed");
        let mut hook = Hook::new(cx, planet);
        let changes = call_at(game, &mut hook, planet, due);
        hook.finish();
        changes
    });
    for (name, changes) in changes.into_iter().flatten() {
        // A change that cannot be made does nothing, on every peer alike.
        cx.write(format_args!("the behaviour {name}"), world, |world| {
            changes.into_iter().for_each(|change| drop(change(world)));
        });
    }
}

/// Returns what the hooks did, in runs that each name their behaviour.
fn call_at(
    game: &SpaceWar,
    hook: &mut Hook<'_>,
    planet: PlanetView<'_>,
    mut due: Vec<Due>,
) -> Vec<(&'static str, Vec<Change>)> {
    due.sort_by_key(|due| due.ship);
    let mut callers: BTreeMap<(&str, u8), (&'static str, Caller<'_>)> = BTreeMap::new();
    let mut runs: Vec<(&'static str, Vec<Change>)> = Vec::new();
    for Due { ship, event } in due {
        let Some(ship) = planet.ship(ship).filter(|ship| ship.is_finished()) else { continue };
        let only = match event {
            Event::Timer { .. } if ship.hull() == Fx::ZERO => continue,
            Event::Timer { fitting } | Event::Trigger { fitting, .. } => Some(fitting),
            _ => None,
        };
        let fittings = (0..).zip(&ship.ship_type().fittings);
        for (place, fitting) in fittings.filter(|it| only.is_none_or(|only| only == it.0)) {
            let (name, caller) =
                callers.entry((&ship.ship_type().name, place)).or_insert_with(|| {
                    let (name, code) =
                        game.behaviour(&fitting.behaviour).expect("the rules are checked");
                    (name, code.caller(&fitting.settings))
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
