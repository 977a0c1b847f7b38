//! Turns the paths that a mod writes into the names of assets.

use phalanx_sim::AssetKind::{self, Audio, Image};
use phalanx_text::{Source, Span, nearest, quote};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::pack::path;
use crate::{LoadError, Pack};

/// The keys whose values are paths of assets, also under `patch`. A list is passed through, and `*`
/// is any key. A key that is listed here already holds the asset's whole name when its table is
/// deserialised, so a patch by another mod inherits the right file.
const ASSET_KEYS: &[(&[&str], AssetKind)] = &[
    (&["ship_type", "image"], Image),
    (&["ship_type", "icon"], Image),
    (&["ship_type", "weapon", "sound"], Audio),
    (&["planet", "backdrop"], Image),
    (&["planet_backdrops", "*"], Image),
    (&["modifier", "badge", "image"], Image),
    (&["resource", "image"], Image),
    (&["panel", "rows", "image"], Image),
    (&["backdrop"], Image),
    (&["music"], Audio),
];

/// Resolves the paths in one file.
pub(crate) struct References<'a> {
    source: &'a Source,
    packs: &'a [Pack],
    /// The mod that the file belongs to. A scenario may belong to none.
    own: Option<&'a Pack>,
}

impl<'a> References<'a> {
    /// `packs` are all the mods of the match.
    pub(crate) fn new(source: &'a Source, packs: &'a [Pack]) -> Self {
        let holding = |is_same: &dyn Fn(&Source) -> bool| {
            packs.iter().find(|pack| pack.all().any(|(_, it)| is_same(it)))
        };
        // A mod's scenario that the user has given by its path may be spelt differently.
        let own = holding(&|it| it.file() == source.file())
            .or_else(|| holding(&|it| it.text() == source.text()));
        Self { source, packs, own }
    }

    /// Parses the file, and replaces the value of each [asset key](ASSET_KEYS) by the asset's name.
    pub(crate) fn toml(&self) -> Result<Spanned<DeTable<'a>>, LoadError> {
        let mut top = self.source.toml()?;
        for &(keys, kind) in ASSET_KEYS {
            self.rewrite_table(top.get_mut(), keys, kind)?;
            self.rewrite_table(top.get_mut(), &[&["patch"], keys].concat(), kind)?;
        }
        Ok(top)
    }

    /// Returns the name of the asset that the file means by `written`, which stands at `span`. That
    /// is a path in the file's own mod, or else the whole name of another mod's asset.
    pub(crate) fn resolve(
        &self,
        written: &str,
        span: Span,
        kind: AssetKind,
    ) -> Result<String, LoadError> {
        let (path, shown) = (path::normalise(written), quote(written));
        let refuse = |cause: String, advice: &str| Err(self.source.error(span, cause, advice));
        if AssetKind::of(&path) != Some(kind) {
            let cause = format!("{shown} is not {}", kind.describe());
            return refuse(cause, "Name a file of that kind, or convert this one.");
        }
        let other = path.split_once('/').and_then(|(name, path)| {
            Some((self.packs.iter().find(|pack| pack.name() == name)?, path))
        });
        for (pack, path) in self.own.map(|own| (own, &*path)).into_iter().chain(other) {
            if pack.assets.files.contains_key(path) {
                return Ok(format!("{}/{path}", pack.name()));
            } else if let Some(cause) = pack.assets.refused.get(path) {
                return refuse(format!("{shown} cannot be used: {cause}"), REPLACE);
            }
        }
        let known = Vec::from_iter(self.packs.iter().flat_map(|pack| {
            let is_own = self.own.is_some_and(|own| own.name() == pack.name());
            let prefix = if is_own { String::new() } else { format!("{}/", pack.name()) };
            pack.assets.files.keys().map(move |path| format!("{prefix}{path}"))
        }));
        let advice = match (nearest(&path, known.iter().map(String::as_str)), self.own) {
            (Some(near), _) => format!("Did you mean {}?", quote(near)),
            (None, Some(_)) => {
                "Give its path from the mod's folder, as in \"art/ship.png\".".into()
            }
            (None, None) => "Load its mod, and name that too, as in \"MOD/art/ship.png\".".into(),
        };
        refuse(format!("there is no file {shown}"), &advice)
    }

    fn rewrite_table(
        &self,
        table: &mut DeTable<'_>,
        keys: &[&str],
        kind: AssetKind,
    ) -> Result<(), LoadError> {
        let Some((&first, rest)) = keys.split_first() else { return Ok(()) };
        // What applies only with another mod may name that mod's assets.
        let needed = table.get("if_mod").and_then(|name| name.get_ref().as_str());
        let is_absent = |name| self.packs.iter().all(|it| !it.name().eq_ignore_ascii_case(name));
        if needed.is_some_and(is_absent) {
            return Ok(());
        }
        let mut matching =
            table.iter_mut().filter(|(key, _)| ["*", key.get_ref()].contains(&first));
        matching.try_for_each(|(_, value)| self.rewrite(value, rest, kind))
    }

    fn rewrite(
        &self,
        value: &mut Spanned<DeValue<'_>>,
        keys: &[&str],
        kind: AssetKind,
    ) -> Result<(), LoadError> {
        let span = value.span();
        match value.get_mut() {
            // An empty path removes what an earlier file has set.
            DeValue::String(text) if keys.is_empty() && !text.is_empty() => {
                *text = self.resolve(text, span, kind)?.into();
                Ok(())
            }
            DeValue::Array(items) => {
                items.iter_mut().try_for_each(|it| self.rewrite(it, keys, kind))
            }
            DeValue::Table(table) => self.rewrite_table(table, keys, kind),
            _ => Ok(()),
        }
    }
}

const REPLACE: &str = "Export the file again, within the limits.";

/// Fails if a script names an asset that cannot be used. Otherwise returns a warning for each one
/// that cannot, since a script may still build its path.
pub(super) fn check_refused(pack: &Pack) -> Result<Vec<LoadError>, LoadError> {
    let mut warnings = Vec::new();
    for (path, cause) in &pack.assets.refused {
        let (literal, cause) =
            (format!("\"{path}\""), format!("{} cannot be used: {cause}", quote(path)));
        for (_, script) in pack.all().filter(|(path, _)| path.ends_with(".rhai")) {
            if let Some(at) = script.text().to_ascii_lowercase().find(&literal) {
                return Err(script.error(at..at, cause, REPLACE));
            }
        }
        let advice = "It is left out of the mod. Replace it if the mod needs it.";
        warnings.push(pack.manifest.source.file_error(&cause, advice));
    }
    Ok(warnings)
}
