//! The tractor job: which tractor beams hold which ships.

use phalanx_engine::JobCtx;
use phalanx_engine::math::Fx;
use phalanx_spatial::{BoxTree, Query, QueryBuffer};

use super::JobInput;
use crate::world::OrderKind;
use crate::{ShipKey, TractorHold};

#[derive(Default)]
pub(crate) struct Tractors {
    /// In order of the ships held.
    pub(crate) holds: Vec<TractorHold>,
    /// The rows of those ships.
    pub(crate) held: Vec<u32>,
    /// The row of each ship that is held, and of its holder.
    pairs: Vec<(usize, usize)>,
    /// The state of each row, which is used while free beams search for ships.
    grips: Vec<Grip>,
    tree: BoxTree,
    caught: QueryBuffer,
}

#[derive(Clone, Copy, Default)]
struct Grip {
    is_held: bool,
    beams_in_use: u32,
}

/// A beam keeps its ship for as long as it can. On a search tick, free beams take the nearest
/// enemies that are not yet held. Tractors choose in key order, so if two can reach a ship, the
/// older gets it.
pub(super) fn job(cx: &JobCtx, input: &JobInput<'_>, tractors: &mut Tractors) {
    let Tractors { holds, held, pairs, grips, tree, caught } = tractors;
    let (stats, ships) = (input.stats, &input.planet.ships);
    let beams_of = |row: usize| {
        stats.kind(ships.kind[row]).tractor.filter(|_| ships.order_kind[row] != OrderKind::Sleep)
    };
    let can_hold = |by: usize, ship: usize| {
        let victim = stats.kind(ships.kind[ship]);
        beams_of(by).is_some_and(|tractor| {
            stats.can_target(ships.faction[by], ships, ship)
                && victim.stride > Fx::ZERO
                && victim.radius <= tractor.max_radius
                && ships.position(by).is_within(tractor.range, ships.position(ship))
        })
    };
    let rows = |hold: &TractorHold| Some((ships.find(hold.ship)?, ships.find(hold.by)?));
    let kept = input.planet.holds.iter().filter_map(rows).filter(|&(ship, by)| can_hold(by, ship));
    pairs.clear();
    pairs.extend(kept);

    let mut tractors =
        input.runs.iter().filter(|run| stats.kind(run.1).tractor.is_some()).peekable();
    if input.searching && tractors.peek().is_some() {
        grips.clear();
        grips.resize(ships.len(), Grip::default());
        for &(ship, by) in &*pairs {
            grips[ship].is_held = true;
            grips[by].beams_in_use += 1;
        }
        let mut is_built = false;
        for by in tractors.flat_map(|run| run.2.clone()) {
            let Some(tractor) = beams_of(by) else { continue };
            let free = u32::from(tractor.beams).saturating_sub(grips[by].beams_in_use) as usize;
            if free > 0 && !std::mem::replace(&mut is_built, true) {
                input.sides.fill_tree(stats, ships, tree, cx.kernels());
            }
            let wanted = |row: u32| !grips[row as usize].is_held && can_hold(by, row as usize);
            let query = Query::new(ships.position(by), tractor.range, free);
            let query = input.sides.enemies_of(stats, ships.faction[by], query);
            for row in tree.nearest(query, wanted, caught) {
                grips[row as usize].is_held = true;
                pairs.push((row as usize, by));
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup_by_key(|pair| pair.0);
    let key = |row: usize| -> ShipKey { ships.key[row] };
    holds.clear();
    holds.extend(pairs.iter().map(|&(ship, by)| TractorHold { ship: key(ship), by: key(by) }));
    held.clear();
    held.extend(pairs.iter().map(|&(ship, _)| ship as u32));
}
