//! Queued orders. Ships that were ordered together share one plan, and each keeps its own place
//! in it, so a queue costs the same for five ships as for fifty thousand.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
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

    /// Whether any plan has an order that is `wanted`.
    pub(crate) fn has_order(&self, wanted: impl Fn(&Order) -> bool) -> bool {
        self.by_id.values().any(|plan| plan.orders.iter().any(&wanted))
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

/// How far one ship has come through its plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Progress {
    /// The index of the order that is to begin next, or of the standing order that is under way.
    pub(crate) leg: usize,
    /// Whether the order at `leg` is a [standing](Order::is_standing) one that is under way.
    pub(crate) is_following: bool,
    /// Whether the ship is in place for that order, and waits for others.
    pub(crate) is_waiting: bool,
    /// Whether the ship is on its way to another planet for that order.
    pub(crate) is_travelling: bool,
}

impl Progress {
    const FOLLOWING: i32 = 1 << 8;
    const WAITING: i32 = 1 << 9;
    const TRAVELLING: i32 = 1 << 10;

    /// The progress of a ship whose next order has this index.
    pub(crate) fn before(leg: usize) -> Self {
        Self { leg, ..Self::default() }
    }

    pub(crate) fn of_mark(mark: i32) -> Self {
        Self {
            leg: usize::from(mark as u8),
            is_following: mark & Self::FOLLOWING != 0,
            is_waiting: mark & Self::WAITING != 0,
            is_travelling: mark & Self::TRAVELLING != 0,
        }
    }

    pub(crate) fn mark(self) -> i32 {
        self.leg as i32
            + Self::FOLLOWING * i32::from(self.is_following)
            + Self::WAITING * i32::from(self.is_waiting)
            + Self::TRAVELLING * i32::from(self.is_travelling)
    }
}

impl Plan {
    /// The orders from `leg` on, including the whole of a loop that is under way.
    pub(crate) fn rest(&self, leg: usize) -> &[Order] {
        &self.orders[leg.min(self.round().start)..]
    }

    /// The indices of the orders that repeat: all of them before a final [`Order::Repeat`], or else
    /// the final patrol points. It is empty, and at the plan's end, if none repeats.
    fn round(&self) -> Range<usize> {
        let count = self.orders.len();
        match self.orders.iter().rposition(|it| !matches!(it, Order::Patrol(_))) {
            Some(last) if self.orders[last] == Order::Repeat => 0..last,
            last => last.map_or(0, |last| last + 1)..count,
        }
    }

    /// The index of the order to begin when the ships have come to `leg`.
    pub(crate) fn next(&self, leg: usize) -> Option<usize> {
        let round = self.round();
        [leg, round.start].into_iter().find(|&place| place < round.end)
    }

    /// The orders in the sequence in which they come, from `leg` on. A loop is listed once.
    pub(crate) fn upcoming(&self, leg: usize) -> Vec<Order> {
        let (Some(first), round) = (self.next(leg), self.round()) else { return Vec::new() };
        let wrapped = &self.orders[round.start.min(first)..first];
        [&self.orders[first..round.end], wrapped, &self.orders[round.end..]].concat()
    }

    /// Makes a plan of what is left of `old` followed by `orders`. Also returns the ships' progress
    /// through the new plan.
    pub(crate) fn draft(
        old: Option<&Arc<Self>>,
        progress: Progress,
        orders: &[Order],
        formation: Formation,
        from: Vec2,
    ) -> Result<(Self, Progress), Refusal> {
        let kept = old.map_or(&[][..], |old| old.rest(progress.leg));
        let mut plan = Self { orders: kept.to_vec(), formation };
        let repeat = plan.orders.pop_if(|last| *last == Order::Repeat);
        plan.extend(orders, from);
        plan.orders.extend(repeat);
        let progress = match old {
            Some(old) => {
                let dropped = old.orders.len() - kept.len();
                Progress { leg: progress.leg.saturating_sub(dropped), ..progress }
            }
            // Ships that start with a patrol will already be at its first point.
            None => Progress::before(matches!(orders[0], Order::Patrol(_)).into()),
        };
        plan.check_length().map(|()| (plan, progress))
    }

    /// Appends orders. A patrol loop starts at the point of the order before it, or at the planet's
    /// centre if that order has no point. With no order before it, the loop starts at `from`.
    fn extend(&mut self, orders: &[Order], from: Vec2) {
        for &order in orders {
            let last = self.orders.last().copied();
            if matches!(order, Order::Patrol(_)) && !matches!(last, Some(Order::Patrol(_))) {
                let start = last.map_or(from, |last| last.point().unwrap_or(Vec2::ZERO));
                self.orders.push(Order::Patrol(start));
            }
            self.orders.push(order);
        }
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
