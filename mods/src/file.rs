//! Parses the TOML files of packs and scenarios, which share one top level.

use phalanx_text::{Source, Span};

use crate::assets::References;
use crate::patch::Originals;
use crate::tables::TopTable;
use crate::{LoadError, Pack};

/// A parsed file, with the text that its errors point into.
pub(crate) struct File {
    pub(crate) source: Source,
    pub(crate) top: TopTable,
}

/// Parses files in the order that they load, so that each can patch those before it.
#[derive(Default)]
pub(crate) struct Parser<'a>(Originals<'a>, &'a [Pack]);

impl<'a> Parser<'a> {
    /// Lets the files name the assets of these mods.
    pub(crate) fn with_assets(mut self, packs: &'a [Pack]) -> Self {
        self.1 = packs;
        self
    }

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
        let mut top = References::new(source, self.1).toml()?;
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
            ("game_script", self.game_script.first().map(|it| it.name.span())),
            ("modifier", self.modifier.first().map(|it| it.name.span())),
            ("resource", self.resource.first().map(|it| it.name.span())),
            ("panel", self.panel.first().map(|it| it.name.span())),
            ("behaviour", self.behaviour.first().map(|it| it.name.span())),
            ("optional_faction", self.optional_faction.first().map(|it| it.name.span())),
        ];
        spans.into_iter().find_map(|(key, span)| Some((key, span?)))
    }

    fn first_scenario_key(&self) -> Option<(&'static str, Span)> {
        let spans = [
            ("name", self.name.as_ref().map(|it| it.span())),
            ("description", self.description.as_ref().map(|it| it.span())),
            ("seed", self.seed.as_ref().map(|it| it.span())),
            ("difficulty", self.difficulty.as_ref().map(|it| it.span())),
            ("victory", self.victory.as_ref().map(|it| it.span())),
            ("faction", self.faction.first().map(|faction| faction.name.span())),
            ("add", self.add.first().map(|it| it.span())),
            ("planet", self.planet.first().map(|planet| planet.name.span())),
            ("galaxy", self.galaxy.as_ref().map(|it| it.span())),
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
