//! Converts between script values and stored state.

use std::sync::Arc;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::{Dynamic as Held, Schema, Value};
use phalanx_engine::{Key, KeyKind, State};
use phalanx_sim::{FactionKey, FleetKey, PlanetKey, kinds};
use rhai::{Array, Dynamic, Map};

use super::args::{FromScript, Outcome, give, unknown};
use super::meter::{ErrorMessage, charge};
use super::thing::{Ship, Thing, describe_type};

/// Encodes a value that has no declared type, such as a command's argument, with a schema inferred
/// from the value.
pub(super) fn pack(value: &Dynamic) -> Result<Held, ErrorMessage> {
    let schema = infer(value)?;
    Held::new(&schema, &from_script("argument", value, &schema)?).map_err(|error| error.to_string())
}

pub(super) fn unpack(held: &Held) -> Outcome {
    charge(held.size() / 8)?;
    let read = held.value().and_then(|value| Ok((value, held.value_schema()?)));
    read.map_err(|error| error.to_string()).and_then(|(value, schema)| to_script(&value, &schema))
}

fn infer(value: &Dynamic) -> Result<Schema, ErrorMessage> {
    Ok(match value.read_lock::<Thing>().as_deref() {
        Some(Thing::Planet(_)) => PlanetKey::schema(),
        Some(Thing::Faction(_)) => FactionKey::schema(),
        Some(Thing::Fleet(_)) => FleetKey::schema(),
        Some(Thing::Ship(_)) => Key::<kinds::Ship>::schema(),
        Some(Thing::Group(_)) => Vec::<Key<kinds::Ship>>::schema(),
        Some(Thing::Point(_)) => Vec2::schema(),
        // A key can be `NONE`, so the key type also represents `()`.
        None if value.is_unit() => PlanetKey::schema(),
        None if value.is_int() => i64::schema(),
        None if value.is_bool() => Schema::Bool,
        None if value.is_string() => Schema::Text,
        None if let Ok(list) = value.as_array_ref() => {
            Schema::List(Box::new(infer(list.first().unwrap_or(&Dynamic::UNIT))?))
        }
        None if let Ok(map) = value.as_map_ref() => {
            let fields = map.iter().map(|(key, item)| Ok((key.to_string(), infer(item)?)));
            Schema::Record(fields.collect::<Result<_, ErrorMessage>>()?)
        }
        _ => return Err(format!("a command cannot carry {}", describe_type(value))),
    })
}

pub(super) fn to_script(value: &Value, schema: &Schema) -> Outcome {
    charge(1)?;
    match (value, schema) {
        (Value::Int(0), Schema::Key(_)) => give(()),
        (Value::Int(number), Schema::Key(kind)) => match kind.as_str() {
            kinds::Planet::NAME => give(key::<kinds::Planet>(*number)),
            kinds::Faction::NAME => give(key::<kinds::Faction>(*number)),
            kinds::Fleet::NAME => give(key::<kinds::Fleet>(*number)),
            _ => give(Ship { key: key(*number), seen_at: PlanetKey::NONE }),
        },
        (Value::Int(number), _) => give(*number as i64),
        (Value::Bool(flag), _) => give(*flag),
        (Value::Text(text), _) => charge(text.len() / 32).and(give(text.as_str())),
        (Value::List(items), Schema::List(item)) => {
            give(items.iter().map(|it| to_script(it, item)).collect::<Result<Array, _>>()?)
        }
        (Value::Record(fields), _)
            if let [(_, Value::Fixed(x)), (_, Value::Fixed(y))] = fields[..] =>
        {
            give(Vec2::new(x, y))
        }
        (Value::Record(values), Schema::Record(fields)) => {
            map(values.iter().zip(fields).map(|(value, field)| (&*value.0, &value.1, &field.1)))
        }
        (Value::Map(entries), Schema::Map(_, item)) => {
            map(entries.iter().filter_map(|it| match it {
                (Value::Text(key), value) => Some((&**key, value, &**item)),
                _ => None,
            }))
        }
        _ => Err("it is of a type that scripts do not have".into()),
    }
}

fn map<'a>(entries: impl Iterator<Item = (&'a str, &'a Value, &'a Schema)>) -> Outcome {
    let entries = entries.map(|(key, value, schema)| {
        charge(2 + key.len() / 32)?;
        Ok((key.into(), to_script(value, schema)?))
    });
    entries.collect::<Result<Map, ErrorMessage>>().map(Dynamic::from_map)
}

/// Rebuilds a key from its stored number. This creates no entity, so it needs no key grant.
fn key<K: KeyKind>(number: i128) -> Key<K> {
    Key::from_bytes(&(number as u32).to_bytes()).unwrap_or_default()
}

pub(super) fn from_script(
    name: &str,
    value: &Dynamic,
    schema: &Schema,
) -> Result<Value, ErrorMessage> {
    charge(2)?;
    Ok(match schema {
        Schema::Bool => Value::Bool(bool::convert(name, value)?),
        Schema::Signed(_) => Value::Int(i64::convert(name, value)?.into()),
        Schema::Text => Value::Text(String::convert(name, value)?),
        Schema::Key(_) if value.is_unit() => Value::Int(0),
        Schema::Key(kind) => Value::Int(i128::from(match kind.as_str() {
            kinds::Planet::NAME => PlanetKey::convert(name, value)?.number(),
            kinds::Faction::NAME => FactionKey::convert(name, value)?.number(),
            kinds::Fleet::NAME => FleetKey::convert(name, value)?.number(),
            _ => Ship::convert(name, value)?.key.number(),
        })),
        Schema::List(item) if value.is::<Thing>() && **item == Key::<kinds::Ship>::schema() => {
            let ships = Arc::<[Ship]>::convert(name, value)?;
            charge(ships.len())?;
            Value::List(ships.iter().map(|ship| Value::Int(ship.key.number().into())).collect())
        }
        Schema::List(item) => {
            let (list, name) = (Array::convert(name, value)?, format!("{name}[..]"));
            Value::List(
                list.iter().map(|it| from_script(&name, it, item)).collect::<Result<_, _>>()?,
            )
        }
        Schema::Record(fields) if fields.first().is_some_and(|it| it.1 == Fx::schema()) => {
            Value::of(&Vec2::convert(name, value)?)
        }
        Schema::Record(fields) => {
            charge(fields.len())?;
            let values = Map::convert(name, value)?.into_iter().map(|(key, item)| {
                let names = fields.iter().map(|field| field.0.as_str());
                let field = fields.iter().find(|field| field.0 == key.as_str());
                let (key, schema) = field.ok_or_else(|| unknown("field", &key, names))?;
                Ok((key.clone(), from_script(key, &item, schema)?))
            });
            with_all_fields(Value::Record(values.collect::<Result<_, ErrorMessage>>()?), schema)?
        }
        Schema::Map(_, item) => {
            let entries = Map::convert(name, value)?.into_iter().map(|(key, value)| {
                Ok((Value::Text(key.to_string()), from_script(&key, &value, item)?))
            });
            Value::Map(entries.collect::<Result<_, ErrorMessage>>()?)
        }
        _ => return Err(format!("`{name}` is of a type that scripts do not have")),
    })
}

/// Puts a record's fields in schema order, and fills the missing ones with zero.
fn with_all_fields(record: Value, schema: &Schema) -> Result<Value, ErrorMessage> {
    let bytes = record.to_bytes(schema).map_err(|error| error.to_string())?;
    charge(4 + bytes.len() / 4)?;
    Value::from_bytes(&bytes, schema).map_err(|error| error.to_string())
}
