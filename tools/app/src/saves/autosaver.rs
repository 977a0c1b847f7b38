//! Writing autosaves off the sim thread.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use phalanx_engine::files::Save;

use super::{Attacher, Saves};
use crate::app::App;
use crate::storage::deletion::InUse;

/// Owns a peer's [`Saves`], and writes its autosaves on a thread.
pub(crate) struct Autosaver<A: App> {
    saves: Arc<Mutex<Saves<A>>>,
    /// The newest save that the thread has not taken yet.
    waiting: Arc<Mutex<Option<Save<A::Game>>>>,
    /// The thread and the channel that wakes it, from a match's first autosave to its end.
    writer: Option<(SyncSender<()>, JoinHandle<()>)>,
    attacher: Attacher<A::Game>,
    note: fn(String),
}

impl<A: App> Autosaver<A> {
    /// `note` is called after the first autosave of a match, and whenever autosaves start or stop
    /// failing.
    pub(crate) fn new(saves: Saves<A>, attacher: Attacher<A::Game>, note: fn(String)) -> Self {
        Self {
            saves: Arc::new(Mutex::new(saves)),
            waiting: Arc::default(),
            writer: None,
            attacher,
            note,
        }
    }

    /// Queues an autosave without waiting for the disk. If the disk falls behind, older saves are
    /// skipped, but never the newest.
    pub(crate) fn write(&mut self, save: Save<A::Game>) {
        *lock(&self.waiting) = Some(save);
        let (wake, thread) = self.writer.take().unwrap_or_else(|| self.start_writer());
        // A full channel means that the thread is about to wake anyway.
        let _ = wake.try_send(());
        self.writer = Some((wake, thread));
    }

    /// Waits until the last autosave is written, and then gives access to the saves.
    pub(crate) fn flush(&mut self) -> MutexGuard<'_, Saves<A>> {
        if let Some((wake, thread)) = self.writer.take() {
            drop(wake);
            // The panic hook has printed any panic of the thread, and the other files must still be
            // written.
            let _ = thread.join();
        }
        lock(&self.saves)
    }

    fn start_writer(&self) -> (SyncSender<()>, JoinHandle<()>) {
        let (saves, waiting, note) = (self.saves.clone(), self.waiting.clone(), self.note);
        let ((wake, wakes), attacher) = (sync_channel(1), self.attacher.clone());
        let write_all = move || {
            let (mut worked, mut newest) = (None, None);
            for save in wakes.iter().filter_map(|()| lock(&waiting).take()) {
                // The file is about to be replaced, which its lock would prevent on Windows.
                drop(newest.take());
                let written = lock(&saves).autosave(&save);
                if let Ok(path) = &written {
                    attacher.attach(&save, path);
                    newest = Some(InUse::mark(path));
                }
                if worked.replace(written.is_ok()) != Some(written.is_ok()) {
                    note(match written {
                        Ok(path) => format!("autosaving to {}", path.display()),
                        Err(error) => format!("an autosave failed, and play goes on: {error}"),
                    });
                }
            }
        };
        let thread = std::thread::Builder::new().name("autosave".into()).spawn(write_all);
        (wake, thread.expect("the system starts the autosave thread"))
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use phalanx_orchard::Orchard;
    use phalanx_qa::archive::RotatingDir;

    use super::*;
    use crate::test_app::{TestApp, test_saves};

    #[test]
    fn the_last_save_is_written_however_far_the_disk_is_behind() {
        let folder = tempfile::tempdir().unwrap();
        let rotating_dir = RotatingDir::saves(folder.path());
        let mut autosaver = Autosaver::new(
            Saves::<TestApp>::new(rotating_dir.clone(), None),
            Attacher::default(),
            drop,
        );
        let saves = autosaver.saves.clone();
        let stalled_disk = lock(&saves);
        test_saves("First").take(5).for_each(|save| autosaver.write(save));
        drop(stalled_disk);
        drop(autosaver.flush());
        let step = |(path, _): &(std::path::PathBuf, u64)| {
            Save::read(&Orchard, path).unwrap().frame.step()
        };
        assert_eq!(rotating_dir.files().iter().map(step).max(), Some(5));
    }
}
