//! The assets of one mod.

use std::collections::BTreeMap;
use std::path::Path;

use phalanx_sim::{AssetKind, Assets};
use phalanx_text::Source;

use super::translation::is_translation;
use super::{AssetFile, Translation, language_of};
use crate::LoadError;
use crate::pack::path;

const MAX_FILES: usize = 256;
const MAX_BYTES: u64 = 32 << 20;

/// A mod may hold an image or a sound that it does not use, such as a large screenshot. So a bad
/// one is only set aside here, and it is an error once the mod names it.
#[derive(Clone, Default)]
pub(crate) struct PackAssets {
    /// By normalised path.
    pub(crate) files: BTreeMap<String, AssetFile>,
    /// The files that cannot be used, each with the reason.
    pub(super) refused: BTreeMap<String, String>,
}

/// Whether a file of this name is an image or a sound.
pub(crate) fn is_media(name: &str) -> bool {
    matches!(AssetKind::of(&name.to_lowercase()), Some(AssetKind::Image | AssetKind::Audio))
}

impl PackAssets {
    /// Takes one mod's assets from a match. The names come from an untrusted host.
    pub(crate) fn from_match(pack: &str, all: &Assets) -> Self {
        let mut assets = Self::default();
        for (name, asset) in &all.files {
            let path = name.strip_prefix(pack).and_then(|it| it.strip_prefix('/'));
            if let Some(path) = path.filter(|it| is_media(it) || language_of(it).is_some()) {
                assets.add(path, |_| Ok(AssetFile::from_match(asset.clone())));
            }
        }
        assets
    }

    pub(crate) fn add_bytes(&mut self, written: &str, bytes: &[u8]) {
        self.add(written, |path| AssetFile::from_bytes(path, bytes));
    }

    pub(crate) fn add_from_disk(&mut self, written: &str, file: &Path) {
        self.add(written, |path| AssetFile::from_disk(path, file));
    }

    /// Adds a text file if it is a translation, and returns whether it is one.
    pub(crate) fn add_translation(
        &mut self,
        path: &str,
        source: &Source,
    ) -> Result<bool, LoadError> {
        if !is_translation(path, source) {
            return Ok(false);
        } else if language_of(path).is_none() {
            let advice = "Name it as in locale/de.toml or locale/pt-BR.toml.";
            return Err(source.file_error("a translation is named after its language", advice));
        }
        Translation::load(source)?;
        self.add_bytes(path, source.text().as_bytes());
        match self.refused.get(path) {
            Some(cause) => Err(source.file_error(cause, "Remove it, or another asset.")),
            None => Ok(true),
        }
    }

    fn add(&mut self, written: &str, load: impl FnOnce(&str) -> Result<AssetFile, String>) {
        let path = path::normalise(written);
        let within_limits = |file: AssetFile| {
            let all = self.files.values().chain([&file]);
            let total: u64 = all.map(|it| u64::from(it.asset().bytes)).sum();
            let cause = format!("it takes the mod past {} MiB of assets", MAX_BYTES >> 20);
            (total <= MAX_BYTES).then_some(file).ok_or(cause)
        };
        let loaded = if self.files.contains_key(&path) || self.refused.contains_key(&path) {
            Err("another file's name differs from it only in letter case".into())
        } else if self.files.len() >= MAX_FILES {
            Err(format!("it takes the mod past the limit of {MAX_FILES} assets"))
        } else {
            path::fold_any(written).and_then(|path| load(&path)).and_then(within_limits)
        };
        match loaded {
            Ok(file) => drop(self.files.insert(path, file)),
            Err(cause) => {
                self.files.remove(&path);
                self.refused.insert(path, cause);
            }
        }
    }
}
