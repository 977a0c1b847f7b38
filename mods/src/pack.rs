//! Packs: the content that scenarios draw on.

use phalanx_sim::Rules;
use serde::Deserialize;

use crate::LoadError;
use crate::ship_types::{self, ShipTypeTable};
use crate::source::Source;

/// The files of a pack that is built into the binary.
pub(crate) struct Pack {
    name: &'static str,
    ships: &'static str,
    /// Each scenario's name and text.
    scenarios: &'static [(&'static str, &'static str)],
}

/// The base game.
pub(crate) const BASE: Pack = Pack {
    name: "base",
    ships: include_str!("../packs/base/ships.toml"),
    scenarios: &[
        ("skirmish", include_str!("../packs/base/scenarios/skirmish.toml")),
        ("clash", include_str!("../packs/base/scenarios/clash.toml")),
        ("brawl", include_str!("../packs/base/scenarios/brawl.toml")),
        ("million", include_str!("../packs/base/scenarios/million.toml")),
    ],
};

/// A pack's `ships.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShipsFile {
    /// The types that the pack adds.
    #[serde(default)]
    ship_type: Vec<ShipTypeTable>,
}

impl Pack {
    /// Adds the pack's content to that of the packs before it.
    pub(crate) fn add_to(&self, rules: &mut Rules) -> Result<(), LoadError> {
        let source = Source::new(self.ships.as_bytes(), &format!("{}/ships.toml", self.name))?;
        ship_types::add(&source, &source.parse::<ShipsFile>()?.ship_type, rules)
    }

    pub(crate) fn scenario_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.scenarios.iter().map(|&(name, _)| name)
    }

    /// The file of the scenario with this name, if the pack has one.
    pub(crate) fn scenario(&self, name: &str) -> Option<Result<Source, LoadError>> {
        let (_, text) = self.scenarios.iter().find(|scenario| scenario.0 == name)?;
        Some(Source::new(text.as_bytes(), &format!("{}/scenarios/{name}.toml", self.name)))
    }
}
