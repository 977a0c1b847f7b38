//! Removing dead ships.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::lanes::{self, BLOCK};

use super::Outboxes;
use crate::stats::Stats;
use crate::world::Dead;
use crate::{GameEvent, PlanetKey, SpaceWar, World, behaviour, events};

/// Rows that one task searches.
const SEARCH_SHARE: usize = 32_768;

#[derive(Default)]
pub(crate) struct DeadList {
    found: Outboxes<Vec<Dead>>,
    dead: Vec<Dead>,
    /// The rows to remove, planet after planet, and how many of them each planet has.
    rows: Vec<u32>,
    counts: Vec<(PlanetKey, usize)>,
}

/// Calls the death hooks, hands this tick's events to the factions while the dead can still be
/// read, and then removes the dead.
pub(crate) fn remove_the_dead(
    game: &SpaceWar,
    cx: &mut TickCtx<'_, SpaceWar>,
    stats: &Stats,
    world: &mut World,
    dead_list: &mut DeadList,
) {
    dead_list.search(cx, world);
    behaviour::run_death_hooks(game, cx, stats, world, &dead_list.dead);
    if stats.reports_deaths || !world.killing_blows.is_empty() {
        cx.write("the report of the dead", world, |world| {
            for &Dead { planet, ship, .. } in &dead_list.dead {
                let blow = world.killing_blows.remove(&ship);
                if stats.reports_deaths {
                    world.raise(GameEvent::ShipDestroyed { planet, ship, blow });
                }
            }
        });
    }
    events::deliver(game, cx, world);
    cx.write("the removal of the dead", world, |world| {
        world.update_wrecks(&dead_list.dead);
        cx.phase("clean-up", || dead_list.account_for_dead(world));
        let (mut counts, mut rows) = (dead_list.counts.iter().peekable(), &dead_list.rows[..]);
        let tasks = world.planets.iter_mut().filter_map(|(key, planet)| {
            Some((planet, rows.split_off(..counts.next_if(|it| it.0 == key)?.1)?))
        });
        cx.each("clean-up", tasks, |(planet, rows)| planet.ships.remove(rows));
    });
}

impl DeadList {
    fn search(&mut self, cx: &TickCtx<'_, SpaceWar>, world: &World) {
        // Scanning a few ships here costs less than starting a task.
        let may_have_dead = |hulls: &[Fx]| hulls.len() > BLOCK || hulls.contains(&Fx::ZERO);
        let planets = world.planets.iter().filter(|(_, planet)| may_have_dead(&planet.ships.hull));
        let shares = planets.flat_map(|(key, planet)| {
            let (ships, firsts) = (&planet.ships, (0..).step_by(SEARCH_SHARE));
            ships.hull.chunks(SEARCH_SHARE).zip(firsts).map(move |share| (key, ships, share))
        });
        let tasks = (shares.clone().count(), shares);
        let found = self.found.fill_counted(cx, "clean-up", tasks, |task, dead| {
            let (planet, ships, (hulls, first)) = task;
            for (first, hulls) in (first..).step_by(BLOCK).zip(hulls.chunks(BLOCK)) {
                let places = lanes::true_indices(hulls.iter().map(|&hull| hull == Fx::ZERO));
                let rows = places.map(|place| first + place);
                dead.extend(rows.map(|row| Dead { planet, ship: ships.key[row], row }));
            }
        });
        self.dead.clear();
        found.iter().for_each(|found| self.dead.extend(&found.0));
    }

    /// Updates fleets, energy, ownership and loss counts for the dead ships, and finds their rows
    /// again.
    fn account_for_dead(&mut self, world: &mut World) {
        let Self { dead, rows, counts, .. } = self;
        rows.clear();
        counts.clear();
        for dead in dead.chunk_by(|a, b| a.planet == b.planet) {
            let (planet, first) = (dead[0].planet, rows.len());
            let ships = &world.planets[planet].ships;
            let find = |dead: &Dead| match ships.key.get(dead.row) {
                Some(&there) if there == dead.ship => Some(dead.row),
                _ => ships.find(dead.ship),
            };
            rows.extend(dead.iter().filter_map(find).map(|row| row as u32));
            // A desynced peer, whose key counter is behind, can have two ships with one key. Both
            // may then resolve to one row, which must be removed only once.
            rows[first..].sort_unstable();
            let mut last = None;
            rows.extract_if(first.., |row| last.replace(*row) == Some(*row)).for_each(drop);
            let rows = &rows[first..];
            world.release(planet, rows);
            for &row in rows {
                let slot = world.planets[planet].ships.faction[row as usize];
                world.faction_at(world.faction_in(slot).key()).ships_lost += 1;
            }
            world.ships_destroyed += rows.len() as u64;
            counts.push((planet, rows.len()));
        }
    }
}
