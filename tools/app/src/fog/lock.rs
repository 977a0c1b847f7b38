//! The locked files by which sessions tell other processes of their live matches.
//!
//! They are in the system's temporary folder, so that they hold for every data folder. A file
//! counts only while its session holds a lock on it, which the system releases when a process dies.
//! That lock is shared, because on Windows an exclusive one would keep readers out.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::live_match::LiveMatch;
use crate::app::App;
use crate::session::Status;

const PREFIX: &str = "phalanx-live-";

/// Keeps one session's file up to date, and removes it when dropped.
#[derive(Default)]
pub(crate) struct Publisher {
    published: Option<LiveMatch>,
    file: Option<NamedTempFile>,
}

impl Publisher {
    pub(crate) fn update<A: App>(
        &mut self,
        game: &A::Game,
        status: &Status<A::Game>,
        recording: Option<&Path>,
    ) {
        let now = LiveMatch::of::<A>(game, status, recording);
        if now == self.published {
            return;
        }
        // The old file is removed only after the new one exists.
        match now.as_ref().map(publish).transpose() {
            Ok(file) => self.file = file,
            Err(error) => tracing::warn!("other commands will not know of this match: {error}"),
        }
        self.published = now;
    }
}

/// Writes and locks a new file. It gets its final name last, because a reader would treat an
/// unlocked file as stale.
fn publish(live: &LiveMatch) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new()?;
    draft.write_all(&serde_json::to_vec(live)?)?;
    draft.as_file().lock_shared()?;
    let link = |path: &Path| fs::hard_link(draft.path(), path);
    let ((), path) = tempfile::Builder::new().prefix(PREFIX).make(link)?.into_parts();
    Ok(NamedTempFile::from_parts(draft.into_file(), path))
}

/// Returns the matches that this user's processes are playing now, and removes the files that dead
/// processes have left.
pub(super) fn live_matches() -> Vec<LiveMatch> {
    // The folder is listed twice. If a session replaces its file during one listing, that listing
    // can miss both the old file and the new one.
    let listings = [(); 2].into_iter().flat_map(|()| std::env::temp_dir().read_dir()).flatten();
    let files = listings.flatten().filter(|entry| {
        entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
    });
    files.filter_map(|entry| read_if_held(&entry.path())).collect()
}

fn read_if_held(path: &Path) -> Option<LiveMatch> {
    let file = File::open(path).ok()?;
    match file.try_lock() {
        Ok(()) => {
            // If this fails, the next reader tries again.
            let _ = fs::remove_file(path);
            None
        }
        // The shared lock fails if the holder is another reader, which is removing a stale file.
        Err(TryLockError::WouldBlock) if file.try_lock_shared().is_ok() => {
            serde_json::from_slice(&fs::read(path).ok()?).ok()
        }
        Err(_) => None,
    }
}
