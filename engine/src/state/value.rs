//! State as a tree with names, read through its schema.

use std::fmt;

use serde::ser::{Serialize, Serializer};

use super::{DecodeError, Decoded, Dynamic, Reader, Schema, State, sorted_pairs};
use crate::math::Fx;
use crate::{KeyKind, KeySet};

/// A decoded value of any schema. It serialises as plain data, with numbers in game units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A flag.
    Bool(bool),
    /// An integer or a key.
    Int(i128),
    /// A fixed-point number.
    Fixed(Fx),
    /// A text.
    Text(String),
    /// A set of keys.
    KeySet(KeySet<AnyKind>),
    /// An optional value.
    Option(Option<Box<Value>>),
    /// A list.
    List(Vec<Value>),
    /// A map's entries.
    Map(Vec<(Value, Value)>),
    /// Named fields.
    Record(Vec<(String, Value)>),
    /// A variant's name and payload.
    Variant(String, Option<Box<Value>>),
    /// A table.
    Table(Box<TableValue>),
    /// Data with a schema of its own, and its value.
    Dynamic(Box<(Dynamic, Value)>),
}

/// The columns of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TableValue {
    /// How many cells each column has.
    pub rows: usize,
    /// The fields of its rows.
    pub columns: Vec<(String, Vec<Value>)>,
    /// The columns added at run time.
    pub extra: Vec<(String, Vec<Value>)>,
}

/// A placeholder key kind, for keys that were decoded through a schema and have no Rust type.
#[derive(Debug)]
pub enum AnyKind {}

impl KeyKind for AnyKind {
    const NAME: &'static str = "key";
}

impl Value {
    /// A typed value as a tree.
    ///
    /// # Panics
    /// If a handwritten `State` disagrees with its own schema.
    pub fn of<T: State>(value: &T) -> Self {
        Reader::trusted(&value.to_bytes(), |input| Self::decode(input, &T::schema()))
            .expect("state matches its schema")
    }

    /// Decodes exactly one value of this schema.
    pub fn from_bytes(bytes: &[u8], schema: &Schema) -> Decoded<Self> {
        Reader::whole(bytes, |input| Self::decode(input, schema))
    }

    pub(crate) fn decode(input: &mut Reader<'_>, schema: &Schema) -> Decoded<Self> {
        let boxed = |input: &mut Reader<'_>, schema| {
            input.nested(|input| Self::decode(input, schema)).map(Box::new)
        };
        Ok(match schema {
            Schema::Bool => Self::Bool(bool::decode(input)?),
            Schema::Unsigned(width) => Self::Int(integer(input, *width, false)?),
            Schema::Signed(width) => Self::Int(integer(input, *width, true)?),
            Schema::Key(_) => Self::Int(u32::decode(input)?.into()),
            Schema::Fixed => Self::Fixed(Fx::decode(input)?),
            Schema::Text => Self::Text(String::decode(input)?),
            Schema::KeySet => Self::KeySet(KeySet::decode(input)?),
            Schema::Dynamic => Self::Dynamic(Box::new(Dynamic::read(input)?)),
            Schema::Option(item) => {
                Self::Option(bool::decode(input)?.then(|| boxed(input, item)).transpose()?)
            }
            Schema::List(item) => Self::List(input.list(|input| Self::decode(input, item))?),
            Schema::Map(key, value) => Self::Map(
                input.list(|input| Ok((Self::decode(input, key)?, Self::decode(input, value)?)))?,
            ),
            Schema::Record(fields) if fields.is_empty() => {
                <()>::decode(input).map(|()| Self::Record(Vec::new()))?
            }
            Schema::Record(fields) => Self::Record(named(input, fields, Self::decode)?),
            Schema::Enum(variants) => {
                let count = variants.len().min(u8::MAX.into()) as u8;
                let (name, payload) = &variants[usize::from(input.tag(count)?)];
                let payload = payload.as_ref().map(|schema| boxed(input, schema)).transpose()?;
                Self::Variant(input.copy_name(name)?, payload)
            }
            Schema::Table(columns) => {
                let rows = input.len()?;
                let column = |input: &mut Reader<'_>, schema: &Schema| {
                    (0..rows).map(|_| Self::decode(input, schema)).collect()
                };
                let columns = named(input, columns, column)?;
                let extra = sorted_pairs(input, |input| column(input, &i32::schema()))?;
                Self::Table(Box::new(TableValue { rows, columns, extra }))
            }
        })
    }

    /// Alters the first number or flag. False if there is none.
    pub(super) fn corrupt(&mut self) -> bool {
        match self {
            Self::Bool(flag) => *flag = !*flag,
            Self::Int(number) => *number ^= 0x40,
            Self::Fixed(number) => *number += Fx::ONE,
            Self::Option(Some(value)) | Self::Variant(_, Some(value)) => return value.corrupt(),
            Self::List(items) => return items.iter_mut().any(Self::corrupt),
            Self::Map(entries) => return entries.iter_mut().any(|entry| entry.1.corrupt()),
            Self::Record(fields) => return fields.iter_mut().any(|field| field.1.corrupt()),
            _ => return false,
        }
        true
    }
}

fn integer(input: &mut Reader<'_>, width: u8, signed: bool) -> Decoded<i128> {
    let bytes = input.take(width.into())?;
    let negative = signed && bytes.last().is_some_and(|&top| top >= 0x80);
    let mut wide = [if negative { 0xff } else { 0 }; 16];
    let low =
        wide.get_mut(..bytes.len()).ok_or_else(|| DecodeError::new("a number is too wide"))?;
    low.copy_from_slice(bytes);
    Ok(i128::from_le_bytes(wide))
}

fn named<T>(
    input: &mut Reader<'_>,
    fields: &[(String, Schema)],
    read: impl Fn(&mut Reader<'_>, &Schema) -> Decoded<T>,
) -> Decoded<Vec<(String, T)>> {
    let field = |(name, schema): &(String, Schema)| {
        Ok((input.copy_name(name)?, input.field(name, |input| read(input, schema))?))
    };
    fields.iter().map(field).collect()
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(flag) => flag.serialize(out),
            Self::Int(number) => number.serialize(out),
            Self::Fixed(number) => number.to_f64().serialize(out),
            Self::Text(text) | Self::Variant(text, None) => text.serialize(out),
            Self::KeySet(keys) => out.collect_seq(keys.runs().iter().map(|r| [r.start(), r.end()])),
            Self::Option(value) => value.serialize(out),
            Self::List(items) => items.serialize(out),
            Self::Map(entries) => match entries.first() {
                None | Some((Self::Int(_) | Self::Text(_), _)) => {
                    out.collect_map(entries.iter().map(|(key, value)| (key, value)))
                }
                Some(_) => entries.serialize(out),
            },
            Self::Record(fields) => {
                out.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
            Self::Variant(name, Some(payload)) => out.collect_map([(name, payload)]),
            Self::Table(table) => {
                let columns = table.columns.iter().chain(&table.extra);
                out.collect_map(columns.map(|(name, cells)| (name, cells)))
            }
            Self::Dynamic(dynamic) => dynamic.1.serialize(out),
        }
    }
}

/// One line for a person to read, with numbers in game units.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Fixed(number) => number.fmt(f),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::KeySet(keys) => write!(f, "{} keys", keys.len()),
            Self::Option(None) => f.write_str("none"),
            Self::Option(Some(value)) => value.fmt(f),
            Self::List(items) => f.debug_list().entries(items.iter().map(shown)).finish(),
            Self::Map(entries) => {
                f.debug_map().entries(entries.iter().map(|(k, v)| (shown(k), shown(v)))).finish()
            }
            Self::Record(fields) => {
                f.debug_map().entries(fields.iter().map(|(k, v)| (shown(k), shown(v)))).finish()
            }
            Self::Variant(name, None) => name.fmt(f),
            Self::Variant(name, Some(payload)) => write!(f, "{name}({payload})"),
            Self::Table(table) => write!(f, "{} rows", table.rows),
            Self::Dynamic(dynamic) => dynamic.1.fmt(f),
        }
    }
}

fn shown(value: impl fmt::Display) -> impl fmt::Debug {
    fmt::from_fn(move |f| value.fmt(f))
}
