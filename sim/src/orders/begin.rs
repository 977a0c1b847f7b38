//! Starts an order on one ship, by setting the ship's order kind and goal.

use std::collections::BTreeMap;

use phalanx_engine::math::Vec2;

use crate::world::{OrderKind, RouteSearch, Ship, UNSTEERED};
use crate::{Gate, Order, PlanetKey, PlanetView, ShipKey, World};

/// Starts orders for many ships, and caches each route. It lasts for one phase.
#[derive(Default)]
pub(crate) struct OrderStarter {
    /// By destination, and for a safest route by the slot of the faction that takes it.
    routes: BTreeMap<(PlanetKey, Option<u8>), RouteSearch>,
}

impl OrderStarter {
    /// The gate that a travelling ship takes at `planet`.
    pub(crate) fn next_gate(
        &mut self,
        world: &World,
        planet: PlanetKey,
        ship: &Ship,
    ) -> Option<Gate> {
        let (to, safe_for_slot) = (
            ship.destination,
            (ship.order_kind == OrderKind::TravelSafely).then_some(ship.faction),
        );
        let search =
            self.routes.entry((to, safe_for_slot)).or_insert_with(|| RouteSearch::new(world, to));
        let wary = safe_for_slot.map(|slot| world.faction_in(slot).key());
        let danger = |at: PlanetView<'_>| wary.map_or(0, |faction| at.known_danger_to(faction));
        search.reach(world, Some(planet), danger).next_gate(planet)
    }

    /// Starts a plain order. `goal` is this ship's own point, for an order that names one. Returns
    /// false if there is no route.
    ///
    /// With `resumes`, a ship that already has this kind of order only changes its goal, so that it
    /// keeps its velocity and remembers how long it has been blocked.
    pub(super) fn begin(
        &mut self,
        world: &mut World,
        (planet, row): (PlanetKey, u32),
        (order, goal): (Order, Option<Vec2>),
        resumes: bool,
    ) -> bool {
        let row = row as usize;
        let mut ship = world.planets[planet].ships.row(row);
        let (was, mut has_route) = ((ship.order_kind, ship.destination), true);
        let mut goal = goal.map(|goal| world.planets[planet].confine(goal));
        ship.order_kind = match order {
            Order::Move(_) => OrderKind::Move,
            Order::AttackMove(_) | Order::March(_) | Order::Line(..) | Order::Patrol(_) => {
                OrderKind::AttackMove
            }
            Order::Attack(_) => OrderKind::Attack,
            Order::Sweep => OrderKind::Sweep,
            Order::Hold => OrderKind::Hold,
            Order::Sleep => OrderKind::Sleep,
            Order::Travel(_) => OrderKind::Travel,
            Order::TravelSafely(_) => OrderKind::TravelSafely,
            _ => OrderKind::Idle,
        };
        if let Order::Travel(to) | Order::TravelSafely(to) = order {
            ship.destination = to;
        }
        if resumes && was == (ship.order_kind, ship.destination) {
            if let Some(goal) = goal {
                world.planet_at(planet).ships.set_goal(row, goal);
            }
            return true;
        }
        if ship.order_kind >= OrderKind::Travel {
            goal = self.next_gate(world, planet, &ship).map(|gate| gate.at);
            if goal.is_none() {
                (ship.order_kind, has_route) = (OrderKind::Idle, ship.destination == planet);
            }
        }

        let ships = world.planet_at(planet).edit_ships();
        ships.order_kind.edit()[row] = ship.order_kind;
        ships.stuck_ticks.edit()[row] = 0;
        ships.velocity_x.edit()[row] = UNSTEERED;
        if !ship.order_kind.engages() && ship.attack_target != ShipKey::NONE {
            ships.attack_target.edit()[row] = ShipKey::NONE;
        }
        ships.set_goal(row, goal.unwrap_or(Vec2::new(ship.x, ship.y)));
        match order {
            Order::Attack(attack_target) => ships.attack_target.edit()[row] = attack_target,
            Order::Sleep => ships.target.edit()[row] = ShipKey::NONE,
            Order::Travel(to) | Order::TravelSafely(to) => ships.destination.edit()[row] = to,
            _ => {}
        }
        has_route
    }
}
