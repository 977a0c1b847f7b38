//! Ships that seek out enemies.

use phalanx_engine::math::Fx;
use phalanx_spatial::{Query, QueryBuffer};

use super::Phase;
use crate::ShipKey;
use crate::world::{OrderKind, ShipColumns};

/// Sets the goal of each ship that has a `Sweep` order and no enemy in sight to the nearest enemy.
/// If no enemy is left at the planet, it ends the order.
pub(super) fn sweep(phase: Phase<'_>, ships: &mut ShipColumns) {
    let Phase { cx, jobs, .. } = phase;
    if ships.order_kinds().is_none_or(|it| *it.end() < OrderKind::Sweep) {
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
        if !jobs.sides.is_plain() {
            return sweep_among_sides(phase, ships);
        }
        for &leaf in jobs.tree.leaves() {
            // Allies that are this close share one search.
            let mut found = None;
            for point in jobs.tree.points_in(leaf) {
                let row = point.row() as usize;
                if !is_looking(ships, row) {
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

/// Sweeps at a planet where some ships are cloaked, or some sides are at peace. A side's sweep ends
/// when it sees no enemy.
fn sweep_among_sides(Phase { stats, jobs, .. }: Phase<'_>, ships: &mut ShipColumns) {
    let buffer = &mut QueryBuffer::default();
    for row in 0..ships.key.len() {
        if !is_looking(ships, row) {
            continue;
        }
        let slot = ships.faction[row];
        if !jobs.sides.of(slot).is_some_and(|side| side.sees_enemy) {
            ships.order_kind.edit()[row] = OrderKind::Idle;
            continue;
        }
        let query = jobs.sides.enemies_of(stats, slot, Query::new(ships.position(row), Fx::MAX, 1));
        if let Some(enemy) = jobs.tree.nearest(query, |_| true, buffer).next() {
            ships.set_goal(row, ships.position(enemy as usize));
        }
    }
}

fn is_looking(ships: &ShipColumns, row: usize) -> bool {
    ships.order_kind[row] == OrderKind::Sweep && ships.attack_target[row] == ShipKey::NONE
}
