//! A pool of scratch buffers that parallel tasks share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A pool of reusable scratch values. A thread tends to get back the one that it last used, which
/// is still in its cache.
///
/// Which value a task gets depends on timing, so a task must overwrite everything that it reads.
#[derive(Debug, Default)]
pub struct Pool<T> {
    free: Mutex<Vec<T>>,
}

impl<T: Default> Pool<T> {
    /// Passes a scratch value to `work`, and returns it to the pool afterwards.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let spare = self.free().pop();
        let mut scratch = spare.unwrap_or_default();
        let result = work(&mut scratch);
        self.free().push(scratch);
        result
    }

    fn free(&self) -> MutexGuard<'_, Vec<T>> {
        self.free.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
