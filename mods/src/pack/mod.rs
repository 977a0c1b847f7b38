//! Mods: folders of data and scripts.

mod folder;
mod manifest;
mod order;
pub(crate) mod path;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use manifest::Manifest;
pub(crate) use manifest::NAME_CHARS;
pub(crate) use order::in_order;
use phalanx_engine::{Checksum, HashTree};
use phalanx_sim::Mods;

use crate::LoadError;
use crate::source::Source;
use crate::tree::{Node, Table};

/// The name of a mod's manifest.
pub const MANIFEST: &str = "mod.toml";
/// The largest file of a mod's, but for a scenario.
pub const MAX_PACK_FILE_BYTES: usize = 256 << 10;
/// The most files of data, scripts and scenarios in one mod.
pub const MAX_PACK_FILES: usize = 256;
/// The most that they may hold together, but for the scenarios.
pub const MAX_PACK_BYTES: usize = 1 << 20;

const SCENARIOS: &str = "scenarios/";

/// A mod's files, read and safe to handle. What they say is checked when a [`Loader`](crate::Loader)
/// loads them.
#[derive(Clone)]
pub struct Pack {
    pub(crate) manifest: Manifest,
    folder: Option<PathBuf>,
    /// By [folded](path::fold) path.
    files: BTreeMap<String, Source>,
}

impl Pack {
    /// Reads a mod's folder. A link that leads out of it, or a file past a limit, is refused.
    pub fn read(folder: &Path) -> Result<Self, LoadError> {
        let pack = Self::gather(&folder.display().to_string(), folder::files(folder)?)?;
        Ok(Self { folder: Some(folder.to_owned()), ..pack })
    }

    /// A mod from each file's path and content, as for one that is built into a binary. `label`
    /// is what messages call its folder.
    pub fn from_files<'a>(
        label: &str,
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Self, LoadError> {
        Self::gather(
            label,
            files.into_iter().map(|(path, bytes)| (path.to_owned(), bytes.to_vec())),
        )
    }

    /// The mods that a match holds, without their scenarios and their data's comments.
    pub fn of_match(mods: &Mods) -> Result<Vec<Self>, LoadError> {
        let packs = mods.packs.iter().map(|pack| {
            let scripts = mods.scripts.iter().filter(|script| script.pack == pack.name);
            let files = scripts.map(|script| (&script.file, &script.text)).chain(&pack.files);
            let files = BTreeMap::from_iter(files.map(|(path, text)| (&**path, text.as_bytes())));
            Self::from_files(&pack.name, files)
        });
        packs.collect()
    }

    fn gather(
        label: &str,
        all: impl IntoIterator<Item = (String, Vec<u8>)>,
    ) -> Result<Self, LoadError> {
        let (mut files, mut total) = (BTreeMap::new(), 0);
        for (written, bytes) in all {
            let file = Path::new(label).join(&written).display().to_string();
            let refuse = |cause: String, advice| LoadError::new(&file, cause, advice);
            let path = path::fold(&written).map_err(|cause| refuse(cause, "Rename it."))?;
            path::check_size(&file, &path, bytes.len() as u64)?;
            let source = Source::new(&bytes, &file)?;
            total += if path.starts_with(SCENARIOS) { 0 } else { source.text().len() };
            if total > MAX_PACK_BYTES || files.len() == MAX_PACK_FILES {
                return Err(path::too_much(&file));
            } else if files.insert(path, source).is_some() {
                let cause = "another file's name differs from it only in letter case";
                return Err(refuse(
                    cause.into(),
                    "Rename one: not every system can tell them apart.",
                ));
            }
        }
        let manifest = files.get(MANIFEST).ok_or_else(|| not_a_mod(label))?;
        Ok(Self { manifest: Manifest::load(manifest)?, folder: None, files })
    }

    /// Its name, which no other mod in a match has.
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// Its version, such as `1.2.0`.
    pub fn version(&self) -> String {
        self.manifest.version.to_string()
    }

    /// Whether its version is older or newer than another mod's.
    pub fn cmp_version(&self, other: &Self) -> Ordering {
        self.manifest.version.cmp_precedence(&other.manifest.version)
    }

    /// False if it needs a mod of `other`'s name, at a version that `other` does not have.
    pub fn accepts(&self, other: &Self) -> bool {
        let mut needs = self.manifest.dependencies.iter();
        needs.all(|it| {
            it.name.get_ref() != other.name() || it.versions.matches(&other.manifest.version)
        })
    }

    /// What it is, in a line. It may be empty.
    pub fn description(&self) -> &str {
        &self.manifest.description
    }

    /// The names of the mods that it needs.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        let names = self.manifest.dependencies.iter().map(|it| it.name.get_ref().as_str());
        names.filter(|&name| name != crate::base::NAME)
    }

    /// Where it was read from.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The names of its scenarios.
    pub fn scenarios(&self) -> impl Iterator<Item = &str> {
        self.files.keys().filter_map(|path| path.strip_prefix(SCENARIOS)?.strip_suffix(".toml"))
    }

    /// The names of the factions that it offers to [add](crate::Loader::add) to any scenario.
    pub fn optional_factions(&self) -> Vec<String> {
        let tops = self.content().filter_map(|(_, source)| source.parse::<Table>().ok());
        let names = tops.flat_map(|top| {
            let tables = top.get("optional_faction").into_iter().flat_map(Node::items);
            Vec::from_iter(tables.filter_map(|table| Some(table.get("name")?.text()?.to_owned())))
        });
        names.collect()
    }

    /// Its data as it is parsed, and its scripts. Two copies that differ only in encoding, line
    /// ends, or their data's comments and layout, have the same.
    pub fn files(&self) -> Result<BTreeMap<String, String>, LoadError> {
        let scripts = self.files.iter().filter(|(path, _)| path.ends_with(".rhai"));
        let scripts = scripts.map(|(path, source)| (path.clone(), source.script_text()));
        Ok(self.stored()?.files.into_iter().chain(scripts).collect())
    }

    /// The hash of those [files](Self::files).
    pub fn hash(&self) -> Result<Checksum, LoadError> {
        self.files().map(|files| HashTree::of(&files).root())
    }

    /// What a match holds of it, beside its scripts.
    pub(crate) fn stored(&self) -> Result<phalanx_sim::Pack, LoadError> {
        let mut stored = phalanx_sim::Pack::default();
        (stored.name, stored.version) = (self.name().into(), self.version());
        for (path, source) in self.content().chain([(MANIFEST, &self.manifest.source)]) {
            stored.files.insert(path.into(), source.parse::<Table>()?.canonical(|_| true));
        }
        Ok(stored)
    }

    /// Its files of data, in the order that they load.
    pub(crate) fn content(&self) -> impl Iterator<Item = (&str, &Source)> {
        let is_content = |path: &str| {
            path.ends_with(".toml") && path != MANIFEST && !path.starts_with(SCENARIOS)
        };
        self.all().filter(move |(path, _)| is_content(path))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (&str, &Source)> + Clone {
        self.files.iter().map(|(path, source)| (path.as_str(), source))
    }

    pub(crate) fn scenario(&self, name: &str) -> Option<&Source> {
        self.files.get(&path::fold(&format!("{SCENARIOS}{name}.toml")).ok()?)
    }
}

fn not_a_mod(folder: &str) -> LoadError {
    let cause = format!("it is no mod: it has no {MANIFEST}");
    LoadError::new(folder, cause, "Give a mod's own folder. `phalanx mod new` makes one.")
}
