//! Route finding through the wormholes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::{Gate, PlanetKey, PlanetView, World};

/// The best route to one planet from each planet that can reach it. The best route has the least
/// danger, and ties go to the shortest.
///
/// The world keeps no routes, so none can go stale, and asking for one changes nothing.
#[derive(Clone, Debug)]
pub struct Routes {
    from: BTreeMap<PlanetKey, Way>,
}

#[derive(Clone, Copy, Debug)]
struct Way {
    danger: u64,
    hops: u32,
    gate: Option<Gate>,
}

impl Routes {
    pub(super) fn to(
        world: &World,
        destination: PlanetKey,
        danger_at: impl Fn(PlanetView<'_>) -> u64,
    ) -> Self {
        let mut from = BTreeMap::new();
        let mut frontier = BinaryHeap::new();
        if world.planets.get(destination).is_some() {
            from.insert(destination, Way { danger: 0, hops: 0, gate: None });
            frontier.push(Reverse((0_u64, 0, destination)));
        }
        // All links out of a planet cost the same, so the first route that reaches a planet is its
        // best.
        while let Some(Reverse((danger, hops, planet))) = frontier.pop() {
            for gate in &world.planets[planet].gates {
                from.entry(gate.to).or_insert_with(|| {
                    let next = world.planet(gate.to).expect("a gate leads to a planet");
                    frontier.push(Reverse((
                        danger.saturating_add(danger_at(next)),
                        hops + 1,
                        gate.to,
                    )));
                    Way { danger, hops: hops + 1, gate: next.planet.gate(gate.wormhole).copied() }
                });
            }
        }
        Self { from }
    }

    /// How many wormholes lie between `planet` and the destination. `None` if there is no way.
    pub fn hops(&self, planet: PlanetKey) -> Option<u32> {
        self.from.get(&planet).map(|way| way.hops)
    }

    /// The danger at the planets between `planet` and the destination, summed.
    pub fn danger(&self, planet: PlanetKey) -> Option<u64> {
        self.from.get(&planet).map(|way| way.danger)
    }

    /// The gate to take at `planet`. `None` at the destination, or if there is no way.
    pub fn next_gate(&self, planet: PlanetKey) -> Option<Gate> {
        self.from.get(&planet)?.gate
    }
}
