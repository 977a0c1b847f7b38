//! Triggering abilities.

use std::collections::BTreeMap;

use phalanx_engine::Refusal;
use phalanx_engine::math::{Fx, Vec2};

use crate::limits::check_point;
use crate::world::{Event, PendingHook, marks};
use crate::{FactionKey, Selection, ShipKey, ShipView, TICKS_PER_SECOND, World};

/// Charges the metal, starts the cooldowns, and queues the trigger hooks for the next tick. `lock`
/// finds the enemy that a ship locks on to, given its ability's lock distance.
pub(super) fn trigger(
    world: &mut World,
    tick: u64,
    faction: FactionKey,
    ships: &Selection,
    name: &str,
    aim: Vec2,
    lock: impl Fn(ShipView<'_>, Fx) -> Option<ShipKey>,
) -> Result<(), Refusal> {
    check_point(aim)?;
    let groups = ships.groups(world, faction)?;
    let (mut uses, mut price, mut locks) = (Vec::new(), 0, BTreeMap::new());
    let mut problem = Refusal::not_found(format!("none of those ships has the ability {name:?}"));
    for ship in groups.iter().flat_map(|group| group.ships(world)) {
        let ability = ship.ship_type().ability(name).filter(|_| ship.is_finished());
        let Some((behaviour_spec, ability)) = ability else { continue };
        let wait = ship.ready_at(name).unwrap_or(0).saturating_sub(tick);
        if wait > 0 {
            let seconds = wait.div_ceil(TICKS_PER_SECOND.into());
            problem = Refusal::unavailable(format!("{name} is ready in {seconds} s"));
        } else if let Some(range) = ability.range.filter(|&it| !ship.position().is_within(it, aim))
        {
            problem = Refusal::unavailable(format!("that is past the range of {range} for {name}"));
        } else {
            let struck = ability.lock.and_then(|slack| {
                *locks.entry((ship.planet().key(), slack)).or_insert_with(|| lock(ship, slack))
            });
            let due = PendingHook::new(ship.key(), Event::Trigger { behaviour_spec, aim, struck });
            uses.push((
                ship.planet().key(),
                ship.row,
                tick + u64::from(ability.cooldown_ticks),
                due,
            ));
            price += u64::from(ability.metal);
        }
    }
    if uses.is_empty() {
        return Err(problem);
    }
    let treasury = &mut world.faction_at(faction).treasury;
    treasury.require_metal(price)?;
    treasury.metal -= price as u32;
    let mark = marks::ready(name);
    for (planet, row, ready, due) in uses {
        let planet = world.planet_at(planet);
        planet.ships.set_extra(&mark, row, marks::of_tick(ready));
        planet.pending_hooks.push(due);
    }
    Ok(())
}
