//! The bot's scouting.

use phalanx_engine::math::Fx;
use phalanx_sim::{Action, Order, ShipType};

use super::Cycle;
use crate::squad;

pub(super) fn is_scout(ship_type: &ShipType) -> bool {
    ship_type.sensors && ship_type.speed > Fx::ZERO && ship_type.weapon.is_none()
}

/// Sends each idle scout to the nearest unexplored planet, or else to the one seen longest ago.
pub(super) fn explore(cycle: &mut Cycle<'_>) {
    let (world, faction) = (cycle.world, cycle.faction());
    let ships = squad::mobile(world, faction);
    for scout in ships.into_iter().filter(|&it| is_scout(it.ship_type()) && squad::is_idle(it)) {
        let routes = world.routes_to(scout.planet().key());
        let unseen = world.planets().filter(|planet| {
            !planet.is_visible_to(faction) && routes.hops(planet.key()).is_some_and(|hops| hops > 0)
        });
        let next = unseen
            .min_by_key(|it| (it.intel(faction).map(|it| it.stale_since), routes.hops(it.key())));
        let order = next.map(|planet| [Order::Travel(planet.key())]);
        let ships = squad::select(&[scout], |_| true);
        cycle.actions.extend(ships.zip(order).map(|(ships, order)| Action::orders(ships, order)));
    }
}
