//! Nomad planets, whose wormholes change.

use std::collections::{BTreeSet, VecDeque};

use phalanx_engine::{SimRng, TickCtx};

use crate::world::wormholes;
use crate::{Gate, PlanetKey, SpaceWar, World};

/// Moves one wormhole of each nomad whose time has come.
pub(super) fn drift(cx: &TickCtx<'_, SpaceWar>, world: &mut World, second: u64) {
    let is_due = |seconds: u16| second.is_multiple_of(seconds.into());
    let due = world.planets().filter(|planet| planet.drift_seconds().is_some_and(is_due));
    for nomad in due.map(|planet| planet.key()).collect::<Vec<_>>() {
        move_one(world, nomad, &mut cx.rng("nomad", nomad.number().into()));
    }
}

/// The new end is next to one of the nomad's neighbours, so the nomad moves gradually. If the
/// wormhole is the only route to its far side, it stays connected to that side, so no planet is cut
/// off.
fn move_one(world: &mut World, nomad: PlanetKey, rng: &mut SimRng) -> Option<()> {
    let neighbours = |planet| world.planets[planet].gates.iter().map(|gate| gate.to);
    let gate = *rng.pick(&world.planets[nomad].gates)?;
    let mut ends: BTreeSet<PlanetKey> = if has_way_round(world, nomad, gate) {
        neighbours(nomad).flat_map(neighbours).collect()
    } else {
        neighbours(gate.to).collect()
    };
    for taken in neighbours(nomad).chain([nomad]) {
        ends.remove(&taken);
    }
    let to = *rng.pick(&Vec::from_iter(ends))?;
    wormholes::redirect(world, nomad, gate.wormhole, to).ok()
}

/// Whether other wormholes lead from `from` to where `gate` does. The search is breadth first,
/// so it seldom goes far.
fn has_way_round(world: &World, from: PlanetKey, gate: Gate) -> bool {
    let (mut seen, mut frontier) = (BTreeSet::from([from]), VecDeque::from([from]));
    while let Some(planet) = frontier.pop_front() {
        for other in world.planets[planet].gates.iter().filter(|it| it.wormhole != gate.wormhole) {
            if other.to == gate.to {
                return true;
            }
            if seen.insert(other.to) {
                frontier.push_back(other.to);
            }
        }
    }
    false
}
