//! A folder of files that are written automatically, and pruned so that they cannot fill the disk.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

use phalanx_engine::files::atomic;

/// The prefix of every file name that a [`RotatingDir`] generates.
const PREFIX: &str = "phalanx-";

/// A folder of files of one kind, with limits on their number and total size. The oldest files are
/// deleted first.
///
/// A file's name does not show who wrote it, or why. So only the files that are listed in a ledger
/// are pruned, and only they count toward the limits. The ledger is a folder with one empty marker
/// file for each prunable file.
#[derive(Clone, Debug)]
pub struct RotatingDir {
    folder: PathBuf,
    /// The ledger's folder. Without a ledger, nothing is pruned.
    ledger: Option<PathBuf>,
    extension: &'static str,
    max_files: usize,
    max_bytes: u64,
}

impl RotatingDir {
    /// Creates a folder for recordings, limited to 20 files and 1 GiB.
    pub fn replays(folder: impl Into<PathBuf>) -> Self {
        Self::new(folder.into(), "replay", 20, 1 << 30)
    }

    /// Creates a folder for reports, limited to 40 files and 512 MiB.
    pub fn reports(folder: impl Into<PathBuf>) -> Self {
        Self::new(folder.into(), "report", 40, 512 << 20)
    }

    /// Creates a folder for autosaves, limited to 30 files and 1 GiB.
    pub fn saves(folder: impl Into<PathBuf>) -> Self {
        Self::new(folder.into(), "save", 30, 1 << 30)
    }

    fn new(folder: PathBuf, extension: &'static str, max_files: usize, max_bytes: u64) -> Self {
        Self { ledger: Some(folder.join(".prunable")), folder, extension, max_files, max_bytes }
    }

    /// Keeps the ledger in the given folder instead of in the `.prunable` subfolder. The ledger is
    /// then not copied along when somebody copies the folder of files.
    #[must_use]
    pub fn with_ledger(self, ledger: impl Into<PathBuf>) -> Self {
        Self { ledger: Some(ledger.into()), ..self }
    }

    /// Turns pruning off, so that files are named but never removed.
    #[must_use]
    pub fn unpruned(self) -> Self {
        Self { ledger: None, ..self }
    }

    /// Sets the limits on the number of files and their total size.
    #[must_use]
    pub fn with_limits(self, max_files: usize, max_bytes: u64) -> Self {
        Self { max_files, max_bytes, ..self }
    }

    /// The folder, which need not exist yet.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Returns the size that one file should stay under, so that several fit within the limit.
    pub fn max_file_bytes(&self) -> u64 {
        self.max_bytes / 4
    }

    /// Returns an unused path that is built from the time and `label`, and creates the folder.
    pub fn new_path(&self, label: &str) -> io::Result<PathBuf> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        atomic::create_folder(&self.folder)?;
        let time = humantime::format_rfc3339_seconds(SystemTime::now())
            .to_string()
            .replace([':', '-'], "");
        let (process, count) = (std::process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        // A label may hold a player's name, which must not be able to change the file's directory.
        let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
        let label: String = label.chars().take(48).map(safe).collect();
        Ok(self.folder.join(format!("{PREFIX}{time}-{process}.{count}-{label}.{}", self.extension)))
    }

    /// Lists the files whose names a [`RotatingDir`] generated, whether prunable or not, with their
    /// sizes. The most recently written file comes first.
    pub fn files(&self) -> Vec<(PathBuf, u64)> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let named = entries.filter_map(|entry| {
            let (name, metadata) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
            let stamp = name.strip_prefix(PREFIX)?.strip_suffix(self.extension)?.get(..16)?;
            let is_named =
                metadata.is_file() && stamp.ends_with('Z') && stamp.starts_with(char::is_numeric);
            is_named.then_some((metadata.modified().ok()?, entry.path(), metadata.len()))
        });
        let mut files: Vec<_> = named.collect();
        files.sort();
        files.into_iter().rev().map(|(_, path, bytes)| (path, bytes)).collect()
    }

    /// Marks a file as prunable. If that fails, the file is simply kept.
    pub fn allow_pruning(&self, path: &Path) {
        let (Some(ledger), Some(entry)) = (&self.ledger, self.ledger_entry(path)) else { return };
        if let Err(error) = fs::create_dir_all(ledger).and_then(|()| File::create(entry)) {
            tracing::debug!("{} will never be pruned: {error}", path.display());
        }
    }

    /// Takes a file off the list of prunable ones, if it is on it.
    pub fn forbid_pruning(&self, path: &Path) -> io::Result<()> {
        let entry = self.ledger_entry(path).filter(|_| self.is_prunable(path));
        entry.map_or(Ok(()), |entry| atomic::remove(&entry))
    }

    /// Removes one file now, if it is prunable. If that fails, a later pruning can remove it.
    pub fn discard(&self, path: &Path) {
        if self.is_prunable(path) && !is_in_use(path) {
            let _ = fs::remove_file(path);
        }
    }

    /// Lists `latest` as prunable, and then [prunes](Self::prune). `latest` counts as the newest
    /// even if an older file has been written to since it was made.
    pub fn add_and_prune(&self, latest: &Path) {
        self.allow_pruning(latest);
        self.prune_sparing(Some(latest));
    }

    /// Removes the oldest prunable files until the rest are within the caps. The newest stays.
    pub fn prune(&self) {
        self.prune_sparing(None);
    }

    fn prune_sparing(&self, latest: Option<&Path>) {
        let Some(ledger) = &self.ledger else { return };
        let (mut files, mut total) = (self.files(), 0);
        files.retain(|(path, _)| self.is_prunable(path));
        files.sort_by_key(|(path, _)| Some(path.as_path()) != latest);
        for (place, (path, bytes)) in files.into_iter().enumerate() {
            total += bytes;
            if place > 0 && (place >= self.max_files || total > self.max_bytes) {
                self.discard(&path);
            }
        }
        for entry in ledger.read_dir().into_iter().flatten().flatten() {
            if matches!(self.folder.join(entry.file_name()).try_exists(), Ok(false)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn is_prunable(&self, path: &Path) -> bool {
        self.ledger_entry(path).is_some_and(|entry| entry.is_file())
    }

    fn ledger_entry(&self, path: &Path) -> Option<PathBuf> {
        Some(self.ledger.as_ref()?.join(path.file_name()?))
    }
}

/// A recording is locked while it is being written.
fn is_in_use(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}
