//! Portable SIMD: kernels that are written once, for any number of lanes.
//!
//! A [`Kernel`] runs either on the processor's SIMD vectors or on a scalar. The scalar version is
//! the reference: it does the same steps one lane at a time, with sums and products checked for
//! overflow. No result may depend on the number of lanes.

/// Gives a wrapper the operators of the number that it wraps.
macro_rules! operators {
    ($generics:tt $wrapper:ty) => {
        operators!($generics $wrapper: Add add + (other: Self) other.0);
        operators!($generics $wrapper: Sub sub - (other: Self) other.0);
        operators!($generics $wrapper: Mul mul * (other: Self) other.0);
        operators!($generics $wrapper: BitAnd bitand & (other: Self) other.0);
        operators!($generics $wrapper: Shl shl << (bits: u32) bits);
        operators!($generics $wrapper: Shr shr >> (bits: u32) bits);
    };
    ([$($generics:tt)*] $wrapper:ty: $name:ident $method:ident $sign:tt ($other:ident: $type:ty) $value:expr) => {
        impl<$($generics)*> std::ops::$name<$type> for $wrapper {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $other: $type) -> Self {
                Self(self.0 $sign $value)
            }
        }
    };
}

mod heading;
mod plain;
mod vector;

use std::ops::{Add, BitAnd, BitOr, Mul, Not, Shl, Shr, Sub};

use bytemuck::NoUninit;
use fearless_simd::{Level, dispatch};
pub(crate) use heading::{Heading, mul_fraction};
use phalanx_engine::Kernels;
use phalanx_engine::math::Fx;
use plain::Plain;
use vector::Vector;

/// The most lanes that any processor has.
pub(crate) const MAX_LANES: usize = 16;

/// How many rows are laid out for a kernel at a time. It is a multiple of every number of lanes.
pub(crate) const BLOCK: usize = 64;

/// One value for each row of a block.
pub(crate) type Cells = [i32; BLOCK];

/// Copies a block of a column into cells.
#[inline(always)]
pub(crate) fn lay_out<T: Copy>(cells: &mut Cells, column: &[T], convert: impl Fn(T) -> i32) {
    for (cell, &value) in cells.iter_mut().zip(column) {
        *cell = convert(value);
    }
}

/// Borrows the first block of a column of 32-bit numbers. A column that is shorter than a block is
/// copied to `spare`.
#[inline(always)]
pub(crate) fn block<'a>(column: &'a [impl NoUninit], spare: &'a mut Cells) -> &'a Cells {
    let column = bytemuck::cast_slice(column);
    column.first_chunk().unwrap_or_else(|| {
        spare[..column.len()].copy_from_slice(column);
        spare
    })
}

/// Copies the points at some rows into cells. A row that is past the end gets the last point, which
/// is cheaper than a branch.
#[inline(always)]
pub(crate) fn fetch([across, up]: [&mut Cells; 2], [x, y]: [&[Fx]; 2], rows: &[u32]) {
    let Some(last) = x.len().checked_sub(1) else { return };
    let y = &y[..x.len()];
    for ((across, up), &row) in across.iter_mut().zip(up).zip(rows) {
        let row = last.min(row as usize);
        (*across, *up) = (x[row].bits(), y[row].bits());
    }
}

/// Copies cells into a block of a column.
#[inline(always)]
pub(crate) fn copy_back<T>(column: &mut [T], cells: &Cells, convert: impl Fn(i32) -> T) {
    for (value, &cell) in column.iter_mut().zip(cells) {
        *value = convert(cell);
    }
}

/// The indices in a block at which `truths` is true. When the values are hard to predict, this
/// takes fewer branches than testing each.
#[inline(always)]
pub(crate) fn true_indices(truths: impl Iterator<Item = bool>) -> Places {
    let mut bytes = [0; BLOCK];
    bytes.iter_mut().zip(truths).for_each(|(byte, is_true)| *byte = u8::from(is_true));
    // The product gathers the low bits of eight bytes in its top byte.
    let bits =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    Places(bytes.as_chunks().0.iter().rev().fold(0, |all, eight| all << 8 | bits(eight)))
}

pub(crate) struct Places(u64);

impl Iterator for Places {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let place = self.0.trailing_zeros() as usize;
        self.0 &= self.0.checked_sub(1)?;
        Some(place)
    }
}

/// A SIMD vector of 32-bit integers.
pub(crate) trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const COUNT: usize;
    /// A boolean for each lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// A vector with `value` in every lane. `self` only supplies the type.
    fn all(self, value: i32) -> Self;
    /// Loads a vector from the front of a slice. `self` only supplies the type.
    fn load(self, cells: &[i32]) -> Self;
    fn store(self, cells: &mut [i32]);
    fn abs(self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
    fn shl_each(self, bits: Self) -> Self;
    fn shr_each(self, bits: Self) -> Self;
    fn is_below(self, other: Self) -> Self::Mask;
    fn equals(self, other: Self) -> Self::Mask;
    /// These lanes where `mask` is true, and those of `otherwise` elsewhere.
    fn when(self, mask: Self::Mask, otherwise: Self) -> Self;
    fn any(mask: Self::Mask) -> bool;
    fn sum(self) -> i32;

    /// The lane indices: 0, 1, 2 and so on.
    #[inline(always)]
    fn places(self) -> Self {
        self.load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    #[inline(always)]
    fn is(self, value: i32) -> Self::Mask {
        self.equals(self.all(value))
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self.all(0) - self
    }

    /// Clamps each lane to the range from `-limit` to `limit`.
    #[inline(always)]
    fn within(self, limit: i32) -> Self {
        self.max(self.all(-limit)).min(self.all(limit))
    }
}

/// Work that can run on any [`Lanes`]. Mark `run`, and every function that it passes lanes to,
/// `#[inline(always)]`, and keep lanes out of closures. Otherwise the code is not compiled
/// separately for each processor.
pub(crate) trait Kernel {
    type Output;
    fn run<L: Lanes>(self, zero: L) -> Self::Output;
}

/// Runs a kernel on the widest lanes that `kernels` allows and this processor has.
pub(crate) fn run<K: Kernel>(kernels: Kernels, kernel: K) -> K::Output {
    let level = match kernels {
        Kernels::Plain => return kernel.run(Plain(0)),
        Kernels::Baseline => Level::baseline(),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Kernels::Avx2 => Level::new().as_avx2().map_or(Level::new(), Level::Avx2),
        _ => Level::new(),
    };
    dispatch!(level, simd => kernel.run(Vector::zero(simd)))
}
