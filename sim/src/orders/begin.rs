//! Starts an order on one ship, by setting the ship's order kind and goal.

use std::collections::BTreeMap;

use phalanx_engine::math::Vec2;

use crate::world::{Formation, OrderKind, RouteSearch, Ship, UNSTEERED};
use crate::{FleetView, Gate, Order, PlanetKey, PlanetView, ShipKey, World};

/// The result of starting an order.
pub(super) enum Begun {
    /// The order is complete when the ship is next idle.
    Whole,
    /// Only part of the order has started. It must be started again when the ship is next idle.
    Part,
    /// The order cannot be carried out, so the orders after it are dropped too.
    Never,
}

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

    pub(super) fn begin(
        &mut self,
        world: &mut World,
        planet: PlanetKey,
        row: u32,
        order: Order,
        formation: Formation,
        place: u32,
    ) -> Begun {
        let row = row as usize;
        let (order, mut begun) = match order {
            Order::Rally => rally(world, planet, row),
            order => (order, Begun::Whole),
        };
        let mut ship = world.planets[planet].ships.row(row);
        let mut goal = formation.goal(order, place).map(|goal| world.planets[planet].confine(goal));
        ship.order_kind = match order {
            Order::Move(_) => OrderKind::Move,
            Order::AttackMove(_) | Order::March(_) | Order::Line(..) | Order::Patrol(_) => {
                OrderKind::AttackMove
            }
            Order::Attack(_) => OrderKind::Attack,
            Order::Sweep => OrderKind::Sweep,
            Order::Stop | Order::Rally => OrderKind::Idle,
            Order::Hold => OrderKind::Hold,
            Order::Sleep => OrderKind::Sleep,
            Order::Travel(_) => OrderKind::Travel,
            Order::TravelSafely(_) => OrderKind::TravelSafely,
        };
        if let Order::Travel(to) | Order::TravelSafely(to) = order {
            ship.destination = to;
            goal = self.next_gate(world, planet, &ship).map(|gate| gate.at);
            if goal.is_none() {
                ship.order_kind = OrderKind::Idle;
                begun = if to == planet { begun } else { Begun::Never };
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
        begun
    }
}

/// The concrete order that a rally means for this ship now. The flagship may have moved on by the
/// time the ship arrives.
fn rally(world: &World, planet: PlanetKey, row: usize) -> (Order, Begun) {
    let fleet = world.planet(planet).and_then(|at| world.fleet(at.row(row).fleet()?));
    match fleet.map(FleetView::meeting_place) {
        Some(place) if place.planet == planet => (Order::AttackMove(place.at), Begun::Whole),
        Some(place) => (Order::TravelSafely(place.planet), Begun::Part),
        None => (Order::Stop, Begun::Whole),
    }
}
