//! What a script has declared: its settings, its data and its memory.

use std::sync::Arc;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::{Dynamic as Held, Schema, Value};
use phalanx_engine::{Key, KeyKind, State};
use phalanx_sim::{FactionKey, FleetKey, PlanetKey, Script, kinds};
use rhai::{Array, Dynamic, Map};

use super::args::{FromScript, Outcome, give, unknown};
use super::hooks::{ANYWHERE, COMMAND, FACTION, PLAN, Phases, STAGE};
use super::meter::{Trouble, charge};
use super::thing::{Ship, Thing, sort_of};

/// The most that one store may hold. Synced data is hashed on every step.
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

    /// The names of its fields, and of those inside them.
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

/// A store that a hook has opened.
pub(super) struct Fields {
    schema: Vec<(String, Schema)>,
    values: Vec<(String, Value)>,
    is_written: Vec<bool>,
}

impl Fields {
    pub(super) fn open(held: &Held) -> Result<Self, Trouble> {
        charge(held.size() / 8)?;
        match (held.value_schema(), held.value()) {
            (Ok(Schema::Record(schema)), Ok(Value::Record(values))) => {
                Ok(Self { is_written: vec![false; schema.len()], schema, values })
            }
            _ => Err("it has no fields".into()),
        }
    }

    fn place_of(&self, name: &str) -> Result<usize, Trouble> {
        let mut names = self.schema.iter().map(|(name, _)| name.as_str());
        let known = names.clone();
        names.position(|other| other == name).ok_or_else(|| unknown("field", name, known))
    }

    pub(super) fn get(&self, name: &str) -> Outcome {
        let place = self.place_of(name)?;
        to_script(&self.values[place].1, &self.schema[place].1)
    }

    pub(super) fn set(&mut self, name: &str, value: &Dynamic) -> Result<(), Trouble> {
        let place = self.place_of(name)?;
        self.values[place].1 = from_script(name, value, &self.schema[place].1)?;
        self.is_written[place] = true;
        Ok(())
    }

    pub(super) fn is_written(&self) -> bool {
        self.is_written.contains(&true)
    }

    /// `held`, with the fields that the hook has written.
    pub(super) fn onto(&self, held: &Held) -> Result<Held, Trouble> {
        let Ok(Value::Record(mut values)) = held.value() else { return Err("it is lost".into()) };
        for (new, _) in self.values.iter().zip(&self.is_written).filter(|it| *it.1) {
            values.iter_mut().filter(|old| old.0 == new.0).for_each(|old| old.1 = new.1.clone());
        }
        held.with_value(&Value::Record(values)).map_err(|error| error.to_string())
    }

    /// Gives `new` back if it fits. Factions write the fields of `shared` side by side, so each
    /// of those has a part of the room, and whatever they write fits together too.
    pub(super) fn check_size(&self, store: Store, new: Held) -> Result<Held, Trouble> {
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

/// A value that no declaration describes, such as a command's argument, with a schema to match.
pub(super) fn pack(value: &Dynamic) -> Result<Held, Trouble> {
    let schema = infer(value)?;
    Held::new(&schema, &from_script("argument", value, &schema)?).map_err(|error| error.to_string())
}

pub(super) fn unpack(held: &Held) -> Outcome {
    charge(held.size() / 8)?;
    let read = held.value().and_then(|value| Ok((value, held.value_schema()?)));
    read.map_err(|error| error.to_string()).and_then(|(value, schema)| to_script(&value, &schema))
}

fn infer(value: &Dynamic) -> Result<Schema, Trouble> {
    Ok(match value.read_lock::<Thing>().as_deref() {
        Some(Thing::Planet(_)) => PlanetKey::schema(),
        Some(Thing::Faction(_)) => FactionKey::schema(),
        Some(Thing::Fleet(_)) => FleetKey::schema(),
        Some(Thing::Ship(_)) => Key::<kinds::Ship>::schema(),
        Some(Thing::Group(_)) => Vec::<Key<kinds::Ship>>::schema(),
        Some(Thing::Point(_)) => Vec2::schema(),
        // A key can be none, so it stands for `()` too.
        None if value.is_unit() => PlanetKey::schema(),
        None if value.is_int() => i64::schema(),
        None if value.is_bool() => Schema::Bool,
        None if value.is_string() => Schema::Text,
        None if let Ok(list) = value.as_array_ref() => {
            Schema::List(Box::new(infer(list.first().unwrap_or(&Dynamic::UNIT))?))
        }
        None if let Ok(map) = value.as_map_ref() => {
            let fields = map.iter().map(|(key, item)| Ok((key.to_string(), infer(item)?)));
            Schema::Record(fields.collect::<Result<_, Trouble>>()?)
        }
        _ => return Err(format!("a command cannot carry {}", sort_of(value))),
    })
}

fn to_script(value: &Value, schema: &Schema) -> Outcome {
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
    entries.collect::<Result<Map, Trouble>>().map(Dynamic::from_map)
}

/// A reference that was stored. It makes no new thing, so it needs no grant.
fn key<K: KeyKind>(number: i128) -> Key<K> {
    Key::from_bytes(&(number as u32).to_bytes()).unwrap_or_default()
}

fn from_script(name: &str, value: &Dynamic, schema: &Schema) -> Result<Value, Trouble> {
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
            whole(Value::Record(values.collect::<Result<_, Trouble>>()?), schema)?
        }
        Schema::Map(_, item) => {
            let entries = Map::convert(name, value)?.into_iter().map(|(key, value)| {
                Ok((Value::Text(key.to_string()), from_script(&key, &value, item)?))
            });
            Value::Map(entries.collect::<Result<_, Trouble>>()?)
        }
        _ => return Err(format!("`{name}` is of a type that scripts do not have")),
    })
}

/// A record with its fields in order, and zero in those that it lacks.
fn whole(record: Value, schema: &Schema) -> Result<Value, Trouble> {
    let bytes = record.to_bytes(schema).map_err(|error| error.to_string())?;
    charge(4 + bytes.len() / 4)?;
    Value::from_bytes(&bytes, schema).map_err(|error| error.to_string())
}
