//! Packs: the content that scenarios draw on.

use crate::LoadError;
use crate::file::File;
use crate::source::Source;

/// The files of a pack that is built into the binary.
pub(crate) struct Pack {
    name: &'static str,
    /// Each content file's name and text, in the order that they load.
    content: &'static [(&'static str, &'static str)],
    /// Each scenario's name and text.
    scenarios: &'static [(&'static str, &'static str)],
}

/// The name and the text of some TOML files in one folder.
macro_rules! files {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!($folder, "/", $name, ".toml")))),+]
    };
}

/// The base game.
pub(crate) const BASE: Pack = Pack {
    name: "base",
    content: files!("../packs/base": "ships", "structures", "economy", "factions", "galaxy"),
    scenarios: files!(
        "../packs/base/scenarios": "skirmish", "war", "rivals", "clash", "brawl", "million", "slumber"
    ),
};

impl Pack {
    /// The files that define its content.
    pub(crate) fn content(&self) -> Result<Vec<File>, LoadError> {
        self.content.iter().map(|(name, text)| File::of_pack(self.source(name, text)?)).collect()
    }

    pub(crate) fn scenario_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.scenarios.iter().map(|&(name, _)| name)
    }

    /// The file of the scenario with this name, if the pack has one.
    pub(crate) fn scenario(&self, name: &str) -> Option<Result<Source, LoadError>> {
        let (_, text) = self.scenarios.iter().find(|scenario| scenario.0 == name)?;
        Some(self.source(&format!("scenarios/{name}"), text))
    }

    fn source(&self, path: &str, text: &str) -> Result<Source, LoadError> {
        Source::new(text.as_bytes(), &format!("{}/{path}.toml", self.name))
    }
}
