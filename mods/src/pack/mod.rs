//! Mods: folders of data and scripts.

mod conditions;
mod folder;
mod manifest;
mod order;
pub(crate) mod path;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use conditions::Conditions;
pub use manifest::MANIFEST;
#[cfg(test)]
pub(crate) use manifest::ManifestTable;
pub(crate) use manifest::NAME_CHARS;
use manifest::{Dependency, Manifest, not_a_mod};
pub(crate) use order::in_order;
use path::{MAX_PACK_BYTES, MAX_PACK_FILES, MAX_SHARED_SCENARIO_BYTES, SCENARIOS};
use phalanx_engine::{Checksum, HashTree};
use phalanx_sim::Mods;
use phalanx_text::Source;

use crate::LoadError;
use crate::assets::{AssetFile, PackAssets, is_media};
use crate::tree::{Node, Table};

/// A mod's files, read into memory and checked for safe paths and sizes. Their content is validated
/// when a [`Loader`](crate::Loader) loads them.
#[derive(Clone)]
pub struct Pack {
    pub(crate) manifest: Manifest,
    folder: Option<PathBuf>,
    /// The files, keyed by [normalised](path::fold) path.
    files: BTreeMap<String, Source>,
    pub(crate) assets: PackAssets,
}

impl Pack {
    /// Reads a mod's folder. Fails on a link that leads out of the folder, or a file that exceeds a
    /// limit.
    pub fn read(folder: &Path) -> Result<Self, LoadError> {
        let mut assets = PackAssets::default();
        let files = folder::files(folder, &mut assets)?;
        let pack = Self::gather(&folder.display().to_string(), files, assets)?;
        Ok(Self { folder: Some(folder.to_owned()), ..pack })
    }

    /// Builds a mod from the path and content of each file, for example files that are embedded in
    /// a binary. `label` is the folder name that error messages show.
    pub fn from_files<'a>(
        label: &str,
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Self, LoadError> {
        Self::gather(
            label,
            files.into_iter().map(|(path, bytes)| (path.to_owned(), bytes.to_vec())),
            PackAssets::default(),
        )
    }

    /// Rebuilds the mods that are stored in a match. They lack the comments in their data files and
    /// scenarios, and any scenario that was too large to store.
    pub fn from_match(mods: &Mods) -> Result<Vec<Self>, LoadError> {
        let packs = mods.packs.iter().map(|pack| {
            let scripts = mods.scripts.iter().filter(|script| script.pack == pack.name);
            let files = scripts
                .map(|script| (&script.file, &script.text))
                .chain(&pack.files)
                .chain(&pack.scenarios);
            let mut files =
                BTreeMap::from_iter(files.map(|(path, text)| (&**path, text.as_bytes())));
            for (key, text) in mods.scripts.iter().flat_map(|script| &script.libraries) {
                let own = key.split_once('/').filter(|(name, _)| *name == pack.name);
                files.extend(own.map(|(_, path)| (path, text.as_bytes())));
            }
            let assets = PackAssets::from_match(&pack.name, &mods.assets);
            Ok(Self { assets, ..Self::from_files(&pack.name, files)? })
        });
        packs.collect()
    }

    fn gather(
        label: &str,
        all: impl IntoIterator<Item = (String, Vec<u8>)>,
        mut assets: PackAssets,
    ) -> Result<Self, LoadError> {
        let (mut files, mut total) = (BTreeMap::new(), 0);
        for (written, bytes) in all {
            if is_media(&written) {
                assets.add_bytes(&written, &bytes);
                continue;
            }
            let file = Path::new(label).join(&written).display().to_string();
            let refuse = |cause: String, advice| LoadError::new(&file, cause, advice);
            let path = path::fold(&written).map_err(|cause| refuse(cause, "Rename it."))?;
            path::check_size(&file, &path, bytes.len() as u64)?;
            let source = Source::new(&bytes, &file)?;
            if assets.add_translation(&path, &source)? {
                continue;
            }
            total += if path.starts_with(SCENARIOS) { 0 } else { source.text().len() };
            if total > MAX_PACK_BYTES || files.len() == MAX_PACK_FILES {
                return Err(path::too_large_error(&file));
            } else if files.insert(path, source).is_some() {
                let cause = "another file's name differs from it only in letter case";
                return Err(refuse(
                    cause.into(),
                    "Rename one: not every system can tell them apart.",
                ));
            }
        }
        let manifest = files.get(MANIFEST).ok_or_else(|| not_a_mod(label))?;
        Ok(Self { manifest: Manifest::load(manifest)?, folder: None, files, assets })
    }

    /// The mod's name, which is unique within a match.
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

    /// Returns false if this mod's manifest rules out this version of `other`.
    pub fn accepts(&self, other: &Self) -> bool {
        let (manifest, version) = (&self.manifest, &other.manifest.version);
        let is_other = |it: &&Dependency| it.name.get_ref() == other.name();
        manifest.dependencies.iter().filter(is_other).all(|it| it.versions.matches(version))
            && manifest.optional_dependencies.iter().filter(is_other).all(|it| it.covers(version))
            && !manifest.conflicts.iter().filter(is_other).any(|it| it.covers(version))
    }

    /// The mod's one-line description, which may be empty.
    pub fn description(&self) -> &str {
        &self.manifest.description
    }

    /// The names of the mods that it needs.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        let names = self.manifest.dependencies.iter().map(|it| it.name.get_ref().as_str());
        names.filter(|&name| name != crate::base::NAME)
    }

    /// The names of the mods that load before it if they are in the match.
    pub(crate) fn loads_after(&self) -> impl Iterator<Item = &str> {
        let optional = self.manifest.optional_dependencies.iter();
        self.dependencies().chain(optional.map(|it| it.name.get_ref().as_str()))
    }

    /// Who made it.
    pub fn authors(&self) -> &[String] {
        &self.manifest.authors
    }

    /// The terms under which it can be shared, which may be empty.
    pub fn licence(&self) -> &str {
        &self.manifest.licence
    }

    /// The address of its web page, which may be empty.
    pub fn homepage(&self) -> &str {
        &self.manifest.homepage
    }

    /// Its authors, licence and web page in one line, which is empty if the manifest has none.
    pub fn credits(&self) -> String {
        let parts = [
            ("by ", &*self.authors().join(", ")),
            ("licence: ", self.licence()),
            ("", self.homepage()),
        ]
        .map(|(label, text)| (!text.is_empty()).then(|| format!("{label}{text}")));
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }

    /// The folder that the mod was read from, if any.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Whether the mod changes only what one player sees and hears, and is never part of a match.
    pub fn is_cosmetic(&self) -> bool {
        self.manifest.is_cosmetic
    }

    /// Its images, sounds and translations, by their paths.
    pub fn assets(&self) -> impl Iterator<Item = (&str, &AssetFile)> {
        self.assets.files.iter().map(|(path, file)| (path.as_str(), file))
    }

    /// The names of its scenarios.
    pub fn scenarios(&self) -> impl Iterator<Item = &str> {
        self.files.keys().filter_map(|path| path.strip_prefix(SCENARIOS)?.strip_suffix(".toml"))
    }

    /// The names of the factions that it offers to [add](crate::Loader::add) to any scenario.
    pub fn optional_factions(&self) -> Vec<String> {
        self.optional_factions_with(&[])
    }

    /// As [`optional_factions`](Self::optional_factions), and also those in files that apply only
    /// with one of the `loaded` mods.
    pub fn optional_factions_with(&self, loaded: &[Self]) -> Vec<String> {
        let is_loaded = |name: &str| loaded.iter().any(|it| it.name().eq_ignore_ascii_case(name));
        let tops = self.content().filter_map(|(_, source)| source.parse::<Table>().ok());
        let tops = tops.filter(|top| top.get("if_mod").and_then(Node::text).is_none_or(is_loaded));
        let names = tops.flat_map(|top| {
            let tables = top.get("optional_faction").into_iter().flat_map(Node::items);
            Vec::from_iter(tables.filter_map(|table| Some(table.get("name")?.text()?.to_owned())))
        });
        names.collect()
    }

    /// Returns the mod's data files and scenarios in canonical form, and its scripts, by path. The
    /// result is the same for two copies that differ only in encoding, line ends, or the comments
    /// and layout of their data files.
    pub fn files(&self) -> Result<BTreeMap<String, String>, LoadError> {
        let scripts = self.files.iter().filter(|(path, _)| path.ends_with(".rhai"));
        let scripts = scripts.map(|(path, source)| (path.clone(), script_text(source)));
        let stored = self.stored()?;
        Ok(stored.files.into_iter().chain(stored.scenarios).chain(scripts).collect())
    }

    /// Returns the hash of the mod's [files](Self::files) and assets.
    pub fn hash(&self) -> Result<Checksum, LoadError> {
        let mut files = self.files()?;
        files.extend(self.assets().map(|(path, it)| (path.into(), it.asset().sha256.clone())));
        Ok(HashTree::of(&files).root())
    }

    /// Returns the form in which a match stores this mod. The scripts are stored separately.
    pub(crate) fn stored(&self) -> Result<phalanx_sim::Pack, LoadError> {
        let mut stored = phalanx_sim::Pack::default();
        (stored.name, stored.version) = (self.name().into(), self.version());
        for (path, source) in self.content().chain([(MANIFEST, &self.manifest.source)]) {
            stored.files.insert(path.into(), source.parse::<Table>()?.canonical(|_| true));
        }
        stored.scenarios = self.shared_scenarios();
        Ok(stored)
    }

    /// Returns the canonical text of as many scenarios as fit their limit, the smallest first. One
    /// that does not parse is left out, since it must not stop a match that does not use it.
    fn shared_scenarios(&self) -> BTreeMap<String, String> {
        let scenarios = self.all().filter(|(path, source)| {
            path.starts_with(SCENARIOS)
                && path.ends_with(".toml")
                && source.text().len() <= MAX_PACK_BYTES
        });
        let mut texts = Vec::from_iter(scenarios.filter_map(|(path, source)| {
            Some((path.to_owned(), source.parse::<Table>().ok()?.canonical(|_| true)))
        }));
        texts.sort_by_key(|(_, text)| text.len());
        let mut total = 0;
        let fits = |(_, text): &(String, String)| {
            total += text.len();
            total <= MAX_SHARED_SCENARIO_BYTES
        };
        texts.into_iter().take_while(fits).collect()
    }

    /// Returns the mod's data files, in load order.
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

/// Returns a script without trailing whitespace on its lines, because editors add and strip that
/// automatically.
pub(crate) fn script_text(source: &Source) -> String {
    source.text().trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
