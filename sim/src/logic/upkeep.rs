//! Shields that recharge, timers that come round, and the dead that are cleared away.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;

use crate::behaviour::{self, Due, Event};
use crate::lanes::{self, BLOCK};
use crate::stats::Stats;
use crate::world::{Duty, Planet, Run, ShipColumns};
use crate::{PlanetKey, ShipKey, SpaceWar, TICKS_PER_SECOND, World};

/// Rows that one task searches for the dead.
const SEARCH_SHARE: usize = 32_768;

pub(super) fn recharge(cx: &TickCtx<'_, SpaceWar>, stats: &Stats, ships: &mut ShipColumns) {
    if !cx.tick().is_multiple_of(TICKS_PER_SECOND.into()) {
        return;
    }
    cx.phase("recharge", || {
        let recharged = |kind: u16, shield: Fx| {
            let stats = stats.kind(kind);
            (shield + stats.recharge).min(stats.shield)
        };
        let mut shields = ships.kind.iter().zip(&*ships.shield);
        if shields.any(|(&kind, &shield)| recharged(kind, shield) != shield) {
            for (shield, &kind) in ships.shield.edit().iter_mut().zip(&*ships.kind) {
                *shield = recharged(kind, *shield);
            }
        }
    });
}

/// All timers of one period at a planet come round together, and planets take turns.
pub(super) fn ring_timers(stats: &Stats, clock: u64, planet: &mut Planet, runs: &[Run]) {
    let Planet { ships, due, .. } = planet;
    for (_, kind, run) in runs {
        let timers = stats.kind(*kind).timers.iter().filter(|it| clock.is_multiple_of(it.1.into()));
        for &(fitting, _) in timers {
            let awake = run.clone().filter(|&row| ships.duty[row] != Duty::Sleep);
            due.extend(
                awake.map(|row| Due { ship: ships.key[row], event: Event::Timer { fitting } }),
            );
        }
    }
}

pub(crate) fn remove_the_dead(game: &SpaceWar, cx: &mut TickCtx<'_, SpaceWar>, world: &mut World) {
    // A glance at a few ships costs less than a task.
    let may_have_dead = |hulls: &[Fx]| hulls.len() > BLOCK || hulls.contains(&Fx::ZERO);
    let planets = world.planets.iter().filter(|(_, planet)| may_have_dead(&planet.ships.hull));
    let shares = planets.flat_map(|(key, Planet { ships, .. })| {
        let firsts = (0..).step_by(SEARCH_SHARE);
        ships.hull.chunks(SEARCH_SHARE).zip(firsts).map(move |share| (key, ships, share))
    });
    let mut dead = cx.each("clean-up", shares, |(key, ships, (hulls, first))| {
        let mut dead = Vec::new();
        for (first, hulls) in (first..).step_by(BLOCK).zip(hulls.chunks(BLOCK)) {
            let places = lanes::places_of(hulls.iter().map(|&hull| hull == Fx::ZERO));
            dead.extend(places.map(|place| (first + place, ships.key[first + place])));
        }
        (key, dead)
    });
    dead.retain(|(_, ships)| !ships.is_empty());
    dead.dedup_by(|(key, more), (earlier, ships)| {
        let is_same = key == earlier;
        if is_same {
            ships.append(more);
        }
        is_same
    });
    behaviour::mourn(game, cx, world, &dead);
    cx.write("the removal of the dead", world, |world| {
        let rows = cx.phase("clean-up", || bury(world, dead));
        let mut rows = rows.into_iter().peekable();
        let planets = world.planets.iter_mut();
        let tasks =
            planets.filter_map(|(key, planet)| Some((planet, rows.next_if(|it| it.0 == key)?.1)));
        cx.each("clean-up", tasks, |(planet, rows)| planet.ships.remove(&rows));
    });
}

/// Takes the dead off the books, and returns their rows, which their death hooks may have moved.
fn bury(
    world: &mut World,
    dead: Vec<(PlanetKey, Vec<(usize, ShipKey)>)>,
) -> Vec<(PlanetKey, Vec<u32>)> {
    let buried = dead.into_iter().map(|(planet, keys)| {
        let ships = &world.planets[planet].ships;
        let find = |(row, key)| match ships.key.get(row) {
            Some(&there) if there == key => Some(row),
            _ => ships.find(key),
        };
        let mut rows = Vec::from_iter(keys.into_iter().filter_map(find).map(|row| row as u32));
        // A peer whose key counter is behind can have made two ships with one key.
        rows.sort_unstable();
        rows.dedup();
        world.release(planet, &rows);
        for &row in &rows {
            let faction = world.faction_in(world.planets[planet].ships.faction[row as usize]).key();
            world.faction_at(faction).ships_lost += 1;
        }
        world.ships_destroyed += rows.len() as u64;
        (planet, rows)
    });
    buried.collect()
}
