//! Opening and moving wormholes.

use phalanx_engine::Refusal;
use phalanx_engine::math::{Angle, Fx, Vec2};

use super::missing;
use crate::{Gate, PlanetKey, World, WormholeKey};

/// How far a wormhole is from its planet's centre.
const GATE_DISTANCE: Fx = Fx::int(1_800);
/// The least distance between two gates, at a planet with room for that.
const GATE_GAP: Fx = Fx::int(480);
/// A gate tries this many directions, each a little further round, for one with room.
const DIRECTIONS: u16 = 20;

/// Joins two planets that exist. Each end lies toward the other planet on the map.
pub(crate) fn open(world: &mut World, wormhole: WormholeKey, a: PlanetKey, b: PlanetKey) {
    for (from, to) in [(a, b), (b, a)] {
        let bearing = Angle::of(world.planets[to].at - world.planets[from].at);
        let gates = &mut world.planet_at(from).gates;
        let gate = Gate { wormhole, to, at: free_spot(gates, bearing) };
        gates.insert(gates.partition_point(|other| other.wormhole < wormhole), gate);
    }
}

fn free_spot(gates: &[Gate], bearing: Angle) -> Vec2 {
    let spots = (0..DIRECTIONS).map(|tried| {
        let turn = Angle(tried.div_ceil(2) * (u16::MAX / DIRECTIONS));
        (if tried % 2 == 0 { bearing + turn } else { bearing - turn }).at(GATE_DISTANCE)
    });
    let is_free = |spot: &Vec2| gates.iter().all(|gate| !gate.at.is_within(GATE_GAP, *spot));
    let mut spots = spots.take(usize::from(DIRECTIONS).saturating_sub(gates.len() / 2));
    spots.find(is_free).unwrap_or(bearing.at(GATE_DISTANCE))
}

/// Makes a wormhole of `planet` lead `to` another. Ships on their way find a new route.
pub(crate) fn redirect(
    world: &mut World,
    planet: PlanetKey,
    wormhole: WormholeKey,
    to: PlanetKey,
) -> Result<(), Refusal> {
    let here = world.planet_state(planet)?;
    let old = here.gate(wormhole).ok_or_else(|| missing(wormhole))?.to;
    world.planet_state(to)?;
    if to == planet || here.gates.iter().any(|gate| gate.to == to) {
        return Err(Refusal::unavailable(format!("{planet} is already joined to {to}")));
    }
    for end in [planet, old] {
        world.planet_at(end).gates.retain(|gate| gate.wormhole != wormhole);
    }
    open(world, wormhole, planet, to);
    Ok(())
}
