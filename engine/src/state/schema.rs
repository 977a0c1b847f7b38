//! The run-time description of state.

use super::{DecodeError, Decoded, Reader, State};

/// The shape of an encoded value. Files carry it, so that a later release can add a field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Schema {
    /// One byte, 0 or 1.
    Bool,
    /// An unsigned little-endian integer of this many bytes.
    Unsigned(u8),
    /// A signed little-endian integer of this many bytes.
    Signed(u8),
    /// An [`Fx`](crate::math::Fx).
    Fixed,
    /// A [`Key`](crate::Key) of the named kind.
    Key(String),
    /// A [`KeySet`](crate::KeySet).
    KeySet,
    /// A length, then UTF-8.
    Text,
    /// A [`Dynamic`](super::Dynamic): a schema, then a value of it.
    Dynamic,
    /// A flag, then the value if it is set.
    Option(Box<Schema>),
    /// A length, then the items.
    List(Box<Schema>),
    /// A length, then pairs in ascending order of their keys.
    Map(Box<Schema>, Box<Schema>),
    /// Named fields, in order. With none, one zero byte.
    Record(Vec<(String, Schema)>),
    /// A tag byte, then that variant's payload if it has one.
    Enum(Vec<(String, Option<Schema>)>),
    /// A [`Table`](crate::table::Table): a row count, each named column whole, and then a map of
    /// the run-time columns.
    Table(Vec<(String, Schema)>),
}

impl Schema {
    /// The schema's own encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Decoded<Self> {
        Reader::whole(bytes, Self::decode)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Bool => out.push(0),
            Self::Unsigned(bytes) => out.extend([1, bytes.trailing_zeros() as u8]),
            Self::Signed(bytes) => out.extend([2, bytes.trailing_zeros() as u8]),
            Self::Fixed => out.push(3),
            Self::Key(kind) => {
                out.push(4);
                kind.encode(out);
            }
            Self::KeySet => out.push(5),
            Self::Text => out.push(6),
            Self::Dynamic => out.push(7),
            Self::Option(item) => {
                out.push(8);
                item.encode(out);
            }
            Self::List(item) => {
                out.push(9);
                item.encode(out);
            }
            Self::Map(key, value) => {
                out.push(10);
                key.encode(out);
                value.encode(out);
            }
            Self::Record(fields) => encode_named(11, fields, out, Self::encode),
            Self::Enum(variants) => encode_named(12, variants, out, |payload, out| {
                payload.is_some().encode(out);
                payload.iter().for_each(|schema| schema.encode(out));
            }),
            Self::Table(columns) => encode_named(13, columns, out, Self::encode),
        }
    }

    fn decode(input: &mut Reader<'_>) -> Decoded<Self> {
        let boxed = |input: &mut Reader<'_>| input.nested(Self::decode).map(Box::new);
        let field = |input: &mut Reader<'_>| Ok((String::decode(input)?, Self::decode(input)?));
        Ok(match input.tag(14)? {
            0 => Self::Bool,
            1 => Self::Unsigned(1 << input.tag(4)?),
            2 => Self::Signed(1 << input.tag(4)?),
            3 => Self::Fixed,
            4 => Self::Key(String::decode(input)?),
            5 => Self::KeySet,
            6 => Self::Text,
            7 => Self::Dynamic,
            8 => Self::Option(boxed(input)?),
            9 => Self::List(boxed(input)?),
            10 => Self::Map(boxed(input)?, boxed(input)?),
            11 => Self::Record(input.list(field)?),
            12 => Self::Enum(input.list(|input| {
                let name = String::decode(input)?;
                Ok((name, bool::decode(input)?.then(|| Self::decode(input)).transpose()?))
            })?),
            _ => match input.list(field)? {
                // Its rows would take no bytes, so nothing would bound their number.
                columns if columns.is_empty() => {
                    return Err(DecodeError::new("a table has no columns"));
                }
                columns => Self::Table(columns),
            },
        })
    }
}

fn encode_named<T>(tag: u8, items: &[(String, T)], out: &mut Vec<u8>, item: fn(&T, &mut Vec<u8>)) {
    out.push(tag);
    super::write_len(out, items.len() as u64);
    for (name, value) in items {
        name.encode(out);
        item(value, out);
    }
}
