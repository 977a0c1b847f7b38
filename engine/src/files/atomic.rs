//! Replacing, moving and removing files so that a crash or a power cut loses nothing.
//!
//! When one of these functions returns `Ok`, the change is on the disk, folder included.
//!
//! ```
//! use phalanx_engine::files::atomic;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("scores.txt");
//! atomic::write(&path, |file| writeln!(file, "Ada 3"))?;
//! assert_eq!(std::fs::read_to_string(&path)?, "Ada 3\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Problem, refuse_unless_file};

const DRAFT_PREFIX: &str = ".saving-";
const DRAFT_RANDOM_CHARS: usize = 6;
/// Linux follows this many symbolic links before it reports a loop.
const MAX_LINKS: usize = 40;

/// Writes a file whole or not at all. Whatever fails, `path` holds either its old content or all
/// of the new.
///
/// A file that exists keeps its permissions, and a symbolic link has its target replaced.
pub fn write(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut draft = Draft::new(path)?;
    content(draft.file())?;
    draft.commit()
}

/// [`write()`], with the error type of saves and replays.
pub(super) fn replace(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Problem> {
    Ok(write(path, content)?)
}

/// Copies a file, with its permissions, whole or not at all.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = File::open(from)?;
    let mut draft = Draft::create(follow_links(to)?, Some(&source.metadata()?), 0o600)?;
    io::copy(&mut source, draft.file() as &mut dyn Write)?;
    draft.commit()
}

/// Renames a file or a folder to the first free name of `a.LABEL.ext`, `a.LABEL-2.ext` and so on,
/// and returns that name.
pub fn move_aside(path: &Path, label: &str) -> io::Result<PathBuf> {
    let extension = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let (mut aside, mut number) = (path.with_extension(format!("{label}{extension}")), 1);
    while if_found(aside.symlink_metadata())?.is_some() {
        number += 1;
        aside = path.with_extension(format!("{label}-{number}{extension}"));
    }
    fs::rename(path, &aside)?;
    sync_folder_of(path)?;
    Ok(aside)
}

/// Removes a file, if it exists.
pub fn remove(path: &Path) -> io::Result<()> {
    if_found(fs::remove_file(path))?.map_or(Ok(()), |()| sync_folder_of(path))
}

/// Creates a folder, and any that are missing above it.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    if folder.as_os_str().is_empty() || folder.is_dir() {
        return Ok(());
    }
    folder.parent().map_or(Ok(()), create_folder)?;
    match fs::create_dir(folder) {
        // Another process may have created it meanwhile.
        Err(error) if !folder.is_dir() => Err(error),
        _ => sync_folder_of(folder),
    }
}

/// Waits until the entries of the folder that holds `path` are on the disk.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file. NTFS journals renames, and keeps their order.
    if cfg!(windows) {
        return Ok(());
    }
    match File::open(folder_of(path)).and_then(|folder| folder.sync_all()) {
        // Some file systems cannot sync a folder, and nor can a user who may only write to it.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidInput | ErrorKind::Unsupported | ErrorKind::PermissionDenied
            ) =>
        {
            Ok(())
        }
        result => result,
    }
}

/// The path that a write to `path` reaches. Unlike [`fs::canonicalize`], it also follows a
/// symbolic link whose target does not exist yet.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !if_found(path.symlink_metadata())?.is_some_and(|it| it.is_symlink()) {
            return Ok(path);
        }
        path = folder_of(&path).join(path.read_link()?);
    }
    Err(io::Error::new(ErrorKind::InvalidInput, "its symbolic links form a loop"))
}

/// Turns "no such file" into `None`. Any other error must not be taken for an absent file, or the
/// file could be written over.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// A temporary file that replaces its target when it is committed, and is removed if it is dropped.
///
/// It is locked while it exists. A draft that nobody has locked was therefore left by a process
/// that was killed, and the next draft in that folder removes it.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Starts to replace `path`. If there is no such file yet, it gets the usual permissions.
    pub fn new(path: &Path) -> io::Result<Self> {
        Self::replacing(path, 0o666)
    }

    /// Like [`new`](Self::new), but a new file can be read only by its owner.
    pub fn private(path: &Path) -> io::Result<Self> {
        Self::replacing(path, 0o600)
    }

    /// Where to write the new content.
    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// Puts the new content in the place of the old.
    pub fn commit(mut self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        fs::rename(self.file.path(), &self.target)?;
        self.file.disable_cleanup(true);
        // A clone of the handle would keep the lock, which on Windows shuts readers out.
        let _ = self.file.as_file().unlock();
        sync_folder_of(&self.target)
    }

    fn replacing(path: &Path, new_mode: u32) -> io::Result<Self> {
        let target = follow_links(path)?;
        refuse_unless_file(&target)?;
        let old = if_found(target.metadata())?;
        Self::create(target, old.as_ref(), if old.is_some() { 0o600 } else { new_mode })
    }

    /// The draft is created with `mode`, and then given the owner and the permissions of `model`.
    fn create(target: PathBuf, model: Option<&Metadata>, mode: u32) -> io::Result<Self> {
        let folder = folder_of(&target);
        remove_abandoned_drafts(folder);
        let file = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .rand_bytes(DRAFT_RANDOM_CHARS)
            .make_in(folder, |path| create_locked(path, mode))?;
        if let Some(model) = model {
            copy_permissions(model, file.as_file());
        }
        Ok(Self { file, target })
    }
}

fn create_locked(path: &Path, #[allow(unused_variables)] mode: u32) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let file = options.write(true).create_new(true).open(path)?;
    // Until the draft is locked, another process can mistake it for an abandoned one. `tempfile`
    // then tries another name. On a file system without locks, no draft is ever removed.
    let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    if is_taken || matches!(path.try_exists(), Ok(false)) {
        return Err(ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// A failure here leaves the draft readable by its owner only, which is safe. File systems such as
/// FAT refuse these calls.
#[cfg(unix)]
fn copy_permissions(model: &Metadata, draft: &File) {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let _ = fchown(draft, Some(model.uid()), None);
    // The old group's rights must not pass to another group.
    let mask = if fchown(draft, None, Some(model.gid())).is_ok() { 0o777 } else { 0o707 };
    let _ = draft.set_permissions(fs::Permissions::from_mode(model.mode() & mask));
}

/// On Windows a file takes its permissions from its folder.
#[cfg(not(unix))]
fn copy_permissions(_: &Metadata, _: &File) {}

fn remove_abandoned_drafts(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_draft =
            name.to_str().and_then(|it| it.strip_prefix(DRAFT_PREFIX)).is_some_and(|it| {
                it.len() == DRAFT_RANDOM_CHARS
                    && it.bytes().all(|byte| byte.is_ascii_alphanumeric())
            });
        if is_draft
            && entry.file_type().is_ok_and(|it| it.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            // If this fails, the next draft tries again.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> Vec<String> {
        let name = |entry: io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
        let mut names = Vec::from_iter(folder.read_dir().unwrap().flat_map(name));
        names.sort();
        names
    }

    #[test]
    fn the_old_file_survives_a_failure_at_any_write() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.save");
        fs::write(&path, "old").unwrap();
        for written in 0..=3 {
            let failed = replace(&path, |out| {
                out.write_all(&b"new"[..written])?;
                Err(ErrorKind::StorageFull.into())
            });
            assert!(failed.is_err());
            assert_eq!(fs::read(&path).unwrap(), b"old");
            assert_eq!(names_in(folder.path()), ["game.save"]);
        }
        replace(&path, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }

    #[test]
    fn an_abandoned_draft_is_removed_and_one_in_use_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        let in_use = Draft::new(&at("a")).unwrap();
        for name in [".saving-Ab12Cd", ".saving-notes.txt"] {
            fs::write(at(name), "half").unwrap();
        }
        replace(&at("b"), |_| Ok(())).unwrap();
        in_use.commit().unwrap();
        assert_eq!(names_in(folder.path()), [".saving-notes.txt", "a", "b"]);
    }

    #[test]
    fn moving_aside_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.save");
        for text in ["first", "second"] {
            fs::write(&path, text).unwrap();
            assert_eq!(fs::read_to_string(move_aside(&path, "old").unwrap()).unwrap(), text);
        }
        assert_eq!(names_in(folder.path()), ["a.old-2.save", "a.old.save"]);
    }

    #[test]
    #[cfg(unix)]
    fn a_replaced_or_copied_file_keeps_its_mode() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let [path, second] = ["a", "b"].map(|name| folder.path().join(name));
        fs::write(&path, "old").unwrap();
        for mode in [0o600, 0o664, 0o440] {
            fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
            replace(&path, |out| out.write_all(b"new")).unwrap();
            copy(&path, &second).unwrap();
            for file in [&path, &second] {
                assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, mode);
            }
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_symbolic_link_stays_and_its_target_is_written() {
        use std::os::unix::fs::symlink;

        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        fs::create_dir(at("disk")).unwrap();
        for (link, target) in [("first", "disk/second"), ("disk/second", "real"), ("loop", "loop")]
        {
            symlink(target, at(link)).unwrap();
        }
        // The target does not exist the first time.
        for text in ["one", "two"] {
            replace(&at("first"), |out| out.write_all(text.as_bytes())).unwrap();
            assert_eq!(fs::read_to_string(at("disk/real")).unwrap(), text);
            assert!(at("first").is_symlink() && at("disk/second").is_symlink());
        }
        assert!(replace(&at("loop"), |_| Ok(())).is_err());
    }
}
