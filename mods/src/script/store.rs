//! The stores whose fields a script declares: `settings`, `data`, `shared` and `memory`.

use phalanx_engine::state::{Dynamic as Held, Schema, Value};
use phalanx_sim::Script;
use rhai::Dynamic;

use super::args::{Outcome, unknown};
use super::convert::{from_script, to_script};
use super::hooks::{ANYWHERE, COMMAND, FACTION, PLAN, Phases, STAGE};
use super::meter::{ErrorMessage, charge};

/// The size limit of one store. It is small because synced data is hashed on every step.
pub(super) const MAX_STORE_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Store {
    Settings,
    Data,
    Shared,
    Memory,
}

impl Store {
    pub(super) const ALL: [Self; 4] = [Self::Settings, Self::Data, Self::Shared, Self::Memory];

    pub(super) fn name(self) -> &'static str {
        ["settings", "data", "shared", "memory"][self as usize]
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|store| store.name() == name)
    }

    pub(super) fn read_in(self) -> Phases {
        [ANYWHERE, FACTION, FACTION, PLAN][self as usize]
    }

    pub(super) fn written_in(self) -> Phases {
        [0, STAGE | COMMAND, STAGE | COMMAND, PLAN][self as usize]
    }

    pub(super) fn declared(self, script: &Script) -> &Held {
        [&script.settings, &script.data, &script.shared, &script.memory][self as usize]
    }

    pub(super) fn field_names(self, script: &Script) -> Vec<String> {
        match self.declared(script).value_schema() {
            Ok(Schema::Record(fields)) => fields.into_iter().map(|(name, _)| name).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns the names of the store's fields, including nested fields.
    pub(super) fn nested_names(self, script: &Script) -> Vec<String> {
        let (mut names, mut left) =
            (Vec::new(), Vec::from_iter(self.declared(script).value_schema()));
        while let Some(schema) = left.pop() {
            match schema {
                Schema::List(item) | Schema::Map(_, item) => left.push(*item),
                Schema::Record(fields) => fields.into_iter().for_each(|(name, field)| {
                    names.push(name);
                    left.push(field);
                }),
                _ => {}
            }
        }
        names
    }
}

/// The decoded fields of a store that a hook has accessed, and which of them it has written.
pub(super) struct Fields {
    schema: Vec<(String, Schema)>,
    values: Vec<(String, Value)>,
    is_written: Vec<bool>,
}

impl Fields {
    pub(super) fn open(held: &Held) -> Result<Self, ErrorMessage> {
        charge(held.size() / 8)?;
        match (held.value_schema(), held.value()) {
            (Ok(Schema::Record(schema)), Ok(Value::Record(values))) => {
                Ok(Self { is_written: vec![false; schema.len()], schema, values })
            }
            _ => Err("it has no fields".into()),
        }
    }

    fn place_of(&self, name: &str) -> Result<usize, ErrorMessage> {
        let mut names = self.schema.iter().map(|(name, _)| name.as_str());
        let known = names.clone();
        names.position(|other| other == name).ok_or_else(|| unknown("field", name, known))
    }

    pub(super) fn get(&self, name: &str) -> Outcome {
        let place = self.place_of(name)?;
        to_script(&self.values[place].1, &self.schema[place].1)
    }

    pub(super) fn set(&mut self, name: &str, value: &Dynamic) -> Result<(), ErrorMessage> {
        let place = self.place_of(name)?;
        self.values[place].1 = from_script(name, value, &self.schema[place].1)?;
        self.is_written[place] = true;
        Ok(())
    }

    pub(super) fn is_written(&self) -> bool {
        self.is_written.contains(&true)
    }

    /// Returns a copy of `held` with the fields that the hook has written applied.
    pub(super) fn onto(&self, held: &Held) -> Result<Held, ErrorMessage> {
        let Ok(Value::Record(mut values)) = held.value() else { return Err("it is lost".into()) };
        for (new, _) in self.values.iter().zip(&self.is_written).filter(|it| *it.1) {
            values.iter_mut().filter(|old| old.0 == new.0).for_each(|old| old.1 = new.1.clone());
        }
        held.with_value(&Value::Record(values)).map_err(|error| error.to_string())
    }

    /// Returns `new` if it is within the size limit. Several factions can write different fields of
    /// `shared` in one stage, so each of those fields gets an equal share of the limit, and the
    /// merged result always fits.
    pub(super) fn check_size(&self, store: Store, new: Held) -> Result<Held, ErrorMessage> {
        if store != Store::Shared {
            let past = || format!("it has grown past the limit of {MAX_STORE_BYTES} bytes");
            return Some(new).filter(|new| new.size() <= MAX_STORE_BYTES).ok_or_else(past);
        }
        let part = MAX_STORE_BYTES / self.schema.len();
        let fields = self.schema.iter().zip(&self.values).zip(&self.is_written);
        for (((name, schema), (_, value)), _) in fields.filter(|it| *it.1) {
            if !value.to_bytes(schema).is_ok_and(|bytes| bytes.len() <= part) {
                return Err(format!("`{name}` has grown past the limit of {part} bytes"));
            }
        }
        Ok(new)
    }
}
