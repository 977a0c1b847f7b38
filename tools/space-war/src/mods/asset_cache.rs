//! `cache/assets` in the data folder: one file for each asset, named by its hash.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use phalanx_app::home;
use phalanx_engine::files::atomic;
use phalanx_mods::assets::asset_of;
use phalanx_sim::Asset;
use phalanx_sim::limits::MAX_MATCH_ASSET_BYTES;

/// Every file takes a block of the disk, so this also bounds their number.
const LEAST_FILE_BYTES: u64 = 32 << 10;

pub(super) struct AssetCache {
    folder: PathBuf,
    max_bytes: u64,
}

impl AssetCache {
    /// The user's cache. It has room for all the assets of any one match.
    pub(super) fn own() -> Self {
        let folder = home::folder().join("cache").join("assets");
        Self { folder, max_bytes: 2 * u64::from(MAX_MATCH_ASSET_BYTES) }
    }

    /// Whether there is a file for the asset, which may be damaged.
    pub(super) fn has(&self, asset: &Asset) -> bool {
        let size = self.path(asset).and_then(|path| Some(path.metadata().ok()?.len()));
        size == Some(asset.bytes.into())
    }

    /// Returns an asset unless it is missing or damaged, and marks it as used.
    pub(super) fn read(&self, asset: &Asset) -> Option<Arc<[u8]>> {
        let path = self.path(asset).filter(|_| self.has(asset))?;
        let bytes = fs::read(&path).ok().filter(|bytes| asset_of(bytes) == *asset)?;
        // If this fails, the file is only removed sooner.
        _ = File::options()
            .write(true)
            .open(path)
            .and_then(|it| it.set_modified(SystemTime::now()));
        Some(bytes.into())
    }

    /// Adds an asset, and removes those that were used longest ago if the cache is then too large.
    pub(super) fn write(&self, asset: &Asset, bytes: &[u8]) -> io::Result<()> {
        let path = self.path(asset).ok_or_else(|| io::Error::other("its hash is malformed"))?;
        atomic::create_folder(&self.folder)?;
        atomic::write(&path, |file| Write::write_all(file, bytes))?;
        let mut files = Vec::from_iter(self.folder.read_dir()?.flatten().filter_map(|entry| {
            let is_hash = |it: &&str| it.len() == 64 && it.bytes().all(|c| c.is_ascii_hexdigit());
            entry.file_name().to_str().filter(is_hash)?;
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len().max(LEAST_FILE_BYTES), entry.path()))
        }));
        files.sort();
        let mut total: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, old) in files.into_iter().filter(|(.., old)| *old != path) {
            if total > self.max_bytes && fs::remove_file(old).is_ok() {
                total -= bytes;
            }
        }
        Ok(())
    }

    /// The hash comes from an untrusted host, so it is a file's name only if it is well formed.
    fn path(&self, asset: &Asset) -> Option<PathBuf> {
        asset.digest().map(|_| self.folder.join(&asset.sha256))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_asset_that_was_used_longest_ago_makes_room_and_a_damaged_one_is_not_returned() {
        let folder = tempfile::tempdir().unwrap();
        let cache = AssetCache { folder: folder.path().into(), max_bytes: 2 * LEAST_FILE_BYTES };
        let [first, second, third] = [b"one", b"two", b"new"].map(|bytes| asset_of(bytes));
        fs::write(folder.path().join("notes.txt"), "mine").unwrap();
        for (seconds, asset, bytes) in [(1, &first, b"one"), (2, &second, b"two")] {
            cache.write(asset, bytes).unwrap();
            let file = File::options().write(true).open(cache.path(asset).unwrap()).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        }
        assert_eq!(cache.read(&first).as_deref(), Some(&b"one"[..]));
        cache.write(&third, b"new").unwrap();
        assert_eq!([&first, &second, &third].map(|it| cache.has(it)), [true, false, true]);
        assert!(folder.path().join("notes.txt").exists());

        fs::write(cache.path(&first).unwrap(), "owe").unwrap();
        assert_eq!(cache.read(&first), None);
        let mut outside = first;
        outside.sha256 = "../notes.txt".into();
        assert!(cache.write(&outside, b"one").is_err());
    }
}
