//! The record of which file changed each value.

use std::collections::BTreeMap;

use super::files::Files;
use super::value::{Origin, Value, dotted};

/// Every change that the files made to one value, such as a ship type's hull.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueHistory {
    /// The table that holds the value: `ship_type`, `upgrade`, `kit`, `kind`, `economy` or
    /// `combat`.
    pub table: String,
    /// The definition's name. It is empty for `economy` and `combat`.
    pub name: String,
    /// The value's dotted key, such as `weapon.damage`.
    pub key: String,
    /// The changes, in the order in which they applied.
    pub changes: Vec<Change>,
}

/// One change to a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The name of the mod that made it, or `base` or `scenario`.
    pub by: String,
    /// The file that made it.
    pub file: String,
    /// The line in that file.
    pub line: usize,
    /// How it was made: `define`, `set`, `remove`, `add` or `scale`.
    pub action: &'static str,
    /// The value before, as TOML, unless there was none.
    pub old: Option<String>,
    /// The value after, as TOML, unless it was removed.
    pub new: Option<String>,
}

/// The changes so far, by table, name and key.
#[derive(Default)]
pub(super) struct History(BTreeMap<(&'static str, String), BTreeMap<String, Vec<Change>>>);

/// What has just changed a definition.
pub(super) struct Cause<'a> {
    pub(super) action: &'static str,
    /// The place to report for a value that has no place of its own in that file.
    pub(super) at: &'a Origin,
    /// Whether a key that the new value lacks has been removed.
    pub(super) is_whole: bool,
}

impl History {
    /// Records how `now` differs from what is known of a definition.
    pub(super) fn record(
        &mut self,
        (table, name): (&'static str, &str),
        now: &Value<'_>,
        cause: &Cause<'_>,
        files: &Files<'_>,
    ) {
        let known = self.0.entry((table, name.into())).or_default();
        let leaves = now.leaves().into_iter().map(|(path, leaf)| (dotted(&path), Some(leaf)));
        let gone = known.keys().filter(|_| cause.is_whole).map(|key| (key.clone(), None));
        let values = BTreeMap::from_iter(gone.chain(leaves));
        for (key, leaf) in values.into_iter().filter(|(key, _)| key != "name") {
            let changes = known.entry(key).or_default();
            let (old, new) = (changes.last().and_then(|it| it.new.clone()), leaf.map(Value::show));
            if old != new {
                let own = leaf.map(|it| &it.origin).filter(|it| it.file == cause.at.file);
                let at = own.unwrap_or(cause.at);
                let (source, by) = (files.source(at), files.author(at).name().into());
                let (file, line) = (source.file().into(), source.line(&at.span));
                changes.push(Change { by, file, line, action: cause.action, old, new });
            }
        }
    }

    /// Records the settings of the economy, of combat and of the faction kinds in one file. Those
    /// tables always change key by key.
    pub(super) fn record_settings(&mut self, top: &Value<'_>, files: &Files<'_>) {
        let mut record = |table, name: &str, now: &Value<'_>, action| {
            let cause = Cause { action, at: &now.origin, is_whole: false };
            self.record((table, name), now, &cause, files);
        };
        let declared = ["faction_kind", "game_script"].into_iter().filter_map(|key| top.get(key));
        for kind in declared.flat_map(Value::items) {
            let Some(name) = kind.item_name() else { continue };
            for (key, field) in kind.get("settings").map_or(&[][..], Value::entries) {
                let default = field.get("default").unwrap_or(field).clone();
                record("kind", name, &default.under(std::slice::from_ref(key)), "define");
            }
        }
        for table in ["economy", "combat"] {
            top.get(table).into_iter().for_each(|now| record(table, "", now, "set"));
        }
        for (kind, now) in top.get("kind").map_or(&[][..], Value::entries) {
            record("kind", &kind.name, now, "set");
        }
    }

    pub(super) fn finish(self) -> Vec<ValueHistory> {
        let all = self.0.into_iter().flat_map(|((table, name), values)| {
            values.into_iter().map(move |(key, changes)| ValueHistory {
                table: table.into(),
                name: name.clone(),
                key,
                changes,
            })
        });
        all.collect()
    }
}
