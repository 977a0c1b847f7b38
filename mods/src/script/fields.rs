//! Reads and writes a store's fields during one hook call.

use phalanx_engine::state::{Dynamic as Held, Schema, Value};
use rhai::Dynamic;

use super::access::Focus;
use super::args::{Outcome, unknown};
use super::convert::{from_script, to_script};
use super::limits::MAX_STORE_BYTES;
use super::meter::{ErrorMessage, charge};
use super::store::Store;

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

    /// Like [`get`](Self::get), for a part of the field.
    pub(super) fn get_part(&self, name: &str, focus: &Focus) -> Outcome {
        let place = self.place_of(name)?;
        focus.get(&self.values[place].1, &self.schema[place].1)
    }

    /// Like [`set`](Self::set), for a value that [`get_part`](Self::get_part) has returned.
    pub(super) fn set_part(
        &mut self,
        name: &str,
        focus: &Focus,
        value: &Dynamic,
    ) -> Result<(), ErrorMessage> {
        let place = self.place_of(name)?;
        self.is_written[place] = true;
        focus.set(name, &mut self.values[place].1, &self.schema[place].1, value)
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
