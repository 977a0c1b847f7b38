//! Copies of the mods that hosts have sent.
//!
//! A match's mods are part of its state, are covered by its checksum, and run from there. A copy
//! exists only for the user to read or install, and is never loaded automatically. A copy that the
//! user has changed is never removed.

use std::cmp::Reverse;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use phalanx_app::home;
use phalanx_engine::files::atomic;
use phalanx_mods::{LoadError, Pack};
use phalanx_sim::Mods;

use super::folders_in;

/// The most copies that are kept. Beyond this, the oldest are removed.
const MAX_COPIES: usize = 64;
/// Starts the name of a folder that is still being written.
const DRAFT_PREFIX: &str = ".tmp";
/// A draft of this age was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

fn folder() -> PathBuf {
    home::folder().join("cache").join("mods")
}

/// Returns the mods that hosts have sent, the latest first.
pub fn received() -> Vec<Pack> {
    copies(&folder()).iter().filter_map(|copy| Pack::read(copy).ok()).collect()
}

fn copies(cache: &Path) -> Vec<PathBuf> {
    let mut copies = folders_in(cache);
    copies.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    copies
}

/// Writes a copy of each mod, and returns their folders. The names and the paths come from an
/// untrusted host, and [`Pack`] refuses any that could lead outside the folder.
pub(super) fn keep(mods: &Mods) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let packs = Pack::from_match(mods)?;
    let kept =
        packs.iter().map(|pack| write_copy(pack, &folder())).collect::<Result<Vec<_>, _>>()?;
    prune(&folder(), MAX_COPIES, &kept);
    Ok(kept)
}

fn write_copy(pack: &Pack, cache: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let copy = cache.join(folder_name(pack)?);
    if is_intact(&copy) {
        return Ok(copy);
    }
    atomic::create_folder(cache)?;
    let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(cache)?;
    for (path, text) in pack.files()? {
        let path = draft.path().join(path);
        path.parent().map(atomic::create_folder).transpose()?;
        atomic::write(&path, |file| file.write_all(text.as_ref()))?;
    }
    for (path, file) in pack.assets() {
        let bytes =
            super::assets::read(file.asset()).ok_or_else(|| format!("{path} is missing"))?;
        let path = draft.path().join(path);
        path.parent().map(atomic::create_folder).transpose()?;
        atomic::write(&path, |file| file.write_all(&bytes))?;
    }
    // A copy that does not match its name would look like the user's edit, and never be pruned.
    if folder_name(&Pack::read(draft.path())?)? != folder_name(pack)? {
        return Err("the files that the host has sent are not those of this mod".into());
    }
    // Another process may write the same copy before this check, or between it and the rename.
    if !is_intact(&copy) {
        atomic::if_found(atomic::move_aside(&copy, "edited"))?;
        fs::rename(draft.path(), &copy)
            .or_else(|error| is_intact(&copy).then_some(()).ok_or(error))?;
    }
    atomic::sync_folder_of(&copy)?;
    Ok(copy)
}

/// What cannot be removed now is tried again when the next mod arrives.
fn prune(cache: &Path, max_copies: usize, in_use: &[PathBuf]) {
    let old = copies(cache).into_iter().skip(max_copies);
    let old = old.filter(|copy| !in_use.contains(copy) && holds_only_its_mod(copy));
    let is_abandoned = |entry: &fs::DirEntry| {
        let age =
            entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) && age > Some(ABANDONED_AFTER)
    };
    let drafts = cache.read_dir().into_iter().flatten().flatten().filter(is_abandoned);
    old.chain(drafts.map(|entry| entry.path())).for_each(|path| drop(fs::remove_dir_all(path)));
}

fn folder_name(pack: &Pack) -> Result<String, LoadError> {
    Ok(format!("{}-{}", pack.name(), pack.hash()?))
}

/// Whether the folder holds the mod whose hash is in its name.
fn is_intact(copy: &Path) -> bool {
    Pack::read(copy).and_then(|pack| folder_name(&pack)).is_ok_and(|name| copy.ends_with(name))
}

/// Whether the folder holds the intact mod and nothing else. The hash does not cover files such as
/// a README, which only the user can have added.
fn holds_only_its_mod(copy: &Path) -> bool {
    let files = Pack::read(copy).and_then(|pack| Ok(pack.files()?.len() + pack.assets().count()));
    is_intact(copy) && files.is_ok_and(|files| files == count_files(copy))
}

fn count_files(folder: &Path) -> usize {
    let count = |entry: fs::DirEntry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => count_files(&entry.path()),
        _ => 1,
    };
    folder.read_dir().into_iter().flatten().flatten().map(count).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_copy_that_nobody_has_changed_is_replaced_or_pruned() {
        let folder = tempfile::tempdir().unwrap();
        let cache = folder.path().join("cache");
        let copy_of = |name: &str| {
            let source = folder.path().join(name);
            fs::create_dir_all(&source).unwrap();
            let manifest = format!("name = \"{name}\"\nversion = \"1.0.0\"\n");
            fs::write(source.join("mod.toml"), manifest).unwrap();
            write_copy(&Pack::read(&source).unwrap(), &cache).unwrap()
        };
        let [plain, edited, annotated] = ["plain", "edited", "annotated"].map(copy_of);
        fs::write(edited.join("mod.toml"), "my work").unwrap();
        fs::write(annotated.join("notes.txt"), "my notes").unwrap();
        assert!(is_intact(&copy_of("edited")));

        prune(&cache, 0, &[]);
        assert!(!plain.exists() && !edited.exists());
        assert_eq!(fs::read(edited.with_extension("edited").join("mod.toml")).unwrap(), b"my work");
        assert!(annotated.join("notes.txt").exists());
    }
}
