//! Computing values from snapshots on a background thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Frame, Game, Snapshot};

/// How long a lookout is suspended after it panics, in multiples of the input delay, so that one
/// bug does not flood the log.
const PANIC_BACKOFF_HORIZONS: u64 = 12;

/// A background thread that computes a value, such as a player's notifications, from the latest
/// snapshot. Neither the sim thread nor the UI ever waits for it.
///
/// It skips snapshots when it cannot keep up. If its function panics, the last result is kept, and
/// it tries again some steps later. Dropping it ends the thread without waiting.
///
/// ```
/// # use phalanx_engine::{Game, Lookout, SimThread};
/// # fn draw<G: Game>(sim: SimThread<G, ()>) {
/// let lookout = Lookout::<G, _>::spawn("players", |frame| frame.players().len());
/// while let Some([_, latest]) = sim.published() {
///     lookout.show(latest);
///     if let Some(players) = lookout.latest() {
///         println!("{players} are playing");
///     }
/// }
/// # }
/// ```
pub struct Lookout<G: Game, T> {
    shared: Arc<Shared<G, T>>,
    wake: SyncSender<()>,
}

struct Shared<G: Game, T> {
    shown: Slot<Snapshot<G>>,
    result: Slot<Arc<T>>,
}

/// Holds only the newest value. Its lock is never held while a value is made or freed.
struct Slot<T>(Mutex<Option<T>>);

impl<G: Game, T: Send + Sync + 'static> Lookout<G, T> {
    /// Starts a thread that calls `look` on the snapshots passed to [`show`](Self::show). `name` is
    /// for logs.
    ///
    /// # Panics
    /// If the system will not start it.
    pub fn spawn(name: &str, look: impl FnMut(&Frame<G>) -> T + Send + 'static) -> Self {
        let shared = Arc::new(Shared { shown: Slot(None.into()), result: Slot(None.into()) });
        let (wake, wakes) = sync_channel(1);
        let (theirs, name) = (shared.clone(), name.to_owned());
        std::thread::Builder::new()
            .name(format!("lookout-{}", name.escape_debug()))
            .spawn(move || theirs.run(&name, &wakes, look))
            .expect("the system starts a lookout's thread");
        Self { shared, wake }
    }

    /// Submits a snapshot, replacing any that is still waiting. The snapshot that was just
    /// processed is skipped, so this can be called on every frame.
    pub fn show(&self, snapshot: Snapshot<G>) {
        self.shared.shown.replace(Some(snapshot));
        // If the channel is full, the thread is about to wake anyway.
        let _ = self.wake.try_send(());
    }

    /// The most recent result, or `None` until there is one.
    pub fn latest(&self) -> Option<Arc<T>> {
        self.shared.result.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl<G: Game, T> Shared<G, T> {
    fn run(&self, name: &str, wakes: &Receiver<()>, mut look: impl FnMut(&Frame<G>) -> T) {
        // A weak reference detects a repeated snapshot without keeping its world in memory.
        let (mut last, mut suspended_until) = (std::sync::Weak::new(), 0);
        for snapshot in wakes.iter().filter_map(|()| self.shown.replace(None)) {
            if snapshot.step() < suspended_until || last.as_ptr() == Arc::as_ptr(&snapshot) {
                continue;
            }
            last = Arc::downgrade(&snapshot);
            match catch_unwind(AssertUnwindSafe(|| look(&snapshot))) {
                Ok(result) => drop(self.result.replace(Some(Arc::new(result)))),
                Err(_) => {
                    tracing::error!("the lookout {name:?} panicked; it will try again");
                    suspended_until = snapshot.step() + PANIC_BACKOFF_HORIZONS * snapshot.horizon();
                }
            }
        }
    }
}

impl<T> Slot<T> {
    fn replace(&self, new: Option<T>) -> Option<T> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), new)
    }
}
