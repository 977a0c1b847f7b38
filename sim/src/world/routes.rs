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

/// A search for routes that spreads out from their destination, and goes only as far as it is
/// asked to. How far it has gone changes no route.
pub(crate) struct RouteSearch {
    routes: Routes,
    /// The planets whose gates are still to be followed, each with its danger and its hops.
    frontier: BinaryHeap<Reverse<(u64, u32, PlanetKey)>>,
}

impl RouteSearch {
    pub(crate) fn new(world: &World, destination: PlanetKey) -> Self {
        let (mut from, mut frontier) = (BTreeMap::new(), BinaryHeap::new());
        if world.planets.get(destination).is_some() {
            from.insert(destination, Way { danger: 0, hops: 0, gate: None });
            frontier.push(Reverse((0, 0, destination)));
        }
        Self { routes: Routes { from }, frontier }
    }

    /// Searches until it has the route from `start`, or knows that there is none. With no `start`,
    /// it finds every route. Each call must pass the same `danger_at`.
    pub(crate) fn reach(
        &mut self,
        world: &World,
        start: Option<PlanetKey>,
        danger_at: impl Fn(PlanetView<'_>) -> u64,
    ) -> &Routes {
        let Self { routes: Routes { from }, frontier } = self;
        let mut is_found = start.is_some_and(|start| from.contains_key(&start));
        // All links out of a planet cost the same, so the first route that reaches a planet is its
        // best.
        while !is_found && let Some(Reverse((danger, hops, planet))) = frontier.pop() {
            for gate in &world.planets[planet].gates {
                is_found |= Some(gate.to) == start;
                from.entry(gate.to).or_insert_with(|| {
                    let next = world.planet(gate.to).expect("a gate leads to a planet");
                    let onward = danger.saturating_add(danger_at(next));
                    frontier.push(Reverse((onward, hops + 1, gate.to)));
                    Way { danger, hops: hops + 1, gate: next.planet.gate(gate.wormhole).copied() }
                });
            }
        }
        &self.routes
    }

    pub(super) fn into_routes(self) -> Routes {
        self.routes
    }
}

impl Routes {
    /// The planets that have a route, in key order. The destination is one of them.
    pub fn planets(&self) -> impl ExactSizeIterator<Item = PlanetKey> {
        self.from.keys().copied()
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
