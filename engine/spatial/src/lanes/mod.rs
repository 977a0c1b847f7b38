//! Portable SIMD: kernels that are written once, for any number of lanes.
//!
//! A [`Kernel`] runs either on the processor's SIMD vectors or on a scalar. The scalar version is
//! the reference: it does the same steps one lane at a time, with sums and products checked for
//! overflow. No result may depend on the number of lanes, so test each kernel with every one of
//! [`Kernels::all`].
//!
//! ```
//! use phalanx_engine::Kernels;
//! use phalanx_spatial::lanes::{self, BLOCK, Cells, Kernel, Lanes};
//!
//! /// Lowers each temperature by one, but not below zero.
//! struct Cool(Cells);
//!
//! impl Kernel for Cool {
//!     type Output = Cells;
//!
//!     #[inline(always)]
//!     fn run<L: Lanes>(mut self, zero: L) -> Cells {
//!         for cells in self.0.chunks_mut(L::COUNT) {
//!             (zero.load(cells) - zero.splat(1)).max(zero).store(cells);
//!         }
//!         self.0
//!     }
//! }
//!
//! for kernels in Kernels::all() {
//!     assert_eq!(lanes::run(kernels, Cool([20; BLOCK])), [19; BLOCK]);
//! }
//! ```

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

mod block;
mod heading;
mod plain;
mod vector;

use std::ops::{Add, BitAnd, BitOr, Mul, Not, Shl, Shr, Sub};

pub use block::{
    BLOCK, Cells, TrueIndices, borrow_block, copy_in, copy_out, gather_points, true_indices,
};
use fearless_simd::{Level, dispatch};
pub use heading::{Heading, mul_fraction};
use phalanx_engine::Kernels;
use plain::Plain;
use vector::Vector;

/// The most lanes that any processor has.
pub const MAX_LANES: usize = 16;

/// A SIMD vector of 32-bit integers. Only this crate implements it.
///
/// Arithmetic must not overflow, and a shift must be by 0 to 31 bits. Otherwise the scalar version
/// panics, if the build has overflow checks, while the others give a wrong result.
pub trait Lanes:
    sealed::Sealed
    + Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The number of lanes.
    const COUNT: usize;
    /// A boolean for each lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// A vector with `value` in every lane. `self` only supplies the type.
    fn splat(self, value: i32) -> Self;
    /// Loads a vector from the front of a slice. `self` only supplies the type.
    fn load(self, cells: &[i32]) -> Self;
    /// Writes the lanes to the front of a slice.
    fn store(self, cells: &mut [i32]);
    /// The absolute value of each lane.
    fn abs(self) -> Self;
    /// The lesser value in each lane.
    fn min(self, other: Self) -> Self;
    /// The greater value in each lane.
    fn max(self, other: Self) -> Self;
    /// The low 32 bits of each product. Unlike `*`, it may overflow.
    fn wrapping_mul(self, other: Self) -> Self;
    /// Shifts each lane left by the same lane of `bits`.
    fn shl_each(self, bits: Self) -> Self;
    /// Shifts each lane right by the same lane of `bits`, and keeps its sign.
    fn shr_each(self, bits: Self) -> Self;
    /// The lanes that are less than those of `other`.
    fn is_below(self, other: Self) -> Self::Mask;
    /// The lanes that equal those of `other`.
    fn equals(self, other: Self) -> Self::Mask;
    /// These lanes where `mask` is true, and those of `otherwise` elsewhere.
    fn when(self, mask: Self::Mask, otherwise: Self) -> Self;
    /// Whether any lane of `mask` is true.
    fn any(mask: Self::Mask) -> bool;
    /// The sum of all lanes.
    fn sum(self) -> i32;

    /// The lane indices: 0, 1, 2 and so on.
    #[inline(always)]
    fn indices(self) -> Self {
        self.load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// The lanes that equal `value`.
    #[inline(always)]
    fn is(self, value: i32) -> Self::Mask {
        self.equals(self.splat(value))
    }

    /// Each lane with its sign reversed.
    #[inline(always)]
    fn negated(self) -> Self {
        self.splat(0) - self
    }

    /// Clamps each lane to the range from `-limit` to `limit`.
    #[inline(always)]
    fn clamp_magnitude(self, limit: i32) -> Self {
        self.max(self.splat(-limit)).min(self.splat(limit))
    }
}

mod sealed {
    pub trait Sealed {}
}

impl sealed::Sealed for Plain {}
impl<S: fearless_simd::Simd> sealed::Sealed for Vector<S> {}

/// Work that can run on any [`Lanes`]. Mark `run`, and every function that it passes lanes to,
/// `#[inline(always)]`, and keep lanes out of closures. Otherwise the code is not compiled
/// separately for each processor.
pub trait Kernel {
    /// What the kernel returns.
    type Output;
    /// Does the work. `zero` is a vector of zeros, from which others are made.
    fn run<L: Lanes>(self, zero: L) -> Self::Output;
}

/// Runs a kernel on the widest lanes that `kernels` allows and this processor has.
pub fn run<K: Kernel>(kernels: Kernels, kernel: K) -> K::Output {
    let level = match kernels {
        Kernels::Plain => return kernel.run(Plain(0)),
        Kernels::Baseline => Level::baseline(),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Kernels::Avx2 => Level::new().as_avx2().map_or(Level::new(), Level::Avx2),
        _ => Level::new(),
    };
    dispatch!(level, simd => kernel.run(Vector::zero(simd)))
}
