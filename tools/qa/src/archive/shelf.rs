//! A folder that cannot fill the disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

/// Marks the files that a shelf has named, which are the only ones that it removes.
const PREFIX: &str = "phalanx-";

/// A folder of files of one kind, capped in number and in size. The oldest go first.
#[derive(Clone, Debug)]
pub struct Shelf {
    folder: PathBuf,
    extension: &'static str,
    max_files: usize,
    max_bytes: u64,
}

impl Shelf {
    /// For recordings: 20 files and 1 GiB.
    pub fn replays(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), extension: "replay", max_files: 20, max_bytes: 1 << 30 }
    }

    /// For reports: 40 files and 512 MiB.
    pub fn reports(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), extension: "report", max_files: 40, max_bytes: 512 << 20 }
    }

    /// For autosaves: 30 files and 1 GiB.
    pub fn saves(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), extension: "save", max_files: 30, max_bytes: 1 << 30 }
    }

    /// With other caps.
    #[must_use]
    pub fn capped(self, max_files: usize, max_bytes: u64) -> Self {
        Self { max_files, max_bytes, ..self }
    }

    /// The folder, which need not exist yet.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The most that one file should take, so that several fit.
    pub fn file_bytes(&self) -> u64 {
        self.max_bytes / 4
    }

    /// A path that no file has, from the time and `label`. It makes the folder.
    pub fn new_path(&self, label: &str) -> io::Result<PathBuf> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        std::fs::create_dir_all(&self.folder)?;
        let time = humantime::format_rfc3339_seconds(SystemTime::now())
            .to_string()
            .replace([':', '-'], "");
        let (process, count) = (std::process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        // A label may hold a player's name, and that must not steer the path.
        let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
        let label: String = label.chars().take(48).map(safe).collect();
        Ok(self.folder.join(format!("{PREFIX}{time}-{process}.{count}-{label}.{}", self.extension)))
    }

    /// Its files, the last written first, each with its size.
    pub fn files(&self) -> Vec<(PathBuf, u64)> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let own = entries.filter_map(|entry| {
            let (name, metadata) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
            let stamp = name.strip_prefix(PREFIX)?.strip_suffix(self.extension)?.get(..16)?;
            let is_own =
                metadata.is_file() && stamp.ends_with('Z') && stamp.starts_with(char::is_numeric);
            is_own.then_some((metadata.modified().ok()?, entry.path(), metadata.len()))
        });
        let mut files: Vec<_> = own.collect();
        files.sort();
        files.into_iter().rev().map(|(_, path, bytes)| (path, bytes)).collect()
    }

    /// Removes the oldest files until the rest are within the caps. `latest` always stays, and
    /// counts as the newest even if an older file has been written to since it was made.
    pub fn trim(&self, latest: &Path) {
        let (mut files, mut total) = (self.files(), 0);
        files.sort_by_key(|(path, _)| path != latest);
        for (place, (path, bytes)) in files.into_iter().enumerate() {
            total += bytes;
            if place > 0 && (place >= self.max_files || total > self.max_bytes) {
                // Another process may have got there first, or may still have the file open.
                let _ = std::fs::remove_file(path);
            }
        }
    }
}
