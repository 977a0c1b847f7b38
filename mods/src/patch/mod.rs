//! `[[patch.ship_type]]` and similar tables, which change a definition from another file.
//!
//! A patch by name applies as its file loads. Patches by tag wait until every mod and the scenario
//! have given their definitions. They then apply one step at a time, all that set a key first and
//! all that scale one last, so that the load order does not matter. The scenario's own patches
//! come after those.

mod apply;
mod definition;
mod files;
mod history;
mod output;
mod parse;
mod value;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};

use apply::Application;
use definition::{Definition, KINDS, Kind};
pub(crate) use files::Author;
use files::Files;
use history::{Cause, History};
pub use history::{Change, ValueHistory};
pub(crate) use output::Patched;
use parse::{Patch, Selector, Step};
use phalanx_text::{Source, advise, quote};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use value::{Origin, Value, dotted};
use warnings::Warnings;

use crate::LoadError;
use crate::pack::Conditions;

/// The most values that patches may copy into definitions. It bounds the memory that they take.
const MAX_COPIES: u64 = 1_000_000;
/// The most values that patches may look at. It bounds the time that they take.
const MAX_VISITS: u64 = 100_000_000;

/// Collects the definitions and the patches of each file, in load order.
#[derive(Default)]
pub(crate) struct Patcher<'a> {
    files: Files<'a>,
    definitions: BTreeMap<(Kind, String), Definition<'a>>,
    /// The patches by tag that have not applied yet.
    waiting: Vec<Patch<'a>>,
    warnings: Warnings,
    history: Option<History>,
    copies: u64,
    visits: u64,
}

/// What the loader can tell a mod's author about the patches.
#[derive(Default)]
pub(crate) struct Report {
    /// The places that discard what another mod put there.
    pub(crate) replacements: Vec<LoadError>,
    /// The patches, and the parts of patches, that changed nothing.
    pub(crate) unused: Vec<LoadError>,
    /// It is empty unless it was [asked for](Patcher::keep_history).
    pub(crate) history: Vec<ValueHistory>,
}

impl<'a> Patcher<'a> {
    pub(crate) fn keep_history(&mut self) {
        self.history = Some(History::default());
    }

    /// The names of the definitions so far that are under this key of a file.
    fn names(&self, key: &str) -> impl Iterator<Item = &str> {
        self.definitions.keys().filter(move |it| it.0.key == key).map(|it| it.1.as_str())
    }

    /// Reads the next file. The one that `is_last` is the scenario, which ends the wait of the
    /// patches by tag.
    pub(crate) fn read(
        &mut self,
        source: &'a Source,
        top: &DeTable<'a>,
        author: Author<'a>,
        conditions: Conditions<'_>,
        is_last: bool,
    ) -> Result<(), LoadError> {
        let file = self.files.push(source, author);
        let is_needed = |key: &str| {
            self.history.is_some() || key == "patch" || KINDS.iter().any(|it| it.key == key)
        };
        let top = top.iter().filter(|(key, _)| is_needed(key.get_ref()));
        let top = DeValue::Table(top.map(|(key, value)| (key.clone(), value.clone())).collect());
        let top = Value::new(&Spanned::new(0..0, top), file);
        self.history.iter_mut().for_each(|it| it.record_settings(&top, &self.files));
        for kind in KINDS {
            tables(Some(&top), kind).iter().for_each(|table| self.define(kind, table));
        }
        if is_last {
            self.apply_waiting()?;
        }
        for kind in KINDS {
            for mut table in tables(top.get("patch"), kind).iter().cloned() {
                let condition = table.take("if_mod");
                let patch = Patch::parse(kind, table, &self.files)?;
                let holds =
                    |it: Value<'_>| conditions.hold(source, it.text(), it.origin.span.clone());
                if condition.map_or(Ok(true), holds)? {
                    self.add_patch(patch)?;
                }
            }
        }
        if is_last { self.apply_waiting() } else { Ok(()) }
    }

    /// Finishes without a scenario, and returns the places that discard another mod's work.
    pub(crate) fn into_replacements(mut self) -> Result<Vec<LoadError>, LoadError> {
        self.apply_waiting().map(|()| self.warnings.replacements())
    }

    pub(crate) fn finish(self) -> Result<(Patched, Report), LoadError> {
        let report = Report {
            replacements: self.warnings.replacements(),
            unused: self.warnings.unused(&self.files),
            history: self.history.map(History::finish).unwrap_or_default(),
        };
        Ok((Patched::new(&self.definitions, &self.files)?, report))
    }

    fn define(&mut self, kind: Kind, table: &Value<'a>) {
        let Some((name, at)) = table.get("name").and_then(|it| Some((it.text()?, &it.origin)))
        else {
            return;
        };
        if let Some(history) = &mut self.history {
            let cause = Cause { action: "define", at, is_whole: true };
            history.record((kind.key, name), table, &cause, &self.files);
        }
        let old = self.definitions.insert((kind, name.into()), Definition::new(table.clone()));
        if let Some(old) = old.filter(|old| old.table.show() != table.show()) {
            let what = format!("the {} {}", kind.what, quote(name));
            let advice = format!("Write a [[patch.{}]], or choose another name.", kind.key);
            let others = self.files.other_mods(&old.table, at);
            self.warnings.replaced(&self.files, at, &what, &others, &advice);
        }
    }

    fn add_patch(&mut self, patch: Patch<'a>) -> Result<(), LoadError> {
        let Selector::Name(name) = &patch.selector else {
            self.waiting.push(patch);
            return Ok(());
        };
        let Some(definition) = self.definitions.get_mut(&(patch.kind, name.clone())) else {
            let cause = format!("no {} {} comes before this patch", patch.kind.what, quote(name));
            let advice = format!(
                "{} A mod's files load in the order of their paths, after the mods that its \
                 manifest depends on.",
                advise(name, self.names(patch.kind.key))
            );
            return Err(self.files.error(&patch.origin, cause, advice));
        };
        definition.file = patch.origin.file;
        self.expect_use(&patch);
        self.charge(&patch, name)?;
        Step::ALL.into_iter().try_for_each(|step| self.apply(&patch, step, name))
    }

    /// Applies the patches by tag. Each selects by the tags as they are before any of them applies.
    fn apply_waiting(&mut self) -> Result<(), LoadError> {
        let patches = std::mem::take(&mut self.waiting);
        let tagged = self.definitions.iter().filter(|_| !patches.is_empty());
        let tagged = Vec::from_iter(tagged.map(|((kind, name), definition)| {
            (*kind, name.clone(), BTreeSet::from_iter(definition.tags(*kind)))
        }));
        let mut selections = Vec::new();
        for patch in &patches {
            let Selector::Tags { all, none } = &patch.selector else { continue };
            let of_kind = tagged.iter().filter(|it| it.0 == patch.kind);
            let selected = of_kind.clone().filter(|(_, _, tags)| {
                all.iter().all(|tag| tags.contains(tag)) && !none.iter().any(|it| tags.contains(it))
            });
            let names = Vec::from_iter(selected.map(|it| &it.1));
            if names.is_empty() {
                let known = BTreeSet::from_iter(of_kind.flat_map(|it| &it.2).map(String::as_str));
                let unknown = all.iter().find(|tag| !known.contains(tag.as_str()));
                let advice = unknown.map_or("Use fewer tags.".into(), |tag| advise(tag, known));
                let cause = format!("no {} has these tags", patch.kind.what);
                self.warnings.expect_use(&patch.origin, cause, &advice);
            } else {
                self.expect_use(patch);
            }
            names.iter().try_for_each(|name| self.charge(patch, name))?;
            selections.push((patch, names));
        }
        for step in Step::ALL {
            for (patch, names) in &selections {
                names.iter().try_for_each(|name| self.apply(patch, step, name))?;
            }
        }
        Ok(())
    }

    fn apply(&mut self, patch: &Patch<'a>, step: Step, name: &str) -> Result<(), LoadError> {
        let definition = self.definitions.get_mut(&(patch.kind, name.into()));
        let definition = definition.expect("the patch has selected it");
        definition.patched_at = Some(patch.origin.clone());
        let (files, warnings) = (&self.files, &mut self.warnings);
        Application { patch, name, files, warnings }.run(step, definition)?;
        if let Some(history) = &mut self.history {
            let cause = Cause { action: step.key(), at: &patch.origin, is_whole: true };
            history.record((patch.kind.key, name), &definition.table, &cause, files);
        }
        Ok(())
    }

    /// Prepares the warning for each edit of a patch, in case it finds nothing to change.
    fn expect_use(&mut self, patch: &Patch<'_>) {
        for edit in &patch.edits {
            let (key, path) = (edit.step.key(), dotted(&edit.path));
            let mut expect = |at: &Origin, lack: &str| {
                let cause = format!("`{key}.{path}` changes nothing: {lack}");
                self.warnings.expect_use(at, cause, "Check the spelling, or remove it.");
            };
            if edit.step == Step::Remove {
                let items = edit.operand.items().iter();
                items.for_each(|item| expect(&item.origin, "this item is not there"));
            } else {
                expect(&edit.operand.origin, "nothing that the patch selects sets that key");
            }
        }
    }

    /// Counts the work of applying a patch to one definition, and refuses too much.
    fn charge(&mut self, patch: &Patch<'_>, name: &str) -> Result<(), LoadError> {
        let (own, other) =
            (patch.size(), self.definitions[&(patch.kind, name.into())].table.size());
        self.copies += own;
        self.visits += own * other;
        if self.copies <= MAX_COPIES && self.visits <= MAX_VISITS {
            return Ok(());
        }
        let cause = format!(
            "this takes the patches past the limit of {MAX_COPIES} values written or {MAX_VISITS} \
             values read"
        );
        Err(self.files.error(&patch.origin, cause, "Use fewer patches, or select fewer types."))
    }
}

fn tables<'v, 'a>(parent: Option<&'v Value<'a>>, kind: Kind) -> &'v [Value<'a>] {
    parent.and_then(|it| it.get(kind.key)).map_or(&[], Value::items)
}
