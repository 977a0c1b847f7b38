//! Choosing the part of a battle that one cycle looks at.

use phalanx_engine::HostRng;
use phalanx_sim::{PlanetView, ShipView};

/// The most ships in a sample. The byte budget could not redirect many more.
const MAX_SHIPS: usize = 256;
/// A sample reaches at least this many radii each way, which holds `MAX_SHIPS` in formation.
const REACH_RADII: i32 = 20;

/// All the ships of a small battle. Of a large one, it returns a random ship that is firing, and
/// some of the ships around its target. A cycle's work is therefore bounded, apart from one quick
/// pass over the positions.
pub(super) fn take<'a>(planet: PlanetView<'a>, rng: &mut HostRng) -> Vec<ShipView<'a>> {
    let count = planet.ships().len();
    if count <= MAX_SHIPS {
        return planet.ships().collect();
    }
    let first = rng.below(count as u32) as usize;
    let mut ships = planet.ships().skip(first).chain(planet.ships().take(first));
    let found = ships.find_map(|ship| Some((ship, planet.ship(ship.target()?)?)));
    let Some((gun, target)) = found else { return Vec::new() };
    let reach = (gun.position() - target.position()).length();
    let reach = reach.max(target.ship_type().radius * REACH_RADII);
    let others = planet.ships_around(target.position(), reach).filter(|it| it.key() != gun.key());
    let others = Vec::from_iter(others);
    let stride = others.len().div_ceil(MAX_SHIPS).max(1);
    let skipped = rng.below(stride as u32) as usize;
    std::iter::once(gun).chain(others.into_iter().skip(skipped).step_by(stride)).collect()
}
