//! Deleting a save or a recording at the player's request, unless a running match needs it.

use std::fs::{File, TryLockError};
use std::path::Path;

use phalanx_engine::files::atomic;

use super::file_lock::FileLock;
use crate::error::Error;

/// Marks a file as needed by a running match, until this is dropped or the process ends. The lock
/// is shared, so that the file can still be read.
pub(crate) struct InUse {
    _locked: Option<File>,
}

impl InUse {
    pub(crate) fn mark(path: &Path) -> Self {
        Self { _locked: File::open(path).ok().filter(|file| file.try_lock_shared().is_ok()) }
    }
}

/// Deletes one save, replay or report. Of a symbolic link it deletes the link. It fails if a running
/// match, in any process, records or saves to the file, or has yet to load it again.
pub fn delete(path: &Path) -> Result<(), Error> {
    let shown = path.display();
    let in_use = || Error::Failed(format!("{shown}: a running match needs it; end that first"));
    let is_locked = |file: File| matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    if path.is_file() && (FileLock::is_held(path) || File::open(path).is_ok_and(is_locked)) {
        return Err(in_use());
    }
    atomic::remove(path)
        .map_err(|error| Error::Failed(format!("{shown}: it cannot be deleted: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_no_match_needs_is_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["marked.save", "named.save", "other.save"].map(|it| folder.path().join(it));
        paths.iter().for_each(|path| std::fs::write(path, "match").unwrap());
        let needs = (InUse::mark(&paths[0]), FileLock::take(&paths[1]).unwrap());
        for path in &paths[..2] {
            assert!(delete(path).unwrap_err().to_string().contains("a running match needs it"));
        }
        drop(needs);
        paths[..2].iter().for_each(|path| delete(path).unwrap());
        let left = Vec::from_iter(folder.path().read_dir().unwrap().map(|it| it.unwrap().path()));
        assert_eq!(left, paths[2..]);
    }
}
