//! Orders to ships: checking them, queueing them, and beginning each in its turn.

mod begin;
mod edit;
mod follow;
mod queue;
mod selection;
mod standing;
pub(crate) mod steering;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use begin::OrderStarter;
pub use edit::QueueEdit;
pub(crate) use follow::follow_plans;
use phalanx_engine::Refusal;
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
    let mut groups = able_groups(world, faction, selection, orders)?;
    if queue && orders.contains(&Order::Repeat) {
        // The loop must include the order that is under way.
        return edit_queue(world, faction, selection, &QueueEdit::Insert(u8::MAX, orders.to_vec()));
    } else if orders[0] == Order::Repeat {
        return Err(Refusal::invalid("there are no orders to repeat"));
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

/// Changes the orders that ships have.
pub(crate) fn edit_queue(
    world: &mut World,
    faction: FactionKey,
    selection: &Selection,
    edit: &QueueEdit,
) -> Result<(), Refusal> {
    let QueueEdit::Insert(_, orders) = edit else {
        return edit::edit(world, &selection.groups(world, faction)?, edit);
    };
    let groups = able_groups(world, faction, selection, orders)?;
    orders.iter().try_for_each(|&order| check(world, faction, &groups, order))?;
    edit::edit(world, &groups, edit)
}

/// The selected ships that can carry out `orders`. It refuses a list that no ship could.
fn able_groups(
    world: &World,
    faction: FactionKey,
    selection: &Selection,
    orders: &[Order],
) -> Result<Vec<Group>, Refusal> {
    let mut groups = selection.groups(world, faction)?;
    check_count("orders in a queue", orders.len() as u64, MAX_QUEUED_ORDERS)?;
    match orders.split_last() {
        None => return Err(Refusal::invalid("the list of orders is empty")),
        Some((_, earlier)) if earlier.contains(&Order::Repeat) => {
            return Err(Refusal::invalid("an order to repeat must be the last"));
        }
        Some(_) => {}
    }
    if orders.iter().any(|order| order.moves()) {
        groups.iter_mut().for_each(|group| group.keep_mobile(world));
        groups.retain(|group| !group.rows.is_empty());
        if groups.is_empty() {
            return Err(Refusal::unavailable("none of those ships can move"));
        }
    }
    Ok(groups)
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
        // The refusals are the same for an enemy and for no ship, so that they reveal nothing.
        Order::Guard(ward) => match world.ship(ward) {
            Some(ward) if world.are_allied(faction, ward.faction()) => Ok(()),
            _ => Err(Refusal::not_found(format!("{ward} is neither yours nor an ally's"))),
        },
        Order::Board(transport) => {
            let mut ships = groups.iter().flat_map(|group| group.ships(world));
            match world.ship(transport).filter(|it| it.faction() == faction) {
                Some(it)
                    if it.ship_type().cargo > 0
                        && ships.any(|it| it.ship_type().can_be_carried()) =>
                {
                    Ok(())
                }
                Some(it) if it.ship_type().cargo > 0 => {
                    Err(Refusal::unavailable("none of those ships can be carried"))
                }
                _ => Err(Refusal::not_found(format!("{transport} is not a transport of yours"))),
            }
        }
        Order::Travel(to) | Order::TravelSafely(to) | Order::Gather(to) => {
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
