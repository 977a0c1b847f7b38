//! Ships and shots, as code outside the simulation reads them.

use std::ops::Range;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::Table;

use super::{OrderKind, Progress, Ship, ShipColumns, marks};
use crate::{
    FactionKey, FireStance, FleetKey, Modifier, MoveStance, Order, PlanetView, ShipField, ShipKey,
    ShipStats, ShipType, World,
};

/// A read-only view of one ship of a [`World`](crate::World).
#[derive(Clone, Copy)]
pub struct ShipView<'a> {
    pub(crate) at: PlanetView<'a>,
    /// The planet's ships, or its wrecks.
    pub(crate) table: &'a Table<Ship>,
    pub(crate) row: usize,
}

impl<'a> ShipView<'a> {
    #[inline]
    fn columns(self) -> &'a ShipColumns {
        self.table
    }

    #[inline]
    pub(crate) fn kind(self) -> u16 {
        self.table.kind[self.row]
    }

    /// Its key.
    #[inline]
    pub fn key(self) -> ShipKey {
        self.columns().key[self.row]
    }

    /// The planet that it is at.
    pub fn planet(self) -> PlanetView<'a> {
        self.at
    }

    /// Its faction.
    #[inline]
    pub fn faction(self) -> FactionKey {
        self.at.world.faction_in(self.columns().faction[self.row]).key()
    }

    /// Its type.
    #[inline]
    pub fn ship_type(self) -> &'a ShipType {
        self.at.world.type_of(self.columns().kind[self.row])
    }

    /// Its type's stats, with its faction's upgrades and its boosts and modifiers applied.
    pub fn stats(self) -> ShipStats {
        self.at.world.stats(self.columns().kind[self.row])
    }

    /// A small number that is shared by ships of the same type and stats, for use as a cache key.
    /// It is valid for this step only.
    #[inline]
    pub fn model(self) -> usize {
        self.columns().kind[self.row].into()
    }

    /// The ship's strength, reduced in proportion to its damage.
    pub fn strength(self) -> u64 {
        let ship_stats = self.stats();
        let [left, whole] = [(self.hull(), self.shield()), (ship_stats.hull, ship_stats.shield)]
            .map(|(hull, shield)| (hull.wide() + shield.wide()).unsigned_abs());
        u64::from(ship_stats.strength).saturating_mul(left).div_ceil(whole)
    }

    /// Its modifiers, each with its number of stacks.
    pub fn modifiers(self) -> impl Iterator<Item = (&'a Modifier, u8)> {
        let World { rules, variants, .. } = self.at.world;
        let place = usize::from(self.kind()).checked_sub(rules.ship_types.len());
        let stacks = place.into_iter().flat_map(|place| &variants[place].modifiers);
        stacks.map(|stack| (&rules.modifiers[usize::from(stack.modifier)], stack.count))
    }

    /// Whether it has a [cloak](crate::Cloak) that is up.
    pub fn is_cloaked(self) -> bool {
        self.at.world.is_cloaked(self.kind())
    }

    /// Whether it is cloaked, and not an ally of `faction`. Whatever shows a player the world, or
    /// plays for one, must leave such a ship out.
    pub fn is_hidden_from(self, faction: FactionKey) -> bool {
        self.is_cloaked() && !self.at.world.are_allied(faction, self.faction())
    }

    /// Whether this is only a copy of a ship that has been destroyed and removed. Only hooks and
    /// events that have had to wait are given one, and nothing can change it.
    pub fn is_wreck(self) -> bool {
        !std::ptr::eq(self.table, &self.at.planet.ships)
    }

    /// Whether it is built. Until then it does nothing.
    pub fn is_finished(self) -> bool {
        !self.at.world.variant(self.columns().kind[self.row]).unfinished
    }

    /// The energy that it adds to its faction's supply, which is none until it is built.
    pub(crate) fn energy_yield(self) -> u32 {
        if self.is_finished() { self.ship_type().produces.energy } else { 0 }
    }

    /// Its fleet.
    pub fn fleet(self) -> Option<FleetKey> {
        let mark = Some(self.mark(marks::FLEET)).filter(|&mark| mark != 0)?;
        self.at.world.fleet_marked(mark)
    }

    /// The fleet whose flagship it is.
    pub fn led_fleet(self) -> Option<FleetKey> {
        self.ship_type().flagship.as_ref()?;
        self.fleet().filter(|&key| self.at.world.fleets[key].flagship == self.key())
    }

    /// Where it is.
    #[inline]
    pub fn position(self) -> Vec2 {
        self.columns().position(self.row)
    }

    /// What is left of its hull. A stage can see zero, on a ship that died during this tick.
    #[inline]
    pub fn hull(self) -> Fx {
        self.columns().hull[self.row]
    }

    /// What is left of its shield.
    #[inline]
    pub fn shield(self) -> Fx {
        self.columns().shield[self.row]
    }

    /// The ship that its gun is aimed at.
    #[inline]
    pub fn target(self) -> Option<ShipKey> {
        self.columns().target[self.row].some()
    }

    /// The ticks until its gun can fire again.
    #[inline]
    pub fn reload_left(self) -> u16 {
        self.columns().reload[self.row]
    }

    /// When it fires without an order.
    pub fn fire_stance(self) -> FireStance {
        self.at.world.stances_of(self.kind()).0
    }

    /// How it moves in a fight.
    pub fn move_stance(self) -> MoveStance {
        self.at.world.stances_of(self.kind()).1
    }

    /// The order that it is carrying out, with its own place in any formation. `None` if idle.
    /// Any other than a plain order, such as a patrol or a guard, shows as the move, the
    /// attack-move or the travel that it means now.
    #[inline]
    pub fn order(self) -> Option<Order> {
        let (ships, row) = (self.columns(), self.row);
        match ships.order_kind[row] {
            OrderKind::Sleep => Some(Order::Sleep),
            OrderKind::Hold => Some(Order::Hold),
            OrderKind::Idle => None,
            OrderKind::Move => Some(Order::Move(ships.goal(row))),
            OrderKind::AttackMove => Some(Order::AttackMove(ships.goal(row))),
            OrderKind::Attack => Some(Order::Attack(ships.attack_target[row])),
            OrderKind::Sweep => Some(Order::Sweep),
            OrderKind::Travel => Some(Order::Travel(ships.destination[row])),
            OrderKind::TravelSafely => Some(Order::TravelSafely(ships.destination[row])),
        }
    }

    /// The orders that it will carry out after this one, and the points of any patrol.
    pub fn queue(self) -> &'a [Order] {
        let plan = self.at.world.plans.get(self.mark(marks::PLAN));
        plan.map_or(&[], |plan| plan.rest(self.progress().leg))
    }

    /// Its present order and those that follow, as they were given. A loop is listed once. These are
    /// the orders that a [`QueueEdit`](crate::QueueEdit) counts.
    pub fn orders(self) -> Vec<Order> {
        let Some(plan) = self.at.world.plans.get(self.mark(marks::PLAN)) else {
            return Vec::from_iter(self.order());
        };
        match self.planned_leg() {
            Some(leg) => plan.upcoming(leg),
            None => self.order().into_iter().chain(plan.upcoming(0)).collect(),
        }
    }

    /// The index in its plan of the order that it is carrying out, or is about to. It is `None` if
    /// it is still carrying out an order that it had before the plan.
    pub(crate) fn planned_leg(self) -> Option<usize> {
        let Progress { leg, is_following, .. } = self.progress();
        leg.checked_sub((!is_following && self.order().is_some()).into())
    }

    pub(crate) fn progress(self) -> Progress {
        Progress::of_mark(self.mark(marks::LEG))
    }

    /// How many ships it [carries](ShipType::cargo).
    pub fn passengers(self) -> usize {
        self.at.world.cargo.get(&self.key()).map_or(0, Table::len)
    }

    /// Whether it has changed hands since its passengers boarded.
    pub(crate) fn carries_strangers(self) -> bool {
        let slot = self.at.world.cargo.get(&self.key()).and_then(|cargo| cargo.faction.first());
        slot.is_some_and(|&slot| slot != self.table.faction[self.row])
    }

    /// The berths that it has left for more passengers.
    pub fn free_berths(self) -> u32 {
        let world = self.at.world;
        let kinds = world.cargo.get(&self.key()).into_iter().flat_map(|cargo| cargo.kind.iter());
        let berths = kinds.map(|&kind| world.type_of(kind).berths());
        berths.fold(self.ship_type().cargo, u32::saturating_sub)
    }

    /// The tick from which it can use this ability. `None` if it has none of that name.
    pub fn ready_at(self, ability: &str) -> Option<u64> {
        self.ship_type().ability(ability)?;
        Some(self.mark(&marks::ready(ability)).unsigned_abs().into())
    }

    /// A faction's or a behaviour's data on this ship. It is zero until set.
    pub fn field(self, field: ShipField) -> i32 {
        self.mark(field.name())
    }

    pub(crate) fn mark(self, name: &str) -> i32 {
        self.table.extra(name, self.row)
    }
}

/// Consecutive ships at a planet that have the same faction, type and stats. Ships are created in
/// blocks, so a search that tests each run once is much quicker than one that tests each ship.
#[derive(Clone)]
pub struct ShipRun<'a> {
    pub(super) at: PlanetView<'a>,
    pub(super) rows: Range<usize>,
}

impl<'a> ShipRun<'a> {
    /// Its first ship.
    pub fn first(&self) -> ShipView<'a> {
        self.at.row(self.rows.start)
    }

    /// Its ships, in key order.
    pub fn ships(&self) -> impl ExactSizeIterator<Item = ShipView<'a>> + use<'a> {
        let at = self.at;
        self.rows.clone().map(move |row| at.row(row))
    }

    /// The hull of each of its ships.
    pub fn hulls(&self) -> &'a [Fx] {
        &self.at.planet.ships.hull[self.rows.clone()]
    }
}

/// One shot in flight.
#[derive(Clone, Copy)]
pub struct ShotView<'a> {
    pub(super) at: PlanetView<'a>,
    pub(super) row: usize,
}

impl<'a> ShotView<'a> {
    /// Where it is.
    pub fn position(self) -> Vec2 {
        let shots = &self.at.planet.shots;
        Vec2::new(shots.x[self.row], shots.y[self.row])
    }

    /// The faction that fired it.
    pub fn faction(self) -> FactionKey {
        self.at.world.faction_in(self.at.planet.shots.faction[self.row]).key()
    }

    /// The type of ship that fired it.
    pub fn fired_by(self) -> &'a ShipType {
        self.at.world.type_of(self.at.planet.shots.kind[self.row])
    }

    /// What it will do to a ship with no armour.
    pub fn damage(self) -> Fx {
        self.at.world.stats(self.at.planet.shots.kind[self.row]).damage
    }

    /// The ship that it follows.
    pub fn target(self) -> ShipKey {
        self.at.planet.shots.target[self.row]
    }
}
