//! Parses the TOML files of packs and scenarios, which share one top level.

use phalanx_text::{Source, Span};
use toml::de::DeTable;

use crate::assets::References;
use crate::pack::Conditions;
use crate::patch::{Author, Patched, Patcher, Report};
use crate::tables::{FactionKindTable, TopTable};
use crate::{LoadError, Pack};

/// A parsed file, with the text that its errors point into.
pub(crate) struct File {
    pub(crate) source: Source,
    pub(crate) top: TopTable,
    /// The scenario's file, which is the last, has the results of all the files' patches.
    pub(crate) patched: Option<Box<Patched>>,
}

/// Parses files in the order that they load, so that each can patch those before it.
#[derive(Default)]
pub(crate) struct Parser<'a> {
    pub(crate) patcher: Patcher<'a>,
    packs: &'a [Pack],
}

impl<'a> Parser<'a> {
    /// A parser for a match that has these mods.
    pub(crate) fn new(packs: &'a [Pack]) -> Self {
        Self { patcher: Patcher::default(), packs }
    }

    pub(crate) fn scenario(mut self, source: &'a Source) -> Result<(File, Report), LoadError> {
        let (file, top) = self.parse(source)?;
        file.refuse(file.top.first_mod_key(), "a mod", "a scenario")?;
        // A mod's own scenario may replace what that mod defines, without a warning.
        let has_it = |pack: &&Pack| pack.all().any(|(_, own)| own.text() == source.text());
        let author = Author::Scenario(self.packs.iter().find(has_it).map(Pack::name));
        self.patcher.read(
            source,
            &top,
            author,
            Conditions { own: None, loaded: self.packs },
            true,
        )?;
        let (patched, report) = self.patcher.finish()?;
        Ok((File { patched: Some(Box::new(patched)), ..file }, report))
    }

    /// Parses a file of a mod or of the base game, which may define content but may not use a
    /// scenario's keys. Returns `None` if its `if_mod` names a mod that is not loaded.
    pub(crate) fn content(
        &mut self,
        source: &'a Source,
        own: Option<&'a Pack>,
    ) -> Result<Option<File>, LoadError> {
        let (file, top) = self.parse(source)?;
        file.refuse(file.top.first_scenario_key(), "a scenario", "a pack's")?;
        let conditions = Conditions { own, loaded: self.packs };
        if let Some(name) = &file.top.if_mod
            && !conditions.hold(source, Some(name.get_ref()), name.span())?
        {
            return Ok(None);
        }
        let author = own.map_or(Author::Base, |pack| Author::Mod(pack.name()));
        self.patcher.read(source, &top, author, conditions, false)?;
        Ok(Some(file))
    }

    fn parse(&self, source: &'a Source) -> Result<(File, DeTable<'a>), LoadError> {
        let top = References::new(source, self.packs).toml()?;
        let file =
            File { top: source.deserialize(top.clone())?, source: source.clone(), patched: None };
        Ok((file, top.into_inner()))
    }
}

impl File {
    /// Moves an error in a patched definition to the file that wrote the value.
    pub(crate) fn locate(&self, error: LoadError) -> LoadError {
        match &self.patched {
            Some(patched) => patched.locate(error),
            None => error,
        }
    }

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
    /// The kinds of faction that the file declares.
    pub(crate) fn scripted_kinds(&self) -> impl Iterator<Item = &FactionKindTable> {
        self.faction_kind.iter().chain(&self.game_script)
    }

    fn first_mod_key(&self) -> Option<(&'static str, Span)> {
        let spans = [
            ("faction_kind", self.faction_kind.first().map(|it| it.name.span())),
            ("game_script", self.game_script.first().map(|it| it.name.span())),
            ("modifier", self.modifier.first().map(|it| it.name.span())),
            ("resource", self.resource.first().map(|it| it.name.span())),
            ("panel", self.panel.first().map(|it| it.name.span())),
            ("if_mod", self.if_mod.as_ref().map(|it| it.span())),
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
            ("option", self.option.first().map(|it| it.name.span())),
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
        let error = Parser::default().content(&source, None).err().unwrap();
        assert_eq!(error.position(), Some((2, 8)));
        assert!(error.cause().starts_with("`seed` belongs to a scenario"));
    }
}
