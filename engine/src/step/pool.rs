//! Scratch that parallel tasks borrow in turn.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Reusable scratch. A thread tends to get back what it last used, still in its cache.
///
/// Which one a task gets depends on timing, so a task must overwrite all that it reads.
#[derive(Debug, Default)]
pub struct Pool<T> {
    free: Mutex<Vec<T>>,
}

impl<T: Default> Pool<T> {
    /// Lends one to `work`.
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
