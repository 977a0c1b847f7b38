//! Random streams.
//!
//! Only the generator's raw output comes from a library. Ranges and shuffles are written here,
//! because `rand` changes its own between versions and a replay must outlive that.

use std::ops::RangeInclusive;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng as _;
use twox_hash::XxHash3_64;

use crate::math::{Angle, Fx, Vec2};

/// A random stream that gives the same numbers on every peer. Only simulation contexts provide one.
///
/// It derives from the match's seed, the step, a name and a key, so no stream is shared and the
/// order in which threads draw cannot matter.
#[derive(Debug)]
pub struct SimRng(Pcg32);

/// A stream for code outside the simulation: planners, bots and the fake network.
#[derive(Debug)]
pub struct HostRng(Pcg32);

impl SimRng {
    pub(crate) fn new(seed: u64, step: u64, name: &str, key: u64) -> Self {
        Self(stream(0, seed, step, name, key))
    }
}

impl HostRng {
    /// The stream of this seed.
    pub fn from_seed(seed: u64) -> Self {
        Self::new(seed, 0, "")
    }

    pub(crate) fn new(seed: u64, step: u64, name: &str) -> Self {
        Self(stream(1, seed, step, name, 0))
    }
}

fn stream(domain: u64, seed: u64, step: u64, name: &str, key: u64) -> Pcg32 {
    let name = XxHash3_64::oneshot(name.as_bytes());
    let words = [domain, seed, step, name, key].map(u64::to_le_bytes);
    Pcg32::new(XxHash3_64::oneshot(words.as_flattened()), name)
}

macro_rules! draws {
    ($($stream:ty),*) => {$(
        impl $stream {
            /// 32 random bits.
            #[inline]
            pub fn next_u32(&mut self) -> u32 {
                self.0.next_u32()
            }

            /// A number in `0..bound`, without bias. Zero if `bound` is zero.
            #[inline]
            pub fn below(&mut self, bound: u32) -> u32 {
                let biased = bound.wrapping_neg().checked_rem(bound).unwrap_or(0);
                loop {
                    let product = u64::from(self.next_u32()) * u64::from(bound);
                    if product as u32 >= biased {
                        return (product >> 32) as u32;
                    }
                }
            }

            /// A number in the range, ends included. The start, if the range is empty.
            #[inline]
            pub fn between(&mut self, range: RangeInclusive<i32>) -> i32 {
                let (start, end) = range.into_inner();
                let offset = match end.max(start).abs_diff(start).checked_add(1) {
                    Some(count) => self.below(count),
                    None => self.next_u32(),
                };
                start.wrapping_add_unsigned(offset)
            }

            /// Returns true with a probability of `times / out_of`.
            #[inline]
            pub fn chance(&mut self, times: u32, out_of: u32) -> bool {
                self.below(out_of) < times
            }

            /// A random item, or `None` if there are no items.
            pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
                items.get(self.below(items.len() as u32) as usize)
            }

            /// Puts the items in a random order.
            pub fn shuffle<T>(&mut self, items: &mut [T]) {
                for last in (1..items.len()).rev() {
                    items.swap(last, self.below(last as u32 + 1) as usize);
                }
            }

            /// A direction.
            #[inline]
            pub fn angle(&mut self) -> Angle {
                Angle((self.next_u32() >> 16) as u16)
            }

            /// A point spread evenly over the disc of this radius.
            #[inline]
            pub fn in_disc(&mut self, radius: Fx) -> Vec2 {
                // The larger of two uniform samples has a density proportional to the radius, which
                // matches the circumference at that radius.
                let mut draw = || self.below(radius.bits().unsigned_abs());
                let distance = Fx::from_wide(draw().max(draw()).into());
                self.angle().at(distance)
            }
        }
    )*};
}

draws!(SimRng, HostRng);
