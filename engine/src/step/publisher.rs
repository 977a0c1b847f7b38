//! Publishing each step's snapshot, reusing the memory of an old one that is no longer referenced.

use std::sync::Arc;

use crate::{Frame, Game, Snapshot, State};

/// Enough for all the recent states that a peer keeps for repairs.
const MAX_EARLIER: usize = 512;

pub(super) struct Publisher<G: Game> {
    pub(super) latest: Snapshot<G>,
    /// Earlier snapshots that were still referenced elsewhere when last checked.
    earlier: Vec<Snapshot<G>>,
}

impl<G: Game> Publisher<G> {
    pub(super) fn new(frame: &Frame<G>) -> Self {
        Self { latest: Arc::new(frame.clone()), earlier: Vec::new() }
    }

    pub(super) fn publish(&mut self, frame: &Frame<G>) {
        // Keep one unreferenced snapshot for reuse. The others are dropped, which releases their
        // columns. Reading the count is much cheaper than `Arc::get_mut`, which locks it.
        let is_free =
            |it: &mut Snapshot<G>| Arc::strong_count(it) == 1 && Arc::get_mut(it).is_some();
        let mut free = self.earlier.extract_if(.., is_free).last();
        if let Some(latest) = Arc::get_mut(&mut self.latest) {
            return latest.copy_from(frame);
        }
        free.iter_mut().filter_map(Arc::get_mut).for_each(|it| it.copy_from(frame));
        let next = free.unwrap_or_else(|| Arc::new(frame.clone()));
        let last = std::mem::replace(&mut self.latest, next);
        if self.earlier.len() < MAX_EARLIER {
            self.earlier.push(last);
        }
    }
}
