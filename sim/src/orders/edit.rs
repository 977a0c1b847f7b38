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
}

/// Edits each ship's orders. Ships that had the same orders go on as one formation.
pub(super) fn edit(world: &mut World, groups: &[Group], edit: &QueueEdit) -> Result<(), Refusal> {
    let mut edited = Vec::new();
    for Party { groups, mut orders, goals } in parties(world, groups) {
        if let (Some(Order::Move(to) | Order::AttackMove(to)), Some(centre)) =
            (orders.first_mut(), Vec2::mean(goals))
        {
            *to = centre;
        }
        if edit.apply(&mut orders) && !(orders.is_empty() && matches!(edit, QueueEdit::Insert(..)))
        {
            check_count("orders in a queue", orders.len() as u64, MAX_QUEUED_ORDERS)?;
            edited.push((groups, if orders.is_empty() { vec![Order::Stop] } else { orders }));
        }
    }
    if edited.is_empty() {
        return Err(Refusal::not_found("none of those ships has such an order"));
    }
    edited.into_iter().for_each(|(groups, orders)| queue::restart(world, &groups, orders));
    Ok(())
}

fn parties(world: &World, groups: &[Group]) -> Vec<Party> {
    let mut parties = BTreeMap::<_, Party>::new();
    for ship in groups.iter().flat_map(|group| group.ships(world)) {
        let (plan, planet) = (ship.mark(marks::PLAN), ship.planet().key());
        let leg = ship.planned_leg().filter(|_| plan != 0);
        let own = ship.order().filter(|_| leg.is_none());
        let party = parties.entry((plan, leg, own.map(|order| identity(ship, order)))).or_default();
        if party.groups.is_empty() {
            party.orders = ship.orders();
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
