//! Finding the mods that a user has chosen.

pub(crate) mod archive;
pub mod assets;
pub mod bundled;
pub(crate) mod replacements;

mod announce;
mod asset_cache;
mod cache;
mod cosmetic;
mod reloader;
mod versions;

use std::path::{Path, PathBuf};

pub(crate) use announce::announce;
use bundled::Bundled;
pub use cache::received;
pub(crate) use cosmetic::cosmetic_given;
pub use cosmetic::{installed_cosmetic, load_cosmetic};
use phalanx_app::{Error, home};
use phalanx_mods::{LoadError, MANIFEST, Pack};
use phalanx_text::nearest;
pub(crate) use reloader::Reloader;
use versions::Installed;

/// Where the user keeps mods, each in a folder of its own.
pub fn folder() -> PathBuf {
    home::folder().join("mods")
}

/// Every version of every mod in the user's folder, in the order of their folders' names.
pub fn installed() -> Vec<Result<Pack, LoadError>> {
    folders_in(&folder()).iter().map(|folder| Pack::read(folder)).collect()
}

fn folders_in(parent: &Path) -> Vec<PathBuf> {
    let entries = parent.read_dir().into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut folders = Vec::from_iter(shown.map(|entry| entry.path()).filter(|path| path.is_dir()));
    folders.sort();
    folders
}

/// Returns the newest version of each installed mod that a match can have, sorted by name.
pub(crate) fn newest() -> Vec<Pack> {
    Installed::read().newest().into_iter().filter(|pack| !pack.is_cosmetic()).collect()
}

/// Opens the value of a `--mod`. It is a folder, a zip, the name of an installed mod, whose
/// newest version is used, or the name of a bundled mod.
fn open(choice: &Path) -> Result<Pack, Error> {
    if archive::is_zip(choice) {
        return archive::open(choice);
    }
    let is_manifest =
        choice.is_file() && choice.file_name().is_some_and(|it| it.eq_ignore_ascii_case(MANIFEST));
    let choice = if is_manifest { &choice.with_file_name(".") } else { choice };
    let name = choice.to_str().filter(|it| !it.contains(['/', '\\', '.']) && !is_mod(choice));
    let Some(name) = name else { return Ok(Pack::read(choice)?) };
    let installed = Installed::read();
    let from_binary = || bundled::named(name).map(Bundled::pack);
    let found = installed.choose(name, &[])?.map(Ok).or_else(from_binary).transpose()?;
    found.ok_or_else(|| {
        let known = installed.newest();
        let advice =
            nearest(name, known.iter().map(Pack::name)).map(|it| format!(". Did you mean {it}?"));
        let (folder, advice) = (folder(), advice.unwrap_or_default());
        Error::BadInput(format!(
            "{name}: no folder of that name has a {MANIFEST}, and no mod in {} has \
             that name{advice}",
            folder.display()
        ))
    })
}

/// Opens the `chosen` mods, and the mod that contains the scenario file `game`, without duplicates.
pub(crate) fn given(game: &Path, chosen: &[PathBuf]) -> Result<Vec<Pack>, Error> {
    let mut packs = Vec::<Pack>::new();
    for choice in chosen {
        let pack = open(choice)?;
        let real = |pack: &Pack| pack.folder().and_then(|folder| folder.canonicalize().ok());
        if packs.iter().all(|other| real(other) != real(&pack)) {
            packs.push(pack);
        }
    }
    let own = enclosing_mod(game).map(|folder| Pack::read(&folder)).transpose()?;
    packs.extend(own.filter(|own| packs.iter().all(|pack| pack.name() != own.name())));
    Ok(packs)
}

/// The folder of the mod that has this file among its scenarios.
fn enclosing_mod(game: &Path) -> Option<PathBuf> {
    let whole = game.canonicalize().ok()?;
    game.extension().filter(|it| it.eq_ignore_ascii_case("toml"))?;
    whole.parent()?.file_name().filter(|name| name.eq_ignore_ascii_case("scenarios"))?;
    // Prefer the path as the user wrote it, for messages, if it includes the mod's folder.
    let real = whole.ancestors().nth(2)?;
    let given = game.ancestors().nth(2).filter(|it| it.canonicalize().is_ok_and(|it| it == real));
    let folder = given.unwrap_or(real);
    is_mod(folder).then(|| folder.to_owned())
}

/// Whether a folder has a manifest, valid or not.
pub(crate) fn is_mod(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case(MANIFEST))
}

/// Returns `packs`, the `built_in` mods, and the installed or bundled mods that any of those
/// depends on.
pub(crate) fn with_dependencies(
    mut packs: Vec<Pack>,
    built_in: &[Pack],
) -> Result<Vec<Pack>, Error> {
    let has = |packs: &[Pack], name: &str| packs.iter().any(|pack| pack.name() == name);
    packs.extend(Vec::from_iter(built_in.iter().filter(|it| !has(&packs, it.name())).cloned()));
    // Most matches need no other mod, and must not wait for all that are installed to be read.
    if packs.iter().flat_map(Pack::dependencies).all(|name| has(&packs, name)) {
        return Ok(packs);
    }
    let mut packs = Installed::read().with_dependencies(&packs)?;
    for bundled in bundled::all() {
        let is_needed = packs.iter().flat_map(Pack::dependencies).any(|name| name == bundled.name);
        if is_needed && !has(&packs, bundled.name) {
            packs.push(bundled.pack()?);
        }
    }
    Ok(packs)
}

/// The scenarios of the installed mods. A scenario brings its own folder's version of the mod into
/// the match, so those of older versions are left out.
pub(crate) fn scenario_folders() -> Vec<PathBuf> {
    let outdated = Installed::read().outdated_folders();
    let current = folders_in(&folder()).into_iter().filter(|folder| !outdated.contains(folder));
    current.map(|folder| folder.join("scenarios")).collect()
}
