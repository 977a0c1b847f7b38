//! Where the bot builds.

use phalanx_engine::math::{Angle, Fx, Vec2};
use phalanx_sim::{Place, PlanetView, ShipType};

use super::Cycle;

const SPOTS: u16 = 300;
const SPOTS_PER_SEAT: u16 = 20;
const SPACING: Fx = Fx::int(60);
/// Stepping by the golden angle spreads any number of spots roughly evenly around a centre.
const GOLDEN_ANGLE: u16 = 25_033;

/// The free spot nearest to the planet's centre, if the bot can build this type at the planet now.
pub(super) fn find(
    cycle: &Cycle<'_>,
    planet: PlanetView<'_>,
    ship_type: &ShipType,
) -> Option<Place> {
    let fixed =
        planet.ships().filter(|ship| ship.ship_type().speed == Fx::ZERO || !ship.is_finished());
    let fixed: Vec<_> = fixed.map(|ship| (ship.position(), ship.ship_type().radius)).collect();
    let room = ship_type.radius + SPACING / 2;
    let is_free =
        |at: &Vec2| fixed.iter().all(|&(other, radius)| !at.is_within(room + radius, other));
    // Allies that share a planet start from different spots, or they would all choose the same one.
    let seat = cycle.world.seats().position(|seat| seat.key() == cycle.faction()).unwrap_or(0);
    let is_shared = planet.owner().is_some_and(|owner| owner != cycle.faction());
    let first = if is_shared { seat as u16 % 8 * SPOTS_PER_SEAT } else { 0 };
    let spiral = (first..SPOTS)
        .map(|it| Angle(it.wrapping_mul(GOLDEN_ANGLE)).at(SPACING * i32::from(it.isqrt())));
    let place = Place { planet: planet.key(), at: spiral.into_iter().find(is_free)? };
    cycle.world.check_build(cycle.faction(), &ship_type.name, place).ok().map(|()| place)
}
