//! Whom a gun may fire at.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::KeyIndex;

use super::Phase;
use crate::stats::Stats;
use crate::world::{OrderKind, ShipColumns};
use crate::{FireStance, ShipKey};

/// A planet's columns as slices of one length, which saves most bounds checks in a hot loop.
#[derive(Clone, Copy)]
pub(super) struct Guns<'a> {
    stats: &'a Stats,
    index: &'a KeyIndex,
    has_cloaks: bool,
    pub(super) key: &'a [ShipKey],
    pub(super) kind: &'a [u16],
    pub(super) faction: &'a [u8],
    pub(super) x: &'a [Fx],
    pub(super) y: &'a [Fx],
    pub(super) order_kind: &'a [OrderKind],
    attack_target: &'a [ShipKey],
}

impl<'a> Guns<'a> {
    #[inline(always)]
    pub(super) fn of(Phase { stats, jobs, .. }: Phase<'a>, ships: &'a ShipColumns) -> Self {
        let count = ships.key.len();
        Self {
            stats,
            index: &jobs.index,
            has_cloaks: jobs.has_cloaks,
            key: &ships.key[..count],
            kind: &ships.kind[..count],
            faction: &ships.faction[..count],
            x: &ships.x[..count],
            y: &ships.y[..count],
            order_kind: &ships.order_kind[..count],
            attack_target: &ships.attack_target[..count],
        }
    }

    #[inline(always)]
    pub(super) fn position(&self, row: usize) -> Vec2 {
        Vec2::new(self.x[row], self.y[row])
    }

    #[inline(always)]
    pub(super) fn is_in_range(&self, row: usize, other: usize) -> bool {
        let gap =
            |column: &[Fx]| Fx::from_bits(column[other].bits().wrapping_sub(column[row].bits()));
        let range = self.stats.kind(self.kind[row]).range;
        (range > Fx::ZERO)
            & (gap(self.x).squared().wrapping_add(gap(self.y).squared()) <= range.squared())
    }

    /// Whether the ship in `row` may fire at the one in `other` without an order to attack it.
    #[inline(always)]
    pub(super) fn may_fire_at(&self, row: usize, other: usize) -> bool {
        self.reaches(row, other) & !self.holds_fire(row)
    }

    /// The row of the ship that the one in `row` is ordered to attack, if it can fire at that now.
    #[inline(always)]
    pub(super) fn ordered_target(&self, row: usize) -> Option<usize> {
        let target = (self.order_kind[row] == OrderKind::Attack).then(|| self.attack_target[row]);
        self.index.find(self.key, target?).filter(|&other| self.reaches(row, other))
    }

    /// The row of the enemy that the ship in `row` keeps its range from, if it may fire at that now.
    #[inline(always)]
    pub(super) fn engaged_target(&self, row: usize) -> Option<usize> {
        let enemy = self.index.find(self.key, self.attack_target[row]);
        enemy.filter(|&other| self.order_kind[row].engages() && self.may_fire_at(row, other))
    }

    /// Whether a ship fires only at an enemy that it is ordered to attack. A cloaked ship that is
    /// only passing by, or lying in wait, does not give itself away.
    #[inline(always)]
    pub(super) fn holds_fire(&self, row: usize) -> bool {
        use OrderKind::{Attack, AttackMove, Idle, Sweep};
        let kind = self.stats.kind(self.kind[row]);
        kind.fire_stance == FireStance::HoldFire
            || kind.is_cloaked
                && !matches!(self.order_kind[row], Idle | AttackMove | Attack | Sweep)
    }

    #[inline(always)]
    fn reaches(&self, row: usize, other: usize) -> bool {
        let is_cloaked = self.has_cloaks && self.stats.kind(self.kind[other]).is_cloaked;
        self.is_in_range(row, other)
            & self.stats.are_hostile(self.faction[row], self.faction[other])
            & !is_cloaked
    }
}
