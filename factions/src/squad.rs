//! Small judgements that the bot and the hunters share.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{FactionKey, Order, PlanetKey, PlanetView, ShipSet, ShipView, World};

/// A faction's ships at a planet that can move.
pub(crate) fn mobile_ships(planet: PlanetView<'_>, faction: FactionKey) -> Vec<ShipView<'_>> {
    // The planet's strengths are no short cut: they miss the ships that came on this tick.
    planet.ships_of(faction).filter(|ship| ship.ship_type().speed > Fx::ZERO).collect()
}

/// What some ships would be worth unhurt.
pub(crate) fn strength(ships: &[ShipView<'_>]) -> u64 {
    ships.iter().map(|ship| u64::from(ship.ship_type().strength())).sum()
}

pub(crate) fn keys<'a>(ships: impl IntoIterator<Item = &'a ShipView<'a>>) -> ShipSet {
    ships.into_iter().map(|ship| ship.key()).collect()
}

/// Sends those of `ships` that are armed and have nothing to do at the nearest enemy. All are
/// at one planet.
pub(crate) fn engage(world: &World, ships: &[ShipView<'_>]) -> Option<(ShipSet, Order)> {
    let is_free = |ship: &&ShipView<'_>| {
        ship.order().is_none() && ship.target().is_none() && ship.ship_type().weapon.is_some()
    };
    let free: Vec<_> = ships.iter().filter(is_free).collect();
    let centre = Vec2::mean(free.iter().map(|ship| ship.position()))?;
    let (planet, faction) = (free[0].planet(), free[0].faction());
    let hostile = planet.strengths().filter(|entry| world.are_hostile(faction, entry.faction));
    let enemy = hostile
        .flat_map(|entry| planet.ships_of(entry.faction))
        .min_by_key(|enemy| ((enemy.position() - centre).length_squared(), enemy.key()))?;
    Some((keys(free), Order::AttackMove(enemy.position())))
}

/// The planets within reach of `from` that hold enemies, each with their strength: the nearest
/// first, and of those the weakest.
pub(crate) fn prey(world: &World, faction: FactionKey, from: PlanetKey) -> Vec<(PlanetKey, u64)> {
    let routes = world.routes_to(from);
    let mut prey: Vec<_> = world
        .planets()
        .filter_map(|planet| {
            Some((routes.hops(planet.key())?, planet.threat_to(faction), planet.key()))
        })
        .filter(|&(_, threat, _)| threat > 0)
        .collect();
    prey.sort_unstable();
    prey.into_iter().map(|(_, threat, planet)| (planet, threat)).collect()
}

/// The planet of its own where a faction is strongest.
pub(crate) fn stronghold(world: &World, faction: FactionKey) -> Option<PlanetView<'_>> {
    strongest(world.planets(), faction)
}

/// The same, among the planets that can be reached from `from`.
pub(crate) fn refuge(world: &World, faction: FactionKey, from: PlanetKey) -> Option<PlanetKey> {
    let routes = world.routes_to(from);
    let reachable = world.planets().filter(|planet| routes.hops(planet.key()).is_some());
    strongest(reachable, faction).map(PlanetView::key)
}

fn strongest<'a>(
    planets: impl Iterator<Item = PlanetView<'a>>,
    faction: FactionKey,
) -> Option<PlanetView<'a>> {
    let owned = planets.filter(|planet| planet.owner() == Some(faction));
    owned.max_by_key(|planet| (planet.strength_of(faction), planet.key()))
}

/// How many ships a faction has.
pub(crate) fn ship_count(world: &World, faction: FactionKey) -> u64 {
    let entries = world.planets().flat_map(PlanetView::strengths);
    entries.filter(|entry| entry.faction == faction).map(|entry| u64::from(entry.ships)).sum()
}
