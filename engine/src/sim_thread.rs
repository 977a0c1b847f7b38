//! The simulation thread, and its channels to and from the UI thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::{Game, GameCommand, Refusal, Snapshot};

/// How many of the local player's commands may wait for the sim thread.
const MAX_WAITING: usize = 256;

/// The UI's handle to a match that runs on its own thread. No method waits for a step, so a slow
/// step lowers the game speed but never the frame rate. Dropping the handle asks the match to end.
pub struct SimThread<G: Game, R> {
    shared: StopOnDrop<G>,
    commands: SyncSender<GameCommand>,
    thread: JoinHandle<R>,
}

/// The sim thread's end of a [`SimThread`].
pub struct SimLink<G: Game> {
    shared: Arc<Shared<G>>,
    commands: Receiver<GameCommand>,
}

struct Shared<G: Game> {
    published: Mutex<Option<[Snapshot<G>; 2]>>,
    stop: AtomicBool,
}

/// Stops the match when the UI's handle is dropped, because nothing else could stop it afterwards.
struct StopOnDrop<G: Game>(Arc<Shared<G>>);

impl<G: Game> Drop for StopOnDrop<G> {
    fn drop(&mut self) {
        self.0.stop.store(true, Ordering::Relaxed);
    }
}

impl<G: Game, R: Send + 'static> SimThread<G, R> {
    /// Starts a thread that runs `play`.
    ///
    /// # Panics
    /// If the system will not start it.
    pub fn spawn(play: impl FnOnce(&SimLink<G>) -> R + Send + 'static) -> Self {
        let shared = Arc::new(Shared { published: Mutex::new(None), stop: false.into() });
        let (commands, receiver) = sync_channel(MAX_WAITING);
        let link = SimLink { shared: shared.clone(), commands: receiver };
        let thread = std::thread::Builder::new().name("sim".into()).spawn(move || play(&link));
        Self {
            shared: StopOnDrop(shared),
            commands,
            thread: thread.expect("the system starts the sim thread"),
        }
    }

    /// The last two published steps, the older first, to interpolate between.
    pub fn published(&self) -> Option<[Snapshot<G>; 2]> {
        self.shared.0.published.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Gives a command as the local player.
    pub fn issue(&self, command: GameCommand) -> Result<(), Refusal> {
        self.commands
            .try_send(command)
            .map_err(|_| Refusal::unavailable("the match is not taking commands"))
    }

    /// Asks the match to end.
    pub fn stop(&self) {
        self.shared.0.stop.store(true, Ordering::Relaxed);
    }

    /// Whether it has ended.
    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the match to end. A panic on the sim thread is propagated to the caller.
    pub fn join(self) -> R {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl<G: Game> SimLink<G> {
    /// Shows a step to the UI.
    pub fn publish(&self, snapshot: Snapshot<G>) {
        let mut published = self.shared.published.lock().unwrap_or_else(PoisonError::into_inner);
        let previous = published.as_ref().map_or(&snapshot, |[_, last]| last).clone();
        let old = published.replace([previous, snapshot]);
        // Freeing a step can take a while, and the UI must not wait for that.
        drop(published);
        drop(old);
    }

    /// The commands that the local player has given since the last call.
    pub fn commands(&self) -> impl Iterator<Item = GameCommand> {
        self.commands.try_iter()
    }

    /// Whether the UI has asked for the match to end.
    pub fn should_stop(&self) -> bool {
        self.shared.stop.load(Ordering::Relaxed)
    }
}

/// Schedules steps at a fixed rate. The caller passes in the time, measured from any origin.
#[derive(Clone, Copy, Debug)]
pub struct StepClock {
    due: Duration,
}

impl StepClock {
    /// A clock whose first step is due at `first`.
    pub fn starting_at(first: Duration) -> Self {
        Self { due: first }
    }

    /// When the next step is due.
    pub fn due(&self) -> Duration {
        self.due
    }

    /// Records that the due step starts `now`. A delay of up to one period is caught up, which
    /// keeps the average rate. Any more is dropped, so that a slow stretch is not followed by a
    /// burst of steps.
    pub fn advance(&mut self, now: Duration, period: Duration) {
        self.due = (self.due + period).max(now);
    }
}
