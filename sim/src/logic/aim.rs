//! Choosing what to fire at.

use phalanx_engine::math::{Fx, Vec2};

use super::{Outboxes, Phase, chunks};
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
        let (keys, x, y, factions) = (&*ships.key, &*ships.x, &*ships.y, &*ships.faction);
        let (x, y, factions) = (&x[..keys.len()], &y[..keys.len()], &factions[..keys.len()]);
        for (slot, kind, run) in ships.runs_in(rows.clone()) {
            let (alliance, range) = (stats.alliance(slot), stats.kind(kind).range);
            let aims = &mut aims[run.start - rows.start..run.end - rows.start];
            aims.fill(NO_ROW);
            // What is in range replaces what was found before.
            let mut try_each = |targets: &[ShipKey], only: Option<Duty>| {
                let places = x[run.clone()].iter().zip(&y[run.clone()]).zip(aims.iter_mut());
                let orders = targets[run.clone()].iter().zip(&ships.duty[run.clone()]);
                for ((&target, &duty), ((own_x, own_y), aim)) in orders.zip(places) {
                    if only.is_some_and(|only| duty != only) {
                        continue;
                    }
                    let Some(other) = jobs.index.find(keys, target) else { continue };
                    let gap =
                        |to: Fx, from: &Fx| Fx::from_bits(to.bits().wrapping_sub(from.bits()));
                    let gap = Vec2::new(gap(x[other], own_x), gap(y[other], own_y));
                    let is_hostile = stats.alliance(factions[other]) != alliance;
                    if is_hostile & (gap.length_squared() <= range.squared()) {
                        *aim = other as u32;
                    }
                }
            };
            if range > Fx::ZERO {
                try_each(&ships.target, None);
                let duties = ships.duty[run.clone()].iter();
                if duties.fold(false, |any, &duty| any | (duty == Duty::Attack)) {
                    try_each(&ships.quarry, Some(Duty::Attack));
                }
            }
        }
    });
}

/// Aims each armed ship that has no target at the nearest enemy in range.
pub(super) fn find_targets(
    Phase { cx, stats, jobs }: Phase<'_>,
    ships: &ShipColumns,
    aims: &mut [u32],
    found: &mut Outboxes<Vec<(u32, u32)>>,
) {
    let sight = &jobs.sight;
    let found =
        found.fill(cx, "search", sight.leaves().chunks(LEAVES_PER_TASK), |leaves, found| {
            let (aims, kinds, duties) = (&*aims, &*ships.kind, &*ships.duty);
            let range_wanted = |row: u32| match aims[row as usize] {
                NO_ROW if duties[row as usize] != Duty::Sleep => {
                    stats.kind(kinds[row as usize]).range
                }
                _ => Fx::ZERO,
            };
            sight.seek(cx.kernels(), leaves, range_wanted, found);
        });
    for &(row, enemy) in found.iter().flat_map(|it| &it.0) {
        aims[row as usize] = enemy;
    }
}
