//! Vector directions and lengths, computed with only 32-bit arithmetic.

use super::Lanes;

/// The number of fraction bits in each component of a unit vector.
const UNIT_BITS: u32 = 14;

/// An offset in the bits of an `Fx`, with its length and its direction, each to one part in two
/// thousand. Mirroring the offset mirrors every result exactly.
#[derive(Clone, Copy)]
pub struct Heading<L> {
    offset: [L; 2],
    /// The offset's length.
    pub length: L,
    /// Zero for an offset of zero.
    unit: [L; 2],
}

impl<L: Lanes> Heading<L> {
    /// Measures an offset. Each component must be less than 2^30 in magnitude, as the difference of
    /// any two [coordinates](crate::MAX_COORDINATE) is.
    #[inline(always)]
    pub fn of(x: L, y: L) -> Self {
        let (zero, wide, high) = (x.splat(0), x.abs(), y.abs());
        let (larger, smaller) = (wide.max(high), wide.min(high));
        // A short offset is shifted up first, or rounding would spoil the guess at its length.
        let mut shift = zero.splat(15).when(larger.is_below(zero.splat(1 << 15)), zero);
        let (major, minor) = (larger.shl_each(shift), smaller.shl_each(shift));
        // This estimate is within 3% of the length, and is shifted up until it fills 31 bits.
        let mut rough = major.max(major - (major >> 3) + (minor >> 1));
        for bits in [8, 4, 2, 1] {
            let has_room = rough.is_below(zero.splat(1 << (31 - bits)));
            rough = (rough << bits).when(has_room, rough);
            shift = (shift + zero.splat(bits as i32)).when(has_room, shift);
        }
        let (wide, high) = (wide.shl_each(shift) >> 16, high.shl_each(shift) >> 16);
        // Start from the best linear approximation of 1/t for t from a half to one, and refine it
        // with two Newton steps.
        let inverse = zero.splat(46_261) - (((rough >> 16) * zero.splat(30_840)) >> 15);
        let (mut across, mut up) = ((wide * inverse) >> 15, (high * inverse) >> 15);
        for _ in 0..2 {
            let squared = (across * across + up * up) >> UNIT_BITS;
            let factor = (zero.splat(3 << UNIT_BITS) - squared) >> 1;
            (across, up) = ((across * factor) >> UNIT_BITS, (up * factor) >> UNIT_BITS);
        }
        let down = shift - zero.splat(16 - UNIT_BITS as i32);
        let length = (wide * across + high * up).shr_each(down.max(zero));
        Self {
            offset: [x, y],
            length: length.shl_each(down.negated().max(zero)).max(larger),
            unit: [signed_as(across, x), signed_as(up, y)],
        }
    }

    /// This direction at another length, which is not negative.
    #[inline(always)]
    pub fn with_length(self, length: L) -> [L; 2] {
        let [x, y] = self.unit;
        [signed_as(mul_fraction(length, x.abs()), x), signed_as(mul_fraction(length, y.abs()), y)]
    }

    /// The offset, shortened to `length` if it is longer.
    #[inline(always)]
    pub fn at_most(self, length: L) -> [L; 2] {
        let ([x, y], is_longer) = (self.with_length(length), length.is_below(self.length));
        [x.when(is_longer, self.offset[0]), y.when(is_longer, self.offset[1])]
    }

    /// The dot product of the two directions: positive if they point roughly the same way, and
    /// negative if roughly opposite ways.
    #[inline(always)]
    pub fn along(self, other: Self) -> L {
        self.unit[0] * other.unit[0] + self.unit[1] * other.unit[1]
    }

    /// How far `offset` reaches in this direction. It is negative if it points the other way.
    #[inline(always)]
    pub fn component_of(self, [x, y]: [L; 2]) -> L {
        let [across, up] = self.unit;
        signed_as(signed_as(mul_fraction(x.abs(), across.abs()), x), across)
            + signed_as(signed_as(mul_fraction(y.abs(), up.abs()), y), up)
    }

    /// This heading, rotated a quarter turn anticlockwise.
    #[inline(always)]
    pub fn left(self) -> Self {
        let (offset, unit) = (self.offset, self.unit);
        Self {
            offset: [offset[1].negated(), offset[0]],
            unit: [unit[1].negated(), unit[0]],
            ..self
        }
    }
}

/// Returns `amount * part / 16384`, rounded down. Neither argument may be negative.
#[inline(always)]
pub fn mul_fraction<L: Lanes>(amount: L, part: L) -> L {
    let low = amount & amount.splat((1 << UNIT_BITS) - 1);
    (amount >> UNIT_BITS) * part + ((low * part) >> UNIT_BITS)
}

#[inline(always)]
fn signed_as<L: Lanes>(size: L, other: L) -> L {
    size.negated().when(other.is_below(other.splat(0)), size)
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{HostRng, Kernels};

    use super::*;
    use crate::lanes::{self, BLOCK, Cells, Kernel};

    const STRIDE: i32 = 1 << 24;

    /// Gives each offset's length, and its direction at `STRIDE`.
    struct Measure<'a>(&'a [Cells; 2]);

    impl Kernel for Measure<'_> {
        type Output = [Cells; 3];

        #[inline(always)]
        fn run<L: Lanes>(self, zero: L) -> [Cells; 3] {
            let mut results = [[0; BLOCK]; 3];
            for at in (0..BLOCK).step_by(L::COUNT) {
                let heading = Heading::of(zero.load(&self.0[0][at..]), zero.load(&self.0[1][at..]));
                let [x, y] = heading.with_length(zero.splat(STRIDE));
                for (result, cells) in [heading.length, x, y].into_iter().zip(&mut results) {
                    result.store(&mut cells[at..]);
                }
            }
            results
        }
    }

    #[test]
    fn headings_are_near_the_truth_mirrored_and_the_same_on_all_lanes() {
        let mut rng = HostRng::from_seed(1);
        for most in (1..=30).map(|bits| (1 << bits) - 1).cycle().take(600) {
            let mut offsets = [(); 2].map(|()| [(); BLOCK].map(|()| rng.between(-most..=most)));
            offsets[0][..3].copy_from_slice(&[0, most, most]);
            offsets[1][..3].copy_from_slice(&[0, most, 0]);
            let plain = lanes::run(Kernels::Plain, Measure(&offsets));
            for kernels in Kernels::all() {
                assert_eq!(lanes::run(kernels, Measure(&offsets)), plain);
            }
            let mirrored =
                lanes::run(Kernels::Plain, Measure(&[offsets[0].map(|x| -x), offsets[1]]));
            assert_eq!(mirrored, [plain[0], plain[1].map(|x| -x), plain[2]]);
            assert_eq!(plain.map(|cells| cells[0]), [0; 3]);
            for row in 1..BLOCK {
                let [x, y] = offsets.map(|cells| i128::from(cells[row]));
                // In 65,536ths of a bit, so that short offsets are judged as closely.
                let length = ((x * x + y * y) << 32).isqrt().max(1);
                let unit = |part: i128| ((part * i128::from(STRIDE)) << 16) / length;
                let [size, across, up] = plain.map(|cells| i128::from(cells[row]));
                assert!((size - (length >> 16)).abs() <= 1 + size / 2000, "{x}, {y}: {size}");
                let error = (across - unit(x)).abs().max((up - unit(y)).abs());
                assert!(error <= i128::from(STRIDE / 2000), "{x}, {y}: {across}, {up}");
            }
        }
    }
}
