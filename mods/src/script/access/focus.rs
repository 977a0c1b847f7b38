//! Converts only the part of a store's field that a chain uses.
//!
//! For `data.raids[3].due = 5`, Rhai gets the whole of `raids`, changes it, and sets it again. It is
//! given a list that holds only that part, and the part is merged back.

use phalanx_engine::state::{Schema, Value};
use rhai::{Array, Dynamic, Map};

use super::index::place_in;
use super::sites::Usage;
use crate::script::args::{FromScript, Outcome};
use crate::script::convert::{from_script, to_script};
use crate::script::meter::{ErrorMessage, charge};
use crate::script::store::Store;

/// How many empty items of a list, and how many keys to compare, one operation pays for.
const SKIPPED_PER_OPERATION: usize = 32;

/// The part of a field that a chain uses.
pub(in crate::script) struct Focus {
    store: Store,
    /// The field's name, and then the keys inside it.
    keys: Vec<Dynamic>,
    /// The function that is called in place on the part, if any.
    function: Option<&'static str>,
}

/// One step from a stored value into one of its parts.
enum Step<'a> {
    Item(usize, &'a Schema),
    /// An entry's index, or where it is to be inserted.
    Entry(Result<usize, usize>, &'a Schema),
    Field(usize, &'a Schema),
}

impl Focus {
    pub(super) fn new(
        store: Store,
        keys: impl ExactSizeIterator<Item = Option<Dynamic>>,
        usage: Usage,
    ) -> Option<Self> {
        let (count, keys) = (keys.len(), Vec::from_iter(keys.map_while(|key| key)));
        let function = match usage {
            Usage::InPlace(name) if keys.len() == count => Some(name),
            _ => None,
        };
        (keys.len() + usize::from(function.is_some()) > 1).then_some(Self { store, keys, function })
    }

    pub(in crate::script) fn is_on(&self, store: Store, field: &str) -> bool {
        self.store == store && self.keys[0].as_immutable_string_ref().is_ok_and(|it| *it == field)
    }

    /// Returns a script value that acts as the field does, for this chain.
    pub(in crate::script) fn get(&self, field: &Value, schema: &Schema) -> Outcome {
        self.part(&self.keys[1..], field, schema)
    }

    /// Merges what the chain has made of the result of [`get`](Self::get) into the field.
    pub(in crate::script) fn set(
        &self,
        name: &str,
        field: &mut Value,
        schema: &Schema,
        new: &Dynamic,
    ) -> Result<(), ErrorMessage> {
        self.merge(name, &self.keys[1..], field, schema, new)
    }

    fn part(&self, keys: &[Dynamic], value: &Value, schema: &Schema) -> Outcome {
        let only = |key: &Dynamic, item: Option<Dynamic>| {
            let entry = item.map(|item| (key.to_string().into(), item));
            Ok(Dynamic::from_map(Map::from_iter(entry)))
        };
        match (step(keys, value, schema)?, value, schema) {
            (Some(Step::Item(place, schema)), Value::List(items), _) => {
                let mut list = blanks(items.len())?;
                list[place] = self.part(&keys[1..], &items[place], schema)?;
                Ok(list.into())
            }
            (Some(Step::Entry(place, schema)), Value::Map(entries), _) => {
                let item = place.ok().map(|it| self.part(&keys[1..], &entries[it].1, schema));
                only(&keys[0], item.transpose()?)
            }
            (Some(Step::Field(place, schema)), Value::Record(fields), _) => {
                only(&keys[0], Some(self.part(&keys[1..], &fields[place].1, schema)?))
            }
            (_, Value::List(items), Schema::List(item)) if keys.is_empty() => {
                let used = match self.function {
                    Some("len") => return blanks(items.len()).map(Dynamic::from),
                    Some("push") => None,
                    Some("pop") => items.last(),
                    Some("first" | "is_empty") => items.first(),
                    _ => return to_script(value, schema),
                };
                Ok(Array::from_iter(used.map(|it| to_script(it, item)).transpose()?).into())
            }
            _ => to_script(value, schema),
        }
    }

    fn merge(
        &self,
        name: &str,
        keys: &[Dynamic],
        value: &mut Value,
        schema: &Schema,
        new: &Dynamic,
    ) -> Result<(), ErrorMessage> {
        let lost = || format!("a part of `{name}` is lost");
        let key = keys.first().map(ToString::to_string).unwrap_or_default();
        let entry =
            || new.as_map_ref().ok().and_then(|map| map.get(&*key).cloned()).ok_or_else(lost);
        let item_name = || format!("{name}[..]");
        match (step(keys, value, schema)?, value, schema) {
            (Some(Step::Item(place, schema)), Value::List(items), _) => {
                let list = new.as_array_ref().map_err(|_| lost())?;
                let item = list.get(place).ok_or_else(lost)?;
                self.merge(&item_name(), &keys[1..], &mut items[place], schema, item)?;
            }
            (Some(Step::Entry(Ok(place), schema)), Value::Map(entries), _) => {
                self.merge(&key, &keys[1..], &mut entries[place].1, schema, &entry()?)?;
            }
            (Some(Step::Entry(Err(place), schema)), Value::Map(entries), _) => {
                let item = from_script(&key, &entry()?, schema)?;
                entries.insert(place, (Value::Text(key), item));
            }
            (Some(Step::Field(place, schema)), Value::Record(fields), _) => {
                self.merge(&key, &keys[1..], &mut fields[place].1, schema, &entry()?)?;
            }
            (_, Value::List(items), Schema::List(item))
                if keys.is_empty()
                    && let Some(function @ ("push" | "pop" | "len" | "first" | "is_empty")) =
                        self.function =>
            {
                if function == "pop" {
                    items.pop();
                } else if function == "push" {
                    for pushed in Array::convert(name, new)? {
                        items.push(from_script(&item_name(), &pushed, item)?);
                    }
                }
            }
            (_, value, _) => *value = from_script(name, new, schema)?,
        }
        Ok(())
    }
}

/// Returns the step that the first key takes, or `None` if the whole value must be converted.
fn step<'a>(
    keys: &[Dynamic],
    value: &Value,
    schema: &'a Schema,
) -> Result<Option<Step<'a>>, ErrorMessage> {
    let Some(key) = keys.first() else { return Ok(None) };
    charge(1)?;
    Ok(match (value, schema, key.as_immutable_string_ref()) {
        (Value::List(items), Schema::List(item), _) => {
            let place = key.as_int().ok().and_then(|index| place_in(items.len(), index));
            place.map(|place| Step::Item(place, item))
        }
        (Value::Map(entries), Schema::Map(_, item), Ok(key)) => {
            charge((entries.len() + key.len()) / SKIPPED_PER_OPERATION)?;
            let place = entries.binary_search_by(|(other, _)| match other {
                Value::Text(other) => other.as_str().cmp(key.as_str()),
                _ => std::cmp::Ordering::Less,
            });
            Some(Step::Entry(place, item))
        }
        // A point is stored as a record, but is no map to a script.
        (Value::Record(values), Schema::Record(fields), Ok(key))
            if !matches!(values[..], [(_, Value::Fixed(_)), ..]) =>
        {
            let place = fields.iter().position(|field| field.0 == key.as_str());
            place.map(|place| Step::Field(place, &fields[place].1))
        }
        _ => None,
    })
}

fn blanks(length: usize) -> Result<Array, ErrorMessage> {
    charge(length / SKIPPED_PER_OPERATION).map(|()| vec![Dynamic::UNIT; length])
}
