//! A queue between threads that never makes its writer wait.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Once this many items are waiting, new items that may be lost are dropped.
const MAX_LOSABLE: usize = 8192;
/// The room beyond that for items that must not be lost.
const RESERVE: usize = 1024;

pub(super) struct Mailbox<T> {
    items: Mutex<VecDeque<T>>,
    filled: Condvar,
}

impl<T> Mailbox<T> {
    pub(super) fn new() -> Self {
        Self { items: Mutex::default(), filled: Condvar::new() }
    }

    /// Adds an item, and returns whether the mailbox was empty, in which case its reader may be
    /// asleep.
    pub(super) fn post(&self, item: T, losable: bool) -> bool {
        let mut items = self.items();
        let was_empty = items.is_empty();
        if !losable || items.len() < MAX_LOSABLE {
            items.push_back(item);
        }
        drop(items);
        if was_empty {
            self.filled.notify_one();
        }
        was_empty
    }

    /// Whether the writer must stop making items.
    pub(super) fn is_full(&self) -> bool {
        self.items().len() >= MAX_LOSABLE + RESERVE
    }

    pub(super) fn take_all(&self) -> VecDeque<T> {
        std::mem::take(&mut self.items())
    }

    /// The first item, waiting up to `timeout` for one.
    pub(super) fn wait(&self, timeout: Duration) -> Option<T> {
        let waited = self.filled.wait_timeout_while(self.items(), timeout, |all| all.is_empty());
        waited.unwrap_or_else(PoisonError::into_inner).0.pop_front()
    }

    fn items(&self) -> MutexGuard<'_, VecDeque<T>> {
        self.items.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
