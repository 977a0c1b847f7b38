//! Standing orders for a faction whose ships sleep at its planets and attack in waves.

use phalanx_engine::math::Fx;
use phalanx_sim::{
    Faction, FactionKey, Order, PLAYER, PlanetKey, PlanetView, ShipView, Stage, World,
};

use crate::squad;

/// A garrison stands within this distance of its station.
pub const SPREAD: Fx = Fx::int(900);

/// Gives an order to each of the faction's ships that is awake and has none. A garrison sweeps its
/// planet and goes back to sleep, and the survivors of a wave move on. Ships at the planets where
/// the faction `stays` are left alone.
pub fn command<F: Faction>(cx: &mut Stage<'_, F>, stays: &[PlanetKey]) {
    let (world, faction) = (cx.world(), cx.faction());
    let is_awake = |it: &PlanetView<'_>| it.strength_of(faction) > 0 && !it.is_dormant();
    for planet in world.planets().filter(is_awake).filter(|it| !stays.contains(&it.key())) {
        let at_peace = planet.armed_threat_to(faction) == 0;
        // Only armed enemies count, so that a scout cannot lure a garrison around.
        let is_free = |ship: &ShipView<'_>| {
            squad::is_idle(*ship) || at_peace && ship.order() == Some(Order::Sweep)
        };
        let idle: Vec<_> = planet.ships_of(faction).filter(is_free).collect();
        if at_peace && let Some(fixed) = squad::select(&idle, |it| it.ship_type().speed == Fx::ZERO)
        {
            cx.order(fixed, [Order::Sleep]);
        }
        let Some(mobile) = squad::select(&idle, |it| it.ship_type().speed > Fx::ZERO) else {
            continue;
        };
        let orders = if !at_peace {
            vec![Order::Sweep]
        } else if planet.owner() == Some(faction) {
            vec![Order::AttackMove(cx.rng().in_disc(SPREAD)), Order::Sleep]
        } else {
            next_orders(world, faction, planet.key())
        };
        cx.order(mobile, orders);
    }
}

/// Whether a planet belongs to a player who is at war with `faction`.
pub fn is_owned_by_foe(world: &World, faction: FactionKey, planet: PlanetView<'_>) -> bool {
    let owner = planet.owner().and_then(|owner| world.faction(owner));
    owner.is_some_and(|owner| owner.kind() == PLAYER && world.are_hostile(faction, owner.key()))
}

/// Orders for the survivors of a wave: go on to the nearest planet that a player defends, or else
/// return to the faction's nearest planet.
fn next_orders(world: &World, faction: FactionKey, from: PlanetKey) -> Vec<Order> {
    let is_target =
        |it: PlanetView<'_>| is_owned_by_foe(world, faction, it) && it.armed_threat_to(faction) > 0;
    let next = squad::nearest(world, from, is_target);
    match next.or_else(|| squad::nearest(world, from, |it| it.owner() == Some(faction))) {
        Some(planet) => vec![Order::Travel(planet.key()), Order::Sweep],
        None => vec![Order::Sleep],
    }
}
