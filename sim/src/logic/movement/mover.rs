//! How a ship makes its way through a crowd, and keeps its distance in a fight.

use phalanx_engine::math::Fx;
use phalanx_spatial::lanes::{Heading, Lanes, mul_fraction};

use super::STEERING_BITS;
use super::engagement::Distances;

/// The crowding at which a ship stops pressing on. It sets how tightly a crowd can pack.
pub(super) const JAM: i32 = 128;

/// How long a travelling ship is blocked before it starts to ignore collisions, and for how long it
/// then ignores them.
const PATIENCE_TICKS: i32 = 60;
const SLIP_TICKS: i32 = 20;

/// How long a ship in a fight is crowded before it starts to give up its range. It has given up all
/// that it will after 2^`YIELD_BITS` more ticks.
const FIRM_TICKS: i32 = 48;
const YIELD_BITS: u32 = 6;

/// One vector of ships, as they are at the start of the tick. Lengths are in the bits of an `Fx`.
#[derive(Clone, Copy)]
pub(super) struct Mover<L: Lanes> {
    /// The offset to the ship's enemy if it fights one, and otherwise to its goal.
    pub(super) heading: Heading<L>,
    pub(super) to_goal: [L; 2],
    pub(super) velocity: [L; 2],
    pub(super) fights: L::Mask,
    pub(super) push: Heading<L>,
    pub(super) crowding: L,
    pub(super) stride: L,
    pub(super) radius: L,
    /// The ticks that this steering adds to `stuck_ticks`, or takes from it.
    pub(super) ticks: L,
}

/// How each ship moves, apart from being pushed.
pub(super) struct Motion<L: Lanes> {
    /// How far it goes in a tick if nothing is in its way. It is zero for a ship that stays.
    pub(super) pace: L,
    /// It moves away from its heading.
    pub(super) reverses: L::Mask,
    /// It sidesteps if it is pushed back.
    pub(super) sidesteps: L::Mask,
    /// It keeps its pace, whatever the crowding.
    pub(super) glides: L::Mask,
    /// It ignores pushes.
    pub(super) is_unmoved: L::Mask,
}

impl<L: Lanes> Mover<L> {
    /// Returns the ship's new `stuck_ticks`, and whether it stops where it is. The longer a ship is
    /// blocked, the further from its goal it will stop, because something else is probably there.
    /// That distance is limited, so that a ship which is only waiting to leave a pile carries on.
    #[inline(always)]
    pub(super) fn approach(self, stuck_ticks: L) -> (L, L::Mask) {
        let is_blocked = self.is_blocked();
        let stuck_ticks = self.count(stuck_ticks, is_blocked).min(self.ticks.splat(u8::MAX.into()));
        let near_enough = ((self.radius >> 2) + self.ticks.splat(Fx::ONE.bits())) * stuck_ticks;
        (stuck_ticks, is_blocked & self.is_within(near_enough))
    }

    /// Returns the ship's new `stuck_ticks`, and whether it ignores collisions. A travelling ship
    /// that stays blocked ignores them for a while, so that it cannot be trapped between structures
    /// for ever.
    #[inline(always)]
    pub(super) fn cruise(self, stuck_ticks: L) -> (L, L::Mask) {
        let zero = stuck_ticks.splat(0);
        let slips = !stuck_ticks.is_below(zero.splat(PATIENCE_TICKS));
        let now = self.count(stuck_ticks, slips | self.is_blocked());
        (now.when(now.is_below(zero.splat(PATIENCE_TICKS + SLIP_TICKS)), zero), slips)
    }

    /// Returns the ship's new `stuck_ticks`, and how it keeps its distance from its enemy.
    ///
    /// Ships that cannot get into range sidestep, and so spread into an arc. Where the front is too
    /// wide for that, they crowd the ships ahead of them. The longer those are crowded, the closer
    /// they go, which makes room for more ranks to fire.
    #[inline(always)]
    pub(super) fn fight(self, stuck_ticks: L, distances: Distances<L>) -> (L, Motion<L>) {
        let (zero, distance) = (stuck_ticks.splat(0), self.heading.length);
        let Distances { far, near, nearest, retreat } = distances;
        let eased = stuck_ticks - (stuck_ticks >> 2).when(self.crowding.is(0), zero);
        let is_crowded = !self.crowding.is_below(zero.splat(JAM / 2));
        let stuck_ticks =
            self.count(eased, is_crowded).min(zero.splat(FIRM_TICKS + (1 << YIELD_BITS)));
        let yielded = (stuck_ticks - zero.splat(FIRM_TICKS)).max(zero) << (14 - YIELD_BITS);
        let floor = near - mul_fraction(near - nearest, yielded);

        let is_pushed_on = zero.is_below(self.push.along(self.heading));
        let (is_far, is_near) = (far.is_below(distance), distance.is_below(floor));
        let stop = floor.when(is_pushed_on, near + ((far - near) >> 1));
        let forward = ((distance - stop) >> STEERING_BITS).max(zero).min(self.stride);
        // A ship that has been crowded gathers speed slowly, or it would lurch into the one ahead.
        let speed = self.heading.component_of(self.velocity).max(zero);
        let gradual = speed + (speed >> 2) + (self.radius >> 3);
        let forward = forward.when(stuck_ticks.is(0), forward.min(gradual));
        let back = ((floor + ((far - near) >> 2) - distance) >> STEERING_BITS).max(zero);
        let never = zero.is(1);
        let motion = Motion {
            pace: back.min(retreat).when(is_near, forward.when(is_far | is_pushed_on, zero)),
            reverses: is_near,
            sidesteps: is_far,
            glides: never,
            is_unmoved: never,
        };
        (stuck_ticks, motion)
    }

    /// Returns the ship's new velocity, and the part of it that is due to pushes.
    ///
    /// A ship slows down as it moves into a crowd, or the ranks behind would crush those in front
    /// onto one spot. A ship that sidesteps does so with half of the lost speed, and so gets round
    /// obstacles.
    #[inline(always)]
    pub(super) fn next_velocity(self, motion: &Motion<L>) -> ([L; 2], [L; 2]) {
        let (zero, along) = (self.stride.splat(0), self.push.along(self.heading));
        let is_resisted = along.negated().when(motion.reverses, along).is_below(zero);
        let room = zero.splat(JAM) - self.crowding.when(is_resisted, self.crowding >> 1);
        let eased = mul_fraction(self.stride, room.max(zero) * zero.splat((1 << 14) / JAM));
        let ahead = self.heading.at_most(motion.pace.when(motion.glides, motion.pace.min(eased)));

        let left = self.heading.left();
        let is_right = self.push.along(left).is_below(zero);
        let is_outward = (is_right & self.flanks_right()) | (!is_right & !self.flanks_right());
        let sidesteps = motion.sidesteps & is_resisted & (is_outward | !self.fights);
        let lost = (self.stride - eased).min(self.radius) >> 1;
        let aside = left.with_length(lost.when(sidesteps, zero));

        // A push lasts until the ship next steers. The ranks of a fight are pressed together, and
        // would jitter if they were pushed as hard as a pile that is free to spread.
        let gentle = (self.push.length >> STEERING_BITS).min(self.radius >> 2);
        let shove =
            gentle.when(self.fights, (self.push.length - (self.push.length >> 2)).min(self.radius));
        let pushed = self.push.with_length(zero.when(motion.is_unmoved, shove));
        let mut step = pushed;
        for axis in 0..2 {
            step[axis] = step[axis]
                + ahead[axis].negated().when(motion.reverses, ahead[axis])
                + aside[axis].negated().when(is_right, aside[axis]);
        }
        (step, pushed)
    }

    /// Whether going right takes the ship away from the line through its goal and its enemy. Ships
    /// that sidestep only that way flow to both flanks, and not against each other.
    #[inline(always)]
    fn flanks_right(self) -> L::Mask {
        let (zero, lane) = (self.stride.splat(0), self.heading.left().component_of(self.to_goal));
        let is_behind = self.heading.component_of(self.to_goal).is_below(zero);
        lane.negated().when(is_behind, lane).is_below(zero)
    }

    /// Counts `stuck_ticks` up where the ship is stuck, and down to zero elsewhere.
    #[inline(always)]
    fn count(self, stuck_ticks: L, is_stuck: L::Mask) -> L {
        (stuck_ticks + self.ticks).when(is_stuck, stuck_ticks - self.ticks).max(self.ticks.splat(0))
    }

    #[inline(always)]
    pub(super) fn is_within(self, distance: L) -> L::Mask {
        !distance.is_below(self.heading.length)
    }

    #[inline(always)]
    fn is_blocked(self) -> L::Mask {
        let crowding = self.crowding;
        let is_resisted = self.push.along(self.heading).is_below(crowding.splat(0));
        !crowding.is_below(crowding.splat(JAM / 8).when(is_resisted, crowding.splat(JAM / 2)))
    }
}
