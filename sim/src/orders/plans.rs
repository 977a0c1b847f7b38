//! Queued orders. Ships that were ordered together share one plan, and each keeps its own place
//! in it, so a queue costs the same for five ships as for fifty thousand.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};

use super::begin::{Begun, Dispatch};
use super::{Formation, Group};
use crate::limits::{MAX_QUEUED_ORDERS, check_count, check_point};
use crate::world::{Duty, marks};
use crate::{Order, PlanetKey, World};

#[derive(State, Clone, Default)]
pub(crate) struct Plans {
    by_id: BTreeMap<i32, Arc<Plan>>,
}

#[derive(State, Clone)]
pub(crate) struct Plan {
    orders: Vec<Order>,
    formation: Formation,
}

impl Plans {
    pub(crate) fn get(&self, id: i32) -> Option<&Arc<Plan>> {
        self.by_id.get(&id)
    }

    pub(crate) fn validate(&self) -> Result<(), Refusal> {
        for (&id, plan) in &self.by_id {
            if !(1..1 << 30).contains(&id) || !plan.formation.is_sound() {
                return Err(Refusal::new("a queue of orders is impossible"));
            }
            for order in &plan.orders {
                match *order {
                    Order::Line(a, b) => check_point(a).and(check_point(b))?,
                    order => order.point().map_or(Ok(()), check_point)?,
                }
            }
        }
        Ok(())
    }

    /// Ids are reused, since only the ships that follow a plan refer to it.
    fn add(&mut self, plan: Plan) -> i32 {
        let last = self.by_id.last_key_value().map_or(0, |(&id, _)| id);
        let id =
            if last < 1 << 20 { Some(last + 1) } else { (1..).find(|id| self.get(*id).is_none()) };
        let id = id.expect("there are fewer plans than ids");
        self.by_id.insert(id, Arc::new(plan));
        id
    }
}

impl Plan {
    /// The orders still to begin once `begun` have, and all of a patrol that is under way.
    pub(crate) fn rest(&self, begun: i32) -> &[Order] {
        &self.orders[(begun.max(0) as usize).min(self.round_start())..]
    }

    /// Where the patrol that ends it starts, or else its end.
    fn round_start(&self) -> usize {
        self.orders.iter().rposition(|it| !matches!(it, Order::Patrol(_))).map_or(0, |at| at + 1)
    }

    /// The place of the order that comes once `begun` have.
    fn next(&self, begun: i32) -> Option<usize> {
        let places = [begun.max(0) as usize, self.round_start()];
        places.into_iter().find(|&place| place < self.orders.len())
    }

    /// A plan of `orders` after what is left of `old`, and how many of its orders have begun.
    fn draft(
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

    /// Adds orders. A patrol's round starts at the point of the order before it, or the planet's
    /// centre if that has none. With no order before it, it starts at `from`.
    fn extend(&mut self, orders: &[Order], from: Vec2) -> Result<(), Refusal> {
        for &order in orders {
            let last = self.orders.last().copied();
            if matches!(order, Order::Patrol(_)) && !matches!(last, Some(Order::Patrol(_))) {
                let start = last.map_or(from, |last| last.point().unwrap_or(Vec2::ZERO));
                self.orders.push(Order::Patrol(start));
            }
            self.orders.push(order);
        }
        check_count("orders in a queue", self.orders.len() as u64, MAX_QUEUED_ORDERS + 1)
    }
}

/// Gives the groups, as one formation, orders that have passed their checks.
pub(super) fn assign(
    world: &mut World,
    groups: &[Group],
    orders: &[Order],
    queue: bool,
) -> Result<(), Refusal> {
    let Some(formation) = Formation::of(world, groups) else { return Ok(()) };
    let shape = orders.iter().copied().find(|order| order.point().is_some());
    let mut places = 0..;
    let mut ranked = |group: &Group| -> Vec<(u32, u32)> {
        formation
            .rank(&world.planets[group.planet].ships, &group.rows, shape)
            .into_iter()
            .zip(&mut places)
            .collect()
    };
    let members: Vec<_> = groups.iter().map(|group| (group.planet, ranked(group))).collect();
    if let (&[order], false) = (orders, queue)
        && !matches!(order, Order::March(_) | Order::Patrol(_) | Order::Rally)
    {
        let mut dispatch = Dispatch::default();
        for (group, (planet, members)) in groups.iter().zip(members) {
            world.drop_plans(planet, &group.rows);
            for (row, place) in members {
                dispatch.begin(world, planet, row, order, formation, place);
            }
        }
        return Ok(());
    }

    // All new plans are drawn up first, since one may prove too long.
    let progress = |world: &World, planet, row: u32| {
        let mark = |name| world.planets[planet].ships.extra(name, row as usize);
        if queue { (mark(marks::PLAN), mark(marks::LEG)) } else { (0, 0) }
    };
    let from = start_of(world, &groups[0], queue);
    let mut drafts = BTreeMap::new();
    for (planet, members) in &members {
        for (id, begun) in members.iter().map(|&(row, _)| progress(world, *planet, row)) {
            if let Entry::Vacant(draft) = drafts.entry((id, begun)) {
                draft.insert(Plan::draft(world.plans.get(id), begun, orders, formation, from)?);
            }
        }
    }
    let drafts: BTreeMap<_, _> = drafts
        .into_iter()
        .map(|(old, (plan, begun))| (old, (world.plans.add(plan), begun)))
        .collect();
    let mut dispatch = Dispatch::default();
    for (planet, members) in members {
        for (row, place) in members {
            let (id, begun) = drafts[&progress(world, planet, row)];
            let ships = &mut world.planet_at(planet).ships;
            for (mark, value) in
                [(marks::PLAN, id), (marks::LEG, begun), (marks::PLACE, place as i32)]
            {
                ships.set_extra(mark, row as usize, value);
            }
            if !queue || ships.duty[row as usize] <= Duty::Idle {
                go_on(world, &mut dispatch, planet, row);
            }
        }
    }
    Ok(())
}

/// Where a group is, or with `queue` where its present orders take it.
fn start_of(world: &World, group: &Group, queue: bool) -> Vec2 {
    let ships = &world.planets[group.planet].ships;
    let points = group.rows.iter().map(|&row| match ships.duty[row as usize] {
        Duty::Move | Duty::AttackMove if queue => ships.goal(row as usize),
        _ => ships.position(row as usize),
    });
    Vec2::mean(points).unwrap_or_default()
}

/// Begins the next order of each ship that has finished its last.
pub(crate) fn follow_plans(world: &mut World) {
    if world.plans.by_id.is_empty() {
        return;
    }
    let mut dispatch = Dispatch::default();
    for planet in world.planets_marked(marks::PLAN) {
        let ships = &world.planets[planet].ships;
        let planned = ships.rows_marked(marks::PLAN);
        let ready: Vec<u32> =
            planned.filter(|&row| ships.duty[row as usize] == Duty::Idle).collect();
        ready.into_iter().for_each(|row| go_on(world, &mut dispatch, planet, row));
    }
}

fn go_on(world: &mut World, dispatch: &mut Dispatch, planet: PlanetKey, row: u32) {
    let ships = &world.planets[planet].ships;
    let [id, begun, place] =
        [marks::PLAN, marks::LEG, marks::PLACE].map(|mark| ships.extra(mark, row as usize));
    let next = world.plans.get(id).and_then(|plan| Some((plan.clone(), plan.next(begun)?)));
    let Some((plan, leg)) = next else { return world.drop_plans(planet, &[row]) };
    let (order, formation) = (plan.orders[leg], plan.formation);
    let pace = matches!(order, Order::March(_)).then_some(formation.pace);
    world.refit(planet, &[row], |variant| variant.pace = pace);
    let begun = match dispatch.begin(world, planet, row, order, formation, place.unsigned_abs()) {
        Begun::Whole => leg + 1,
        Begun::Part => leg,
        Begun::Never => return world.drop_plans(planet, &[row]),
    };
    world.planet_at(planet).ships.set_extra(marks::LEG, row as usize, begun as i32);
}

impl World {
    /// Empties some ships' queues.
    pub(crate) fn drop_plans(&mut self, planet: PlanetKey, rows: &[u32]) {
        let ships = &mut self.planet_at(planet).ships;
        if ships.extra_column(marks::PLAN).is_empty() {
            return;
        }
        for mark in [marks::PLAN, marks::LEG, marks::PLACE] {
            rows.iter().for_each(|&row| ships.set_extra(mark, row as usize, 0));
        }
        self.refit(planet, rows, |variant| variant.pace = None);
    }

    /// Drops the plans that no ship follows.
    pub(crate) fn tidy_plans(&mut self) {
        let columns = self.planets.iter().map(|(_, it)| it.ships.extra_column(marks::PLAN));
        let runs = columns.flat_map(|ids| ids.chunk_by(|a, b| a == b));
        let followed: BTreeSet<i32> = runs.map(|run| run[0]).collect();
        self.plans.by_id.retain(|id, _| followed.contains(id));
    }
}
