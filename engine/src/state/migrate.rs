//! Carrying state from one schema to another, by field name.

use std::borrow::Cow;

use super::{DecodeError, Decoded, Dynamic, Schema, State, Value, write_len};

/// Re-encodes `bytes` of schema `from` as schema `to`.
///
/// Fields, columns and variants match by name. A new field starts at zero, empty or its first
/// variant, a removed one is dropped, and an integer may change width if its value fits. Any
/// other change is an error that names the field.
pub fn migrate<'a>(bytes: &'a [u8], from: &Schema, to: &Schema) -> Decoded<Cow<'a, [u8]>> {
    if from == to {
        return Ok(bytes.into());
    }
    Ok(Value::from_bytes(bytes, from)?.to_bytes(to)?.into())
}

impl Value {
    /// Encodes this value as `schema`, by the rules of [`migrate`].
    pub fn to_bytes(&self, schema: &Schema) -> Decoded<Vec<u8>> {
        let mut bytes = Vec::new();
        write(self, schema, &mut bytes)?;
        Ok(bytes)
    }
}

fn write(value: &Value, schema: &Schema, out: &mut Vec<u8>) -> Decoded<()> {
    match (value, schema) {
        (Value::Bool(flag), Schema::Bool) => flag.encode(out),
        (Value::Int(number), Schema::Unsigned(width)) => integer(*number, *width, false, out)?,
        (Value::Int(number), Schema::Signed(width)) => integer(*number, *width, true, out)?,
        (Value::Int(number), Schema::Key(_)) => integer(*number, 4, false, out)?,
        (Value::Fixed(number), Schema::Fixed) => number.encode(out),
        (Value::Text(text), Schema::Text) => text.encode(out),
        (Value::KeySet(keys), Schema::KeySet) => keys.encode(out),
        (Value::Dynamic(dynamic), Schema::Dynamic) => dynamic.0.encode(out),
        (Value::Option(value), Schema::Option(item)) => {
            value.is_some().encode(out);
            value.iter().try_for_each(|value| write(value, item, out))?;
        }
        (Value::List(items), Schema::List(item)) => {
            write_len(out, items.len() as u64);
            items.iter().try_for_each(|value| write(value, item, out))?;
        }
        (Value::Map(entries), Schema::Map(key, item)) => {
            write_len(out, entries.len() as u64);
            for entry in entries {
                write(&entry.0, key, out)?;
                write(&entry.1, item, out)?;
            }
        }
        (Value::Record(_), Schema::Record(fields)) if fields.is_empty() => out.push(0),
        (Value::Record(values), Schema::Record(fields)) => {
            for (name, field) in fields {
                write_or_zero(find(values, name), field, out).map_err(|e| e.within(name))?;
            }
        }
        (Value::Variant(name, payload), Schema::Enum(variants)) => {
            let gone = || DecodeError::new(format!("the variant {name:?} no longer exists"));
            let tag = variants.iter().position(|variant| variant.0 == *name).ok_or_else(gone)?;
            out.push(tag as u8);
            if let Some(schema) = &variants[tag].1 {
                write_or_zero(payload.as_deref(), schema, out).map_err(|e| e.within(name))?;
            }
        }
        (Value::Table(table), Schema::Table(columns)) => {
            write_len(out, table.rows as u64);
            for (name, column) in columns {
                let cells = find(&table.columns, name);
                (0..table.rows)
                    .try_for_each(|row| write_or_zero(cells.map(|cells| &cells[row]), column, out))
                    .map_err(|error| error.within(name))?;
            }
            write_len(out, table.extra.len() as u64);
            for (name, cells) in &table.extra {
                name.encode(out);
                cells.iter().try_for_each(|cell| write(cell, &i32::schema(), out))?;
            }
        }
        _ => return Err(DecodeError::new("the stored value is of another type")),
    }
    Ok(())
}

fn find<'a, T>(named: &'a [(String, T)], name: &str) -> Option<&'a T> {
    named.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
}

fn write_or_zero(value: Option<&Value>, schema: &Schema, out: &mut Vec<u8>) -> Decoded<()> {
    if let Some(value) = value {
        return write(value, schema, out);
    }
    match schema {
        Schema::Unsigned(width) | Schema::Signed(width) => integer(0, *width, false, out)?,
        Schema::Fixed | Schema::Key(_) => 0_u32.encode(out),
        Schema::Dynamic => Dynamic::of(&()).encode(out),
        Schema::Record(_) => write(&Value::Record(Vec::new()), schema, out)?,
        Schema::Enum(variants) => {
            let first = variants.first().map(|variant| variant.0.clone()).unwrap_or_default();
            write(&Value::Variant(first, None), schema, out)?;
        }
        Schema::Table(_) => out.extend([0, 0]),
        Schema::Bool
        | Schema::KeySet
        | Schema::Text
        | Schema::Option(_)
        | Schema::List(_)
        | Schema::Map(..) => out.push(0),
    }
    Ok(())
}

fn integer(number: i128, width: u8, signed: bool, out: &mut Vec<u8>) -> Decoded<()> {
    let span = 1_i128 << (8 * width.min(8));
    let lowest = if signed { -span / 2 } else { 0 };
    if !(lowest..lowest + span).contains(&number) {
        return Err(DecodeError::new(format!("{number} does not fit in {width} bytes")));
    }
    out.extend_from_slice(&number.to_le_bytes()[..width.min(8).into()]);
    Ok(())
}
