//! Choosing among the installed versions of a mod.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use phalanx_mods::{LoadError, Pack};

use super::{folder, folders_in};

/// Each folder among the user's mods, with its mod or the error in reading it.
pub(super) struct Installed(Vec<(PathBuf, Result<Pack, LoadError>)>);

impl Installed {
    pub(super) fn read() -> Self {
        let read = |folder: PathBuf| (folder.clone(), Pack::read(&folder));
        Self(folders_in(&folder()).into_iter().map(read).collect())
    }

    /// The versions of a mod that can be read, newest first.
    pub(super) fn versions(&self, name: &str) -> Vec<&Pack> {
        let mut versions =
            Vec::from_iter(self.packs().filter(|pack| pack.name().eq_ignore_ascii_case(name)));
        versions.sort_by(|a, b| b.cmp_version(a));
        versions
    }

    /// Returns the newest version of a mod that all `dependents` accept. If there is none, it
    /// returns the newest, so that the loader reports the conflict. If no mod has this name, it
    /// looks for a folder with the name.
    pub(super) fn choose(
        &self,
        name: &str,
        dependents: &[Pack],
    ) -> Result<Option<Pack>, LoadError> {
        // A copy that cannot be read may be the newest, so another must not silently take its
        // place.
        let mut copies = self.0.iter().filter(|(folder, _)| is_named_after(folder, name));
        if let Some(error) = copies.find_map(|(_, pack)| pack.as_ref().err()) {
            return Err(error.clone());
        }
        let versions = self.versions(name);
        let accepted = versions.iter().find(|pack| dependents.iter().all(|it| it.accepts(pack)));
        if let Some(&pack) = accepted.or(versions.first()) {
            return Ok(Some(pack.clone()));
        }
        let is_called = |it: &Path| it.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
        self.0.iter().find(|(folder, _)| is_called(folder)).map(|it| it.1.clone()).transpose()
    }

    /// Returns the newest version of each mod, sorted by name.
    pub(super) fn newest(&self) -> Vec<Pack> {
        let names = BTreeSet::from_iter(self.packs().map(Pack::name));
        names.into_iter().filter_map(|name| self.choose(name, &[]).ok()?).collect()
    }

    /// The folders of the mods that are not among the [newest](Self::newest).
    pub(super) fn outdated_folders(&self) -> Vec<PathBuf> {
        let newest = self.newest();
        let folders = self.packs().filter_map(Pack::folder);
        let outdated = folders.filter(|&it| newest.iter().all(|pack| pack.folder() != Some(it)));
        outdated.map(PathBuf::from).collect()
    }

    /// `given`, and the installed mods that they need. The loader reports any that is missing.
    pub(super) fn with_dependencies(&self, given: &[Pack]) -> Result<Vec<Pack>, LoadError> {
        // A mod that is found late can rule out a version that was chosen before it. The choice is
        // then made again, until a pass finds no new mod.
        let mut dependents = given.to_vec();
        loop {
            let (mut packs, known, mut place) = (given.to_vec(), dependents.len(), 0);
            while let Some(pack) = packs.get(place).cloned() {
                for name in pack.dependencies() {
                    if packs.iter().all(|it| it.name() != name) {
                        let chosen = self.choose(name, &dependents)?;
                        packs.extend(chosen.filter(|it| it.name() == name));
                    }
                }
                if dependents.iter().all(|it| it.folder() != pack.folder()) {
                    dependents.push(pack);
                }
                place += 1;
            }
            if dependents.len() == known {
                return Ok(packs);
            }
        }
    }

    fn packs(&self) -> impl Iterator<Item = &Pack> {
        self.0.iter().filter_map(|(_, pack)| pack.as_ref().ok())
    }
}

/// Whether a folder has a mod's name, alone or before a version, as in `reavers-1.2` or
/// `reavers_v2`.
fn is_named_after(folder: &Path, name: &str) -> bool {
    let own = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    own.strip_prefix(&name.to_lowercase()).is_some_and(|rest| {
        let version = rest.strip_prefix(['-', '_', ' ']).map(|it| it.trim_start_matches('v'));
        rest.is_empty() || version.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    })
}
