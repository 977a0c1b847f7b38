//! Orders to ships: checking them, queueing them, and beginning each in its turn.

mod begin;
mod queue;
mod selection;
pub(crate) mod steering;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use begin::OrderStarter;
use phalanx_engine::Refusal;
pub(crate) use queue::follow_plans;
pub use selection::Selection;

use crate::limits::{MAX_QUEUED_ORDERS, check_count};
use crate::world::{Group, RouteSearch};
use crate::{FactionKey, Order, PlanetKey, ShipKey, World};

/// Gives ships `orders`, in place of those that they have or, with `queue`, after them.
pub(crate) fn give(
    world: &mut World,
    faction: FactionKey,
    selection: &Selection,
    orders: &[Order],
    queue: bool,
) -> Result<(), Refusal> {
    let mut groups = selection.groups(world, faction)?;
    check_count("orders in a queue", orders.len() as u64, MAX_QUEUED_ORDERS)?;
    if orders.is_empty() {
        return Err(Refusal::invalid("the list of orders is empty"));
    }
    if orders.iter().any(|order| order.moves()) {
        groups.iter_mut().for_each(|group| group.keep_mobile(world));
        groups.retain(|group| !group.rows.is_empty());
        if groups.is_empty() {
            return Err(Refusal::unavailable("none of those ships can move"));
        }
    }
    if let (&Order::Attack(attack_target), false) = (&orders[0], queue) {
        keep_those_with(world, faction, &mut groups, attack_target)?;
    }
    orders.iter().try_for_each(|&order| check(world, faction, &groups, order))?;
    if let ([Order::Travel(to) | Order::TravelSafely(to)], [only], false) =
        (orders, &*groups, queue)
        && only.planet == *to
    {
        return Err(Refusal::unavailable("those ships are already there"));
    }
    queue::assign(world, &groups, orders, queue)
}

/// Drops the groups that are not at the attack target's planet, or all of them if it is hidden.
fn keep_those_with(
    world: &World,
    faction: FactionKey,
    groups: &mut Vec<Group>,
    attack_target: ShipKey,
) -> Result<(), Refusal> {
    let name = &world.planets[groups[0].planet].name;
    let target = |group: &Group| world.planet(group.planet)?.ship(attack_target);
    groups.retain(|group| target(group).is_some_and(|it| !it.is_hidden_from(faction)));
    if groups.is_empty() {
        return Err(Refusal::not_found(format!("{attack_target} is not at {name}")));
    }
    Ok(())
}

/// Refuses an order that the groups cannot carry out, as far as can be told now.
fn check(
    world: &World,
    faction: FactionKey,
    groups: &[Group],
    order: Order,
) -> Result<(), Refusal> {
    match order {
        // An attack target that is not here may be at a planet that an earlier order leads to.
        Order::Attack(attack_target) => {
            let found = groups.iter().find_map(|it| world.planet(it.planet)?.ship(attack_target));
            match found.filter(|ship| !ship.is_hidden_from(faction)) {
                Some(ship) if !world.are_hostile(faction, ship.faction()) => {
                    Err(Refusal::unavailable(format!("{attack_target} is not hostile")))
                }
                _ => Ok(()),
            }
        }
        Order::Travel(to) | Order::TravelSafely(to) => {
            check_routes(world, groups.iter().map(|group| group.planet), to)
        }
        Order::Rally => {
            let mut starts = BTreeMap::<PlanetKey, BTreeSet<PlanetKey>>::new();
            for ship in groups.iter().flat_map(|group| group.ships(world)) {
                if let Some(fleet) = ship.fleet().and_then(|key| world.fleet(key)) {
                    let to = fleet.meeting_place().planet;
                    starts.entry(to).or_default().insert(ship.planet().key());
                }
            }
            if starts.is_empty() {
                return Err(Refusal::unavailable("none of those ships is in a fleet"));
            }
            starts.into_iter().try_for_each(|(to, starts)| check_routes(world, starts, to))
        }
        _ => order.check_points(),
    }
}

fn check_routes(
    world: &World,
    starts: impl IntoIterator<Item = PlanetKey>,
    to: PlanetKey,
) -> Result<(), Refusal> {
    let (name, mut search) = (&world.planet_state(to)?.name, RouteSearch::new(world, to));
    let is_cut_off =
        |&from: &PlanetKey| search.reach(world, Some(from), |_| 0).hops(from).is_none();
    let Some(from) = starts.into_iter().find(is_cut_off) else { return Ok(()) };
    Err(Refusal::unavailable(format!(
        "there is no route from {} to {name}",
        world.planets[from].name
    )))
}
