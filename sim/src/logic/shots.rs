//! Shots in flight, and their hits.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::Table;

use super::{CHUNK, Phase, chunks};
use crate::limits::clamp_point;
use crate::world::{ShipColumns, Shot, ShotColumns};

#[derive(Default)]
struct Effects {
    /// The rows of shots that have hit, run out of fuel or lost their target.
    spent: Vec<u32>,
    /// The row of each ship that is hit, and the damage.
    hits: Vec<(u32, Fx)>,
}

/// Moves each shot toward its target. A hit falls on the forcefield that shelters the target,
/// and what that cannot take goes on to the ship.
pub(super) fn fly(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &mut ShipColumns,
    shots: &mut Table<Shot>,
) {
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
                effects.hits.push((ship as u32, weapon.damage));
            } else {
                let at = clamp_point(Vec2::new(*x, *y) + gap.with_length(weapon.shot_stride));
                (*x, *y, *fuel) = (at.x, at.y, *fuel - 1);
            }
        }
        effects
    });
    cx.phase("hits", || {
        for &(ship, damage) in effects.iter().flat_map(|effects| &effects.hits) {
            let shelter = jobs.cover.shelter_of(ship as usize);
            let through = shelter.map_or(damage, |generator| ships.absorb(generator, damage));
            ships.hurt(ship as usize, through);
        }
        let spent: Vec<u32> = effects.into_iter().flat_map(|effects| effects.spent).collect();
        shots.remove(&spent);
    });
}
