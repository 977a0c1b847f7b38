//! Taking ships through the orders of their plans.

use super::standing::{Follower, StandingOrders, Step};
use super::{OrderStarter, queue};
use crate::logic::SEARCH_TICKS;
use crate::world::{OrderKind, Progress, marks};
use crate::{Order, PlanetKey, ShipKey, World};

/// Begins the next order of each ship that has finished its last, and brings the standing orders up
/// to date.
pub(crate) fn follow_plans(world: &mut World, tick: u64) {
    if world.plans.len() == 0 {
        return;
    }
    let (mut runner, period) = (PlanRunner::default(), u64::from(SEARCH_TICKS));
    // Ships that gather at different planets must all go through on one tick.
    let counts_gatherings = tick.is_multiple_of(period);
    if counts_gatherings {
        runner.standing.count_gatherings(world);
    }
    world.each_marked(marks::PLAN, |world, planet| {
        // A ship that is given an attack-move just before its planet's search finds an enemy before
        // it can arrive and go idle.
        let searches_next = (tick + u64::from(planet.number())).is_multiple_of(period);
        let ships = &world.planets[planet].ships;
        let (ids, legs) = (ships.extra_column(marks::PLAN), ships.extra_column(marks::LEG));
        let is_due = |row: usize| {
            let progress = Progress::of_mark(legs.get(row).copied().unwrap_or(0));
            let is_idle = ships.order_kind[row] == OrderKind::Idle;
            if !progress.is_following || (progress.is_travelling && is_idle) {
                return is_idle;
            }
            match world.plans.get(ids[row]).and_then(|plan| plan.orders.get(progress.leg)) {
                Some(Order::Gather(_)) => counts_gatherings,
                _ => searches_next,
            }
        };
        let due =
            Vec::from_iter(ships.rows_marked(marks::PLAN).filter(|&row| is_due(row as usize)));
        due.into_iter().for_each(|row| runner.advance(world, planet, row));
        runner.move_cargo(world, planet);
    });
}

/// Advances many ships through their plans. It lasts for one phase.
#[derive(Default)]
pub(super) struct PlanRunner {
    starter: OrderStarter,
    standing: StandingOrders,
    /// Transports, each with the row of a ship that is ready to board it.
    embarking: Vec<(ShipKey, u32)>,
    /// Transports that are ready to unload, each with the orders for its passengers.
    disembarking: Vec<(ShipKey, Vec<Order>)>,
}

impl PlanRunner {
    /// Begins a ship's next order, or the next step of its standing order.
    pub(super) fn advance(&mut self, world: &mut World, planet: PlanetKey, row: u32) {
        let ships = &world.planets[planet].ships;
        let [id, leg, place] =
            [marks::PLAN, marks::LEG, marks::PLACE].map(|mark| ships.extra(mark, row as usize));
        let (was, place) = (Progress::of_mark(leg), place.unsigned_abs());
        let next = world.plans.get(id).and_then(|plan| Some((plan.clone(), plan.next(was.leg)?)));
        let Some((plan, leg)) = next else { return world.drop_plans(planet, &[row]) };
        let (order, formation) = (plan.orders[leg], plan.formation);
        if !was.is_following {
            let pace = matches!(order, Order::March(_)).then_some(formation.pace);
            world.change_variant(planet, &[row], |variant| variant.pace = pace);
        }

        let ship = world.planet(planet).expect("planets are never removed").row(row as usize);
        let follower = Follower { ship, formation, place, has_begun: was.is_following };
        let in_formation = |order| Some((order, formation.goal(order, place)));
        let following = Progress { is_following: true, ..Progress::before(leg) };
        let (plain, progress) = match self.standing.step(follower, order) {
            Step::Follow(order) => {
                let is_travelling = matches!(order, Order::Travel(_) | Order::TravelSafely(_));
                (in_formation(order), Progress { is_travelling, ..following })
            }
            Step::Approach(at) if matches!(order, Order::Board(_)) => {
                (Some((Order::Move(at), Some(at))), following)
            }
            Step::Approach(at) => (Some((Order::AttackMove(at), Some(at))), following),
            Step::Wait => (None, Progress { is_waiting: true, ..following }),
            Step::Embark(transport) => {
                self.embarking.push((transport, row));
                (in_formation(Order::Stop), following)
            }
            Step::Disembark => {
                self.disembarking.push((ship.key(), orders_after(&plan.orders, leg)));
                (in_formation(Order::Stop), following)
            }
            Step::Finish(order) => (in_formation(order), Progress::before(leg + 1)),
            Step::Fail => return self.abandon(world, planet, row),
        };
        let resumes = was.is_following && progress.is_following;
        if plain.is_some_and(|plain| !self.starter.begin(world, (planet, row), plain, resumes)) {
            return world.drop_plans(planet, &[row]);
        }
        world.planet_at(planet).ships.set_extra(marks::LEG, row as usize, progress.mark());
    }

    fn abandon(&mut self, world: &mut World, planet: PlanetKey, row: u32) {
        self.starter.begin(world, (planet, row), (Order::Stop, None), false);
        world.drop_plans(planet, &[row]);
    }

    /// Loads and unloads the transports at a planet. This moves rows, so it comes after the planet's
    /// other work. A command leaves it to a later tick.
    fn move_cargo(&mut self, world: &mut World, planet: PlanetKey) {
        world.embark(planet, &std::mem::take(&mut self.embarking));
        for (transport, orders) in std::mem::take(&mut self.disembarking) {
            let ship = world.planet(planet).and_then(|here| here.ship(transport));
            let obeys = !orders.is_empty() && ship.is_some_and(|it| !it.carries_strangers());
            let passengers = world.disembark(planet, transport);
            if obeys {
                queue::restart(world, &[passengers], orders);
            }
        }
    }
}

/// The orders that follow an unloading. A transport that repeats its orders keeps them to itself.
fn orders_after(orders: &[Order], leg: usize) -> Vec<Order> {
    if orders.last() == Some(&Order::Repeat) { Vec::new() } else { orders[leg + 1..].to_vec() }
}
