//! The paths that selected ships are going to take.

use std::mem::discriminant;

use egui::{Color32, Pos2, Vec2};
use phalanx_sim::{FactionKey, Gate, Order, PlanetKey, PlanetView, Routes, World};

use super::Play;
use super::orders::{final_planet, is_followable};
use crate::look::{ACCENT, DANGER, ORDER, WARNING};
use crate::units::{float, length};

/// The most ships to sample at each planet, and the most planets to sample.
const SAMPLE: (usize, usize) = (48, 12);
/// Ships whose goals are this near each other share a path.
const SAME_GOAL: f32 = 700.0;

/// One straight segment of a path, at the planet in view.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub(super) from: Pos2,
    pub(super) to: Pos2,
    pub(super) colour: Color32,
    /// The line that ships are to form there.
    pub(super) front: Option<[Pos2; 2]>,
    /// The radius of the area that ships are to attack there.
    pub(super) area: Option<f32>,
    /// What ships do there, if the colour does not say it.
    pub(super) label: Option<&'static str>,
}

/// A group of ships with similar orders. `sums` holds the sums of their positions and of their
/// first goals, for averaging.
struct ShipGroup {
    planet: PlanetKey,
    orders: Vec<Order>,
    ships: f32,
    sums: [Vec2; 2],
}

impl Play {
    pub(super) fn trails(&self, world: &World) -> Vec<Leg> {
        let mut groups: Vec<ShipGroup> = Vec::new();
        for ship in
            self.chosen.parts.iter().take(SAMPLE.1).flat_map(|part| part.sample(world, SAMPLE.0))
        {
            let (planet, orders) = (ship.planet().key(), self.pending.path_of(ship));
            let Some(&first) = orders.first().filter(|_| ship.ship_type().speed.bits() > 0) else {
                continue;
            };
            let at = self.scene.place_of(ship.key(), self.now).unwrap_or(float(ship.position()));
            let sums = [at, point(first).unwrap_or_default()].map(Pos2::to_vec2);
            match groups.iter_mut().find(|group| group.planet == planet && group.is_like(&orders)) {
                Some(group) => {
                    (group.ships, group.sums) =
                        (group.ships + 1.0, [0, 1].map(|it| group.sums[it] + sums[it]))
                }
                None => groups.push(ShipGroup { planet, orders, ships: 1.0, sums }),
            }
        }
        let Some(here) = world.planet(self.planet) else { return Vec::new() };
        groups.iter().flat_map(|group| group.legs(world, here, self.viewer)).collect()
    }
}

impl ShipGroup {
    fn is_like(&self, orders: &[Order]) -> bool {
        let (own, other) = (self.orders[0], orders[0]);
        let is_near = |(a, b): (Pos2, Pos2)| a.distance(b) < SAME_GOAL;
        self.orders[1..] == orders[1..]
            && (own == other
                || discriminant(&own) == discriminant(&other)
                    && point(own).zip(point(other)).is_some_and(is_near))
    }

    fn legs(&self, world: &World, here: PlanetView<'_>, faction: Option<FactionKey>) -> Vec<Leg> {
        let [mut at, first_goal] = self.sums.map(|sum| (sum / self.ships).to_pos2());
        let (mut planet, mut legs) = (self.planet, Vec::new());
        // A loop ends with the way back to its first order.
        let is_patrol = self.orders.iter().all(|it| matches!(it, Order::Patrol(_)));
        let again = (is_patrol || self.orders.last() == Some(&Order::Repeat)).then_some(0);
        for place in (0..self.orders.len()).chain(again) {
            let order = self.orders[place];
            let (to, colour) = match order {
                Order::Move(_) => (point(order), ORDER),
                Order::Patrol(_) => (point(order), WARNING),
                Order::Attack(attack_target) => {
                    let seen = here
                        .ship(attack_target)
                        .filter(|it| faction.is_none_or(|own| !it.is_hidden_from(own)));
                    (seen.map(|it| float(it.position())), DANGER)
                }
                Order::Guard(ship) | Order::Board(ship)
                    if let Some(ship) =
                        here.ship(ship).filter(|&it| is_followable(it, faction)) =>
                {
                    (Some(float(ship.position())), ACCENT)
                }
                Order::Unload => (Some(at), ACCENT),
                Order::Travel(_)
                | Order::TravelSafely(_)
                | Order::Gather(_)
                | Order::Guard(_)
                | Order::Board(_) => (exit(here, faction, order).map(|it| float(it.at)), ACCENT),
                _ => (point(order), DANGER),
            };
            if let Some(to) = to.filter(|_| planet == here.key()) {
                let to = if place == 0 && point(order).is_some() { first_goal } else { to };
                let front =
                    if let Order::Line(a, b) = order { Some([a, b].map(float)) } else { None };
                let area = if let Order::AttackArea(_, radius) = order {
                    Some(length(radius))
                } else {
                    None
                };
                let label = matches!(
                    order,
                    Order::Guard(_) | Order::Gather(_) | Order::Board(_) | Order::Unload
                )
                .then(|| name(order));
                legs.push(Leg {
                    from: std::mem::replace(&mut at, to),
                    to,
                    colour,
                    front,
                    area,
                    label,
                });
            }
            if let Some(next) = final_planet(world, faction, order).filter(|&next| next != planet) {
                let entrance =
                    (next == here.key()).then(|| world.routes_to(planet).next_gate(next));
                (planet, at) = (next, entrance.flatten().map_or(at, |gate| float(gate.at)));
            }
        }
        legs
    }
}

/// What the player is shown an order as.
pub(super) fn name(order: Order) -> &'static str {
    match order {
        Order::Move(_) => tr!("Move"),
        Order::AttackMove(_) => tr!("Attack-move"),
        Order::March(_) => tr!("March"),
        Order::Line(..) => tr!("Line"),
        Order::Patrol(_) => tr!("Patrol"),
        Order::Attack(_) => tr!("Attack"),
        Order::Sweep => tr!("Sweep"),
        Order::Stop => tr!("Stop"),
        Order::Hold => tr!("Hold"),
        Order::Sleep => tr!("Sleep"),
        Order::Travel(_) | Order::TravelSafely(_) => tr!("Travel"),
        Order::Rally => tr!("Rally"),
        Order::Guard(_) => tr!("Guard"),
        Order::AttackArea(..) => tr!("Attack area"),
        Order::Gather(_) => tr!("Gather"),
        Order::Board(_) => tr!("Board"),
        Order::Unload => tr!("Unload"),
        Order::Repeat => tr!("Repeat"),
        _ => tr!("Order"),
    }
}

/// The point that an order leads to, if it names one.
pub(super) fn point(order: Order) -> Option<Pos2> {
    match order {
        Order::Move(to) | Order::AttackMove(to) | Order::March(to) | Order::Patrol(to) => {
            Some(float(to))
        }
        Order::AttackArea(centre, _) => Some(float(centre)),
        Order::Line(a, b) => Some(float(a).lerp(float(b), 0.5)),
        _ => None,
    }
}

/// The routes that a travel order would use.
pub(super) fn routes(world: &World, faction: Option<FactionKey>, order: Order) -> Option<Routes> {
    match (order, faction) {
        (Order::TravelSafely(to), Some(faction)) => Some(world.safest_routes_to(to, faction)),
        (Order::Board(_), Some(faction)) => {
            final_planet(world, Some(faction), order).map(|to| world.safest_routes_to(to, faction))
        }
        _ => final_planet(world, faction, order).map(|to| world.routes_to(to)),
    }
}

/// The wormhole by which an order to travel leaves a planet.
pub(super) fn exit(
    planet: PlanetView<'_>,
    faction: Option<FactionKey>,
    order: Order,
) -> Option<Gate> {
    routes(planet.world(), faction, order)?.next_gate(planet.key())
}
