//! Shots in flight, and their hits.

use phalanx_engine::math::Vec2;

use super::{CHUNK, Phase, chunks};
use crate::Hit;
use crate::behaviour::{Due, Event};
use crate::jobs::Sight;
use crate::limits::clamp_point;
use crate::world::{Planet, ShotColumns};

#[derive(Default)]
struct Effects {
    /// The rows of shots that have hit, run out of fuel or lost their target.
    spent: Vec<u32>,
    /// The row of each shot that has hit, and of the ship.
    hits: Vec<(u32, u32)>,
}

/// Moves each shot toward its target, and lands those that reach it.
pub(super) fn fly(phase: Phase<'_>, planet: &mut Planet, spare: &mut Sight) {
    let (Phase { cx, stats, jobs }, Planet { ships, shots, .. }) = (phase, &mut *planet);
    if shots.is_empty() {
        return;
    }
    let ShotColumns { kind, x, y, target, fuel, .. } = &mut **shots;
    let (x, y, fuel) = cx.phase("copy", || (x.edit(), y.edit(), fuel.edit()));
    let tasks = chunks(x).zip(y.chunks_mut(CHUNK).zip(fuel.chunks_mut(CHUNK)));
    let effects = cx.each("shots", tasks, |((rows, x), (y, fuel))| {
        let mut effects = Effects::default();
        for (row, (x, (y, fuel))) in rows.zip(x.iter_mut().zip(y.iter_mut().zip(fuel))) {
            let Some(ship) = jobs.index.find(&ships.key, target[row]).filter(|_| *fuel > 0) else {
                effects.spent.push(row as u32);
                continue;
            };
            let weapon = stats.kind(kind[row]);
            let gap = ships.position(ship) - Vec2::new(*x, *y);
            let reach = weapon.shot_stride + stats.kind(ships.kind[ship]).radius;
            if gap.length_squared() <= reach.squared() {
                effects.spent.push(row as u32);
                effects.hits.push((row as u32, ship as u32));
            } else {
                let at = clamp_point(Vec2::new(*x, *y) + gap.with_length(weapon.shot_stride));
                (*x, *y, *fuel) = (at.x, at.y, *fuel - 1);
            }
        }
        effects
    });
    cx.phase("hits", || {
        spare.clear();
        for &(shot, ship) in effects.iter().flat_map(|effects| &effects.hits) {
            let (kind, slot) =
                (planet.shots.kind[shot as usize], planet.shots.faction[shot as usize]);
            hit(phase, planet, kind, slot, ship as usize);
            let Some(splash) = stats.kind(kind).splash else { continue };
            if jobs.sight.is_empty() && spare.is_empty() {
                spare.rebuild(&planet.ships, &stats.alliances);
            }
            let sight = if jobs.sight.is_empty() { &*spare } else { &jobs.sight };
            let (at, friends) = (planet.ships.position(ship as usize), Some(stats.alliance(slot)));
            for other in
                sight.nearest(at, splash.radius, splash.ships.into(), friends, |row| row != ship)
            {
                hit(phase, planet, kind, slot, other as usize);
            }
        }
        let spent: Vec<u32> = effects.into_iter().flat_map(|effects| effects.spent).collect();
        planet.shots.remove(&spent);
    });
}

/// A hit falls on the forcefield that shelters the ship. What that cannot take goes on to the
/// ship's armour, its shield and its hull.
#[inline]
fn hit(Phase { stats, jobs, .. }: Phase<'_>, planet: &mut Planet, kind: u16, slot: u8, row: usize) {
    let (ships, damage) = (&mut planet.ships, stats.kind(kind).damage);
    let through =
        jobs.cover.shelter_of(row).map_or(damage, |generator| ships.absorb(generator, damage));
    let damage = stats.damage_to(ships.kind[row], through);
    ships.hurt(row, damage);
    if stats.kind(ships.kind[row]).is_fitted {
        let hit = Hit { by: stats.factions[usize::from(slot)], damage };
        planet.due.push(Due { ship: ships.key[row], event: Event::Hit(hit) });
    }
}
