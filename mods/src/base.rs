//! The base game's files, which are built into the binary and load before any mod's.

use phalanx_text::Source;

use crate::LoadError;

/// The name by which a mod's `dependencies` refer to the base game.
pub(crate) const NAME: &str = "base";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Embeds TOML files from one folder, as a list of (name, text) pairs.
macro_rules! files {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!($folder, "/", $name, ".toml")))),+]
    };
}

/// The content files, in load order.
const CONTENT: &[(&str, &str)] = files!("../packs/base": "ships", "structures", "economy", "landmarks", "minor", "factions", "galaxy");

const SCENARIOS: &[(&str, &str)] = files!(
    "../packs/base/scenarios": "skirmish", "war", "siege", "rivals", "clash", "armada", "brawl", "million", "slumber"
);

pub(crate) fn content() -> Result<Vec<Source>, LoadError> {
    CONTENT.iter().map(|(name, text)| source(name, text)).collect()
}

pub(crate) fn scenario_names() -> impl Iterator<Item = &'static str> {
    SCENARIOS.iter().map(|&(name, _)| name)
}

pub(crate) fn scenario(name: &str) -> Option<Result<Source, LoadError>> {
    let (_, text) = SCENARIOS.iter().find(|scenario| scenario.0 == name)?;
    Some(source(&format!("scenarios/{name}"), text))
}

fn source(path: &str, text: &str) -> Result<Source, LoadError> {
    Source::new(text.as_bytes(), &format!("{NAME}/{path}.toml"))
}
