//! Mods as zip files: packing one, installing one, and playing straight from one.

mod contents;
mod zip_file;

use std::cmp::Reverse;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub(crate) use contents::Contents;
use phalanx_app::{Error, home};
use phalanx_engine::files::atomic;
use phalanx_mods::Pack;
use tempfile::TempDir;

use super::folders_in;

/// The most unpacked zips that are kept. It is twice what one match can use.
const MAX_UNPACKED: usize = 64;

/// Whether the user means a zip file by this path.
pub(crate) fn is_zip(path: &Path) -> bool {
    !path.is_dir() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"))
}

/// Unpacks a zip into the cache, and reads the mod from there.
pub(crate) fn open(zip: &Path) -> Result<Pack, Error> {
    let (contents, cache) = (Contents::of_zip(zip)?, home::folder().join("cache").join("zips"));
    let folder = cache.join(contents.hash().to_string());
    let is_intact = || Contents::of_folder(&folder).is_ok_and(|(found, _)| found == contents);
    if !is_intact() {
        let (draft, _) = unpack(zip, &contents, &cache)?;
        let failed = |error| unwritable(&folder, &error);
        // Another process may unpack the same zip at the same time.
        if !is_intact() {
            atomic::if_found(fs::remove_dir_all(&folder)).map_err(failed)?;
            fs::rename(draft.path(), &folder)
                .or_else(|error| is_intact().then_some(()).ok_or(error))
                .map_err(failed)?;
        }
        prune(&cache, &folder);
    }
    Ok(Pack::read(&folder)?)
}

/// What [`install`] has done.
pub(crate) struct Installation {
    pub(crate) pack: Pack,
    /// Whether the same files were installed already.
    pub(crate) is_unchanged: bool,
    /// Where the different copies of the same version have been moved to.
    pub(crate) replaced: Vec<PathBuf>,
}

/// Copies a mod from a zip or a folder into the user's mods, beside its other versions. A different
/// copy of the same version is moved to `replaced-mods` in the data folder.
pub(crate) fn install(source: &Path) -> Result<Installation, Error> {
    let contents = match source.is_dir() {
        true => Contents::of_folder(source)?.0,
        false => Contents::of_zip(source)?,
    };
    let mods = super::folder();
    let (draft, pack) = unpack(source, &contents, &mods)?;
    let target = mods.join(format!("{}-{}", pack.name(), pack.version()));
    let is_same_version = |it: &Pack| it.name() == pack.name() && it.cmp_version(&pack).is_eq();
    let mut rivals = folders_in(&mods);
    rivals.retain(|it| *it != target && Pack::read(it).is_ok_and(|it| is_same_version(&it)));
    rivals.extend(target.symlink_metadata().is_ok().then(|| target.clone()));
    if let [only] = &rivals[..]
        && Contents::of_folder(only).is_ok_and(|(found, _)| found == contents)
    {
        return Ok(Installation { pack: Pack::read(only)?, is_unchanged: true, replaced: vec![] });
    }
    let mut moved = Vec::new();
    let swapped = rivals
        .iter()
        .try_for_each(|rival| set_aside(rival).map(|to| moved.push(to)))
        .and_then(|()| fs::rename(draft.path(), &target));
    if let Err(error) = swapped {
        moved.iter().zip(&rivals).for_each(|(from, to)| drop(fs::rename(from, to)));
        return Err(unwritable(&target, &error));
    }
    atomic::sync_folder_of(&target).map_err(|error| unwritable(&target, &error))?;
    Ok(Installation { pack: Pack::read(&target)?, is_unchanged: false, replaced: moved })
}

/// Writes the files to a new hidden folder in `parent`, and checks that they are a mod. An error
/// names the file as it is in `source`.
fn unpack(source: &Path, contents: &Contents, parent: &Path) -> Result<(TempDir, Pack), Error> {
    let failed = |error| unwritable(parent, &error);
    atomic::create_folder(parent).map_err(failed)?;
    let draft = tempfile::Builder::new().prefix(".tmp").tempdir_in(parent).map_err(failed)?;
    contents.write_to(draft.path()).map_err(failed)?;
    let pack = Pack::read(draft.path()).and_then(|pack| pack.hash().map(|_| pack));
    let [from, to] = [draft.path(), source].map(|it| phalanx_text::escape(&it.to_string_lossy()));
    let pack = pack.map_err(|error| Error::BadInput(error.to_string().replace(&from, &to)))?;
    Ok((draft, pack))
}

/// Moves an installed mod to a free name in `replaced-mods`, and returns where it is.
fn set_aside(installed: &Path) -> io::Result<PathBuf> {
    let parent = home::folder().join("replaced-mods");
    atomic::create_folder(&parent)?;
    let name = installed.file_name().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number| parent.join(format!("{name}.{number}")));
    let free = names.find(|it| it.symlink_metadata().is_err()).ok_or(ErrorKind::AlreadyExists)?;
    fs::rename(installed, &free).map(|()| free)
}

fn prune(cache: &Path, in_use: &Path) {
    let mut unpacked = folders_in(cache);
    unpacked.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    let old = unpacked.into_iter().skip(MAX_UNPACKED).filter(|folder| folder != in_use);
    old.for_each(|folder| drop(fs::remove_dir_all(folder)));
}

pub(crate) fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::of_io(format!("{}: it cannot be written: {error}", path.display()), error)
}
