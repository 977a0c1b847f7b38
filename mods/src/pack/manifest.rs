//! `mod.toml`.

use phalanx_sim::limits::{MAX_NAME_CHARS, MAX_SHIP_FIELDS};
use phalanx_text::{Source, quote};
use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::names::{Names, ReadNames};
use crate::renames::{self, NameMap};
use crate::spanned::Spanned;
use crate::tree::{Entries, Node};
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
    /// The mods that load before this one if they are in the match. They are written like
    /// `dependencies`, or as a list of names. A file or a patch with `if_mod` applies only then.
    optional_dependencies: Option<Spanned<Node>>,
    /// The mods that cannot be in a match with this one. They are written like `dependencies`, or
    /// as a list of names.
    conflicts: Option<Spanned<Node>>,
    /// Who made the mod.
    #[serde(default)]
    authors: Vec<Spanned<String>>,
    /// The terms under which the mod can be shared, such as "MIT" or "CC-BY-4.0".
    licence: Option<Spanned<String>>,
    /// Another spelling of `licence`.
    license: Option<Spanned<String>>,
    /// The address of the mod's web page.
    homepage: Option<Spanned<String>>,
    /// The names of the synced numbers that the mod's scripts store on ships. One that has been
    /// renamed is written `{ name = "kills", renamed_from = "score" }`.
    #[serde(default)]
    ship_fields: Vec<Spanned<Node>>,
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
    pub(crate) optional_dependencies: Vec<Dependency>,
    pub(crate) conflicts: Vec<Dependency>,
    pub(crate) authors: Vec<String>,
    pub(crate) licence: String,
    pub(crate) homepage: String,
    pub(crate) renamed_ship_fields: NameMap,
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
        let dependencies =
            table.dependencies.iter().map(|(name, it)| Dependency::load(source, name, it));
        let authors = table.authors.iter().map(|it| source.description(&Some(it.clone())));
        if let (Some(_), Some(second)) = (&table.licence, &table.license) {
            let cause = "`licence` and `license` are the same key";
            return Err(source.error(second.span(), cause, "Remove one of the two."));
        }
        let declared = table.ship_fields.iter().map(|item| ship_field(source, item));
        let (declared, mut fields) =
            (declared.collect::<Result<Vec<_>, _>>()?, Names::new("ship field"));
        for ((field, _), count) in declared.iter().zip(1..) {
            source.check_total(field.span(), "ship fields", count, MAX_SHIP_FIELDS)?;
            fields.define(source, field, ())?;
        }
        let renamed =
            Vec::from_iter(declared.iter().map(|(it, old)| (source, &**it.get_ref(), *old)));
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
            optional_dependencies: other_mods(source, &table.optional_dependencies)?,
            conflicts: other_mods(source, &table.conflicts)?,
            authors: authors.collect::<Result<_, _>>()?,
            licence: source.description(&table.licence.or(table.license))?,
            homepage: source.description(&table.homepage)?,
            renamed_ship_fields: renames::collect(&renamed)?,
            ship_fields: fields.names().map(String::from).collect(),
            is_cosmetic: table.cosmetic,
            source: source.clone(),
        })
    }
}

impl Dependency {
    fn load(
        source: &Source,
        name: &Spanned<String>,
        versions: &Spanned<String>,
    ) -> Result<Self, LoadError> {
        let parsed = versions.get_ref().parse().map_err(|error| {
            let cause = format!("this is not a version requirement: {error}");
            source.error(versions.span(), cause, "Write \"1.2\", \">=1.2\" or \"*\".")
        })?;
        Ok(Self { name: Spanned::new(name.span(), pack_name(source, name)?), versions: parsed })
    }

    /// Whether it covers a version. `*` covers all, although semver leaves pre-releases out of it.
    pub(crate) fn covers(&self, version: &Version) -> bool {
        self.versions == VersionReq::STAR || self.versions.matches(version)
    }
}

/// Reads a table of names and versions, or a list of names, which stands for any version of each.
fn other_mods(source: &Source, node: &Option<Spanned<Node>>) -> Result<Vec<Dependency>, LoadError> {
    let Some(node) = node else { return Ok(Vec::new()) };
    let malformed = |at: &Spanned<Node>| {
        let advice = "Write [\"marauders\"], or { marauders = \"1.2\" } for some versions.";
        source.error(at.span(), "this does not name mods", advice)
    };
    let text = |node: &Spanned<Node>| text_of(node).ok_or_else(|| malformed(node));
    let any = Spanned::new(node.span(), "*".into());
    match node.get_ref() {
        Node::List(names) => {
            names.iter().map(|it| Dependency::load(source, &text(it)?, &any)).collect()
        }
        Node::Table(table) => {
            table.iter().map(|(name, it)| Dependency::load(source, name, &text(it)?)).collect()
        }
        _ => Err(malformed(node)),
    }
}

/// Reads an item of `ship_fields`, and returns the field's name and its `renamed_from`.
fn ship_field<'a>(
    source: &Source,
    item: &'a Spanned<Node>,
) -> Result<(Spanned<String>, Option<&'a Spanned<Node>>), LoadError> {
    let (name, old) = match item.get_ref() {
        Node::Table(table)
            if table.len() == 1 + usize::from(table.get("renamed_from").is_some()) =>
        {
            (table.entry("name"), table.entry("renamed_from"))
        }
        _ => (Some(item), None),
    };
    let advice = "Write a name in quotes, or { name = \"kills\", renamed_from = \"score\" }.";
    let name = name.and_then(text_of);
    Ok((name.ok_or_else(|| source.error(item.span(), "this is not a ship field", advice))?, old))
}

fn text_of(node: &Spanned<Node>) -> Option<Spanned<String>> {
    Some(Spanned::new(node.span(), node.get_ref().text()?.into()))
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
