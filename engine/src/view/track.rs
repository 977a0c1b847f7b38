//! What a viewer has been told of one body. All sums wrap, since a host may send anything.

use super::{Body, FIELDS};
use crate::math::{Fx, Vec2};

/// A quantum is an eighth of a unit.
const QUANTUM_SHIFT: u32 = Fx::FRACTION_BITS - 3;
pub(super) const MAX_GRAIN: u32 = 15;

/// Lengths are in quanta.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Track {
    /// The zone, above the key. Tracks are kept in this order.
    pub(super) id: u64,
    /// The low bits of the tick on which it was `at`.
    pub(super) since: u32,
    /// How many of the low bits of `at` are zero.
    pub(super) grain: u32,
    pub(super) at: [i32; 2],
    /// For each tick.
    pub(super) velocity: [i32; 2],
    pub(super) fields: [i32; FIELDS],
}

impl Track {
    /// Where it is reckoned to be.
    #[inline]
    pub(super) fn place(&self, tick: u32) -> [i32; 2] {
        let ticks = tick.wrapping_sub(self.since).cast_signed();
        [0, 1].map(|axis| self.at[axis].wrapping_add(self.velocity[axis].wrapping_mul(ticks)))
    }

    pub(super) fn body(&self, tick: u32) -> Body {
        let [x, y] = self.place(tick).map(|it| Fx::from_wide(i64::from(it) << QUANTUM_SHIFT));
        let (zone, key) = ((self.id >> 32) as u32, self.id as u32);
        Body { zone, key, at: Vec2::new(x, y), radius: Fx::ZERO, fields: self.fields }
    }
}

#[inline]
pub(super) fn id_of(body: &Body) -> u64 {
    u64::from(body.zone) << 32 | u64::from(body.key)
}

#[inline]
pub(super) fn quanta(length: Fx) -> i32 {
    length.bits() >> QUANTUM_SHIFT
}
