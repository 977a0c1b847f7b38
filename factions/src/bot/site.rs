//! Where the bot builds.

use phalanx_engine::math::{Angle, Fx, Vec2};
use phalanx_sim::{Place, PlanetView, ShipType};

use super::Cycle;

const SPOTS: u16 = 200;
const SPACING: Fx = Fx::int(60);
/// It spreads any number of spots about evenly round a centre.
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
    let spiral = (0..SPOTS)
        .map(|it| Angle(it.wrapping_mul(GOLDEN_ANGLE)).at(SPACING * i32::from(it.isqrt())));
    let place = Place { planet: planet.key(), at: spiral.into_iter().find(is_free)? };
    cycle.world.check_build(cycle.faction(), &ship_type.name, place).ok().map(|()| place)
}
