//! The top level of a TOML file, which is the same for packs and scenarios.

use phalanx_text::{Source, Span};
use serde::Deserialize;
use toml::Spanned;

use crate::LoadError;
use crate::content::{
    BehaviourScriptTable, CombatTable, EconomyTable, FactionKindTable, KitTable, ShipTypeTable,
    UpgradeTable,
};
use crate::number::Number;
use crate::patch::{Originals, PatchTable};
use crate::scenario::{FactionTable, GalaxyTable, PlanetTable};
use crate::tree::{Entries, Table};

/// A parsed file, with the text that its errors point into.
pub(crate) struct File {
    pub(crate) source: Source,
    pub(crate) top: TopTable,
}

/// A scenario, or one file of a pack.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TopTable {
    /// A scenario's title.
    pub(crate) name: Option<Spanned<String>>,
    /// What a scenario is, in a few sentences for a menu.
    pub(crate) description: Option<Spanned<String>>,
    /// What a scenario's every random stream derives from.
    pub(crate) seed: Option<Spanned<Number>>,
    /// The preset that a scenario's factions take from their kinds. By default they take none.
    pub(crate) difficulty: Option<Spanned<String>>,
    /// How a scenario is won: `conquest` or `annihilation`. By default it goes on until stopped.
    pub(crate) victory: Option<Spanned<String>>,
    /// A scenario's sides. Those of the kind `player` are the seats, in this order.
    #[serde(default)]
    pub(crate) faction: Vec<FactionTable>,
    /// The names of mods' optional factions that a scenario adds to those. One may be repeated.
    #[serde(default)]
    pub(crate) add: Vec<Spanned<String>>,
    /// A scenario's planets, with their wormholes and their ships.
    #[serde(default)]
    pub(crate) planet: Vec<PlanetTable>,
    /// A galaxy that a scenario draws from its seed, in place of listing planets.
    pub(crate) galaxy: Option<Spanned<GalaxyTable>>,

    /// Types of ship.
    #[serde(default)]
    pub(crate) ship_type: Vec<ShipTypeTable>,
    /// What science buys.
    #[serde(default)]
    pub(crate) upgrade: Vec<UpgradeTable>,
    /// What factions start with, and what scrap and repairs are worth.
    pub(crate) economy: Option<EconomyTable>,
    /// The figures that every fight shares.
    pub(crate) combat: Option<CombatTable>,
    /// Sets of ships for factions to start with.
    #[serde(default)]
    pub(crate) kit: Vec<KitTable>,
    /// By kind of faction, its default settings, and under `difficulty` its presets by name.
    #[serde(default)]
    pub(crate) kind: Entries<Table>,
    /// What the planets of a drawn galaxy are called. It replaces an earlier list.
    pub(crate) planet_names: Option<Vec<Spanned<String>>>,
    /// Changes to what earlier files define.
    #[expect(dead_code, reason = "patches are applied before a file is read as this")]
    patch: Option<PatchTable>,

    /// A mod's kinds of faction, each with a script.
    #[serde(default)]
    pub(crate) faction_kind: Vec<FactionKindTable>,
    /// A mod's behaviours for ships, each with a script.
    #[serde(default)]
    pub(crate) behaviour: Vec<BehaviourScriptTable>,
    /// Factions that a mod offers for any scenario, to be added in the lobby or with `--add`.
    #[serde(default)]
    pub(crate) optional_faction: Vec<FactionTable>,
}

/// Parses files in the order that they load, so that each can patch those before it.
#[derive(Default)]
pub(crate) struct Parser<'a>(Originals<'a>);

impl<'a> Parser<'a> {
    pub(crate) fn scenario(&mut self, source: &'a Source) -> Result<File, LoadError> {
        let file = self.parse(source)?;
        file.refuse(file.top.first_mod_key(), "a mod", "a scenario").map(|()| file)
    }

    /// Parses a pack's file, which may define content but may not use a scenario's keys.
    pub(crate) fn content(&mut self, source: &'a Source) -> Result<File, LoadError> {
        let file = self.parse(source)?;
        file.refuse(file.top.first_scenario_key(), "a scenario", "a pack's").map(|()| file)
    }

    fn parse(&mut self, source: &'a Source) -> Result<File, LoadError> {
        let mut top = source.toml()?;
        self.0.apply(source, top.get_mut())?;
        Ok(File { top: source.deserialize(top)?, source: source.clone() })
    }
}

impl File {
    fn refuse(&self, found: Option<(&str, Span)>, home: &str, here: &str) -> Result<(), LoadError> {
        let Some((key, span)) = found else { return Ok(()) };
        let cause = format!("`{key}` belongs to {home}, and this file is {here}");
        Err(self.source.error(span, cause, format!("Move it to {home}.")))
    }
}

/// Runs `load` on the value of an optional key, if the key is present.
pub(crate) fn optional<'a, T, U>(
    written: &'a Option<T>,
    load: impl FnOnce(&'a T) -> Result<U, LoadError>,
) -> Result<Option<U>, LoadError> {
    written.as_ref().map(load).transpose()
}

impl TopTable {
    fn first_mod_key(&self) -> Option<(&'static str, Span)> {
        let spans = [
            ("faction_kind", self.faction_kind.first().map(|it| it.name.span())),
            ("behaviour", self.behaviour.first().map(|it| it.name.span())),
            ("optional_faction", self.optional_faction.first().map(|it| it.name.span())),
        ];
        spans.into_iter().find_map(|(key, span)| Some((key, span?)))
    }

    fn first_scenario_key(&self) -> Option<(&'static str, Span)> {
        let spans = [
            ("name", self.name.as_ref().map(Spanned::span)),
            ("description", self.description.as_ref().map(Spanned::span)),
            ("seed", self.seed.as_ref().map(Spanned::span)),
            ("difficulty", self.difficulty.as_ref().map(Spanned::span)),
            ("victory", self.victory.as_ref().map(Spanned::span)),
            ("faction", self.faction.first().map(|faction| faction.name.span())),
            ("add", self.add.first().map(Spanned::span)),
            ("planet", self.planet.first().map(|planet| planet.name.span())),
            ("galaxy", self.galaxy.as_ref().map(Spanned::span)),
        ];
        spans.into_iter().find_map(|(key, span)| Some((key, span?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pack_cannot_set_up_a_match() {
        let source = Source::new(b"planet_names = []\nseed = 3", "pack.toml").unwrap();
        let error = Parser::default().content(&source).err().unwrap();
        assert_eq!(error.position(), Some((2, 8)));
        assert!(error.cause().starts_with("`seed` belongs to a scenario"));
    }
}
