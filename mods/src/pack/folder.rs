//! Reads a mod's folder, whose content is untrusted.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::manifest::{MANIFEST, not_a_mod};
use super::path::{self, MAX_PACK_FILES};
use crate::LoadError;
use crate::assets::{PackAssets, is_media};

/// The most directory entries of any kind, so that a wrongly chosen folder is rejected before all
/// of it has been walked.
const MAX_ENTRIES: usize = 4096;
/// The most bytes that are read from a folder, scenarios included.
const MAX_BYTES: u64 = 32 << 20;

/// Reads every data, script and scenario file, and returns each with its path inside the folder.
/// Images and sounds go to `assets`. Hidden files are skipped.
pub(super) fn files(
    folder: &Path,
    assets: &mut PackAssets,
) -> Result<Vec<(String, Vec<u8>)>, LoadError> {
    let root = folder.canonicalize().map_err(|error| unreadable(folder, &error))?;
    let is_manifest =
        |path: &PathBuf| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(MANIFEST));
    if !root.is_dir() || !entries(folder)?.iter().any(is_manifest) {
        return Err(not_a_mod(&folder.display().to_string()));
    }
    let (mut files, mut left, mut seen, mut total) = (Vec::new(), entries(folder)?, 0, 0);
    while let Some(entry) = left.pop() {
        let (file, unreadable) = (entry.display().to_string(), |error| unreadable(&entry, &error));
        let inside = entry.strip_prefix(folder).expect("it was found there");
        let written = inside.to_string_lossy();
        let is_link = entry.is_symlink();
        if is_link && !entry.canonicalize().is_ok_and(|target| target.starts_with(&root)) {
            let cause = "it is a link that leads out of the mod's folder";
            return Err(LoadError::new(&file, cause, "Put a copy in its place."));
        }
        let is_hidden = |part: Component<'_>| part.as_os_str().as_encoded_bytes().starts_with(b".");
        let leads_to_hidden = || {
            let target = entry.canonicalize().unwrap_or_default();
            target.strip_prefix(&root).is_ok_and(|inside| inside.components().any(is_hidden))
        };
        // Such a link is not read, so that a hidden file is never sent to those who join.
        if is_link && is_media(&written) && leads_to_hidden() {
            continue;
        }
        let metadata = entry.metadata().map_err(unreadable)?;
        seen += 1;
        if seen > MAX_ENTRIES || files.len() > MAX_PACK_FILES || total > MAX_BYTES {
            return Err(path::too_large_error(&file));
        } else if metadata.is_dir() {
            // A link to a folder is not followed, because the walk reaches those files by their
            // real paths.
            left.extend(if is_link { Vec::new() } else { entries(&entry)? });
        } else if is_media(&written) {
            assets.add_from_disk(&written, &entry);
        } else if path::is_read(&written) {
            let refuse = |cause: &str, advice| LoadError::new(&file, cause, advice);
            let folded = path::fold(&written).map_err(|cause| refuse(&cause, "Rename it."))?;
            path::check_size(&file, &folded, metadata.len())?;
            if !metadata.is_file() {
                return Err(refuse("it is a pipe or a device, not a file", "Remove it."));
            }
            let mut bytes = Vec::new();
            let read = File::open(&entry).and_then(|it| it.take(MAX_BYTES).read_to_end(&mut bytes));
            total += read.map_err(unreadable)? as u64;
            files.push((written.into_owned(), bytes));
        }
    }
    Ok(files)
}

/// Lists a folder's visible entries in reverse alphabetical order, so that they are popped in
/// order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, LoadError> {
    let all =
        folder.read_dir().and_then(|all| all.take(MAX_ENTRIES + 1).collect::<Result<Vec<_>, _>>());
    let all = all.map_err(|error| unreadable(folder, &error))?.into_iter();
    let shown = all.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths = Vec::from_iter(shown.map(|entry| entry.path()));
    paths.sort_by(|a, b| b.cmp(a));
    Ok(paths)
}

fn unreadable(path: &Path, error: &io::Error) -> LoadError {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such folder or file".into(),
        _ => format!("it cannot be read: {error}"),
    };
    LoadError::new(&path.display().to_string(), cause, "Check the path and its permissions.")
}
