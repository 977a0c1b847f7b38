//! Reading a match on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Frame, Game, Snapshot};

/// How many horizons a lookout sits out after it panics, so that one bug does not flood the log.
const PANIC_REST: u64 = 12;

/// Works something out from the latest snapshot, on a thread of its own: a player's
/// notifications, say. Neither the sim thread nor the UI ever waits for it.
///
/// It skips the snapshots that it has no time for. If its function panics, the last result stands,
/// and it tries again some steps later. Dropping it ends the thread without waiting.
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
    /// Starts a thread that calls `look` on what it is shown. `name` is for logs.
    ///
    /// # Panics
    /// If the system will not start it.
    pub fn spawn(name: &str, look: impl FnMut(&Frame<G>) -> T + Send + 'static) -> Self {
        let shared = Arc::new(Shared { shown: Slot(None.into()), result: Slot(None.into()) });
        let (wake, wakes) = sync_channel(1);
        let (theirs, name) = (shared.clone(), name.to_owned());
        std::thread::Builder::new()
            .name(format!("lookout-{}", name.escape_debug()))
            .spawn(move || theirs.keep_watch(&name, &wakes, look))
            .expect("the system starts a lookout's thread");
        Self { shared, wake }
    }

    /// Gives it a snapshot, in place of any that it has not begun. One that it has just looked at
    /// is passed over, so this can be called on every frame.
    pub fn show(&self, snapshot: Snapshot<G>) {
        self.shared.shown.replace(Some(snapshot));
        // If the channel is full, it is about to wake anyway.
        let _ = self.wake.try_send(());
    }

    /// What it last worked out, or `None` until it has.
    pub fn latest(&self) -> Option<Arc<T>> {
        self.shared.result.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl<G: Game, T> Shared<G, T> {
    fn keep_watch(&self, name: &str, wakes: &Receiver<()>, mut look: impl FnMut(&Frame<G>) -> T) {
        // Weak, so that a world is not kept alive only to be recognised.
        let (mut last, mut rests_until) = (std::sync::Weak::new(), 0);
        for snapshot in wakes.iter().filter_map(|()| self.shown.replace(None)) {
            if snapshot.step() < rests_until || last.as_ptr() == Arc::as_ptr(&snapshot) {
                continue;
            }
            last = Arc::downgrade(&snapshot);
            match catch_unwind(AssertUnwindSafe(|| look(&snapshot))) {
                Ok(result) => drop(self.result.replace(Some(Arc::new(result)))),
                Err(_) => {
                    tracing::error!("the lookout {name:?} panicked; it will try again");
                    rests_until = snapshot.step() + PANIC_REST * snapshot.horizon();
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
