//! The viewer's copy of one body. All arithmetic wraps, because a host may send any values.

use super::{Body, FIELDS};
use crate::math::{Fx, Vec2};

/// A quantum is an eighth of a unit.
const QUANTUM_SHIFT: u32 = Fx::FRACTION_BITS - 3;
pub(super) const MAX_GRAIN: u32 = 15;

/// A body's position, velocity and fields, as last sent to the viewer. Lengths are in quanta.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Track {
    /// The zone in the high 32 bits and the key in the low 32. Tracks are sorted by this id.
    pub(super) id: u64,
    /// The low bits of the tick on which the body was at `at`.
    pub(super) since: u32,
    /// How many of the low bits of `at` are zero.
    pub(super) grain: u32,
    pub(super) at: [i32; 2],
    /// The change in position per tick.
    pub(super) velocity: [i32; 2],
    pub(super) fields: [i32; FIELDS],
}

impl Track {
    /// The extrapolated position at `tick`.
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
