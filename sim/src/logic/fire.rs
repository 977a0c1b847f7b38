//! Reloading and firing.

use phalanx_engine::table::Table;

use super::{CHUNK, Phase, chunks};
use crate::ShipKey;
use crate::jobs::NO_ROW;
use crate::world::{ShipColumns, Shot};

/// Notes each ship's target, and fires the guns that are loaded. Returns how many did.
pub(super) fn fire(
    Phase { cx, stats, .. }: Phase<'_>,
    ships: &mut ShipColumns,
    aims: &[u32],
    shots: &mut Table<Shot>,
) -> u64 {
    let ShipColumns { key, kind, faction, x, y, reload, target, .. } = ships;
    // At peace these columns are left alone, and so stay shared with the last snapshot.
    let at_peace = aims.iter().all(|&aim| aim == NO_ROW)
        && reload.iter().all(|&ticks| ticks == 0)
        && target.iter().all(|&target| target == ShipKey::NONE);
    if at_peace {
        return 0;
    }
    let (reloads, targets) = cx.phase("copy", || (reload.edit(), target.edit()));
    let tasks = chunks(reloads).zip(targets.chunks_mut(CHUNK));
    let fired = cx.each("fire", tasks, |((rows, reloads), targets)| {
        let keys = &**key;
        let mut fired = Vec::with_capacity(rows.len() / 8);
        for ((row, &aim), (reload, target)) in
            rows.clone().zip(&aims[rows]).zip(reloads.iter_mut().zip(targets))
        {
            *target = keys.get(aim as usize).copied().unwrap_or(ShipKey::NONE);
            *reload = reload.saturating_sub(1);
            if (*reload == 0) & (aim != NO_ROW) {
                let stats = stats.kind(kind[row]);
                *reload = stats.reload_ticks;
                fired.push(Shot {
                    kind: kind[row],
                    faction: faction[row],
                    x: x[row],
                    y: y[row],
                    target: *target,
                    fuel: stats.shot_ticks,
                });
            }
        }
        fired
    });
    cx.phase("fire", || fired.iter().for_each(|fired| shots.append(fired)));
    fired.iter().map(|fired| fired.len() as u64).sum()
}
