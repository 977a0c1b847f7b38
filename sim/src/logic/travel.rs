//! Passing through wormholes: the one way in which a tick carries anything between planets.

use std::collections::BTreeMap;

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;
use phalanx_engine::table::Traveller;

use super::Report;
use crate::behaviour::{Due, Event};
use crate::limits::clamp_point;
use crate::orders::Dispatch;
use crate::world::{Duty, Ship};
use crate::{Gate, PlanetKey, ShipKey, SpaceWar, World};

/// Takes the ships that have reached a wormhole through it. `reports` has one for each planet.
///
/// The way is worked out again at every wormhole, so a journey survives a change to the map.
pub(crate) fn travel(cx: &TickCtx<'_, SpaceWar>, world: &mut World, reports: Vec<Report>) {
    let keys = world.planets.iter().map(|(key, _)| key);
    let waiting: Vec<_> =
        keys.zip(reports).filter(|(_, report)| !report.at_gates.is_empty()).collect();
    let mut journeys = Journeys::default();
    for (planet, report) in waiting {
        journeys.depart(cx, world, planet, &report.at_gates);
    }
    for (planet, travellers) in journeys.arrivals {
        world.planet_at(planet).stirred().receive(travellers);
    }
}

#[derive(Default)]
struct Journeys {
    dispatch: Dispatch,
    arrivals: BTreeMap<PlanetKey, Vec<Traveller<Ship>>>,
}

impl Journeys {
    fn depart(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        world: &mut World,
        here: PlanetKey,
        rows: &[u32],
    ) {
        let (mut leaving, mut gates) = (Vec::new(), Vec::new());
        for &row in rows {
            let ship = world.planets[here].ships.row(row as usize);
            let gate = self.dispatch.next_gate(world, here, &ship);
            let ships = &mut world.planet_at(here).ships;
            match gate {
                _ if ship.hull == Fx::ZERO => {}
                Some(gate) if gate.at == ships.goal(row as usize) => {
                    leaving.push(row);
                    gates.push(gate);
                }
                Some(gate) => ships.set_goal(row as usize, gate.at),
                None => ships.duty.edit()[row as usize] = Duty::Idle,
            }
        }
        let travellers = world.planet_at(here).stirred().send(&leaving);
        for (mut traveller, gate) in travellers.into_iter().zip(gates) {
            self.come_out(cx, world, gate, &mut traveller.row);
            if !world.type_of(traveller.row.kind).fittings.is_empty() {
                let due = Due { ship: traveller.row.key, event: Event::Arrival(here) };
                world.planet_at(gate.to).due.push(due);
            }
            self.arrivals.entry(gate.to).or_default().push(traveller);
        }
    }

    fn come_out(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        world: &World,
        entered: Gate,
        ship: &mut Ship,
    ) {
        let exit =
            world.planets[entered.to].gate(entered.wormhole).expect("a wormhole has two ends");
        let scatter = cx.rng("wormhole", ship.key.number().into()).in_disc(Gate::RADIUS);
        let at = clamp_point(exit.at + scatter);
        (ship.x, ship.y, ship.target) = (at.x, at.y, ShipKey::NONE);
        match self.dispatch.next_gate(world, entered.to, ship) {
            Some(next) => (ship.goal_x, ship.goal_y) = (next.at.x, next.at.y),
            None => ship.duty = Duty::Idle,
        }
    }
}
