//! `mod.toml`.

use phalanx_sim::limits::{MAX_NAME_CHARS, MAX_SHIP_FIELDS};
use phalanx_text::{Source, quote};
use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::names::{Names, ReadNames};
use crate::spanned::Spanned;
use crate::tree::Entries;
use crate::{LoadError, base};

/// The name of a mod's manifest.
pub const MANIFEST: &str = "mod.toml";
pub(crate) const NAME_CHARS: usize = 40;

/// A mod's manifest.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "mod.toml"))]
#[serde(deny_unknown_fields)]
pub(crate) struct ManifestTable {
    /// The name that `--mod` and other mods use. It may hold lower-case letters, digits, `-` and
    /// `_`.
    name: Spanned<String>,
    /// The mod's version, in quotes, such as "1.2.0".
    version: Spanned<String>,
    /// A one-line description.
    description: Option<Spanned<String>>,
    /// The mods that must load before this one, each with the versions that it accepts. "1.2"
    /// accepts 1.2.0 and any later version below 2.0.0, and "*" accepts any version.
    #[serde(default)]
    dependencies: Entries<Spanned<String>>,
    /// The names of the synced numbers that the mod's scripts store on ships.
    #[serde(default)]
    ship_fields: Vec<Spanned<String>>,
    /// Whether the mod changes only images, sounds and translations. One player can then load it
    /// alone, and it is never part of a match.
    #[serde(default)]
    cosmetic: bool,
}

#[derive(Clone)]
pub(crate) struct Manifest {
    pub(crate) source: Source,
    pub(crate) name: String,
    pub(crate) version: Version,
    pub(crate) description: String,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) ship_fields: Vec<String>,
    pub(crate) is_cosmetic: bool,
}

#[derive(Clone)]
pub(crate) struct Dependency {
    pub(crate) name: Spanned<String>,
    pub(crate) versions: VersionReq,
}

impl Manifest {
    pub(super) fn load(source: &Source) -> Result<Self, LoadError> {
        let table: ManifestTable = source.parse()?;
        let dependencies = table.dependencies.iter().map(|(name, written)| {
            let versions = written.get_ref().parse().map_err(|error| {
                let cause = format!("this is not a version requirement: {error}");
                source.error(written.span(), cause, "Write \"1.2\", \">=1.2\" or \"*\".")
            })?;
            Ok(Dependency { name: Spanned::new(name.span(), pack_name(source, name)?), versions })
        });
        let mut fields = Names::new("ship field");
        for (field, count) in table.ship_fields.iter().zip(1..) {
            source.check_total(field.span(), "ship fields", count, MAX_SHIP_FIELDS)?;
            fields.define(source, field, ())?;
        }
        let name = pack_name(source, &table.name)?;
        if name == base::NAME {
            return Err(source.error(
                table.name.span(),
                "that is the base game's name",
                "Choose another.",
            ));
        }
        Ok(Self {
            name,
            version: version(source, &table.version)?,
            description: source.description(&table.description)?,
            dependencies: dependencies.collect::<Result<_, _>>()?,
            ship_fields: fields.names().map(String::from).collect(),
            is_cosmetic: table.cosmetic,
            source: source.clone(),
        })
    }
}

pub(super) fn not_a_mod(folder: &str) -> LoadError {
    let cause = format!("it is not a mod: it has no {MANIFEST}");
    LoadError::new(folder, cause, "Give a mod's own folder. `phalanx mod new` makes one.")
}

/// Validates a mod's name. It must be simple, because it is used as a folder name and as a list
/// item in the lobby.
fn pack_name(source: &Source, name: &Spanned<String>) -> Result<String, LoadError> {
    let text = name.get_ref().to_ascii_lowercase();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_plain && text.starts_with(char::is_alphanumeric) && text.len() <= NAME_CHARS {
        return Ok(text);
    }
    let cause = format!("{} cannot be a mod's name", quote(name.get_ref()));
    let advice = format!(
        "Use up to {NAME_CHARS} of a to z, digits, - and _. The `description` can have any."
    );
    Err(source.error(name.span(), cause, advice))
}

/// "1" and "1.2" are short for "1.0.0" and "1.2.0".
fn version(source: &Source, written: &Spanned<String>) -> Result<Version, LoadError> {
    let text = written.get_ref().trim().trim_start_matches(['v', 'V']);
    let version = ["", ".0", ".0.0"].iter().find_map(|rest| format!("{text}{rest}").parse().ok());
    version.filter(|_| text.len() < MAX_NAME_CHARS / 2).ok_or_else(|| {
        let cause = format!("{} is not a version", quote(written.get_ref()));
        source.error(
            written.span(),
            cause,
            "Write up to three numbers with points, as in \"1.2.0\".",
        )
    })
}
