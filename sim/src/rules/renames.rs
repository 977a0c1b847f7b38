//! The names that mods have changed, so that a reload can carry a match over to the new ones.

use std::collections::BTreeMap;

use phalanx_engine::state::{Dynamic, Schema, Value};
use phalanx_engine::{Refusal, State};

/// What the mods declare with `renamed_from`. Each map leads from an old name to the present one.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Renames {
    /// Of ship types.
    pub ship_types: BTreeMap<String, String>,
    /// Of upgrades.
    pub upgrades: BTreeMap<String, String>,
    /// Of kinds of faction.
    pub kinds: BTreeMap<String, String>,
    /// Of behaviours.
    pub behaviours: BTreeMap<String, String>,
    /// Of [ship fields](crate::ShipField), by their full names.
    pub ship_fields: BTreeMap<String, String>,
    /// Of the fields of each kind of faction. They are keyed by the kind's present name, and then
    /// by `settings`, `data`, `shared` or `memory`.
    pub kind_fields: BTreeMap<String, BTreeMap<String, BTreeMap<String, String>>>,
    /// Of the settings of each behaviour, keyed by the behaviour's present name.
    pub behaviour_settings: BTreeMap<String, BTreeMap<String, String>>,
}

impl Renames {
    /// The renamed fields in one store of a kind of faction, such as its `data`.
    pub fn fields_of(&self, kind: &str, store: &str) -> Option<&BTreeMap<String, String>> {
        self.kind_fields.get(kind)?.get(store)
    }

    /// Returns `record`, which is that store of a faction of that kind, with its fields renamed. A
    /// field keeps its old name if the record already has one of the new name.
    pub fn apply_to(&self, kind: &str, store: &str, record: &Dynamic) -> Result<Dynamic, Refusal> {
        let Some(names) = self.fields_of(kind, store) else { return Ok(record.clone()) };
        let (Schema::Record(mut fields), Value::Record(mut values)) =
            (record.value_schema()?, record.value()?)
        else {
            return Ok(record.clone());
        };
        for place in 0..fields.len() {
            let new = names.get(&fields[place].0);
            if let Some(new) = new.filter(|&new| fields.iter().all(|it| it.0 != *new)) {
                (fields[place].0, values[place].0) = (new.clone(), new.clone());
            }
        }
        Ok(Dynamic::new(&Schema::Record(fields), &Value::Record(values))?)
    }
}
