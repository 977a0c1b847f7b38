//! The SIMD implementation of lanes.

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::Lanes;

#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd>(S::i32s);

operators!([S: Simd] Vector<S>);

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self(S::i32s::splat(simd, 0))
    }
}

impl<S: Simd> Lanes for Vector<S> {
    const COUNT: usize = S::i32s::LEN;
    type Mask = S::mask32s;

    #[inline(always)]
    fn splat(self, value: i32) -> Self {
        Self(S::i32s::splat(self.0.token(), value))
    }
    #[inline(always)]
    fn load(self, cells: &[i32]) -> Self {
        Self(S::i32s::from_slice(self.0.token(), &cells[..Self::COUNT]))
    }
    #[inline(always)]
    fn store(self, cells: &mut [i32]) {
        self.0.store_slice(&mut cells[..Self::COUNT]);
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
    #[inline(always)]
    fn wrapping_mul(self, other: Self) -> Self {
        self * other
    }
    #[inline(always)]
    fn shl_each(self, bits: Self) -> Self {
        Self(self.0 << bits.0)
    }
    #[inline(always)]
    fn shr_each(self, bits: Self) -> Self {
        Self(self.0 >> bits.0)
    }
    #[inline(always)]
    fn is_below(self, other: Self) -> Self::Mask {
        self.0.simd_lt(other.0)
    }
    #[inline(always)]
    fn equals(self, other: Self) -> Self::Mask {
        self.0.simd_eq(other.0)
    }
    #[inline(always)]
    fn when(self, mask: Self::Mask, otherwise: Self) -> Self {
        Self(mask.select(self.0, otherwise.0))
    }
    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask.any_true()
    }
    #[inline(always)]
    fn sum(self) -> i32 {
        self.0.reduce_sum()
    }
}
