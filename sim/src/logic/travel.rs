//! Passing through wormholes: the one way in which a tick carries anything between planets.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::TickCtx;
use phalanx_engine::math::Fx;
use phalanx_engine::table::DetachedRow;

use super::Report;
use crate::limits::clamp_point;
use crate::orders::OrderStarter;
use crate::world::{Event, OrderKind, PendingHook, Ship, UNSTEERED};
use crate::{Gate, PlanetKey, ShipKey, SpaceWar, World};

/// Takes the ships that have reached a wormhole through it. `reports` has one for each planet.
///
/// The route is recomputed at every wormhole, so a journey survives a change to the map.
pub(crate) fn travel(cx: &TickCtx<'_, SpaceWar>, world: &mut World, reports: &[Report]) {
    let keys = world.planets.iter().map(|(key, _)| key);
    let waiting: Vec<_> =
        keys.zip(reports).filter(|(_, report)| !report.at_gates.is_empty()).collect();
    let mut journeys = Journeys::default();
    for (planet, report) in waiting {
        journeys.depart(cx, world, planet, &report.at_gates);
    }
    for (planet, travellers) in journeys.arrivals {
        world.planet_at(planet).edit_ships().attach(travellers);
    }
}

#[derive(Default)]
struct Journeys {
    starter: OrderStarter,
    arrivals: BTreeMap<PlanetKey, Vec<DetachedRow<Ship>>>,
}

impl Journeys {
    fn depart(
        &mut self,
        cx: &TickCtx<'_, SpaceWar>,
        world: &mut World,
        here: PlanetKey,
        rows: &[u32],
    ) {
        let (rows, gates) = self.admit(world, here, rows);
        let (travellers, due) = world.planet_at(here).detach(&rows);
        for due in due {
            let place = travellers.partition_point(|traveller| traveller.row.key < due.ship);
            world.planet_at(gates[place].to).pending_hooks.push(due);
        }
        for (mut traveller, gate) in travellers.into_iter().zip(gates) {
            self.come_out(cx, world, gate, &mut traveller.row);
            if !world.type_of(traveller.row.kind).behaviour_specs.is_empty() {
                let due = PendingHook::new(traveller.row.key, Event::Arrival(here));
                world.planet_at(gate.to).pending_hooks.push(due);
            }
            self.arrivals.entry(gate.to).or_default().push(traveller);
        }
    }

    /// Returns the rows that pass through now, and the gate of each. If the map has changed, the
    /// other ships turn toward another gate, or drop their orders.
    fn admit(&mut self, world: &mut World, here: PlanetKey, rows: &[u32]) -> (Vec<u32>, Vec<Gate>) {
        // An ability is aimed at a point here, so its ship stays for the tick on which it goes off.
        let triggers = world.planets[here].pending_hooks.iter();
        let triggers = triggers.filter(|due| matches!(due.event, Event::Trigger { .. }));
        let busy: BTreeSet<ShipKey> = triggers.map(|due| due.ship).collect();
        let (mut passing, mut gates, mut stranded) = (Vec::new(), Vec::new(), Vec::new());
        for &row in rows {
            let ship = world.planets[here].ships.row(row as usize);
            let gate = self.starter.next_gate(world, here, &ship);
            let ships = &mut world.planet_at(here).ships;
            match gate {
                _ if ship.hull == Fx::ZERO || busy.contains(&ship.key) => {}
                Some(gate) if gate.at == ships.goal(row as usize) => {
                    passing.push(row);
                    gates.push(gate);
                }
                Some(gate) => ships.set_goal(row as usize, gate.at),
                None => {
                    ships.order_kind.edit()[row as usize] = OrderKind::Idle;
                    stranded.push(row);
                }
            }
        }
        world.drop_plans(here, &stranded);
        (passing, gates)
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
        (ship.x, ship.y, ship.velocity_x, ship.target) = (at.x, at.y, UNSTEERED, ShipKey::NONE);
        match self.starter.next_gate(world, entered.to, ship) {
            Some(next) => (ship.goal_x, ship.goal_y) = (next.at.x, next.at.y),
            None => ship.order_kind = OrderKind::Idle,
        }
    }
}
