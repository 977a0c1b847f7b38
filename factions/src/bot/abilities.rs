//! The bot's use of its flagships' abilities.

use phalanx_sim::{Action, Behaviour, Order, Selection, ShipView};

use super::Cycle;
use crate::behaviours::Jump;

/// A flagship in combat uses all of its abilities on its target, except that it jumps only to
/// escape.
pub(super) fn fire(cycle: &mut Cycle<'_>) {
    let fleets = cycle.world.fleets().filter(|fleet| fleet.faction() == cycle.me.key());
    for flagship in fleets.filter_map(|fleet| fleet.flagship()) {
        let Some(target) = flagship.target().and_then(|key| flagship.planet().ship(key)) else {
            continue;
        };
        for behaviour_spec in &flagship.ship_type().behaviour_specs {
            let Some(ability) = &behaviour_spec.ability else { continue };
            let aim = if behaviour_spec.behaviour == Jump::NAME {
                escape(cycle, flagship)
            } else {
                Some(target.position())
            };
            let Some(aim) = aim else { continue };
            // It aims a little short, since it will have moved by the time the command runs.
            let way = aim - flagship.position();
            let aim = flagship.position()
                + ability.range.map_or(way, |range| way.at_most(range - range / 8));
            if flagship.ready_at(&ability.name) <= Some(cycle.tick)
                && ability.metal * 2 <= cycle.me.treasury().metal
            {
                let ships = Selection::Ships(
                    flagship.planet().key(),
                    [flagship.key()].into_iter().collect(),
                );
                cycle.actions.push(match ability.lock {
                    Some(_) => Action::strike(ships, &ability.name, aim, cycle.step),
                    None => Action::Trigger { ships, ability: ability.name.clone(), aim },
                });
            }
        }
    }
}

/// The wormhole that a flagship is leaving by.
fn escape(cycle: &Cycle<'_>, flagship: ShipView<'_>) -> Option<phalanx_engine::math::Vec2> {
    let Some(Order::TravelSafely(to)) = flagship.order() else { return None };
    let routes = cycle.world.safest_routes_to(to, cycle.faction());
    routes.next_gate(flagship.planet().key()).map(|gate| gate.at)
}
