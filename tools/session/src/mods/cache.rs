//! Copies of the mods that hosts have sent.
//!
//! A match's mods come in its state, under its checksum, and run from there. A copy is for the
//! user to read, or to install; nothing loads one unasked.

use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;

use phalanx_mods::Pack;
use phalanx_sim::Mods;

use super::folders_in;
use crate::home;

/// The oldest past this many are removed.
const MAX_COPIES: usize = 64;

fn folder() -> PathBuf {
    home::folder().join("cache").join("mods")
}

/// The latest first.
pub fn received() -> Vec<Pack> {
    copies().iter().filter_map(|copy| Pack::read(copy).ok()).collect()
}

fn copies() -> Vec<PathBuf> {
    let mut copies = folders_in(&folder());
    copies.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    copies
}

/// Returns where each is. The names and the paths are a stranger's, and [`Pack`] refuses any that
/// could lead elsewhere.
pub(crate) fn keep(mods: &Mods) -> Result<Vec<PathBuf>, Box<dyn std::error::Error>> {
    let mut kept = Vec::new();
    for pack in Pack::of_match(mods)? {
        let hash = pack.hash()?;
        let copy = folder().join(format!("{}-{hash}", pack.name()));
        let is_whole = || Pack::read(&copy).and_then(|old| old.hash()) == Ok(hash);
        if !is_whole() {
            fs::create_dir_all(folder())?;
            let draft = tempfile::tempdir_in(folder())?;
            for (path, text) in pack.files()? {
                let path = draft.path().join(path);
                path.parent().map(fs::create_dir_all).transpose()?;
                fs::write(path, text)?;
            }
            drop(fs::remove_dir_all(&copy));
            // Another process may have been quicker.
            fs::rename(draft.path(), &copy)
                .or_else(|error| is_whole().then_some(()).ok_or(error))?;
        }
        kept.push(copy);
    }
    let old = copies().into_iter().skip(MAX_COPIES).filter(|copy| !kept.contains(copy));
    old.for_each(|copy| drop(fs::remove_dir_all(copy)));
    Ok(kept)
}
