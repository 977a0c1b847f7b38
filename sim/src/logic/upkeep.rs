//! Shields that recharge, and the dead that are cleared away.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;

use super::Phase;
use crate::world::ShipColumns;
use crate::{SpaceWar, TICKS_PER_SECOND, World};

pub(super) fn recharge(Phase { cx, stats, .. }: Phase<'_>, ships: &mut ShipColumns) {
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

pub(crate) fn remove_the_dead(cx: &TickCtx<'_, SpaceWar>, world: &mut World) {
    let losses = cx.each("clean-up", world.planets.iter_mut(), |(_, planet)| {
        let hulls = planet.ships.hull.iter().enumerate();
        let dead: Vec<u32> =
            hulls.filter(|(_, hull)| **hull == Fx::ZERO).map(|(row, _)| row as u32).collect();
        let slots: Vec<u8> = dead.iter().map(|&row| planet.ships.faction[row as usize]).collect();
        planet.ships.remove(&dead);
        slots
    });
    let mut lost = [0; 256];
    losses.into_iter().flatten().for_each(|slot| lost[usize::from(slot)] += 1);
    for ((_, faction), lost) in world.factions.iter_mut().zip(lost) {
        faction.ships_lost += lost;
        world.ships_destroyed += lost;
    }
}
