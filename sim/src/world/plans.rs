//! Queued orders. Ships that were ordered together share one plan, and each keeps its own place
//! in it, so a queue costs the same for five ships as for fifty thousand.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};

use super::{Formation, marks};
use crate::limits::{MAX_QUEUED_ORDERS, check_count};
use crate::{Order, PlanetKey, World};

#[derive(State, Clone, Default)]
pub(crate) struct Plans {
    by_id: BTreeMap<i32, Arc<Plan>>,
}

#[derive(State, Clone)]
pub(crate) struct Plan {
    pub(crate) orders: Vec<Order>,
    pub(crate) formation: Formation,
}

impl Plans {
    pub(crate) fn get(&self, id: i32) -> Option<&Arc<Plan>> {
        self.by_id.get(&id)
    }

    pub(crate) fn only(&self, ids: &BTreeSet<i32>) -> Self {
        Self { by_id: ids.iter().filter_map(|&id| Some((id, self.get(id)?.clone()))).collect() }
    }

    pub(crate) fn len(&self) -> usize {
        self.by_id.len()
    }

    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        for (&id, plan) in &self.by_id {
            if !(1..1 << 30).contains(&id) || !plan.formation.is_sound() {
                return Err(Refusal::invalid("a queue of orders has an invalid id or formation"));
            }
            plan.check_length()?;
            plan.orders.iter().try_for_each(|order| order.check_points())?;
        }
        Ok(())
    }

    /// Ids are reused, since only the ships that follow a plan refer to it.
    pub(crate) fn add(&mut self, plan: Plan) -> i32 {
        let last = self.by_id.last_key_value().map_or(0, |(&id, _)| id);
        let id =
            if last < 1 << 20 { Some(last + 1) } else { (1..).find(|id| self.get(*id).is_none()) };
        let id = id.expect("there are fewer plans than ids");
        self.by_id.insert(id, Arc::new(plan));
        id
    }
}

impl Plan {
    /// The orders that remain after the first `begun` have started, including the whole loop of a
    /// patrol that is under way.
    pub(crate) fn rest(&self, begun: i32) -> &[Order] {
        &self.orders[(begun.max(0) as usize).min(self.round_start())..]
    }

    /// The index at which the plan's final patrol loop starts, or the plan's length if it has none.
    fn round_start(&self) -> usize {
        self.orders.iter().rposition(|it| !matches!(it, Order::Patrol(_))).map_or(0, |at| at + 1)
    }

    /// The index of the next order, after the first `begun` have started.
    pub(crate) fn next(&self, begun: i32) -> Option<usize> {
        let places = [begun.max(0) as usize, self.round_start()];
        places.into_iter().find(|&place| place < self.orders.len())
    }

    /// Makes a plan of what is left of `old` followed by `orders`. Also returns how many of the new
    /// plan's orders have started.
    pub(crate) fn draft(
        old: Option<&Arc<Self>>,
        begun: i32,
        orders: &[Order],
        formation: Formation,
        from: Vec2,
    ) -> Result<(Self, i32), Refusal> {
        let kept = old.map_or(&[][..], |old| old.rest(begun));
        let mut plan = Self { orders: kept.to_vec(), formation };
        plan.extend(orders, from)?;
        let begun = match old {
            Some(old) => begun.saturating_sub((old.orders.len() - kept.len()) as i32),
            // Ships that start with a patrol will already be at its first point.
            None => matches!(orders[0], Order::Patrol(_)).into(),
        };
        Ok((plan, begun))
    }

    /// Appends orders. A patrol loop starts at the point of the order before it, or at the planet's
    /// centre if that order has no point. With no order before it, the loop starts at `from`.
    fn extend(&mut self, orders: &[Order], from: Vec2) -> Result<(), Refusal> {
        for &order in orders {
            let last = self.orders.last().copied();
            if matches!(order, Order::Patrol(_)) && !matches!(last, Some(Order::Patrol(_))) {
                let start = last.map_or(from, |last| last.point().unwrap_or(Vec2::ZERO));
                self.orders.push(Order::Patrol(start));
            }
            self.orders.push(order);
        }
        self.check_length()
    }

    fn check_length(&self) -> Result<(), Refusal> {
        check_count("orders in a queue", self.orders.len() as u64, MAX_QUEUED_ORDERS)
    }
}

impl World {
    /// Drops the plans that no ship follows.
    pub(crate) fn tidy_plans(&mut self) {
        let columns = self.planets.iter().map(|(_, it)| it.ships.extra_column(marks::PLAN));
        let runs = columns.flat_map(|ids| ids.chunk_by(|a, b| a == b));
        let followed: BTreeSet<i32> = runs.map(|run| run[0]).collect();
        self.plans.by_id.retain(|id, _| followed.contains(id));
    }

    /// Empties some ships' queues.
    pub(crate) fn drop_plans(&mut self, planet: PlanetKey, rows: &[u32]) {
        let ships = &mut self.planet_at(planet).ships;
        if ships.extra_column(marks::PLAN).is_empty() {
            return;
        }
        for mark in [marks::PLAN, marks::LEG, marks::PLACE] {
            rows.iter().for_each(|&row| ships.set_extra(mark, row as usize, 0));
        }
        self.change_variant(planet, rows, |variant| variant.pace = None);
    }
}
