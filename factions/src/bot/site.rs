//! Where the bot builds.

use phalanx_engine::math::{Angle, Fx, Vec2};
use phalanx_sim::{Place, PlanetView, ShipType};

use super::Cycle;

const SPOTS: u16 = 300;
const SPOTS_PER_SEAT: u16 = 20;
const SPACING: Fx = Fx::int(60);
/// Stepping by the golden angle spreads any number of spots roughly evenly around a centre.
const GOLDEN_ANGLE: u16 = 25_033;
/// The most places that are tried for one row.
const ROW_LENGTH: i32 = 9;

/// Up to `count` sites where the bot can build this type now. The first is the free spot nearest to
/// the planet's centre, and the others form a row with it, across the way to the centre.
pub(super) fn find(
    cycle: &Cycle<'_>,
    planet: PlanetView<'_>,
    ship_type: &ShipType,
    count: u32,
) -> Vec<Vec2> {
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
    let is_allowed = |&at: &Vec2| {
        let place = Place { planet: planet.key(), at };
        cycle.world.check_build(cycle.faction(), &ship_type.name, place).is_ok()
    };
    let Some(middle) = spiral.into_iter().find(is_free).filter(is_allowed) else {
        return Vec::new();
    };
    let across =
        if middle == Vec2::ZERO { Vec2::int(0, 1) } else { Vec2::new(-middle.y, middle.x) };
    let gap = across.with_length(room + ship_type.radius);
    let beside = (1..=ROW_LENGTH / 2).flat_map(|n| [n, -n]).map(|n| middle + gap * Fx::int(n));
    [middle]
        .into_iter()
        .chain(beside.filter(is_free).filter(is_allowed))
        .take(count as usize)
        .collect()
}
