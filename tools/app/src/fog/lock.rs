//! The locked files by which sessions tell other processes of their live matches.
//!
//! They are in the system's temporary folder, so that they hold for every data folder. A file
//! counts only while its session holds a lock on it, which the system releases when a process dies.
//! That lock is shared, because on Windows an exclusive one would keep readers out.
//!
//! A player who has left a match can join it again, so the file of such a match counts for a while
//! without a lock.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::live_match::{Host, LiveMatch};
use crate::app::{App, Fog};
use crate::session::Status;

const PREFIX: &str = "phalanx-live-";
const LEFT_PREFIX: &str = "phalanx-left-";
/// How long a match counts as live after its player has left it.
const LEFT_FOR: Duration = Duration::from_secs(10 * 60);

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

    /// Keeps the match's fog in force after the session has ended, and returns it. A match with no
    /// opponent has none. Its saves can be continued, since nobody knows whether it still has a host.
    pub(crate) fn leave(&mut self) -> Option<Fog> {
        let mut left = self.published.take()?;
        left.host = Host::Lost;
        let write = || -> io::Result<()> {
            let mut file = tempfile::Builder::new().prefix(LEFT_PREFIX).tempfile()?;
            file.write_all(&serde_json::to_vec(&left)?)?;
            Ok(file.keep().map(drop)?)
        };
        if let Err(error) = write() {
            tracing::warn!("other commands will not know of this match: {error}");
        }
        Some(Fog { seat: Some(left.seat) })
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

/// Returns the matches that this user's processes are playing now or have recently left, and
/// removes the files that no longer count.
pub(super) fn live_matches() -> Vec<LiveMatch> {
    // The folder is listed twice. If a session replaces its file during one listing, that listing
    // can miss both the old file and the new one.
    let listings = [(); 2].into_iter().flat_map(|()| std::env::temp_dir().read_dir()).flatten();
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let has_prefix = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        match entry.file_type().is_ok_and(|kind| kind.is_file()) {
            true if has_prefix(PREFIX) => read_if_held(&entry.path()),
            true if has_prefix(LEFT_PREFIX) => read_if_recent(&entry.path()),
            _ => None,
        }
    };
    listings.flatten().filter_map(read).collect()
}

fn read_if_recent(path: &Path) -> Option<LiveMatch> {
    let written = path.metadata().ok()?.modified().ok()?;
    // A file from the future has seen the clock change, and must expire too.
    if written.elapsed().unwrap_or_else(|early| early.duration()) > LEFT_FOR {
        let _ = fs::remove_file(path);
        return None;
    }
    serde_json::from_slice(&fs::read(path).ok()?).ok()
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

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn the_file_of_a_match_that_was_left_expires() {
        let mut file = NamedTempFile::new().unwrap();
        let left = r#"{"scenario":"A","people":[],"seat":1,"host":"Lost","data_folder":""}"#;
        file.write_all(left.as_bytes()).unwrap();
        assert_eq!(read_if_recent(file.path()).unwrap().seat, 1);
        file.as_file().set_modified(SystemTime::now() - 2 * LEFT_FOR).unwrap();
        assert!(read_if_recent(file.path()).is_none() && !file.path().exists());
    }
}
