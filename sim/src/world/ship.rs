//! Ships and shots.

use std::ops::{Range, RangeInclusive};

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::Scalar;
use phalanx_engine::{Row, State};
use phalanx_spatial::{BoxTree, Executor, Points};

use crate::{PlanetKey, ShipKey};

#[derive(Row, Clone, Copy, Debug)]
pub(crate) struct Ship {
    pub(crate) key: ShipKey,
    /// The index of its type in the rules. Values past the last type refer to a
    /// [variant](super::Variant).
    pub(crate) kind: u16,
    /// Its faction's slot.
    pub(crate) faction: u8,
    pub(crate) x: Fx,
    pub(crate) y: Fx,
    /// How far it moves on each tick until it next steers. Along x, it may be [`UNSTEERED`].
    pub(crate) velocity_x: Fx,
    pub(crate) velocity_y: Fx,
    /// At zero it is dead, and is removed at the end of the tick.
    pub(crate) hull: Fx,
    pub(crate) shield: Fx,
    /// Ticks until it can fire.
    pub(crate) reload: u16,
    /// The ship that its gun is aimed at.
    pub(crate) target: ShipKey,
    #[state(alias = "duty")]
    pub(crate) order_kind: OrderKind,
    /// Where its order takes it: the ordered point, or the next wormhole.
    pub(crate) goal_x: Fx,
    pub(crate) goal_y: Fx,
    /// Counts up while it is blocked on the way there or crowded in a fight, and down while it is
    /// not.
    #[state(alias = "frustration")]
    pub(crate) stuck_ticks: u8,
    /// The enemy that it keeps its range from. That is the one that it is ordered to attack or,
    /// under an order to attack-move or sweep, the nearest in sight.
    #[state(alias = "quarry")]
    pub(crate) attack_target: ShipKey,
    /// Where it is ordered to travel.
    pub(crate) destination: PlanetKey,
}

/// The velocity of a ship that must steer on the next tick, without waiting for its planet's turn.
pub(crate) const UNSTEERED: Fx = Fx::from_bits(i32::MIN);

/// Which [`Order`](crate::Order) a ship is carrying out. The kinds that move a ship come last.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OrderKind {
    Sleep,
    Hold,
    Idle,
    Move,
    AttackMove,
    Attack,
    Sweep,
    Travel,
    TravelSafely,
}

impl OrderKind {
    pub(crate) const ALL: [Self; 9] = {
        use OrderKind::*;
        [Sleep, Hold, Idle, Move, AttackMove, Attack, Sweep, Travel, TravelSafely]
    };

    /// Whether a ship chooses for itself which enemy to approach.
    #[inline]
    pub(crate) fn engages(self) -> bool {
        (self == Self::AttackMove) | (self == Self::Sweep)
    }
}

impl Scalar for OrderKind {
    fn encode_all(cells: &[Self], out: &mut Vec<u8>) {
        out.extend(cells.iter().map(|&order_kind| order_kind as u8));
    }
}

#[derive(Row, Clone, Copy, Debug)]
pub(crate) struct Shot {
    /// The kind and the faction slot of the ship that fired it.
    pub(crate) kind: u16,
    pub(crate) faction: u8,
    pub(crate) x: Fx,
    pub(crate) y: Fx,
    pub(crate) target: ShipKey,
    /// The ship that fired it.
    pub(crate) source: ShipKey,
    /// Ticks until the shot expires.
    pub(crate) fuel: u16,
}

/// A faction slot, a kind, and a range of consecutive rows that all have that slot and kind.
pub(crate) type Run = (u8, u16, Range<usize>);

impl ShipColumns {
    #[inline]
    pub(crate) fn position(&self, row: usize) -> Vec2 {
        Vec2::new(self.x[row], self.y[row])
    }

    #[inline]
    pub(crate) fn points(&self) -> Points<'_> {
        Points::new(&self.x, &self.y)
    }

    /// Rebuilds `tree` from all the ships, with their alliances as its teams. `alliances` is by
    /// faction slot.
    pub(crate) fn fill_tree(
        &self,
        tree: &mut BoxTree,
        executor: &impl Executor,
        alliances: &[u8; 256],
    ) {
        let teams = self.faction.iter().map(|&slot| alliances[usize::from(slot)]);
        tree.rebuild_on(executor, self.points(), teams);
    }

    #[inline]
    pub(crate) fn goal(&self, row: usize) -> Vec2 {
        Vec2::new(self.goal_x[row], self.goal_y[row])
    }

    /// The least and the greatest order kind, found in one pass that vectorises.
    pub(crate) fn order_kinds(&self) -> Option<RangeInclusive<OrderKind>> {
        let widen = |(least, most): (u8, u8), &order_kind| {
            (least.min(order_kind as u8), most.max(order_kind as u8))
        };
        let (least, most) = self.order_kind.iter().fold((u8::MAX, 0), widen);
        Some(*OrderKind::ALL.get(usize::from(least))?..=OrderKind::ALL[usize::from(most)])
    }

    /// The rows in runs of one faction slot and kind. Ships are created in blocks, so runs are
    /// long.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Run> {
        self.runs_in(0..self.kind.len())
    }

    /// Like [`runs`](Self::runs), for a range of rows.
    pub(crate) fn runs_in(&self, rows: Range<usize>) -> impl Iterator<Item = Run> {
        /// Rows that are compared at once, in a loop that vectorises.
        const STRIDE: usize = 32;
        let (slots, kinds, mut start) =
            (&self.faction[..rows.end], &self.kind[..rows.end], rows.start);
        std::iter::from_fn(move || {
            let (slot, kind) = (*slots.get(start)?, kinds[start]);
            let is_alike = |(&s, &k): (&u8, &u16)| (s == slot) & (k == kind);
            let strides =
                slots[start..].chunks_exact(STRIDE).zip(kinds[start..].chunks_exact(STRIDE));
            let whole = strides
                .take_while(|(s, k)| s.iter().zip(*k).fold(true, |all, row| all & is_alike(row)));
            let mut end = start + STRIDE * whole.count();
            end += slots[end..].iter().zip(&kinds[end..]).take_while(|&row| is_alike(row)).count();
            Some((slot, kind, std::mem::replace(&mut start, end)..end))
        })
    }

    pub(crate) fn set_goal(&mut self, row: usize, goal: Vec2) {
        self.goal_x.edit()[row] = goal.x;
        self.goal_y.edit()[row] = goal.y;
    }

    /// Makes a ship drop the enemies that it has chosen for itself, and steer afresh.
    pub(crate) fn disengage(&mut self, row: usize) {
        self.velocity_x.edit()[row] = UNSTEERED;
        self.target.edit()[row] = ShipKey::NONE;
        if self.order_kind[row] != OrderKind::Attack {
            self.attack_target.edit()[row] = ShipKey::NONE;
        }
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
