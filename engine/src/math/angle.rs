use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use super::{Fx, Vec2};
use crate::State;

/// A direction, in 65,536ths of a turn anticlockwise from the x axis. Sums wrap round.
///
/// ```
/// # use phalanx_engine::math::{Angle, Fx, Vec2};
/// assert_eq!(Angle::QUARTER.at(Fx::int(10)), Vec2::int(0, 10));
/// assert_eq!(Angle::of(Vec2::int(-3, 0)), Angle::HALF);
/// ```
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Angle(pub u16);

impl Angle {
    /// A quarter turn.
    pub const QUARTER: Self = Self(1 << 14);
    /// Half a turn.
    pub const HALF: Self = Self(1 << 15);

    /// The direction of a vector. The zero vector gives an angle of zero.
    pub fn of(vector: Vec2) -> Self {
        let (x, y) = (vector.x.wide().abs(), vector.y.wide().abs());
        let (mut low, mut high) = (0, Self::QUARTER.0);
        while low < high {
            let middle = Self((low + high) / 2);
            if middle.sine() * x < middle.cosine() * y {
                low = middle.0 + 1;
            } else {
                high = middle.0;
            }
        }
        let upper = if vector.x < Fx::ZERO { Self::HALF.0 - low } else { low };
        Self(if vector.y < Fx::ZERO { upper.wrapping_neg() } else { upper })
    }

    /// The point at `distance` in this direction.
    #[inline]
    pub fn at(self, distance: Fx) -> Vec2 {
        let scale = |unit: i64| Fx::from_wide(unit * distance.wide() / UNIT);
        Vec2::new(scale(self.cosine()), scale(self.sine()))
    }

    #[inline]
    fn cosine(self) -> i64 {
        (self + Self::QUARTER).sine()
    }

    #[inline]
    fn sine(self) -> i64 {
        let upper = self.0 % Self::HALF.0;
        let folded = upper.min(Self::HALF.0 - upper);
        let (entry, between) = (usize::from(folded / STRIDE), i64::from(folded % STRIDE));
        let (from, to) = (SINES[entry], SINES[(entry + 1).min(ENTRIES)]);
        let size = from + (to - from) * between / i64::from(STRIDE);
        if self.0 < Self::HALF.0 { size } else { -size }
    }
}

const UNIT: i64 = 1 << 30;
const ENTRIES: usize = 256;
const STRIDE: u16 = Angle::QUARTER.0 / ENTRIES as u16;

/// The first quarter of the sine, in `UNIT`s, from its power series in integers.
static SINES: [i64; ENTRIES + 1] = {
    const ONE: i128 = 1 << 60;
    const HALF_PI: i128 = 1_811_004_864_519_280_711;
    let mut table = [0; ENTRIES + 1];
    let mut entry = 0;
    while entry <= ENTRIES {
        let x = HALF_PI * entry as i128 / ENTRIES as i128;
        let (mut sum, mut term, mut power) = (0, x, 1);
        while term != 0 {
            sum += term;
            term = -(term * x / ONE) * x / ONE / ((power + 1) * (power + 2));
            power += 2;
        }
        table[entry] = ((sum + (1 << 29)) >> 30) as i64;
        entry += 1;
    }
    table
};

impl Add for Angle {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}
