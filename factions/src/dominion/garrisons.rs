//! Placing, reinforcing and commanding the garrisons.

use phalanx_engine::Refusal;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{Block, Command, Execution, Order, ShipView, Stage, TICKS_PER_SECOND};

use super::{Dominion, DominionData, Settings, waves};
use crate::roster::{Force, percent_of};
use crate::squad;

/// A garrison stands within this distance of its station.
const SPREAD: Fx = Fx::int(900);

/// Gives each of the dominion's planets a station and a garrison. Garrisons are stronger the
/// further they are from the players' homes.
pub(super) fn found(
    cx: &mut Execution<'_, Dominion>,
    data: &mut DominionData,
) -> Result<(), Refusal> {
    let (faction, settings, world) = (cx.faction(), cx.settings(), cx.world().clone());
    let (garrisons, scale) = (&settings.garrisons, settings.garrison_scale(&world, faction, 0));
    let foes = world.seats().filter(|seat| world.are_hostile(faction, seat.key()));
    let routes: Vec<_> =
        foes.filter_map(|seat| seat.home()).map(|it| world.routes_to(it)).collect();
    let home = world.faction(faction).and_then(|own| own.home());
    if home.is_none_or(|home| world.planet(home).is_none_or(|it| it.owner() != Some(faction))) {
        return Err(Refusal::invalid("a dominion needs a home planet of its own, for its throne"));
    }
    let owned = world.planets().filter(|planet| planet.owner() == Some(faction));
    for planet in owned {
        let (key, is_home) = (planet.key(), Some(planet.key()) == home);
        let hops = routes.iter().filter_map(|routes| routes.hops(key)).min().unwrap_or(1);
        let quota = garrisons.per_hop.saturating_mul(hops.saturating_sub(1));
        let quota = quota.saturating_add(garrisons.frontier).saturating_add(if is_home {
            garrisons.throne
        } else {
            0
        });
        data.quotas.insert(key, quota);

        let strength = percent_of(percent_of(quota.into(), scale), garrisons.start);
        let force = Force::new(strength, 0, Vec2::ZERO, SPREAD);
        let mut blocks = settings.guards.mixed(world.rules(), cx.rng(), force);
        if planet.station().is_none() {
            let station = if is_home { &settings.throne } else { &settings.station };
            blocks.insert(0, Block::new(station, 1, Vec2::ZERO));
        }
        cx.spawn(key, &blocks.into_iter().map(Block::asleep).collect::<Vec<_>>())?;
    }
    Ok(())
}

/// Tops up each garrison that is at peace. Planets take turns, so the commands are spread out.
pub(super) fn reinforce(cx: &mut Stage<'_, Dominion>, settings: &Settings, data: &DominionData) {
    let (world, faction, garrisons) = (cx.world(), cx.faction(), &settings.garrisons);
    let second = cx.tick() / u64::from(TICKS_PER_SECOND);
    let scale = settings.garrison_scale(world, faction, data.alert);
    for (&key, &quota) in &data.quotas {
        let its_turn = (second + u64::from(key.number())).is_multiple_of(garrisons.seconds.into());
        let Some(planet) =
            world.planet(key).filter(|it| its_turn && it.armed_threat_to(faction) == 0)
        else {
            continue;
        };
        let full = percent_of(quota.into(), scale);
        let lacking = full.saturating_sub(
            planet.strength_of(faction).saturating_sub(squad::strength(&planet.station())),
        );
        let strength = lacking.min(percent_of(full, garrisons.reinforcement));
        let force = Force::new(strength, data.alert, Vec2::ZERO, SPREAD);
        if let Some(block) = settings.guards.single(world.rules(), cx.rng(), force) {
            cx.request(Command::Spawn { faction, planet: key, blocks: vec![block.asleep()] });
        }
    }
}

/// Gives an order to each ship that is awake and has none.
pub(super) fn command(cx: &mut Stage<'_, Dominion>) {
    let (world, faction) = (cx.world(), cx.faction());
    for planet in world.planets().filter(|it| it.strength_of(faction) > 0 && !it.is_dormant()) {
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
            waves::next_orders(world, faction, planet.key())
        };
        cx.order(mobile, orders);
    }
}
