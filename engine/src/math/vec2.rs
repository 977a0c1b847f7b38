use std::ops::{Add, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

use super::Fx;
use crate::State;

/// A point or an offset in the plane.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Vec2 {
    /// Rightward.
    pub x: Fx,
    /// Upward.
    pub y: Fx,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(Fx::ZERO, Fx::ZERO);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    /// A vector of whole numbers.
    #[inline]
    pub const fn int(x: i32, y: i32) -> Self {
        Self::new(Fx::int(x), Fx::int(y))
    }

    /// The average of some points, or `None` if there are no points.
    pub fn mean(points: impl IntoIterator<Item = Self>) -> Option<Self> {
        let (x, y, count) = points
            .into_iter()
            .fold((0, 0, 0), |(x, y, n), p| (x + p.x.wide(), y + p.y.wide(), n + 1));
        (count > 0).then(|| Self::new(Fx::from_wide(x / count), Fx::from_wide(y / count)))
    }

    /// The exact squared length. Compare it with [`Fx::squared`].
    #[inline]
    pub const fn length_squared(self) -> u64 {
        self.x.squared().wrapping_add(self.y.squared())
    }

    /// The length, rounded down.
    #[inline]
    pub const fn length(self) -> Fx {
        Fx::from_wide(self.length_squared().isqrt() as i64)
    }

    /// Whether `other` is at most `distance` away.
    #[inline]
    pub fn is_within(self, distance: Fx, other: Self) -> bool {
        (other - self).length_squared() <= distance.squared()
    }

    /// The exact dot product, on the scale of [`length_squared`](Self::length_squared).
    #[inline]
    pub const fn dot(self, other: Self) -> i64 {
        (self.x.wide() * other.x.wide()).saturating_add(self.y.wide() * other.y.wide())
    }

    /// This vector turned a quarter turn anticlockwise.
    #[inline]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// This direction at another length, to one part in a thousand. Zero stays zero.
    ///
    /// Every moving ship and shot calls this on every tick, so a table stands in for the square
    /// root and both divisions.
    #[inline(always)]
    pub fn with_length(self, length: Fx) -> Self {
        // After scaling by 2^half, any nonzero length lies in 2^31..2^32. No product below can
        // overflow, so wrapping operations are used to avoid the overflow checks.
        let squared = self.length_squared();
        let half = (squared | 1).leading_zeros() / 2;
        let inverse = INVERSE_ROOTS[(squared.wrapping_shl(2 * half) >> (64 - ROOT_BITS)) as usize];
        let scale = |part: Fx| {
            let unit = (part.wide() << half).wrapping_mul(inverse.into()) / (1 << 17);
            Fx::from_wide(unit.wrapping_mul(length.wide()) / (1 << 30))
        };
        Self::new(scale(self.x), scale(self.y))
    }

    /// This vector, shortened to `length` if it is longer.
    #[inline(always)]
    pub fn at_most(self, length: Fx) -> Self {
        if self.length_squared() > length.squared() { self.with_length(length) } else { self }
    }
}

const ROOT_BITS: u32 = 12;

/// For each bucket of squared lengths in 2^62..2^64, 2^47 divided by the square root of the
/// bucket's midpoint.
static INVERSE_ROOTS: [u16; 1 << ROOT_BITS] = {
    let mut table = [0; 1 << ROOT_BITS];
    let mut bucket = table.len() / 4;
    while bucket < table.len() {
        let middle = (2 * bucket as u64 + 1) << (63 - ROOT_BITS);
        table[bucket] = ((1 << 47) / middle.isqrt()) as u16;
        bucket += 1;
    }
    table
};

impl Add for Vec2 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Vec2 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Mul<Fx> for Vec2 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: Fx) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}
