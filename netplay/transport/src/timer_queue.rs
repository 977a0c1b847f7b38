//! A queue of timed items.

use std::collections::BTreeMap;
use std::time::Duration;

/// A queue that is ordered by due time, and then by order of insertion.
pub(crate) struct TimerQueue<T> {
    items: BTreeMap<(Duration, u64), T>,
    entered: u64,
}

impl<T> TimerQueue<T> {
    pub(crate) fn new() -> Self {
        Self { items: BTreeMap::new(), entered: 0 }
    }

    pub(crate) fn push(&mut self, at: Duration, item: T) {
        self.entered += 1;
        self.items.insert((at, self.entered), item);
    }

    pub(crate) fn next_time(&self) -> Option<Duration> {
        self.items.first_key_value().map(|(&(at, _), _)| at)
    }

    #[cfg(feature = "invites")]
    pub(crate) fn last_time(&self) -> Option<Duration> {
        self.items.last_key_value().map(|(&(at, _), _)| at)
    }

    /// Removes the first item that is due by `now`, and returns it with its due time.
    pub(crate) fn pop(&mut self, now: Duration) -> Option<(Duration, T)> {
        let first = self.items.first_entry().filter(|first| first.key().0 <= now)?;
        Some((first.key().0, first.remove()))
    }
}

/// The earlier of two times, where `None` means never.
pub(crate) fn earlier(a: Option<Duration>, b: Option<Duration>) -> Option<Duration> {
    a.into_iter().chain(b).min()
}
