//! The scalar implementation of lanes: one lane, in which an overflow panics.

use super::Lanes;

#[derive(Clone, Copy)]
pub(super) struct Plain(pub(super) i32);

operators!([] Plain);

impl Lanes for Plain {
    const COUNT: usize = 1;
    type Mask = bool;

    #[inline(always)]
    fn splat(self, value: i32) -> Self {
        Self(value)
    }
    #[inline(always)]
    fn load(self, cells: &[i32]) -> Self {
        Self(cells[0])
    }
    #[inline(always)]
    fn store(self, cells: &mut [i32]) {
        cells[0] = self.0;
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
        Self(self.0.wrapping_mul(other.0))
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
        self.0 < other.0
    }
    #[inline(always)]
    fn equals(self, other: Self) -> Self::Mask {
        self.0 == other.0
    }
    #[inline(always)]
    fn when(self, mask: Self::Mask, otherwise: Self) -> Self {
        if mask { self } else { otherwise }
    }
    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask
    }
    #[inline(always)]
    fn sum(self) -> i32 {
        self.0
    }
}
