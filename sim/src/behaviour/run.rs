//! Finding the hooks that are due, and dividing the scripts' operations among them.

use std::collections::BTreeMap;

use phalanx_engine::TickCtx;

use super::Hook;
use super::calls::Calls;
use crate::limits::{CALL_OPERATIONS, HOOK_OPERATIONS};
use crate::stats::Stats;
use crate::world::{Dead, Event, PendingHook};
use crate::{PlanetKey, ShipEvent, SpaceWar, World};

/// On each tick, this many planets get at least enough operations for one whole call. They take
/// turns, so that no call waits for ever, however many planets there are.
const PLANETS_TOPPED_UP: usize = 16;

type Due = BTreeMap<PlanetKey, Vec<PendingHook>>;

/// Calls the hooks that commands, hits, arrivals and timers have set off.
pub(crate) fn run_hooks(game: &SpaceWar, cx: &mut TickCtx<'_, SpaceWar>, world: &mut World) {
    let waiting = world.planets.iter_mut().filter(|(_, planet)| !planet.pending_hooks.is_empty());
    let due =
        waiting.map(|(key, planet)| (key, std::mem::take(&mut planet.pending_hooks))).collect();
    call(game, cx, world, "hooks", due);
}

/// Calls the death hooks of the ships in `dead`, and the kill hooks of their killers.
///
/// Ships that these hooks kill are not removed until the next tick, so a chain reaction spreads by
/// one link per tick.
pub(crate) fn run_death_hooks(
    game: &SpaceWar,
    cx: &mut TickCtx<'_, SpaceWar>,
    stats: &Stats,
    world: &mut World,
    dead: &[Dead],
) {
    let mut due = Due::new();
    for &Dead { planet, ship, row } in dead {
        let blow = world.killing_blows.get(&ship).copied();
        if stats.handles(world, world.planets[planet].ships.kind[row], ShipEvent::Death) {
            due.entry(planet).or_default().push(PendingHook::new(ship, Event::Death(blow)));
        }
        // The killer may have gone through a wormhole while its shot was in flight.
        let killer = blow.and_then(|blow| {
            let (key, here) = (blow.attacker.filter(|&it| it != ship)?, world.planet(planet)?);
            here.ship(key).or_else(|| here.neighbours().find_map(|next| next.ship(key)))
        });
        if let Some(killer) = killer.filter(|it| stats.handles(world, it.kind(), ShipEvent::Kill)) {
            let call = PendingHook::new(killer.key(), Event::Kill(ship));
            due.entry(killer.planet().key()).or_default().push(call);
        }
    }
    // Calls that are still waiting at these planets go first.
    for (&planet, due) in &mut due {
        let pending = &mut world.planet_at(planet).pending_hooks;
        due.extend(pending.extract_if(.., |call| call.waits_for.is_some()));
    }
    call(game, cx, world, "death hooks", due);
}

fn call(
    game: &SpaceWar,
    cx: &mut TickCtx<'_, SpaceWar>,
    world: &mut World,
    phase: &'static str,
    due: Due,
) {
    if due.is_empty() {
        return;
    }
    let planets = fuel_shares(&due, cx.tick()).into_iter().zip(due);
    let planets = planets.map(|(share, (key, due))| (key.number().into(), (key, due, share)));
    let kernels = cx.kernels();
    let results = cx.stage(phase, planets, |cx, (key, due, fuel)| {
        let planet = world.planet(key).expect("planets are never removed");
        let mut hook = Hook::new(cx, planet, kernels, fuel);
        let result = Calls::new(game, planet).make(&mut hook, due);
        hook.finish();
        (key, result)
    });
    let mut changes = Vec::new();
    // The calls that wait are put back first, so that they follow a ship which a change teleports.
    for (planet, result) in results {
        if !result.waiting.is_empty() {
            cx.write("the queue of hooks", world, |world| {
                world.planet_at(planet).pending_hooks.extend(result.waiting);
            });
        }
        changes.extend(result.changes);
    }
    for (name, changes) in changes {
        // A change that fails is ignored, in the same way on every peer.
        cx.write(format_args!("the behaviour {name}"), world, |world| {
            changes.into_iter().for_each(|change| drop(change(world)));
        });
    }
}

/// Divides the scripts' fuel among the planets before any is spent, so that no planet's share
/// depends on how fast another planet's thread runs. Half is divided evenly, so that one large
/// battle cannot starve the other planets.
fn fuel_shares(due: &Due, tick: u64) -> Vec<u64> {
    let (half, planets) = (HOOK_OPERATIONS / 2, due.len() as u64);
    let all = due.values().map(|calls| calls.len() as u64).sum::<u64>().max(1);
    let shares = due.values().map(|calls| half / planets + half * calls.len() as u64 / all);
    let mut shares = Vec::from_iter(shares);
    let first = (tick * PLANETS_TOPPED_UP as u64 % planets) as usize;
    for place in (first..first + PLANETS_TOPPED_UP).map(|place| place % due.len()) {
        shares[place] = shares[place].max(CALL_OPERATIONS);
    }
    shares
}
