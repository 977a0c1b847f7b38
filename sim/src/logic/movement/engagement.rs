//! The enemy that each ship fights, and the distances that it keeps from that enemy.

use std::hint::select_unpredictable;
use std::ops::Range;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_spatial::lanes::{self, BLOCK, Cells, Lanes};

use super::{MoveInput, STEERING_BITS};
use crate::jobs::NO_ROW;
use crate::limits::MAX_COORDINATE;
use crate::world::{OrderKind, UNSTEERED};
use crate::{MoveStance, ShipKey};

/// What a ship has to fight. Zero means nothing.
pub(super) enum Enemy {
    Present = 1,
    /// It has been destroyed or has left, and the ship has not yet looked for another.
    Gone = 2,
}

/// The fights of a block of ships. Lengths are in the bits of an `Fx`. Only `enemy` is valid for a
/// ship whose enemy is not present.
pub(super) struct Engagements {
    pub(super) enemy: Cells,
    enemy_at: [Cells; 2],
    enemy_velocity: [Cells; 2],
    enemy_range: Cells,
    enemy_stride: Cells,
    range: Cells,
    move_stance: Cells,
}

/// The distances that one vector of ships keep from their enemies.
pub(super) struct Distances<L> {
    /// A ship approaches if it is further away than this.
    pub(super) far: L,
    /// It backs away if it is nearer than this.
    pub(super) near: L,
    /// The nearest that allies can crowd it.
    pub(super) nearest: L,
    /// How far it backs away in a tick.
    pub(super) retreat: L,
}

impl Default for Engagements {
    fn default() -> Self {
        let none = [0; BLOCK];
        Self {
            enemy: none,
            enemy_at: [none; 2],
            enemy_velocity: [none; 2],
            enemy_range: none,
            enemy_stride: none,
            range: none,
            move_stance: none,
        }
    }
}

impl Engagements {
    #[inline(always)]
    pub(super) fn lay_out(&mut self, input: MoveInput<'_>, rows: Range<usize>) {
        let MoveInput { stats, jobs, ships, edge, .. } = input;
        let (keys, order_kinds) =
            (&ships.attack_target[rows.clone()], &ships.order_kind[rows.clone()]);
        if keys.iter().fold(true, |all, &key| all & (key == ShipKey::NONE)) {
            return self.enemy.fill(0);
        }
        let others = &mut [NO_ROW; BLOCK][..rows.len()];
        jobs.index.find_all(&ships.key, keys, others);
        for place in lanes::true_indices(order_kinds.iter().map(|&it| it == OrderKind::Attack)) {
            let (slot, other) = (ships.faction[rows.start + place], others[place]);
            if other != NO_ROW && !stats.can_target(slot, ships, other as usize) {
                others[place] = NO_ROW;
            }
        }
        let found = others.iter().zip(keys.iter().zip(order_kinds));
        for (enemy, (&other, (&key, &order_kind))) in self.enemy.iter_mut().zip(found) {
            let fights =
                (key != ShipKey::NONE) & (order_kind.engages() | (order_kind == OrderKind::Attack));
            let state = select_unpredictable(other == NO_ROW, Enemy::Gone, Enemy::Present);
            *enemy = select_unpredictable(fights, state as i32, 0);
        }

        lanes::gather_points(self.enemy_at.each_mut(), [&ships.x, &ships.y], others);
        let velocities = [&*ships.velocity_x, &*ships.velocity_y];
        lanes::gather_points(self.enemy_velocity.each_mut(), velocities, others);
        let (kinds, mut enemy_kinds) = (&*ships.kind, [0; BLOCK]);
        for (kind, &other) in enemy_kinds.iter_mut().zip(&*others) {
            *kind = kinds[(kinds.len() - 1).min(other as usize)];
        }
        let cells = [&mut self.enemy_range, &mut self.enemy_stride];
        stats.lay_out(&enemy_kinds[..rows.len()], cells, |it| [it.range, it.stride]);
        let cells = [&mut self.range, &mut self.move_stance];
        stats.lay_out(&kinds[rows.clone()], cells, |it| {
            [it.range, Fx::from_bits(it.move_stance as i32)]
        });

        // A ship has no room to back away beyond the planet's radius.
        let Some(edge) = edge else { return };
        let places = ships.x[rows.clone()].iter().zip(&ships.y[rows]);
        for (stance, (&x, &y)) in self.move_stance.iter_mut().zip(places) {
            if *stance == MoveStance::KeepRange as i32
                && !Vec2::new(x, y).is_within(edge, Vec2::ZERO)
            {
                *stance = MoveStance::StandGround as i32;
            }
        }
    }

    /// Where the enemies of one vector of ships will be when those next steer, along one axis.
    #[inline(always)]
    pub(super) fn aim_point<L: Lanes>(&self, zero: L, axis: usize, at: usize) -> L {
        let (velocity, limit) =
            (zero.load(&self.enemy_velocity[axis][at..]), MAX_COORDINATE.bits());
        let is_unknown = zero.load(&self.enemy_velocity[0][at..]).is(UNSTEERED.bits());
        let lead = zero.when(is_unknown, velocity).clamp_magnitude(limit >> STEERING_BITS)
            << STEERING_BITS;
        (zero.load(&self.enemy_at[axis][at..]) + lead).clamp_magnitude(limit)
    }

    /// A ship that outranges its enemy stays further back, and does not let a crowd take its range. If it is also at least
    /// as fast, it kites: it stays at the very end of its range, and backs away at full speed.
    /// Others back away slowly, so that short guns can close in on them.
    #[inline(always)]
    pub(super) fn distances<L: Lanes>(&self, stride: L, at: usize) -> Distances<L> {
        let (zero, range) = (stride.splat(0), stride.load(&self.range[at..]));
        let (stance, enemy_range) =
            (zero.load(&self.move_stance[at..]), zero.load(&self.enemy_range[at..]));
        let (keeps_range, charges) =
            (stance.is(MoveStance::KeepRange as i32), stance.is(MoveStance::Charge as i32));
        let outranges = keeps_range & enemy_range.is_below(range) & !enemy_range.is(0);
        let kites = outranges & !stride.is_below(zero.load(&self.enemy_stride[at..]));
        // These are in sixteenths of the range.
        let far = zero.splat(15).when(outranges, zero.splat(5).when(charges, zero.splat(14)));
        let near = zero.splat(13).when(outranges, zero.splat(3).when(charges, zero.splat(11)));
        let near = zero.splat(14).when(kites, near);
        let nearest = zero.splat(11).when(outranges | !(keeps_range | charges), zero.splat(3));
        let sixteenth = range >> 4;
        Distances {
            far: far * sixteenth,
            near: near * sixteenth,
            nearest: nearest * sixteenth,
            retreat: stride.when(kites, ((stride >> 3) * zero.splat(3)).when(keeps_range, zero)),
        }
    }
}
