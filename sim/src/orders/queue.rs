//! Putting ships on [plans](Plan), and taking them through their orders.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;

use super::begin::{Begun, OrderStarter};
use crate::world::{Formation, Group, OrderKind, Plan, marks};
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
    let Some(formation) = Formation::of(world, groups) else { return Ok(()) };
    let shape = orders.iter().copied().find(|order| order.point().is_some());
    let ranked = groups.iter().flat_map(|&Group { planet, ref rows }| {
        let rows = formation.rank(&world.planets[planet].ships, rows, shape);
        rows.into_iter().map(move |row| (planet, row))
    });
    let members = ranked.zip(0..).map(|((planet, row), place)| Member { planet, row, place });
    let members: Vec<Member> = members.collect();
    match *orders {
        [order] if !queue && !order.needs_plan() => {
            groups.iter().for_each(|group| world.drop_plans(group.planet, &group.rows));
            let mut starter = OrderStarter::default();
            for Member { planet, row, place } in members {
                starter.begin(world, planet, row, order, formation, place);
            }
            Ok(())
        }
        _ => {
            let from = start_of(world, &groups[0], queue);
            plan(world, &members, orders, queue, formation, from)
        }
    }
}

/// Gives the ships new plans. Ships that are at the same point of the same old plan share a new
/// one.
fn plan(
    world: &mut World,
    members: &[Member],
    orders: &[Order],
    queue: bool,
    formation: Formation,
    from: Vec2,
) -> Result<(), Refusal> {
    let progress = |world: &World, member: &Member| {
        let mark = |name| world.planets[member.planet].ships.extra(name, member.row as usize);
        if queue { (mark(marks::PLAN), mark(marks::LEG)) } else { (0, 0) }
    };
    // All new plans are built before any is stored, because one may turn out to be too long.
    let mut drafts = BTreeMap::new();
    for (id, begun) in members.iter().map(|member| progress(world, member)) {
        if let Entry::Vacant(draft) = drafts.entry((id, begun)) {
            draft.insert(Plan::draft(world.plans.get(id), begun, orders, formation, from)?);
        }
    }
    let before = world.plans.len();
    let added =
        drafts.into_iter().map(|(old, (plan, begun))| (old, (world.plans.add(plan), begun)));
    let added: BTreeMap<_, _> = added.collect();
    let mut starter = OrderStarter::default();
    for member in members {
        let ((id, begun), row) = (added[&progress(world, member)], member.row as usize);
        let ships = &mut world.planet_at(member.planet).ships;
        ships.set_extra(marks::PLAN, row, id);
        ships.set_extra(marks::LEG, row, begun);
        ships.set_extra(marks::PLACE, row, member.place as i32);
        if !queue || ships.order_kind[row] <= OrderKind::Idle {
            begin_next_order(world, &mut starter, member.planet, member.row);
        }
    }
    if world.plans.len() / TIDY_EVERY > before / TIDY_EVERY {
        world.tidy_plans();
    }
    Ok(())
}

/// The group's mean position or, with `queue`, where its current orders take it. For a travelling
/// ship that is the planet's centre.
fn start_of(world: &World, group: &Group, queue: bool) -> Vec2 {
    let ships = &world.planets[group.planet].ships;
    let points = group.rows.iter().map(|&row| match ships.order_kind[row as usize] {
        OrderKind::Move | OrderKind::AttackMove if queue => ships.goal(row as usize),
        OrderKind::Travel | OrderKind::TravelSafely if queue => Vec2::ZERO,
        _ => ships.position(row as usize),
    });
    Vec2::mean(points).unwrap_or_default()
}

/// Begins the next order of each ship that has finished its last.
pub(crate) fn follow_plans(world: &mut World) {
    if world.plans.len() == 0 {
        return;
    }
    let mut starter = OrderStarter::default();
    world.each_marked(marks::PLAN, |world, planet| {
        let ships = &world.planets[planet].ships;
        let planned = ships.rows_marked(marks::PLAN);
        let ready: Vec<u32> =
            planned.filter(|&row| ships.order_kind[row as usize] == OrderKind::Idle).collect();
        ready.into_iter().for_each(|row| begin_next_order(world, &mut starter, planet, row));
    });
}

fn begin_next_order(world: &mut World, starter: &mut OrderStarter, planet: PlanetKey, row: u32) {
    let ships = &world.planets[planet].ships;
    let [id, begun, place] =
        [marks::PLAN, marks::LEG, marks::PLACE].map(|mark| ships.extra(mark, row as usize));
    let next = world.plans.get(id).and_then(|plan| Some((plan.clone(), plan.next(begun)?)));
    let Some((plan, leg)) = next else { return world.drop_plans(planet, &[row]) };
    let (order, formation) = (plan.orders[leg], plan.formation);
    let pace = matches!(order, Order::March(_)).then_some(formation.pace);
    world.change_variant(planet, &[row], |variant| variant.pace = pace);
    let begun = match starter.begin(world, planet, row, order, formation, place.unsigned_abs()) {
        Begun::Whole => leg + 1,
        Begun::Part => leg,
        Begun::Never => return world.drop_plans(planet, &[row]),
    };
    world.planet_at(planet).ships.set_extra(marks::LEG, row as usize, begun as i32);
}
