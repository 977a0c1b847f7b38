//! Queries about ships and planets, for planners and stages.

use std::collections::BTreeSet;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{FactionKey, Order, PlanetKey, PlanetView, Selection, ShipSet, ShipView, World};

/// How far short of a wormhole ships form up.
const STAGING_DISTANCE: Fx = Fx::int(450);

/// Every peer searches for a route once for each order, so ships at several planets share one.
const PLANETS_PER_ORDER: usize = 128;

/// A faction's mobile ships at a planet.
pub fn mobile_at(planet: PlanetView<'_>, faction: FactionKey) -> Vec<ShipView<'_>> {
    planet.ships_of(faction).filter(|&ship| can_move(ship)).collect()
}

/// A faction's mobile ships in the whole galaxy, sorted by planet.
pub fn mobile(world: &World, faction: FactionKey) -> Vec<ShipView<'_>> {
    // A planet's strength totals omit ships that arrived on this tick, but those ships were at a
    // neighbouring planet on the last tick.
    let was_at = |planet: PlanetView<'_>| planet.strength_of(faction) > 0;
    let planets = world.planets().filter(|&it| was_at(it) || it.neighbours().any(was_at));
    planets.flat_map(|planet| mobile_at(planet, faction)).collect()
}

/// Whether a ship is fully built and is not a structure.
pub fn can_move(ship: ShipView<'_>) -> bool {
    ship.ship_type().speed > Fx::ZERO && ship.is_finished()
}

/// Whether a ship has no current or queued orders.
pub fn is_idle(ship: ShipView<'_>) -> bool {
    ship.order().is_none() && ship.queue().is_empty()
}

/// The total strength of some ships.
pub fn strength<'a>(ships: impl IntoIterator<Item = &'a ShipView<'a>>) -> u64 {
    ships.into_iter().map(|ship| ship.strength()).fold(0, u64::saturating_add)
}

/// A faction's strength throughout the galaxy.
pub fn total_strength(world: &World, faction: FactionKey) -> u64 {
    world.planets().map(|planet| planet.strength_of(faction)).fold(0, u64::saturating_add)
}

/// The keys of some ships.
pub fn keys<'a>(ships: impl IntoIterator<Item = &'a ShipView<'a>>) -> ShipSet {
    ships.into_iter().map(|ship| ship.key()).collect()
}

/// Selects the `ships` that are `wanted`, or returns `None` if there are none. All of the ships
/// must be at one planet.
pub fn select(ships: &[ShipView<'_>], wanted: impl Fn(ShipView<'_>) -> bool) -> Option<Selection> {
    let keys = keys(ships.iter().filter(|&&ship| wanted(ship)));
    (!keys.is_empty()).then(|| Selection::Ships(ships[0].planet().key(), keys))
}

/// Groups ships by planet. They must already be sorted by planet.
pub fn by_planet<'s, 'a>(ships: &'s [ShipView<'a>]) -> impl Iterator<Item = &'s [ShipView<'a>]> {
    ships.chunk_by(|a, b| a.planet().key() == b.planet().key())
}

/// Whether `faction` or an ally owns a planet.
pub fn is_friendly(world: &World, planet: PlanetView<'_>, faction: FactionKey) -> bool {
    planet.owner().is_some_and(|owner| world.are_allied(faction, owner))
}

/// The nearest planet that is `wanted`, of those that can be reached from `from`.
pub fn nearest<'a>(
    world: &'a World,
    from: PlanetKey,
    wanted: impl Fn(PlanetView<'a>) -> bool,
) -> Option<PlanetView<'a>> {
    let (mut seen, mut ring) = (BTreeSet::from([from]), Vec::from_iter(world.planet(from)));
    while !ring.is_empty() {
        let found = ring.iter().copied().filter(|&it| wanted(it)).min_by_key(|it| it.key());
        if found.is_some() {
            return found;
        }
        let next = ring.iter().flat_map(|planet| planet.neighbours());
        ring = next.filter(|it| seen.insert(it.key())).collect();
    }
    None
}

/// Where to form up at `from`, before the wormhole that leads toward `to`.
pub fn staging_point(world: &World, from: PlanetKey, to: PlanetKey) -> Vec2 {
    let gate = world.routes_between([from], to).next_gate(from);
    gate.map_or(Vec2::ZERO, |gate| gate.at - gate.at.with_length(STAGING_DISTANCE))
}

/// A destination for a group of ships, and what they should do there.
#[derive(Clone, Copy, Debug)]
pub struct Destination {
    planet: PlanetKey,
    point: Option<Vec2>,
    fights: bool,
}

impl Destination {
    /// A destination at `planet`. The ships sweep the planet if `fights` is true, and otherwise wait.
    pub fn at(planet: PlanetKey, fights: bool) -> Self {
        Self { planet, point: None, fights }
    }

    /// Makes the ships form up at the wormhole toward `target` when they are not fighting.
    #[must_use]
    pub fn facing(self, world: &World, target: PlanetKey) -> Self {
        Self { point: Some(staging_point(world, self.planet, target)), ..self }
    }

    /// The total strength of the `ships` that have reached the destination.
    pub fn strength_there(self, ships: &[ShipView<'_>]) -> u64 {
        let is_there = |ship: &&ShipView<'_>| {
            ship.planet().key() == self.planet && self.is_in_place(ship.position(), ships.len())
        };
        strength(ships.iter().filter(is_there))
    }

    /// Orders for the `ships` that are not yet doing what they should. `ships` must be sorted by
    /// planet. If a byte budget drops an order, the next cycle therefore gives it again.
    pub fn orders(self, world: &World, ships: &[ShipView<'_>]) -> Vec<(Selection, Vec<Order>)> {
        let travel = Order::TravelSafely(self.planet);
        let then = self.point.map(Order::AttackMove).filter(|_| !self.fights);
        let then = then.or(self.fights.then_some(Order::Sweep));
        let (here, away): (Vec<_>, Vec<_>) =
            by_planet(ships).partition(|group| group[0].planet().key() == self.planet);

        let away = away.into_iter().map(|group| {
            (group[0].planet().key(), keys(group.iter().filter(|it| it.order() != Some(travel))))
        });
        let mut away = Vec::from_iter(away.filter(|(_, astray)| !astray.is_empty()));
        let routes = world.routes_between(away.iter().map(|it| it.0), self.planet);
        away.retain(|it| routes.hops(it.0).is_some());
        let journeys = away.chunks(PLANETS_PER_ORDER).map(|sets| {
            let ships = match sets {
                [(planet, ships)] => Selection::Ships(*planet, ships.clone()),
                _ => Selection::Scattered(sets.iter().cloned().collect()),
            };
            (ships, [travel].into_iter().chain(then).collect())
        });

        let astray = here.into_iter().filter_map(|group| {
            select(group, |ship| match (ship.order(), then) {
                (order, Some(Order::Sweep)) => order != then,
                (Some(Order::AttackMove(goal)), _) => !self.is_in_place(goal, ships.len()),
                (None | Some(Order::Hold | Order::Sleep), _) => {
                    !self.is_in_place(ship.position(), ships.len())
                }
                _ => true,
            })
        });
        astray.map(|ships| (ships, vec![then.unwrap_or(Order::Stop)])).chain(journeys).collect()
    }

    /// A formation's radius grows with the square root of its ship count.
    fn is_in_place(self, at: Vec2, count: usize) -> bool {
        let reach = STAGING_DISTANCE + Fx::int(32) * count.isqrt() as i32;
        self.point.is_none_or(|point| at.is_within(reach, point))
    }
}
