//! Changing the orders that ships already have.

use std::collections::BTreeMap;

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};

use super::queue;
use crate::limits::{MAX_QUEUED_ORDERS, check_count};
use crate::world::{Group, marks};
use crate::{Order, ShipView, World};

/// A change to the [orders](ShipView::orders) that ships have. The present order is number 0.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueueEdit {
    /// Puts orders before the one with this number, or at the end if there are fewer.
    Insert(u8, Vec<Order>),
    /// Takes out the order with this number.
    Remove(u8),
}

impl QueueEdit {
    /// Changes a list of orders. Returns false if it has no such order to remove.
    pub fn apply(&self, orders: &mut Vec<Order>) -> bool {
        match *self {
            Self::Insert(at, ref new) => {
                let at = orders.len().min(at.into());
                orders.splice(at..at, new.iter().copied());
            }
            Self::Remove(at) if usize::from(at) < orders.len() => _ = orders.remove(at.into()),
            Self::Remove(_) => return false,
        }
        let repeats = orders.contains(&Order::Repeat);
        orders.retain(|&order| order != Order::Repeat);
        orders.extend((repeats && !orders.is_empty()).then_some(Order::Repeat));
        true
    }
}

/// Ships that have the same orders.
#[derive(Default)]
struct Party {
    groups: Vec<Group>,
    orders: Vec<Order>,
    /// The ships' own goals, if the present order is not one of a plan.
    goals: Vec<Vec2>,
    /// Whether the present order is not one of a plan.
    has_own_order: bool,
}

/// Edits each ship's orders. Ships that had the same orders go on as one formation.
pub(super) fn edit(world: &mut World, groups: &[Group], edit: &QueueEdit) -> Result<(), Refusal> {
    let (&QueueEdit::Insert(at, _) | &QueueEdit::Remove(at)) = edit;
    let (inserts, mut edited) = (matches!(edit, QueueEdit::Insert(..)), Vec::new());
    for Party { groups, mut orders, goals, has_own_order } in parties(world, groups) {
        if let (Some(Order::Move(to) | Order::AttackMove(to)), Some(centre)) =
            (orders.first_mut(), Vec2::mean(goals))
        {
            *to = centre;
        }
        if !edit.apply(&mut orders) || (inserts && orders.is_empty()) {
            continue;
        }
        if inserts {
            complete_patrol(&mut orders, || queue::start_of(world, &groups[0], false));
        }
        check_count("orders in a queue", orders.len() as u64, MAX_QUEUED_ORDERS)?;
        // Ships may have been sent to different points, which one plan cannot hold.
        let keeps_own_order = has_own_order && at > 0 && orders.last() != Some(&Order::Repeat);
        edited.push((groups, orders, keeps_own_order));
    }
    if edited.is_empty() {
        return Err(Refusal::not_found("none of those ships has such an order"));
    }
    for (groups, mut orders, keeps_own_order) in edited {
        if keeps_own_order {
            queue::replace_queue(world, &groups, orders.split_off(1));
        } else {
            orders.extend(orders.is_empty().then_some(Order::Stop));
            queue::restart(world, &groups, orders);
        }
    }
    Ok(())
}

/// Gives a final patrol that has only one point a second: where the order before it ends, or else
/// where the ships are.
fn complete_patrol(orders: &mut Vec<Order>, position: impl FnOnce() -> Vec2) {
    let start = match orders[..] {
        [.., Order::Patrol(_), Order::Patrol(_)] => return,
        [.., before, Order::Patrol(_)] => before.point().unwrap_or(Vec2::ZERO),
        [Order::Patrol(_)] => position(),
        _ => return,
    };
    orders.insert(orders.len() - 1, Order::Patrol(start));
}

fn parties(world: &World, groups: &[Group]) -> Vec<Party> {
    let mut parties = BTreeMap::<_, Party>::new();
    for ship in groups.iter().flat_map(|group| group.ships(world)) {
        let (plan, planet) = (ship.mark(marks::PLAN), ship.planet().key());
        let leg = ship.planned_leg().filter(|_| plan != 0);
        let own = ship.order().filter(|_| leg.is_none());
        let party = parties.entry((plan, leg, own.map(|order| identity(ship, order)))).or_default();
        if party.groups.is_empty() {
            (party.orders, party.has_own_order) = (ship.orders(), own.is_some());
        }
        party.goals.extend(own.and_then(Order::point));
        match party.groups.last_mut().filter(|group| group.planet == planet) {
            Some(group) => group.rows.push(ship.row as u32),
            None => party.groups.push(Group { planet, rows: vec![ship.row as u32] }),
        }
    }
    parties.into_values().collect()
}

/// What is the same in the plain orders of ships that were ordered together. Their points differ,
/// since each has its own place in the formation.
fn identity(ship: ShipView<'_>, order: Order) -> (u8, u32) {
    let subject = match order {
        Order::Attack(ship) => ship.number(),
        Order::Travel(planet) | Order::TravelSafely(planet) => planet.number(),
        Order::Move(_) | Order::AttackMove(_) => ship.planet().key().number(),
        _ => 0,
    };
    (ship.table.order_kind[ship.row] as u8, subject)
}
