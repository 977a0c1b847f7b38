//! What the contexts of one tick share.

use crate::SimRng;

/// The game time, and the inputs that random streams derive from.
#[derive(Clone, Copy, Debug)]
pub(super) struct TickInfo {
    pub(super) seed: u64,
    pub(super) step: u64,
    pub(super) tick: u64,
}

impl TickInfo {
    pub(super) fn rng(self, name: &str, key: u64) -> SimRng {
        SimRng::new(self.seed, self.step, name, key)
    }
}
