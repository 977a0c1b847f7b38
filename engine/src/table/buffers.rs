//! The cells of a long column, shared between snapshots until they change.

use std::sync::Arc;

/// Enough for all the recent states that a peer keeps for repairs.
const MAX_RETIRED: usize = 512;
/// The most unused buffers that are kept. Some slack is needed because planners release their
/// snapshots at irregular times.
const MAX_IDLE: usize = 3;

pub(super) struct Buffers<T> {
    pub(super) cells: Arc<Vec<T>>,
    /// Earlier versions, which snapshots may still be reading. The oldest is first.
    retired: Vec<Arc<Vec<T>>>,
}

impl<T: Copy> Buffers<T> {
    pub(super) fn new(cells: Vec<T>) -> Self {
        Self { cells: Arc::new(cells), retired: Vec::new() }
    }

    /// Returns a separate buffer with the same number of cells. Its values are unspecified.
    pub(super) fn take_spare(&mut self) -> Self {
        let mut next =
            Self { cells: self.cells.clone(), retired: std::mem::take(&mut self.retired) };
        next.replace(|old, new| {
            new.truncate(old.len());
            new.extend_from_slice(&old[new.len()..]);
        });
        next
    }

    #[inline]
    pub(super) fn own(&mut self) -> &mut Vec<T> {
        if self.is_shared() {
            self.replace(|old, new| old.clone_into(new));
        }
        Arc::make_mut(&mut self.cells)
    }

    pub(super) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.cells) > 1
    }

    /// Switches to another buffer. `fill` receives the current cells and the new buffer, which may
    /// still hold old values.
    pub(super) fn replace(&mut self, fill: impl FnOnce(&[T], &mut Vec<T>)) {
        let is_free = |buffer: &Arc<Vec<T>>| Arc::strong_count(buffer) == 1;
        let free = self.retired.iter().position(is_free);
        let idle = |first: usize| self.retired[first..].iter().take_while(|it| is_free(it));
        if let Some(first) = free.filter(|&first| idle(first).nth(MAX_IDLE).is_some()) {
            self.retired.remove(first);
        }
        let mut buffer = free.map(|place| self.retired.remove(place)).unwrap_or_default();
        fill(&self.cells, Arc::make_mut(&mut buffer));
        if self.retired.len() == MAX_RETIRED {
            self.retired.remove(0);
        }
        self.retired.push(std::mem::replace(&mut self.cells, buffer));
    }
}

impl<T> Clone for Buffers<T> {
    fn clone(&self) -> Self {
        Self { cells: self.cells.clone(), retired: Vec::new() }
    }
}
