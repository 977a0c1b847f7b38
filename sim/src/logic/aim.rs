//! Choosing what to fire at.

use phalanx_engine::math::{Fx, Vec2};

use super::{Phase, chunks};
use crate::ShipKey;
use crate::jobs::NO_ROW;
use crate::world::{Duty, ShipColumns};

/// Leaves of the sight tree in one parallel task.
const LEAVES_PER_TASK: usize = 128;

/// Aims each ship at its quarry or else its last target, if that is here, hostile and in range.
pub(super) fn keep_targets(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &ShipColumns,
    aims: &mut Vec<u32>,
) {
    aims.resize(ships.key.len(), NO_ROW);
    cx.each("aim", chunks(aims), |(rows, aims)| {
        let (keys, x, y) = (&*ships.key, &*ships.x, &*ships.y);
        let (kinds, factions) = (&*ships.kind, &*ships.faction);
        let valid = |row: usize, target: ShipKey| {
            let other = jobs.index.find(keys, target)?;
            let range = stats.kind(kinds[row]).range;
            let near = Vec2::new(x[row], y[row]).is_within(range, Vec2::new(x[other], y[other]));
            let hostile = stats.alliance(factions[row]) != stats.alliance(factions[other]);
            (near && hostile && range > Fx::ZERO).then_some(other as u32)
        };
        let orders = ships.duty[rows.clone()].iter().zip(&ships.target[rows.clone()]);
        for ((row, aim), (&duty, &target)) in rows.zip(aims).zip(orders) {
            let quarry = if duty == Duty::Attack { valid(row, ships.quarry[row]) } else { None };
            *aim = quarry.or_else(|| valid(row, target)).unwrap_or(NO_ROW);
        }
    });
}

/// Aims each armed ship that has no target at the nearest enemy in range.
pub(super) fn find_targets(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &ShipColumns,
    aims: &mut [u32],
) {
    let sight = &jobs.sight;
    let found = cx.each("search", sight.leaves().chunks(LEAVES_PER_TASK), |leaves| {
        let (aims, kinds, duties) = (&*aims, &*ships.kind, &*ships.duty);
        let range_wanted = |row: u32| match aims[row as usize] {
            NO_ROW if duties[row as usize] != Duty::Sleep => stats.kind(kinds[row as usize]).range,
            _ => Fx::ZERO,
        };
        let mut found = Vec::new();
        for &leaf in leaves {
            let blips = sight.ships_in(leaf);
            let longest = blips.iter().map(|blip| range_wanted(blip.row)).fold(Fx::ZERO, Fx::max);
            if longest == Fx::ZERO || !sight.may_see_enemies(leaf, longest) {
                continue;
            }
            for blip in blips {
                let range = range_wanted(blip.row);
                if range > Fx::ZERO {
                    found.extend(sight.nearest_enemy(blip, range).map(|enemy| (blip.row, enemy)));
                }
            }
        }
        found
    });
    for (row, enemy) in found.into_iter().flatten() {
        aims[row as usize] = enemy;
    }
}
