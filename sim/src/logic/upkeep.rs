//! Shield recharge and behaviour timers.

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;

use crate::stats::Stats;
use crate::world::{Event, OrderKind, PendingHook, Planet, Run, ShipColumns};
use crate::{SpaceWar, TICKS_PER_SECOND};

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

/// Queues the timer hooks that are due. All timers with the same period at a planet fire on the
/// same tick, and planets are staggered.
pub(super) fn queue_timers(stats: &Stats, clock: u64, planet: &mut Planet, runs: &[Run]) {
    let Planet { ships, pending_hooks, .. } = planet;
    for (_, kind, run) in runs {
        let timers = stats.timers(*kind).iter().filter(|it| clock.is_multiple_of(it.1.into()));
        for &(behaviour_spec, _) in timers {
            let awake = run.clone().filter(|&row| ships.order_kind[row] != OrderKind::Sleep);
            pending_hooks.extend(
                awake.map(|row| PendingHook::new(ships.key[row], Event::Timer { behaviour_spec })),
            );
        }
    }
}
