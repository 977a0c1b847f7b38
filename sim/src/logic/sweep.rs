//! Ships that seek out enemies.

use phalanx_engine::math::Fx;

use super::Phase;
use crate::jobs::NO_ROW;
use crate::world::{OrderKind, ShipColumns};

/// Sets the goal of each ship that has a `Sweep` order and no target to the nearest enemy. If no
/// enemy is left at the planet, it ends the order.
pub(super) fn sweep(Phase { cx, jobs, .. }: Phase<'_>, ships: &mut ShipColumns, aims: &[u32]) {
    if !jobs.may_sweep {
        return;
    }
    cx.phase("search", || {
        if !jobs.still_contested {
            if ships.order_kind.contains(&OrderKind::Sweep) {
                let sweeping = ships
                    .order_kind
                    .edit()
                    .iter_mut()
                    .filter(|order_kind| **order_kind == OrderKind::Sweep);
                sweeping.for_each(|order_kind| *order_kind = OrderKind::Idle);
            }
            return;
        }
        for &leaf in jobs.tree.leaves() {
            // Allies that are this close share one search.
            let mut found = None;
            for point in jobs.tree.points_in(leaf) {
                let row = point.row() as usize;
                if ships.order_kind[row] != OrderKind::Sweep || aims[row] != NO_ROW {
                    continue;
                }
                if found.is_none_or(|(alliance, _)| alliance != point.team()) {
                    found = jobs.tree.nearest_enemy(point, Fx::MAX).map(|it| (point.team(), it));
                }
                if let Some((_, enemy)) = found {
                    ships.set_goal(row, ships.position(enemy as usize));
                }
            }
        }
    });
}
