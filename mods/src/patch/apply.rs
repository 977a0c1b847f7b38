//! Applies one patch to one definition.

use std::collections::BTreeSet;

use phalanx_text::quote;

use super::definition::{Definition, Removal, UPGRADE};
use super::files::{Author, Files};
use super::output::shape_error;
use super::parse::{Edit, Patch, Selector, Step};
use super::value::{Data, Key, Value, dotted};
use super::warnings::Warnings;
use crate::LoadError;

/// Keys whose default is not zero. If one is missing, `add` has no number to add to.
const NOT_ZERO_BY_DEFAULT: [&str; 9] =
    ["settings", "rating", "per_planet", "abreast", "spacing", "spokes", "every", "range", "lock"];

/// Tables that change what a ship is just by being there, so that `add` must not create them.
const NEVER_CREATED: [&str; 3] = ["flagship", "blueprint", "cloak"];

/// A patch, and the definition that it is being applied to.
pub(super) struct Application<'a, 'b> {
    pub(super) patch: &'b Patch<'a>,
    /// The definition's name.
    pub(super) name: &'b str,
    pub(super) files: &'b Files<'a>,
    pub(super) warnings: &'b mut Warnings,
}

impl<'a> Application<'a, '_> {
    pub(super) fn run(&mut self, step: Step, to: &mut Definition<'a>) -> Result<(), LoadError> {
        let patch = self.patch;
        if step == Step::Set {
            self.merge(&mut to.table, &patch.set, &[]);
        }
        for edit in patch.edits.iter().filter(|edit| edit.step == step) {
            // An upgrade that lists no ships improves all, so a short list would narrow it.
            let is_scope = patch.kind == UPGRADE && dotted(&edit.path) == "ships";
            let is_for_all =
                |it: &Value<'_>| it.get("ships").is_none_or(|it| it.items().is_empty());
            let was_for_all = is_scope && is_for_all(&to.table);
            match step {
                Step::Add if was_for_all => self.warnings.used(&edit.operand.origin),
                Step::Add => self.add(edit, to)?,
                Step::Remove => self.remove(edit, to)?,
                _ => self.scale(edit, &mut to.table)?,
            }
            if is_scope && !was_for_all && is_for_all(&to.table) {
                let cause = format!("this leaves the upgrade {} with no ships", quote(self.name));
                let advice = "An upgrade that lists none improves all. Write `boost = false`.";
                return Err(self.files.error(&edit.operand.origin, cause, advice));
            }
        }
        Ok(())
    }

    /// Changes a table key by key. `false` removes a table, and anything else replaces the old
    /// value.
    fn merge(&mut self, table: &mut Value<'a>, patch: &Value<'a>, path: &[Key]) {
        for (key, new) in patch.entries() {
            let path = [path, std::slice::from_ref(key)].concat();
            let merged = match table.take(&key.name) {
                Some(old) if old.is_table() && new.flag() == Some(false) => continue,
                Some(mut old) if old.is_table() && new.is_table() => {
                    self.merge(&mut old, new, &path);
                    Value { origin: new.origin.clone(), ..old }
                }
                Some(old) => {
                    self.report_lost_items(&old, new, &path);
                    new.clone()
                }
                None if new.flag() == Some(false) && self.wants_table(&path) => continue,
                None => new.clone(),
            };
            if let Data::Table(entries) = &mut table.data {
                entries.push((key.clone(), merged));
            }
        }
    }

    /// Whether the key at `path` holds a table, so that `false` there means to have none.
    fn wants_table(&self, path: &[Key]) -> bool {
        let Some(written) = path.iter().try_fold(&self.patch.set, |it, key| it.get(&key.name))
        else {
            return false;
        };
        let error = shape_error(self.patch.kind, &written.clone().under(path));
        error.is_some_and(|(error, _)| error.cause().contains("expected a table"))
    }

    fn report_lost_items(&mut self, old: &Value<'_>, new: &Value<'_>, path: &[Key]) {
        let kept = BTreeSet::from_iter(new.items().iter().map(Value::show));
        let lost = old.items().iter().filter(|item| !kept.contains(&item.show()));
        let others = lost.flat_map(|item| self.files.other_mods(item, &new.origin)).collect();
        let (path, kind) = (dotted(path), self.patch.kind.what);
        let what = format!("`{path}` of the {kind} {}", quote(self.name));
        let advice = format!("Write `add.{path}` or `remove.{path}`, which keep the other items.");
        self.warnings.replaced(self.files, &new.origin, &what, &others, &advice);
    }

    fn scale(&mut self, edit: &Edit<'a>, table: &mut Value<'a>) -> Result<(), LoadError> {
        let factor = edit.operand.number().unwrap_or(1.0);
        for target in find(table, &edit.path) {
            let old = target.number().ok_or_else(|| self.mismatch(edit, "a number"))?;
            *target = computed(old * factor, edit);
            self.warnings.used(&edit.operand.origin);
        }
        Ok(())
    }

    fn remove(&mut self, edit: &Edit<'a>, from: &mut Definition<'a>) -> Result<(), LoadError> {
        for target in find(&mut from.table, &edit.path) {
            for unwanted in edit.operand.items() {
                let before = target.items().len() + target.entries().len();
                match &mut target.data {
                    Data::List(items) => items.retain(|item| !describes(unwanted, item)),
                    Data::Table(entries) => {
                        entries.retain(|(key, _)| unwanted.text() != Some(&key.name));
                    }
                    _ => return Err(self.mismatch(edit, "a list or a table")),
                }
                if target.items().len() + target.entries().len() < before {
                    target.origin = edit.operand.origin.clone();
                    self.warnings.used(&unwanted.origin);
                }
            }
        }
        from.removals.extend(edit.operand.items().iter().map(|item| Removal {
            path: dotted(&edit.path),
            item: item.clone(),
            patch: self.patch.origin.clone(),
        }));
        Ok(())
    }

    fn add(&mut self, edit: &Edit<'a>, to: &mut Definition<'a>) -> Result<(), LoadError> {
        let (last, parents) = edit.path.split_last().expect("an edit has a key");
        let is_number = !edit.operand.is_list();
        if is_number && self.is_removed(&to.removals, parents, |it| it.text() == Some(&last.name)) {
            self.warnings.used(&edit.operand.origin);
            return Ok(());
        }
        self.create_target(edit, &mut to.table);
        for target in find(&mut to.table, &edit.path) {
            self.warnings.used(&edit.operand.origin);
            if let Some(amount) = edit.operand.number() {
                let old = target.number().ok_or_else(|| self.mismatch(edit, "a number"))?;
                *target = computed(old + amount, edit);
                continue;
            }
            let Data::List(items) = &mut target.data else {
                return Err(self.mismatch(edit, "a list"));
            };
            let present = BTreeSet::from_iter(items.iter().map(Value::show));
            // A second block of ships in a kit means more ships, but a second behaviour is a
            // mistake.
            let is_unique = last.name != "fleet";
            let before = items.len();
            for new in edit.operand.items() {
                let is_there = present.contains(&new.show())
                    || items[..before].iter().any(|old| self.is_own_version(old, new));
                let is_removed = self.is_removed(&to.removals, &edit.path, |it| describes(it, new));
                if !(is_removed || is_unique && is_there) {
                    items.push(new.clone());
                    target.origin = edit.operand.origin.clone();
                }
            }
        }
        Ok(())
    }

    /// Whether this is a patch by tag, and its own mod or the scenario has already given the
    /// definition an item of the same name. That is how one type gets settings of its own.
    fn is_own_version(&self, old: &Value<'_>, new: &Value<'_>) -> bool {
        let ability = |it: &Value<'_>| it.get("ability")?.item_name().map(String::from);
        let author = self.files.author(&old.origin);
        matches!(self.patch.selector, Selector::Tags { .. })
            && (author == self.files.author(&new.origin) || matches!(author, Author::Scenario(_)))
            && old.item_name().is_some_and(|name| Some(name) == new.item_name())
            && ability(old) == ability(new)
    }

    /// Whether this is a patch by tag, and another patch has removed what it would add at `path`.
    fn is_removed(
        &mut self,
        removals: &[Removal<'_>],
        path: &[Key],
        matches: impl Fn(&Value<'_>) -> bool,
    ) -> bool {
        let (path, mut is_removed) = (dotted(path), false);
        let is_by_tag = matches!(self.patch.selector, Selector::Tags { .. });
        for removal in removals.iter().filter(|_| is_by_tag) {
            if removal.path == path && removal.patch != self.patch.origin && matches(&removal.item)
            {
                self.warnings.used(&removal.item.origin);
                is_removed = true;
            }
        }
        is_removed
    }

    /// Gives the definition the empty list or the zero that an `add` starts from, if it lacks the
    /// key. It does nothing if that would leave a table incomplete, such as a `weapon` that has
    /// only a `damage`.
    fn create_target(&self, edit: &Edit<'a>, table: &mut Value<'a>) {
        let is_list = edit.operand.is_list();
        let is_boost = edit.path[0].name == "boost";
        let has_no_zero = edit.path.iter().any(|key| NOT_ZERO_BY_DEFAULT.contains(&&*key.name));
        if has_no_zero && !is_boost || !find(table, &edit.path).is_empty() {
            return;
        }
        let depth = (1..edit.path.len()).rfind(|&it| !find(table, &edit.path[..it]).is_empty());
        let (known, missing) = edit.path.split_at(depth.unwrap_or(0));
        if NEVER_CREATED.contains(&&*missing[0].name) {
            return;
        }
        let data = if is_list { Data::List(Vec::new()) } else { Data::Computed(0.0) };
        let blank = Value { data, origin: edit.operand.origin.clone() }.under(&missing[1..]);
        let mut extended = table.clone();
        for parent in find(&mut extended, known) {
            if let Data::Table(entries) = &mut parent.data {
                entries.push((missing[0].clone(), blank.clone()));
            }
        }
        if missing.len() == 1 || shape_error(self.patch.kind, &extended).is_none() {
            *table = extended;
        }
    }

    fn mismatch(&self, edit: &Edit<'_>, wanted: &str) -> LoadError {
        let (path, what) = (dotted(&edit.path), self.patch.kind.what);
        let cause = format!("`{path}` of the {what} {} is not {wanted}", quote(self.name));
        let advice = "Name one of the keys inside it, or give a value of its own type.";
        self.files.error(&edit.operand.origin, cause, advice)
    }
}

/// Returns the values at `path`. In a list, a key stands for the items of that name.
fn find<'v, 'a>(value: &'v mut Value<'a>, path: &[Key]) -> Vec<&'v mut Value<'a>> {
    let Some((key, rest)) = path.split_first() else { return vec![value] };
    let inner = match &mut value.data {
        Data::Table(entries) => Vec::from_iter(
            entries.iter_mut().filter(|it| it.0.name == key.name).map(|it| &mut it.1),
        ),
        Data::List(items) => {
            items.iter_mut().filter(|item| item.item_name() == Some(&key.name)).collect()
        }
        _ => Vec::new(),
    };
    inner.into_iter().flat_map(|inner| find(inner, rest)).collect()
}

/// Whether an entry of `remove` means `item`: it is the item's name, or its value, or a table of
/// some of its keys.
fn describes(unwanted: &Value<'_>, item: &Value<'_>) -> bool {
    match unwanted.entries() {
        _ if let Some(name) = unwanted.text() => item.item_name() == Some(name),
        [] => unwanted.show() == item.show(),
        entries => entries
            .iter()
            .all(|(key, value)| item.get(&key.name).is_some_and(|own| own.show() == value.show())),
    }
}

/// Drops the error of binary fractions, so that 100 × 1.1 is 110.
fn computed<'a>(number: f64, edit: &Edit<'_>) -> Value<'a> {
    let data = Data::Computed((number * 1e9).round() / 1e9);
    Value { data, origin: edit.operand.origin.clone() }
}
