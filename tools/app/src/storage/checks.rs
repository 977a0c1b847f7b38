//! Checks on a file that is about to be written, made before any long work.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use phalanx_engine::files::FileKind;
use phalanx_engine::files::atomic::{self, Draft};

use crate::error::Error;
use crate::storage::file_lock::FileLock;
use crate::storage::home;

/// Checks that a file of this kind can be written, and would not replace a file of another kind.
/// Such a file was named by mistake: it could be the scenario that is being played.
fn check_output(
    path: &Path,
    kind: impl Display,
    is_of_kind: impl FnOnce() -> bool,
) -> Result<(), Error> {
    let unwritable = |error: io::Error| match Error::of_file(path, &error) {
        Error::BadInput(message) => {
            Error::BadInput(format!("{message}; name a file in a folder that can be written"))
        }
        temporary => temporary,
    };
    if !path.is_file() {
        home::check_not_reserved(&path.file_name().unwrap_or_default().to_string_lossy())?;
    }
    Draft::new(path).map_err(unwritable)?;
    let old = atomic::if_found(path.metadata()).map_err(unwritable)?;
    if old.is_some_and(|file| file.len() > 0) && !is_of_kind() {
        // A file that cannot be read may well be of the right kind.
        let read = File::open(path).and_then(|mut file| file.read(&mut [0]));
        read.map_err(|error| Error::of_file(path, &error))?;
        let why = format!("it exists and is not a {kind}; choose another name, or remove it first");
        return Err(Error::bad_file(path, why));
    }
    Ok(())
}

/// Checks that a save or a replay can be written here, that it would replace nothing of another
/// kind, and that no running match writes the same file.
pub(crate) fn check_game_file(path: &Path, kind: FileKind) -> Result<(), Error> {
    claim_game_file(path, kind).map(drop)
}

/// Makes the checks of [`check_game_file`], and returns the lock on the file.
pub(crate) fn claim_game_file(path: &Path, kind: FileKind) -> Result<FileLock, Error> {
    // A report has the same format as a replay, but must not be overwritten by one.
    let is_report = path.extension().is_some_and(|extension| extension == "report");
    check_output(path, kind, || FileKind::of(path) == Some(kind) && !is_report)?;
    let lock = FileLock::take(path)?;
    // A file that the user has named is never pruned, even if it began as an autosave.
    for rotating_dir in [home::autosaves(), home::replays()] {
        let forbidden = rotating_dir.forbid_pruning(lock.target());
        forbidden.map_err(|error| Error::of_file(path, &error))?;
    }
    Ok(lock)
}

/// Checks that a text file can be written. It may replace only a file that starts with `opening`.
pub(crate) fn check_text_file(path: &Path, kind: &str, opening: &str) -> Result<(), Error> {
    check_output(path, kind, || {
        let mut start = vec![0; opening.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == opening.as_bytes()
    })
}

/// Writes a text file whole or not at all.
pub(crate) fn write_text_file(path: &Path, text: &str) -> Result<(), Error> {
    let written = atomic::write(path, |file| file.write_all(text.as_bytes()));
    written.map_err(|error| Error::of_file(path, &error))
}

/// Refuses two options that name one file. Each path comes with the name of its option.
pub(crate) fn check_distinct(files: &[(&str, &Path)]) -> Result<(), Error> {
    for (place, (first_option, first)) in files.iter().enumerate() {
        let same = files[place + 1..].iter().find(|it| is_same_file(first, it.1));
        if let Some((option, path)) = same {
            let why = format!("give {first_option} and {option} a file each");
            return Err(Error::bad_file(path, why));
        }
    }
    Ok(())
}

/// Whether two paths lead to one file, which need not exist: by another spelling, a symbolic link
/// or a hard link.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    // Comparing opens both, and opening a pipe would wait for its other end.
    canonical_path(a) == canonical_path(b)
        || a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Returns a path that is equal for any two spellings of `path`, whether or not the file exists.
pub(crate) fn canonical_path(path: &Path) -> PathBuf {
    let target = atomic::follow_links(path).unwrap_or_else(|_| path.to_owned());
    let whole = std::path::absolute(&target).unwrap_or(target);
    let beside = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
    whole.canonicalize().ok().or_else(beside).unwrap_or(whole)
}
