//! The tractor job: who holds whom.

use std::collections::BTreeMap;

use phalanx_engine::JobCtx;
use phalanx_engine::math::Fx;

use super::{Scene, Sight};
use crate::world::Duty;
use crate::{Hold, ShipKey};

#[derive(Default)]
pub(crate) struct Tractors {
    /// In order of the ships held.
    pub(crate) holds: Vec<Hold>,
    /// The rows of those ships.
    pub(crate) held: Vec<u32>,
    sight: Sight,
}

/// A beam stays on while it can. On a tick with a search, free beams take the nearest enemies that
/// nobody holds. Tractors choose in key order, so of two that reach one ship the older has it.
pub(super) fn job(cx: &JobCtx, scene: &Scene<'_>, Tractors { holds, held, sight }: &mut Tractors) {
    let (stats, ships) = (scene.stats, &scene.planet.ships);
    let beams_of =
        |row: usize| stats.kind(ships.kind[row]).tractor.filter(|_| ships.duty[row] != Duty::Sleep);
    let can_hold = |by: usize, ship: usize| {
        let victim = stats.kind(ships.kind[ship]);
        beams_of(by).is_some_and(|tractor| {
            stats.alliance(ships.faction[by]) != stats.alliance(ships.faction[ship])
                && victim.stride > Fx::ZERO
                && victim.radius <= tractor.max_radius
                && ships.position(by).is_within(tractor.range, ships.position(ship))
        })
    };
    let rows = |hold: &Hold| Some((ships.find(hold.ship)?, ships.find(hold.by)?));
    let kept = scene.planet.holds.iter().filter_map(rows).filter(|&(ship, by)| can_hold(by, ship));
    let mut holders: BTreeMap<usize, usize> = kept.collect();

    if scene.searching {
        let mut in_use = BTreeMap::<usize, usize>::new();
        holders.values().for_each(|&by| *in_use.entry(by).or_default() += 1);
        let tractors = scene.runs.iter().filter(|run| stats.kind(run.1).tractor.is_some());
        let mut is_built = false;
        for by in tractors.flat_map(|run| run.2.clone()) {
            let Some(tractor) = beams_of(by) else { continue };
            let free = usize::from(tractor.beams).saturating_sub(in_use.get(&by).map_or(0, |&n| n));
            if free > 0 && !std::mem::replace(&mut is_built, true) {
                sight.rebuild(cx.kernels(), ships, &stats.alliances);
            }
            let wanted =
                |row: u32| !holders.contains_key(&(row as usize)) && can_hold(by, row as usize);
            let friends = Some(stats.alliance(ships.faction[by]));
            let caught = sight.nearest(ships.position(by), tractor.range, free, friends, wanted);
            holders.extend(caught.into_iter().map(|row| (row as usize, by)));
        }
    }
    let key = |row: usize| -> ShipKey { ships.key[row] };
    holds.clear();
    holds.extend(holders.iter().map(|(&ship, &by)| Hold { ship: key(ship), by: key(by) }));
    held.clear();
    held.extend(holders.keys().map(|&row| row as u32));
}
