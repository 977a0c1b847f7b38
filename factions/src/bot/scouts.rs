//! The bot's scouting. Its scouts explore the galaxy, and then tour the planets that its team does
//! not hold.

use phalanx_engine::math::Fx;
use phalanx_sim::{Action, Order, PlanetKey, PlanetView, QueueEdit, Selection, ShipType, ShipView};

use super::Cycle;
use crate::squad;

/// The most planets in one tour. They must fit in a queue of orders.
const MAX_STOPS: usize = 24;

pub(super) fn is_scout(ship_type: &ShipType) -> bool {
    ship_type.sensors && ship_type.speed > Fx::ZERO && ship_type.weapon.is_none()
}

pub(super) fn explore(cycle: &mut Cycle<'_>) {
    let ships = squad::mobile(cycle.world, cycle.faction());
    for scout in ships.into_iter().filter(|it| is_scout(it.ship_type())) {
        let ships = Selection::Ships(scout.planet().key(), squad::keys([&scout]));
        let orders = scout.orders();
        if orders.last() == Some(&Order::Repeat) {
            cycle.actions.extend(revise_tour(cycle, scout, ships, &orders));
        } else if squad::is_idle(scout) {
            let orders = next_journey(cycle, scout);
            cycle.actions.extend((!orders.is_empty()).then(|| Action::orders(ships, orders)));
        }
    }
}

/// The planets that a scout can reach and that its team does not hold, the nearest first.
fn foreign_planets<'a>(cycle: &Cycle<'a>, scout: ShipView<'_>) -> Vec<PlanetView<'a>> {
    let routes = cycle.world.routes_to(scout.planet().key());
    let reachable = cycle.world.planets().filter(|it| routes.hops(it.key()).is_some());
    let mut planets = Vec::from_iter(reachable.filter(|&it| !cycle.holds(it)));
    planets.sort_by_key(|it| routes.hops(it.key()));
    planets
}

/// A journey to the nearest unexplored planet, or else a tour. A tour repeats if it takes in every
/// foreign planet, and otherwise goes to those that were seen longest ago.
fn next_journey(cycle: &Cycle<'_>, scout: ShipView<'_>) -> Vec<Order> {
    let (faction, mut stops) = (cycle.faction(), foreign_planets(cycle, scout));
    let mut unseen = stops.iter().filter(|it| !it.is_visible_to(faction)).peekable();
    if unseen.peek().is_none() {
        return Vec::new();
    } else if let Some(planet) = unseen.find(|it| it.intel(faction).is_none()) {
        return vec![Order::Travel(planet.key())];
    }
    let repeats = stops.len() <= MAX_STOPS;
    stops.sort_by_key(|it| it.intel(faction).and_then(|it| it.stale_since).unwrap_or(cycle.tick));
    let stops = stops.iter().take(MAX_STOPS).map(|it| it.key()).collect();
    let tour = nearest_next(cycle, scout.planet().key(), stops).map(Order::Travel);
    tour.chain(repeats.then_some(Order::Repeat)).collect()
}

/// Puts planets in order, so that each is the nearest to the one before it.
fn nearest_next(
    cycle: &Cycle<'_>,
    mut from: PlanetKey,
    mut stops: Vec<PlanetKey>,
) -> impl Iterator<Item = PlanetKey> {
    std::iter::from_fn(move || {
        let routes = cycle.world.routes_between(stops.iter().copied(), from);
        let nearest = (0..stops.len()).min_by_key(|&index| routes.hops(stops[index]))?;
        from = stops.remove(nearest);
        Some(from)
    })
}

/// Takes a planet that the team has gained out of a tour, or adds one that is lost or new.
fn revise_tour(
    cycle: &Cycle<'_>,
    scout: ShipView<'_>,
    ships: Selection,
    orders: &[Order],
) -> Option<Action> {
    let stops = foreign_planets(cycle, scout);
    let mut wanted = stops.iter().map(|it| Order::Travel(it.key()));
    if stops.len() > MAX_STOPS {
        return Some(Action::orders(ships, [Order::Stop]));
    }
    let is_spent = |&order: &Order| order != Order::Repeat && wanted.clone().all(|it| it != order);
    let edit = match orders.iter().position(is_spent) {
        Some(index) => QueueEdit::Remove(index as u8),
        None => QueueEdit::Insert(0, vec![wanted.find(|it| !orders.contains(it))?]),
    };
    Some(Action::EditQueue(ships, edit))
}
