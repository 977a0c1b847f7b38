//! The selected ships' queue of orders: where a new order goes in it, and changes to it.

use std::collections::BTreeMap;
use std::mem::discriminant;

use egui::Modifiers;
use phalanx_engine::math::Vec2;
use phalanx_sim::{Action, Order, PlanetKey, QueueEdit, ShipKey, World};

use super::choice::Part;
use super::orders::{destination, final_planet};
use super::pending::Intent;
use super::{Play, trails};
use crate::units::exact;

/// The most ships at each planet whose queues are compared to find the one to show.
const SAMPLE: usize = 8;

/// Where a new order goes among those that ships have.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Queueing {
    #[default]
    Replace,
    First,
    Last,
}

impl Queueing {
    pub(super) fn of(modifiers: Modifiers) -> Self {
        match modifiers {
            Modifiers { alt: true, .. } => Self::First,
            Modifiers { shift: true, .. } => Self::Last,
            _ => Self::Replace,
        }
    }
}

impl Play {
    /// Turns one of the queue's buttons on or off.
    pub(super) fn toggle_queueing(&mut self, mode: Queueing) {
        let is_off = self.queueing == mode || self.chosen.is_empty();
        self.queueing = if is_off { Queueing::Replace } else { mode };
    }

    /// Where an order that is given now goes, if the held keys ask for `held`.
    pub(super) fn queueing_for(&mut self, held: Queueing) -> Queueing {
        match self.queueing {
            Queueing::First => std::mem::take(&mut self.queueing),
            mode if held == Queueing::Replace => mode,
            _ => held,
        }
    }

    /// The queue that stands for the selection: the longest in a sample of its ships.
    pub(super) fn shown_queue(&self, world: &World) -> Vec<Order> {
        let ships = self.chosen.parts.iter().flat_map(|part| part.sample(world, SAMPLE));
        ships.map(|ship| self.pending.orders_of(ship)).max_by_key(Vec::len).unwrap_or_default()
    }

    /// Puts orders before those that the selected ships have. If `at` names a planet, they travel
    /// there first.
    pub(super) fn insert_orders(&mut self, world: &World, at: Option<PlanetKey>, new: &[Order]) {
        for part in self.parts_by_goal(world) {
            let travel = at.filter(|&at| at != part.planet).map(Order::Travel);
            let mut orders = Vec::from_iter(travel.into_iter().chain(new.iter().copied()));
            // The points in an order refer to the planet where it begins, so the ships must return.
            let end =
                orders.iter().rev().find_map(|&order| final_planet(world, self.viewer, order));
            let must_return = end.is_some_and(|end| end != part.planet)
                && part
                    .sample(world, SAMPLE)
                    .filter_map(|ship| self.pending.orders_of(ship).first().copied())
                    .any(is_local);
            if must_return {
                orders.push(Order::Travel(part.planet));
            }
            self.edit_queue(world, part, QueueEdit::Insert(0, orders));
        }
    }

    /// Makes the selected ships repeat their orders, or stop doing so.
    pub(super) fn toggle_repeat(&mut self, world: &World) {
        match &self.shown_queue(world)[..] {
            [] if self.chosen.is_empty() => {}
            [] => self.refuse(tr!("there are no orders to repeat").into()),
            [.., Order::Repeat] => self.remove_where(world, |orders| {
                orders.iter().position(|&order| order == Order::Repeat)
            }),
            _ => {
                let pieces = self.parts_by_goal(world);
                let selections = match pieces.len() == self.chosen.parts.len() {
                    true => self.chosen.selections(),
                    false => pieces.into_iter().map(|it| (it.selection(), vec![it])).collect(),
                };
                for (ships, parts) in selections {
                    let orders = vec![Order::Repeat];
                    self.give(Intent::Act(Action::Orders { ships, orders, queue: true }), parts);
                }
            }
        }
    }

    fn parts_by_goal(&self, world: &World) -> Vec<Part> {
        self.chosen.parts.iter().flat_map(|part| self.split_by_goal(world, part)).collect()
    }

    /// Moves the order that has the number `from` in the shown queue to the number `to`, for the
    /// selected ships that have that queue.
    pub(super) fn move_order(&mut self, world: &World, from: usize, to: usize) {
        let shown = self.shown_queue(world);
        if from == to || from.max(to) >= shown.len() {
            return;
        }
        let mut numbers = Vec::from_iter(0..shown.len());
        numbers.remove(from);
        numbers.insert(to, from);
        let is_shown = |orders: Vec<Order>| {
            orders.split_first().is_some_and(|(first, rest)| {
                discriminant(first) == discriminant(&shown[0]) && *rest == shown[1..]
            })
        };
        let ships = self.chosen.ships(world).filter(|&it| is_shown(self.pending.orders_of(it)));
        let parts = Part::of(ships);
        let planet_of = |start, earlier: &[usize]| {
            earlier
                .iter()
                .rev()
                .find_map(|&it| final_planet(world, self.viewer, shown[it]))
                .unwrap_or(start)
        };
        let changes_planet = |start| {
            numbers.iter().enumerate().any(|(place, &old)| {
                let before = planet_of(start, &Vec::from_iter(0..old));
                has_target(shown[old]) && planet_of(start, &numbers[..place]) != before
            })
        };
        if parts.iter().any(|part| changes_planet(part.planet)) {
            return self.refuse(tr!("That would move an order to another planet").into());
        }
        for part in Vec::from_iter(parts.iter().flat_map(|it| self.split_by_goal(world, it))) {
            let firsts = part.sample(world, usize::MAX).map(|it| self.pending.orders_of(it)[0]);
            let firsts = Vec::from_iter(firsts);
            let goals = firsts.iter().filter_map(|&it| trails::point(it)).map(exact);
            let mut own = [&firsts[..1], &shown[1..]].concat();
            if let (Order::Move(to) | Order::AttackMove(to), Some(mean)) =
                (&mut own[0], Vec2::mean(goals))
            {
                *to = mean;
            }
            self.order_parts(world, vec![part], numbers.iter().map(|&it| own[it]).collect(), false);
        }
    }

    pub(super) fn remove_first_order(&mut self, world: &World) {
        self.remove_where(world, |orders| (!orders.is_empty()).then_some(0));
    }

    pub(super) fn remove_last_order(&mut self, world: &World) {
        self.remove_where(world, |orders| orders.iter().rposition(|&it| it != Order::Repeat));
    }

    /// Removes `order`, which has this number in the shown queue. Ships that are further along have
    /// it at another number, and ships that do not have it keep their queues.
    pub(super) fn remove_order(&mut self, world: &World, number: usize, order: Order) {
        // In a present move, each ship has its own point in the formation.
        let is_present_move = number == 0 && matches!(order, Order::Move(_) | Order::AttackMove(_));
        self.remove_where(world, |orders| match orders.get(number) {
            Some(&own) if own == order => Some(number),
            _ => orders.iter().position(|&own| own == order).or_else(|| {
                let is_alike = discriminant(orders.first()?) == discriminant(&order);
                (is_present_move && is_alike).then_some(0)
            }),
        });
    }

    /// Removes from each selected ship's queue the order whose number `find` returns.
    fn remove_where(&mut self, world: &World, find: impl Fn(&[Order]) -> Option<usize>) {
        let mut found = BTreeMap::<u8, BTreeMap<PlanetKey, Vec<ShipKey>>>::new();
        for ship in self.chosen.ships(world) {
            if let Some(Ok(number)) = find(&self.pending.orders_of(ship)).map(u8::try_from) {
                let planets = found.entry(number).or_default();
                planets.entry(ship.planet().key()).or_default().push(ship.key());
            }
        }
        for (number, planets) in found {
            for part in planets.into_iter().map(|(planet, ships)| Part { planet, ships }) {
                self.edit_queue(world, part, QueueEdit::Remove(number));
            }
        }
    }

    fn edit_queue(&mut self, world: &World, part: Part, edit: QueueEdit) {
        self.give_orders(world, Action::EditQueue(part.selection(), edit), vec![part]);
    }
}

/// Whether an order names a point or a ship at the planet where it begins.
fn has_target(order: Order) -> bool {
    trails::point(order).is_some() || matches!(order, Order::Attack(_))
}

/// Whether what an order means depends on the planet at which it begins.
fn is_local(order: Order) -> bool {
    destination(order).is_none()
        && !matches!(order, Order::Guard(_) | Order::Board(_) | Order::Rally)
}
