//! Putting ships on [plans](Plan).

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;

use super::OrderStarter;
use super::follow::PlanRunner;
use crate::world::{Formation, Group, OrderKind, Plan, Progress, marks};
use crate::{Order, PlanetKey, World};

/// Unused plans are dropped once a game-second, and also whenever the count passes a multiple of
/// this, because commands still create plans while the game is paused.
const TIDY_EVERY: usize = 256;

/// One ship of a formation.
struct Member {
    planet: PlanetKey,
    row: u32,
    place: u32,
}

/// Gives the groups, as one formation, orders that have passed their checks.
pub(super) fn assign(
    world: &mut World,
    groups: &[Group],
    orders: &[Order],
    queue: bool,
) -> Result<(), Refusal> {
    let Some((formation, members)) = form_up(world, groups, orders) else { return Ok(()) };
    if let (&[order], false) = (orders, queue)
        && !order.needs_plan()
    {
        groups.iter().for_each(|group| world.drop_plans(group.planet, &group.rows));
        let mut starter = OrderStarter::default();
        for Member { planet, row, place } in members {
            starter.begin(world, (planet, row), (order, formation.goal(order, place)), false);
        }
        return Ok(());
    }

    // Ships that are at the same point of the same old plan share a new one. All new plans are
    // built before any is stored, because one may turn out to be too long.
    let (from, mut drafts) = (start_of(world, &groups[0], queue), BTreeMap::new());
    let old = Vec::from_iter(members.iter().map(|member| {
        let mark = |name| world.planets[member.planet].ships.extra(name, member.row as usize);
        if queue { (mark(marks::PLAN), mark(marks::LEG)) } else { (0, 0) }
    }));
    for &(id, leg) in &old {
        if let Entry::Vacant(draft) = drafts.entry((id, leg)) {
            let (plan, progress) = (world.plans.get(id), Progress::of_mark(leg));
            draft.insert(Plan::draft(plan, progress, orders, formation, from)?);
        }
    }
    let before = world.plans.len();
    let added = drafts.into_iter().map(|(old, (plan, at))| (old, (world.plans.add(plan), at)));
    let (added, mut runner) = (BTreeMap::from_iter(added), PlanRunner::default());
    for (member, old) in members.iter().zip(&old) {
        member.join(world, added[old]);
        let order_kind = world.planets[member.planet].ships.order_kind[member.row as usize];
        if !queue || order_kind <= OrderKind::Idle {
            runner.advance(world, member.planet, member.row);
        }
    }
    tidy(world, before);
    Ok(())
}

/// Starts the groups afresh on a plan of exactly these orders, which have passed their checks.
pub(super) fn restart(world: &mut World, groups: &[Group], orders: Vec<Order>) {
    let Some((formation, members)) = form_up(world, groups, &orders) else { return };
    let (before, mut runner) = (world.plans.len(), PlanRunner::default());
    let id = world.plans.add(Plan { orders, formation });
    for member in members {
        member.join(world, (id, Progress::default()));
        runner.advance(world, member.planet, member.row);
    }
    tidy(world, before);
}

/// Replaces the groups' queues with these orders, and lets each ship go on with its present order.
pub(super) fn replace_queue(world: &mut World, groups: &[Group], orders: Vec<Order>) {
    if orders.is_empty() {
        return groups.iter().for_each(|group| world.drop_plans(group.planet, &group.rows));
    }
    let Some((formation, members)) = form_up(world, groups, &orders) else { return };
    let before = world.plans.len();
    let id = world.plans.add(Plan { orders, formation });
    members.iter().for_each(|member| member.join(world, (id, Progress::default())));
    tidy(world, before);
}

/// Gives each ship a place in one formation. Returns `None` if there are no ships.
fn form_up(world: &World, groups: &[Group], orders: &[Order]) -> Option<(Formation, Vec<Member>)> {
    let formation = Formation::of(world, groups)?;
    let shape = orders.iter().copied().find(|order| order.point().is_some());
    let ranked = groups.iter().flat_map(|&Group { planet, ref rows }| {
        let rows = formation.rank(&world.planets[planet].ships, rows, shape);
        rows.into_iter().map(move |row| (planet, row))
    });
    let members = ranked.zip(0..).map(|((planet, row), place)| Member { planet, row, place });
    Some((formation, members.collect()))
}

impl Member {
    fn join(&self, world: &mut World, (id, progress): (i32, Progress)) {
        let (ships, row) = (&mut world.planet_at(self.planet).ships, self.row as usize);
        ships.set_extra(marks::PLAN, row, id);
        ships.set_extra(marks::LEG, row, progress.mark());
        ships.set_extra(marks::PLACE, row, self.place as i32);
    }
}

/// `before` is how many plans there were before some were added.
fn tidy(world: &mut World, before: usize) {
    if world.plans.len() / TIDY_EVERY > before / TIDY_EVERY {
        world.tidy_plans();
    }
}

/// The group's mean position or, with `queue`, where its current orders take it. For a travelling
/// ship that is the planet's centre.
pub(super) fn start_of(world: &World, group: &Group, queue: bool) -> Vec2 {
    let ships = &world.planets[group.planet].ships;
    let points = group.rows.iter().map(|&row| match ships.order_kind[row as usize] {
        OrderKind::Move | OrderKind::AttackMove if queue => ships.goal(row as usize),
        OrderKind::Travel | OrderKind::TravelSafely if queue => Vec2::ZERO,
        _ => ships.position(row as usize),
    });
    Vec2::mean(points).unwrap_or_default()
}
