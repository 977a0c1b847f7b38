//! Random steps and ranges of steps.

use std::ops::Range;

use phalanx_engine::HostRng;

pub(super) fn within(range: &Range<u64>, rng: &mut HostRng) -> u64 {
    range.start + u64::from(rng.below((range.end - range.start) as u32))
}

/// Picks a random range of up to `longest` steps within `range`.
pub(super) fn span(range: &Range<u64>, longest: u32, rng: &mut HostRng) -> Range<u64> {
    let start = within(range, rng);
    start..range.end.min(start + 1 + u64::from(rng.below(longest)))
}
