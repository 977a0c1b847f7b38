//! Keeping two processes from writing one file.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use phalanx_engine::files::atomic;
use same_file::Handle;

use crate::Error;

/// How often to start again when other processes take and release the lock at the same time.
const MAX_TRIES: usize = 8;

/// The sole right to write a file. The system releases it when the process ends, however it ends.
///
/// Every save replaces the file, so the lock is on another file beside it, `.NAME.lock`.
pub(crate) struct FileLock {
    target: PathBuf,
    lock_path: PathBuf,
    _lock_file: Handle,
    locked_target: Option<File>,
}

impl FileLock {
    /// Locks the file that `path` leads to, which need not exist.
    pub(crate) fn take(path: &Path) -> Result<Self, Error> {
        Self::try_take(path).map_err(|error| lock_error(path, &error))
    }

    /// Whether some process has the lock on the file that `path` leads to.
    pub(crate) fn is_held(path: &Path) -> bool {
        Self::try_take(path).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }

    /// The file, after any symbolic links.
    pub(crate) fn target(&self) -> &Path {
        &self.target
    }

    /// Also locks the current file itself, which stops a process that reaches it by a hard link. On
    /// Windows that would block readers too, so it is skipped. There the first save replaces the
    /// file, which separates it from its other links.
    pub(crate) fn cover_hard_links(&mut self) -> Result<(), Error> {
        if cfg!(unix) {
            self.locked_target = None;
            let file = atomic::if_found(File::open(&self.target).and_then(locked));
            self.locked_target = file.map_err(|error| lock_error(&self.target, &error))?;
        }
        Ok(())
    }

    fn try_take(path: &Path) -> io::Result<Self> {
        let target = atomic::follow_links(path)?;
        let name = target.file_name().ok_or(ErrorKind::InvalidFilename)?;
        let lock_path =
            target.with_file_name(OsString::from_iter([".".as_ref(), name, ".lock".as_ref()]));
        for _ in 0..MAX_TRIES {
            // A lock file that another user has left can be locked, though it cannot be written.
            let file = match File::create_new(&lock_path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    atomic::if_found(File::open(&lock_path))?
                }
                created => Some(created?),
            };
            // The last holder removes the file, and may do so before or after it is opened here.
            let Some(file) = file else { continue };
            let file = Handle::from_file(locked(file)?)?;
            if atomic::if_found(Handle::from_path(&lock_path))?.as_ref() == Some(&file) {
                return Ok(Self { target, lock_path, _lock_file: file, locked_target: None });
            }
        }
        Err(ErrorKind::WouldBlock.into())
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // A lock file that stays is harmless, and its next holder removes it.
        let _ = fs::remove_file(&self.lock_path);
    }
}

fn locked(file: File) -> io::Result<File> {
    match file.try_lock() {
        Err(TryLockError::Error(error)) if error.kind() == ErrorKind::Unsupported => Ok(file),
        result => result.map(|()| file).map_err(io::Error::from),
    }
}

fn lock_error(path: &Path, error: &io::Error) -> Error {
    let shown = path.display();
    if error.kind() == ErrorKind::WouldBlock {
        return Error::Failed(format!(
            "{shown}: it is in use by a match that is running; stop that, or choose another file"
        ));
    }
    Error::of_io(format!("{shown}: it cannot be locked: {error}"), error)
}
