//! The files that a packed mod consists of, and the limits on them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use phalanx_app::Error;
use phalanx_engine::files::atomic;
use phalanx_engine::{Checksum, HashTree};
use phalanx_mods::{Pack, check_path};
use phalanx_text::quote;

/// The most entries in a zip, whether they are part of the mod or not.
pub(super) const MAX_ENTRIES: usize = 8192;
const MAX_FILE_BYTES: u64 = 8 << 20;
pub(super) const MAX_BYTES: u64 = 256 << 20;

const ENDINGS: [&str; 7] = [".toml", ".rhai", ".png", ".ogg", ".wav", ".md", ".txt"];
/// How the names of documents that have no ending begin.
const DOCUMENTS: [&str; 8] =
    ["readme", "licence", "license", "copying", "notice", "authors", "credits", "changelog"];

/// A mod's files, by their paths with forward slashes. Every path is safe to join to a folder.
#[derive(Default, PartialEq)]
pub(crate) struct Contents {
    files: BTreeMap<String, Vec<u8>>,
    /// The paths as a file system that ignores letter case sees them.
    folded: BTreeSet<String>,
    bytes: u64,
}

impl Contents {
    /// Whether the file at this path belongs in a packed mod.
    pub(super) fn wants(path: &str) -> bool {
        let path = path.to_lowercase();
        let name = path.rsplit('/').next().unwrap_or_default();
        ENDINGS.iter().any(|ending| name.ends_with(ending))
            || (!name.contains('.') && DOCUMENTS.iter().any(|start| name.starts_with(start)))
    }

    /// Reads a mod's folder. Also returns the paths of the visible files that are left out.
    pub(crate) fn of_folder(folder: &Path) -> Result<(Self, Vec<String>), Error> {
        // This refuses a folder that is no mod or is too large, and links that lead out of it.
        Pack::read(folder)?;
        let (mut contents, mut left_out) = (Self::default(), Vec::new());
        let mut folders = vec![(folder.to_owned(), String::new())];
        while let Some((parent, prefix)) = folders.pop() {
            let unreadable =
                |error| Error::bad_file(&parent, format!("it cannot be read: {error}"));
            for entry in parent.read_dir().map_err(unreadable)? {
                let file = entry.map_err(unreadable)?.path();
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                let path = format!("{prefix}{name}");
                if name.starts_with('.') {
                    continue;
                } else if file.is_dir() && !file.is_symlink() {
                    folders.push((file, format!("{path}/")));
                } else if file.is_file() && Self::wants(&path) && !leads_to_hidden(folder, &file) {
                    let opened =
                        File::open(&file).map_err(|error| Error::bad_file(&file, error))?;
                    contents.add(&path, opened).map_err(|cause| Error::bad_file(folder, cause))?;
                } else {
                    left_out.push(path);
                }
            }
        }
        left_out.sort();
        Ok((contents, left_out))
    }

    /// Reads one file, and never more of it than the limit, whatever size it claims to have.
    pub(super) fn add(&mut self, path: &str, content: impl Read) -> Result<(), String> {
        let (name, mut bytes) = (quote(path), Vec::new());
        if !self.folded.insert(check_path(path)?) {
            return Err(format!("{name} differs from another file's name only in letter case"));
        }
        let read = content.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
        let size = read.map_err(|error| format!("{name} cannot be read: {error}"))? as u64;
        self.bytes += size;
        if size > MAX_FILE_BYTES {
            return Err(format!("{name} is past the limit of {} MiB", MAX_FILE_BYTES >> 20));
        } else if self.bytes > MAX_BYTES {
            return Err(format!("{name} takes the mod past the limit of {} MiB", MAX_BYTES >> 20));
        }
        self.files.insert(path.replace('\\', "/"), bytes);
        Ok(())
    }

    /// In the order of their paths.
    pub(crate) fn files(&self) -> impl ExactSizeIterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    pub(super) fn hash(&self) -> Checksum {
        HashTree::of(&self.files).root()
    }

    pub(super) fn write_to(&self, folder: &Path) -> io::Result<()> {
        self.files().try_for_each(|(path, bytes)| {
            let path = folder.join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            atomic::write(&path, |file| file.write_all(bytes))
        })
    }
}

/// Whether `file` is a link to a hidden file of the mod, such as one under `.git`.
fn leads_to_hidden(folder: &Path, file: &Path) -> bool {
    let (Ok(folder), Ok(target)) = (folder.canonicalize(), file.canonicalize()) else {
        return false;
    };
    let inside = target.strip_prefix(folder).unwrap_or(&target);
    inside.iter().any(|name| name.to_string_lossy().starts_with('.'))
}
