//! Collects named tables from several files. A later table replaces an earlier one of the same
//! name.

use std::collections::BTreeMap;

use phalanx_sim::SpaceWar;
use phalanx_text::Source;

use crate::LoadError;
use crate::file::File;
use crate::names::{Names, ReadNames};
use crate::spanned::Spanned;
use crate::tables::{KitTable, ShipTypeTable, TopTable, UpgradeTable};

/// Everything that a definition can refer to. All names are collected before any definition is
/// loaded, so a reference may point forward, or into another file.
pub(super) struct Scope<'a> {
    pub(super) game: &'a SpaceWar,
    pub(super) ships: Definitions<'a, ShipTypeTable>,
    pub(super) upgrades: Definitions<'a, UpgradeTable>,
}

/// A table that defines something under a name.
pub(super) trait Definition: Sized {
    /// The word that error messages use for this kind of definition.
    const WHAT: &'static str;

    /// Returns the definitions of this kind in one file.
    fn all(top: &TopTable) -> &[Self];

    fn name(&self) -> &Spanned<String>;
}

/// The last definition of each name, kept at the index where the name first appeared.
pub(super) struct Definitions<'a, T> {
    list: Vec<Defined<'a, T>>,
    places: BTreeMap<&'a str, usize>,
}

/// A definition, and where it comes from.
pub(super) struct Defined<'a, T> {
    pub(super) table: &'a T,
    pub(super) source: &'a Source,
    /// The index of its file in load order.
    pub(super) file: usize,
}

impl<'a, T: Definition> Definitions<'a, T> {
    /// Collects the definitions in `files`. Fails if there are more than `limit` names, or if one
    /// file defines a name twice. A patched definition takes the place of its original.
    pub(super) fn gather(files: &[&'a File], limit: u32) -> Result<Self, LoadError> {
        let (mut list, mut places, plural) = (Vec::new(), BTreeMap::new(), format!("{}s", T::WHAT));
        for (file, File { source, top, .. }) in files.iter().enumerate() {
            let mut names = Names::new(T::WHAT);
            for table in T::all(top) {
                let (name, new) = (table.name(), Defined { table, source, file });
                names.define(source, name, ())?;
                let place = *places.entry(name.get_ref().as_str()).or_insert(list.len());
                match list.get_mut(place) {
                    Some(old) => *old = new,
                    None => list.push(new),
                }
                source.check_total(name.span(), &plural, list.len() as u64, limit)?;
            }
        }
        for patched in files.iter().filter_map(|it| it.patched.as_ref()) {
            for table in T::all(&patched.file.top) {
                let (name, source) = (table.name().get_ref(), &patched.file.source);
                let file = patched.file_of(T::WHAT, name);
                list[places[name.as_str()]] = Defined { table, source, file };
            }
        }
        Ok(Self { list, places })
    }

    pub(super) fn list(&self) -> &[Defined<'a, T>] {
        &self.list
    }

    /// Returns the index in the [list](Self::list) of the definition called `name`.
    pub(super) fn find(&self, source: &Source, name: &Spanned<String>) -> Result<usize, LoadError> {
        let known = self.list.iter().map(|defined| defined.table.name().get_ref().as_str());
        let place = self.places.get(name.get_ref().as_str()).copied();
        place.ok_or_else(|| source.unknown(T::WHAT, name, known))
    }

    /// Checks that `name` is defined, and returns it as the string that the rules store.
    pub(super) fn refer(
        &self,
        source: &Source,
        name: &Spanned<String>,
    ) -> Result<String, LoadError> {
        self.find(source, name).map(|_| name.get_ref().clone())
    }
}

impl Definition for ShipTypeTable {
    const WHAT: &'static str = "ship type";

    fn all(top: &TopTable) -> &[Self] {
        &top.ship_type
    }

    fn name(&self) -> &Spanned<String> {
        &self.name
    }
}

impl Definition for UpgradeTable {
    const WHAT: &'static str = "upgrade";

    fn all(top: &TopTable) -> &[Self] {
        &top.upgrade
    }

    fn name(&self) -> &Spanned<String> {
        &self.name
    }
}

impl Definition for KitTable {
    const WHAT: &'static str = "kit";

    fn all(top: &TopTable) -> &[Self] {
        &top.kit
    }

    fn name(&self) -> &Spanned<String> {
        &self.name
    }
}
