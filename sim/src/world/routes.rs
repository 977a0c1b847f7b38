//! Ways through the wormholes.

use std::collections::{BTreeMap, VecDeque};

use crate::{Gate, PlanetKey, World};

/// The shortest way to one planet from each that can reach it.
///
/// The world keeps no routes, so none can go stale, and asking for one changes nothing.
#[derive(Clone, Debug)]
pub struct Routes {
    /// How many hops are left, and the gate to take.
    from: BTreeMap<PlanetKey, (u32, Option<Gate>)>,
}

impl Routes {
    pub(super) fn to(world: &World, destination: PlanetKey) -> Self {
        let mut from = BTreeMap::new();
        let mut frontier = VecDeque::new();
        if world.planets.get(destination).is_some() {
            from.insert(destination, (0, None));
            frontier.push_back((destination, 0));
        }
        while let Some((planet, hops)) = frontier.pop_front() {
            for gate in &world.planets[planet].gates {
                from.entry(gate.to).or_insert_with(|| {
                    frontier.push_back((gate.to, hops + 1));
                    (hops + 1, world.planets[gate.to].gate(gate.wormhole).copied())
                });
            }
        }
        Self { from }
    }

    /// How many wormholes lie between `planet` and the destination. `None` if there is no way.
    pub fn hops(&self, planet: PlanetKey) -> Option<u32> {
        self.from.get(&planet).map(|way| way.0)
    }

    /// The gate to take at `planet`. `None` at the destination, or if there is no way.
    pub fn next_gate(&self, planet: PlanetKey) -> Option<Gate> {
        self.from.get(&planet)?.1
    }
}
