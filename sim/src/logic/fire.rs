//! Reloading and firing.

use std::ops::Range;

use phalanx_spatial::lanes::{self, BLOCK, Kernel, Lanes};
use phalanx_spatial::{Query, QueryBuffer};

use super::guns::Guns;
use super::{Incoming, Outboxes, Phase, chunks};
use crate::world::{OrderKind, Planet, ShipColumns, Shot};
use crate::{FireStance, ShipKey};

#[derive(Default)]
pub(super) struct Buffers {
    /// The row of each loaded gun that has a target in range, and the row of that target.
    ready: Outboxes<Vec<(u32, u32)>>,
    shots: Vec<Shot>,
    /// The guns that have fired at another ship than their `target`, and that ship.
    turned: Vec<(usize, ShipKey)>,
    others: QueryBuffer,
}

/// Fires the guns that are loaded, unless their target is doomed already. Returns how many fired.
pub(super) fn fire(
    phase: Phase<'_>,
    planet: &mut Planet,
    incoming: &mut Incoming,
    Buffers { ready, shots, turned, others }: &mut Buffers,
) -> u64 {
    let (Phase { cx, stats, jobs }, ships) = (phase, &mut *planet.ships);
    // At peace the column is left alone, and so stays shared with the last snapshot.
    if !jobs.still_contested && ships.reload.iter().all(|&ticks| ticks == 0) {
        return 0;
    }
    let mut column = ships.reload.take_spare();
    let reloads = column.edit();
    let ready = ready.fill(cx, "fire", chunks(reloads), |(rows, reloads), ready| {
        lanes::run(cx.kernels(), Reload { phase, ships, rows, reloads, ready });
    });
    // Guns fire one at a time, so that each counts the shots of those before it.
    cx.phase("fire", || {
        let (guns, targets) = (Guns::of(phase, ships), &*ships.target);
        shots.clear();
        for &(row, target) in ready.iter().flat_map(|it| &it.0) {
            let (row, mut target) = (row as usize, target as usize);
            if incoming.dooms(target) {
                let Some(other) = other_target(phase, &guns, incoming, row, others) else {
                    continue;
                };
                target = other;
            }
            let (kind, key) = (guns.kind[row], guns.key[target]);
            let gun = stats.kind(kind);
            turned.extend((targets[row] != key).then_some((row, key)));
            incoming.add(target, stats.shot_damage(gun, guns.kind[target]));
            reloads[row] = gun.reload_ticks;
            shots.push(Shot {
                kind,
                faction: guns.faction[row],
                x: guns.x[row],
                y: guns.y[row],
                target: key,
                source: guns.key[row],
                fuel: gun.shot_ticks,
            });
        }
        planet.shots.append(shots);
    });
    ships.reload = column;
    turned.drain(..).for_each(|(row, key)| ships.target.edit()[row] = key);
    shots.len() as u64
}

/// Counts down the reloads of some ships, and lists the guns that are ready. It uses no explicit
/// SIMD, and is a kernel only so that the compiler can auto-vectorise it for each processor.
struct Reload<'a> {
    phase: Phase<'a>,
    ships: &'a ShipColumns,
    rows: Range<usize>,
    reloads: &'a mut [u16],
    ready: &'a mut Vec<(u32, u32)>,
}

impl Kernel for Reload<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, _: L) {
        let Self { phase, ships, rows, reloads, ready } = self;
        let (guns, targets) = (Guns::of(phase, ships), &*ships.target);
        for (new, old) in reloads.iter_mut().zip(&ships.reload[rows.clone()]) {
            *new = old.saturating_sub(1);
        }
        for (first, reloads) in rows.step_by(BLOCK).zip(reloads.chunks(BLOCK)) {
            let aims = targets[first..].iter().zip(&guns.order_kind[first..]);
            let loaded = reloads.iter().zip(aims).map(|(&ticks, (&target, &order_kind))| {
                (ticks == 0) & ((target != ShipKey::NONE) | (order_kind == OrderKind::Attack))
            });
            let rows = lanes::true_indices(loaded).map(|place| (first + place) as u32);
            ready.extend(rows.map(|row| (row, 0)));
        }
        // Testing the targets in a loop of their own keeps its branches predictable.
        ready.retain_mut(|(row, found)| {
            let row = *row as usize;
            let target = guns.ordered_target(row).or_else(|| {
                phase
                    .jobs
                    .index
                    .find(guns.key, targets[row])
                    .filter(|&it| guns.may_fire_at(row, it))
            });
            let target = target.or_else(|| guns.engaged_target(row));
            *found = target.unwrap_or_default() as u32;
            target.is_some()
        });
    }
}

/// Another enemy in range that is not doomed. Between search ticks, only the enemy that the ship
/// engages is known.
fn other_target(
    Phase { stats, jobs, .. }: Phase<'_>,
    guns: &Guns<'_>,
    incoming: &Incoming,
    row: usize,
    buffer: &mut QueryBuffer,
) -> Option<usize> {
    let gun = stats.kind(guns.kind[row]);
    if gun.fire_stance != FireStance::AtWill {
        return None;
    } else if jobs.tree.is_empty() {
        return guns.engaged_target(row).filter(|&other| !incoming.dooms(other));
    }
    let query = Query::new(guns.position(row), gun.range, 1);
    let query = jobs.sides.enemies_of(stats, guns.faction[row], query);
    let is_standing = |other: u32| !incoming.dooms(other as usize);
    jobs.tree.nearest(query, is_standing, buffer).next().map(|other| other as usize)
}
