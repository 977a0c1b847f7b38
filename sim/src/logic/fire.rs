//! Reloading and firing.

use std::hint::select_unpredictable;

use phalanx_engine::table::Table;
use phalanx_spatial::lanes::{self, BLOCK};

use super::{CHUNK, Outboxes, Phase, chunks};
use crate::ShipKey;
use crate::jobs::NO_ROW;
use crate::world::{ShipColumns, Shot};

/// Records each ship's target, and fires the guns that are loaded. Returns how many fired.
pub(super) fn fire(
    Phase { cx, stats, .. }: Phase<'_>,
    ships: &mut ShipColumns,
    aims: &[u32],
    shots: &mut Table<Shot>,
    fired: &mut Outboxes<Vec<Shot>>,
) -> u64 {
    let ShipColumns { key, kind, faction, x, y, reload, target, .. } = ships;
    // At peace these columns are left alone, and so stay shared with the last snapshot.
    let at_peace = aims.iter().all(|&aim| aim == NO_ROW)
        && reload.iter().all(|&ticks| ticks == 0)
        && target.iter().all(|&target| target == ShipKey::NONE);
    if at_peace {
        return 0;
    }
    *target = target.take_spare();
    let (reloads, targets) = cx.phase("copy", || (reload.edit(), target.edit()));
    let tasks = chunks(reloads).zip(targets.chunks_mut(CHUNK));
    let fired = fired.fill(cx, "fire", tasks, |((rows, reloads), targets), fired| {
        let (keys, aims) = (&**key, &aims[rows.clone()]);
        let Some(last) = keys.len().checked_sub(1) else { return };
        for (target, &aim) in targets.iter_mut().zip(aims) {
            *target =
                select_unpredictable(aim == NO_ROW, ShipKey::NONE, keys[last.min(aim as usize)]);
        }
        reloads.iter_mut().for_each(|reload| *reload = reload.saturating_sub(1));
        let blocks = reloads.chunks_mut(BLOCK).zip(aims.chunks(BLOCK));
        for (first, (reloads, aims)) in rows.step_by(BLOCK).zip(blocks) {
            let loaded =
                reloads.iter().zip(aims).map(|(&ticks, &aim)| (ticks == 0) & (aim != NO_ROW));
            for place in lanes::true_indices(loaded) {
                let row = first + place;
                let stats = stats.kind(kind[row]);
                reloads[place] = stats.reload_ticks;
                fired.push(Shot {
                    kind: kind[row],
                    faction: faction[row],
                    x: x[row],
                    y: y[row],
                    target: keys[aims[place] as usize],
                    source: keys[row],
                    fuel: stats.shot_ticks,
                });
            }
        }
    });
    cx.phase("fire", || fired.iter().for_each(|fired| shots.append(&fired.0)));
    fired.iter().map(|fired| fired.0.len() as u64).sum()
}
