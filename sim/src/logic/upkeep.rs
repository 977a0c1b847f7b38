//! Shields that recharge, timers that come round, and the dead that are cleared away.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;

use crate::behaviour::{self, Due, Event};
use crate::stats::Stats;
use crate::world::{Duty, Planet, ShipColumns};
use crate::{PlanetKey, ShipKey, SpaceWar, TICKS_PER_SECOND, World};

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
pub(super) fn ring_timers(stats: &Stats, clock: u64, planet: &mut Planet) {
    let Planet { ships, due, .. } = planet;
    for (_, kind, run) in ships.runs() {
        let timers = stats.kind(kind).timers.iter().filter(|it| clock.is_multiple_of(it.1.into()));
        for &(fitting, _) in timers {
            let awake = run.clone().filter(|&row| ships.duty[row] != Duty::Sleep);
            due.extend(
                awake.map(|row| Due { ship: ships.key[row], event: Event::Timer { fitting } }),
            );
        }
    }
}

pub(crate) fn remove_the_dead(game: &SpaceWar, cx: &mut TickCtx<'_, SpaceWar>, world: &mut World) {
    let mut dead = cx.each("clean-up", world.planets.iter(), |(key, planet)| {
        let ships = &planet.ships;
        // A pass that vectorises rules out most planets.
        let any = ships.hull.iter().fold(false, |any, &hull| any | (hull == Fx::ZERO));
        let rows =
            (0..if any { ships.len() } else { 0 }).filter(|&row| ships.hull[row] == Fx::ZERO);
        (key, rows.map(|row| ships.key[row]).collect::<Vec<_>>())
    });
    dead.retain(|(_, ships)| !ships.is_empty());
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

/// Takes the dead off the books, and returns their rows.
fn bury(world: &mut World, dead: Vec<(PlanetKey, Vec<ShipKey>)>) -> Vec<(PlanetKey, Vec<u32>)> {
    let buried = dead.into_iter().map(|(planet, keys)| {
        let ships = &world.planets[planet].ships;
        let mut rows: Vec<u32> =
            keys.iter().filter_map(|&key| ships.find(key)).map(|row| row as u32).collect();
        // A peer whose key counter is behind can have made two ships with one key.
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
