use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use fixed::types::I20F12;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The simulation's fixed-point number type, with a range of ±524,287 and a resolution of 1/4,096.
///
/// Arithmetic saturates and rounds toward zero. The `fixed` type inside would wrap in release
/// builds and round down, which favours one side of a mirrored battle.
///
/// ```
/// # use phalanx_engine::math::Fx;
/// let third = Fx::ratio(1, 3);
/// assert_eq!(-third * third, -(third * third));
/// assert_eq!(Fx::MAX + Fx::ONE, Fx::MAX);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::NoUninit)]
#[repr(transparent)]
pub struct Fx(I20F12);

impl Fx {
    /// How many of the 32 bits are the fraction.
    pub const FRACTION_BITS: u32 = I20F12::FRAC_NBITS;
    /// Zero.
    pub const ZERO: Self = Self(I20F12::ZERO);
    /// One.
    pub const ONE: Self = Self(I20F12::ONE);
    /// The smallest number above zero.
    pub const EPSILON: Self = Self(I20F12::DELTA);
    /// The largest number.
    pub const MAX: Self = Self(I20F12::MAX);

    /// A whole number, saturated.
    #[inline]
    pub const fn int(value: i32) -> Self {
        Self::from_wide((value as i64) << Self::FRACTION_BITS)
    }

    /// `numerator / denominator`.
    ///
    /// # Panics
    /// If the denominator is zero.
    #[inline]
    pub const fn ratio(numerator: i32, denominator: i32) -> Self {
        Self::from_wide(((numerator as i64) << Self::FRACTION_BITS) / denominator as i64)
    }

    /// The number that is `bits` 4,096ths.
    #[inline]
    pub const fn from_bits(bits: i32) -> Self {
        Self(I20F12::from_bits(bits))
    }

    /// The number nearest to `bits` 4,096ths.
    #[inline]
    pub const fn from_wide(bits: i64) -> Self {
        const LIMIT: i64 = i32::MAX as i64;
        let bits = if bits > LIMIT { LIMIT } else { bits };
        Self::from_bits(if bits < -LIMIT { -LIMIT } else { bits } as i32)
    }

    /// This number in 4,096ths.
    #[inline]
    pub const fn bits(self) -> i32 {
        self.0.to_bits()
    }

    /// [`bits`](Self::bits) as an `i64`, so that it can be multiplied without overflow.
    #[inline]
    pub const fn wide(self) -> i64 {
        self.bits() as i64
    }

    /// The exact square, on the scale of [`Vec2::length_squared`](super::Vec2::length_squared).
    #[inline]
    pub const fn squared(self) -> u64 {
        (self.wide() * self.wide()) as u64
    }

    /// The whole part.
    #[inline]
    pub const fn trunc(self) -> i32 {
        self.bits() / Self::ONE.bits()
    }

    /// The nearest whole number. A half goes away from zero.
    #[inline]
    pub const fn round(self) -> i32 {
        ((self.wide() + self.wide().signum() * Self::ONE.wide() / 2) / Self::ONE.wide()) as i32
    }

    /// The distance from zero.
    #[inline]
    pub const fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// The number nearest to a float, for loaders. `None` if it is out of range or not a number.
    pub fn from_f64(value: f64) -> Option<Self> {
        // The minimum value is rejected because it cannot be negated.
        I20F12::checked_from_num(value).filter(|&number| number != I20F12::MIN).map(Self)
    }

    /// The exact value, for display.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.0.to_num()
    }
}

impl Add for Fx {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::from_wide(self.wide() + other.wide())
    }
}

impl Sub for Fx {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::from_wide(self.wide() - other.wide())
    }
}

impl Neg for Fx {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl Mul for Fx {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::from_wide(self.wide() * other.wide() / Self::ONE.wide())
    }
}

impl Mul<i32> for Fx {
    type Output = Self;
    #[inline]
    fn mul(self, factor: i32) -> Self {
        Self::from_wide(self.wide() * i64::from(factor))
    }
}

/// Panics on a divisor of zero.
impl Div for Fx {
    type Output = Self;
    #[inline]
    fn div(self, divisor: Self) -> Self {
        Self::from_wide(self.wide() * Self::ONE.wide() / divisor.wide())
    }
}

/// Panics on a divisor of zero.
impl Div<i32> for Fx {
    type Output = Self;
    #[inline]
    fn div(self, divisor: i32) -> Self {
        Self::from_wide(self.wide() / i64::from(divisor))
    }
}

impl AddAssign for Fx {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Fx {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Fx {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bits().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Fx {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        i32::deserialize(deserializer).map(Self::from_bits)
    }
}
