//! Ships and shots.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::Scalar;
use phalanx_engine::{Row, State};

use crate::{FactionKey, Order, PlanetKey, PlanetView, ShipField, ShipKey, ShipType};

#[derive(Row, Clone, Copy, Debug)]
pub(crate) struct Ship {
    pub(crate) key: ShipKey,
    /// Its type's place in the rules.
    pub(crate) kind: u16,
    /// Its faction's slot.
    pub(crate) faction: u8,
    pub(crate) x: Fx,
    pub(crate) y: Fx,
    /// At zero it is dead, and is removed at the end of the tick.
    pub(crate) hull: Fx,
    pub(crate) shield: Fx,
    /// Ticks until it can fire.
    pub(crate) reload: u16,
    /// What its gun is on.
    pub(crate) target: ShipKey,
    pub(crate) duty: Duty,
    /// Where its duty takes it: the ordered point, or the next wormhole.
    pub(crate) goal_x: Fx,
    pub(crate) goal_y: Fx,
    /// Counts up while it is blocked on the way there, and down while it is not.
    pub(crate) frustration: u8,
    /// Whom it is ordered to attack.
    pub(crate) quarry: ShipKey,
    /// Where it is ordered to travel.
    pub(crate) destination: PlanetKey,
}

/// Which [`Order`] a ship is carrying out.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duty {
    Idle,
    Move,
    AttackMove,
    Attack,
    Travel,
}

impl Scalar for Duty {
    fn encode_all(cells: &[Self], out: &mut Vec<u8>) {
        out.extend(cells.iter().map(|&duty| duty as u8));
    }
}

#[derive(Row, Clone, Copy, Debug)]
pub(crate) struct Shot {
    /// The type and the faction slot of the ship that fired it.
    pub(crate) kind: u16,
    pub(crate) faction: u8,
    pub(crate) x: Fx,
    pub(crate) y: Fx,
    pub(crate) target: ShipKey,
    /// Ticks until it gives up.
    pub(crate) fuel: u16,
}

impl ShipColumns {
    #[inline]
    pub(crate) fn position(&self, row: usize) -> Vec2 {
        Vec2::new(self.x[row], self.y[row])
    }

    #[inline]
    pub(crate) fn goal(&self, row: usize) -> Vec2 {
        Vec2::new(self.goal_x[row], self.goal_y[row])
    }

    pub(crate) fn set_goal(&mut self, row: usize, goal: Vec2) {
        self.goal_x.edit()[row] = goal.x;
        self.goal_y.edit()[row] = goal.y;
    }

    /// Takes damage on the shield first, and the rest on the hull.
    pub(crate) fn hurt(&mut self, row: usize, damage: Fx) {
        let through = self.absorb(row, damage);
        if through > Fx::ZERO {
            self.hull.edit()[row] = (self.hull[row] - through).max(Fx::ZERO);
        }
    }

    /// Takes what it can of some damage on the shield, and returns the rest.
    pub(crate) fn absorb(&mut self, row: usize, damage: Fx) -> Fx {
        let absorbed = damage.min(self.shield[row]);
        if absorbed > Fx::ZERO {
            self.shield.edit()[row] -= absorbed;
        }
        damage - absorbed
    }
}

/// One ship of a [`World`](crate::World).
#[derive(Clone, Copy)]
pub struct ShipView<'a> {
    pub(super) at: PlanetView<'a>,
    pub(super) row: usize,
}

impl<'a> ShipView<'a> {
    #[inline]
    fn columns(self) -> &'a ShipColumns {
        &self.at.planet.ships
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
        &self.at.world.rules.ship_types[usize::from(self.columns().kind[self.row])]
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

    /// The ship that its gun is on.
    #[inline]
    pub fn target(self) -> Option<ShipKey> {
        self.columns().target[self.row].some()
    }

    /// The order that it is carrying out, with its own place in any formation. `None` if idle.
    #[inline]
    pub fn order(self) -> Option<Order> {
        let (ships, row) = (self.columns(), self.row);
        match ships.duty[row] {
            Duty::Idle => None,
            Duty::Move => Some(Order::Move(ships.goal(row))),
            Duty::AttackMove => Some(Order::AttackMove(ships.goal(row))),
            Duty::Attack => Some(Order::Attack(ships.quarry[row])),
            Duty::Travel => Some(Order::Travel(ships.destination[row])),
        }
    }

    /// A faction's data on this ship. It is zero until set.
    pub fn field(self, field: ShipField) -> i32 {
        self.at.planet.ships.extra(field.name(), self.row)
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
        &self.at.world.rules.ship_types[usize::from(self.at.planet.shots.kind[self.row])]
    }

    /// The ship that it follows.
    pub fn target(self) -> ShipKey {
        self.at.planet.shots.target[self.row]
    }
}
