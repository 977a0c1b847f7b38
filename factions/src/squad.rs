//! Small judgements about some ships, which the factions and the bot share.

use phalanx_engine::math::Fx;
use phalanx_sim::{FactionKey, Order, PlanetKey, PlanetView, Selection, ShipSet, ShipView, World};

/// A faction's ships at a planet that can move.
pub(crate) fn mobile_at(planet: PlanetView<'_>, faction: FactionKey) -> Vec<ShipView<'_>> {
    planet.ships_of(faction).filter(|&ship| can_move(ship)).collect()
}

pub(crate) fn can_move(ship: ShipView<'_>) -> bool {
    ship.ship_type().speed > Fx::ZERO && ship.is_finished()
}

/// The same throughout the galaxy, planet by planet.
pub(crate) fn mobile(world: &World, faction: FactionKey) -> Vec<ShipView<'_>> {
    // Strengths miss the ships that came on this tick, but those were next door on the last.
    let was_at = |planet: PlanetView<'_>| planet.strength_of(faction) > 0;
    let planets = world.planets().filter(|&it| was_at(it) || it.neighbours().any(was_at));
    planets.flat_map(|planet| mobile_at(planet, faction)).collect()
}

/// What some ships are worth, as the strength job counts it.
pub(crate) fn strength<'a>(ships: impl IntoIterator<Item = &'a ShipView<'a>>) -> u64 {
    let worth = |ship: &ShipView<'_>| {
        let figures = ship.figures();
        let [left, whole] = [(ship.hull(), ship.shield()), (figures.hull, figures.shield)]
            .map(|(hull, shield)| (hull.wide() + shield.wide()).unsigned_abs());
        u64::from(figures.strength).saturating_mul(left).div_ceil(whole)
    };
    ships.into_iter().map(worth).fold(0, u64::saturating_add)
}

pub(crate) fn keys<'a>(ships: impl IntoIterator<Item = &'a ShipView<'a>>) -> ShipSet {
    ships.into_iter().map(|ship| ship.key()).collect()
}

/// Those of some ships that are `wanted`, if there are any. All are at one planet.
pub(crate) fn select(
    ships: &[ShipView<'_>],
    wanted: impl Fn(ShipView<'_>) -> bool,
) -> Option<Selection> {
    let keys: ShipSet = ships.iter().filter(|&&ship| wanted(ship)).map(|ship| ship.key()).collect();
    (!keys.is_empty()).then(|| Selection::Ships(ships[0].planet().key(), keys))
}

/// Ships that are in order of planet, a planet at a time.
pub(crate) fn by_planet<'s, 'a>(
    ships: &'s [ShipView<'a>],
) -> impl Iterator<Item = &'s [ShipView<'a>]> {
    ships.chunk_by(|a, b| a.planet().key() == b.planet().key())
}

/// Whether it has no order, and none to come.
pub(crate) fn is_idle(ship: ShipView<'_>) -> bool {
    ship.order().is_none() && ship.queue().is_empty()
}

pub(crate) fn is_bound_for(ship: ShipView<'_>, planet: PlanetKey) -> bool {
    matches!(ship.order(), Some(Order::Travel(to) | Order::TravelSafely(to)) if to == planet)
}

/// The strength at a planet that is hostile to `faction`, if that is more than a few scouts have.
pub(crate) fn menace(planet: PlanetView<'_>, faction: FactionKey) -> u64 {
    const TRIFLE: u64 = 4;
    Some(planet.threat_to(faction)).filter(|&threat| threat > TRIFLE).unwrap_or(0)
}

/// Whether `faction` or an ally owns a planet.
pub(crate) fn is_friendly(world: &World, planet: PlanetView<'_>, faction: FactionKey) -> bool {
    planet.owner().is_some_and(|owner| !world.are_hostile(faction, owner))
}

/// The nearest planet that is `wanted`, of those that can be reached from `from`.
pub(crate) fn nearest<'a>(
    world: &'a World,
    from: PlanetKey,
    wanted: impl Fn(PlanetView<'a>) -> bool,
) -> Option<PlanetView<'a>> {
    let routes = world.routes_to(from);
    let reachable = world.planets().filter_map(|planet| Some((routes.hops(planet.key())?, planet)));
    reachable.filter(|it| wanted(it.1)).min_by_key(|it| it.0).map(|it| it.1)
}

/// A faction's strength throughout the galaxy.
pub(crate) fn total_strength(world: &World, faction: FactionKey) -> u64 {
    world.planets().map(|planet| planet.strength_of(faction)).fold(0, u64::saturating_add)
}
