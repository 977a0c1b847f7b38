//! Reading a mod from a zip file, whose content is untrusted, and writing one.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Write};
use std::path::Path;

use phalanx_app::Error;
use phalanx_mods::MANIFEST;
use phalanx_text::quote;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::contents::{Contents, MAX_BYTES, MAX_ENTRIES};

impl Contents {
    /// Reads the mod in a zip. It may be inside a folder, and other files are passed over.
    pub(super) fn of_zip(path: &Path) -> Result<Self, Error> {
        read(path).map_err(|cause| Error::bad_file(path, cause))
    }

    /// Returns a zip with the files inside the folder `top`. The same files always give the same
    /// bytes, because the zip holds no time, owner or permission of theirs.
    pub(crate) fn to_zip(&self, top: &str) -> io::Result<Vec<u8>> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::DEFAULT)
            .system(System::Unix)
            .unix_permissions(0o644);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in self.files() {
            zip.start_file(format!("{top}/{path}"), options)?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

fn read(path: &Path) -> Result<Contents, String> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        _ => format!("it cannot be read: {error}"),
    };
    // Checked first, because opening a pipe would wait for a writer.
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err("it is not a file".into());
    } else if metadata.len() > MAX_BYTES {
        return Err(format!("it is past the limit of {} MiB", MAX_BYTES >> 20));
    }
    let damaged = |error| format!("it is not a zip file, or it is damaged: {error}");
    let file = BufReader::new(File::open(path).map_err(unreadable)?);
    let mut zip = ZipArchive::new(file).map_err(damaged)?;
    if zip.len() > MAX_ENTRIES {
        return Err(format!("it has {} entries, past the limit of {MAX_ENTRIES}", zip.len()));
    }
    let mut files = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(damaged)?;
        // Many programs write names in UTF-8 without saying so.
        let name = match str::from_utf8(entry.name_raw()) {
            Ok(name) => name.to_owned(),
            Err(_) => entry.name().to_owned(),
        };
        files.extend(file_path(&name, entry.is_symlink())?.map(|path| (index, path)));
    }
    let (top, mut contents) = (top_folder(&files)?, Contents::default());
    for (index, whole) in &files {
        if let Some(path) = whole.strip_prefix(top).filter(|path| Contents::wants(path)) {
            let entry = zip.by_index(*index);
            contents.add(path, entry.map_err(|error| format!("{}: {error}", quote(whole)))?)?;
        }
    }
    Ok(contents)
}

/// Returns an entry's path with forward slashes, or `None` if it is a folder, is hidden, or is one
/// of the files that macOS adds.
fn file_path(name: &str, is_link: bool) -> Result<Option<String>, String> {
    let parts = Vec::from_iter(name.split(['/', '\\']).filter(|&part| part != "."));
    let has_drive = parts.first().is_some_and(|first| first.contains(':'));
    if parts.contains(&"..") || name.starts_with(['/', '\\']) || has_drive {
        return Err(format!("the path {} leads out of the mod's folder", quote(name)));
    } else if parts.iter().any(|part| part.starts_with('.') || *part == "__MACOSX") {
        return Ok(None);
    } else if is_link {
        return Err(format!("{} is a link; put a copy in its place", quote(name)));
    }
    Ok(parts.last().filter(|last| !last.is_empty()).map(|_| parts.join("/")))
}

/// Returns the folder of the outermost manifest, with its final slash.
fn top_folder(files: &[(usize, String)]) -> Result<&str, String> {
    let mut folders = Vec::from_iter(files.iter().filter_map(|(_, path)| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        name.eq_ignore_ascii_case(MANIFEST).then_some(folder)
    }));
    folders.sort_by_key(|folder| folder.len());
    let top = *folders.first().ok_or(format!("it is not a mod: it has no {MANIFEST}"))?;
    match folders.iter().find(|other| !other.starts_with(top)) {
        Some(other) => Err(format!(
            "it holds more than one mod, in {} and {}; make a zip of each",
            quote(top),
            quote(other)
        )),
        None => Ok(top),
    }
}
