//! Applies TOML on top of an existing value, guided by the value's schema.

use std::collections::BTreeMap;

use phalanx_engine::State;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::{Schema, Value};
use phalanx_text::{Source, Span};

use crate::LoadError;
use crate::names::ReadNames;
use crate::number::{Number, PairItems, ReadNumbers};
use crate::spanned::Spanned;
use crate::tree::{Entry, Node};

/// A placeholder for a value that does not exist yet. Encoding fills each missing field with zero.
const BLANK: Value = Value::Record(Vec::new());

/// Changes the keys of a record or a map that `entries` give, and keeps the rest.
pub(super) fn table(
    source: &Source,
    span: &Span,
    entries: &[&Entry],
    schema: &Schema,
    old: Value,
) -> Result<Value, LoadError> {
    match schema {
        Schema::Record(fields) => record(source, entries, fields, old),
        Schema::Map(keys, values) => map(source, entries, keys, values, old),
        _ if entries.is_empty() => Ok(old),
        _ => Err(source.error(span.clone(), "these settings have no keys", "Remove them.")),
    }
}

/// Returns the new value of `key`, by applying `node` on top of `old`.
fn value(
    source: &Source,
    key: &str,
    node: &Spanned<Node>,
    schema: &Schema,
    old: Value,
) -> Result<Value, LoadError> {
    let span = node.span();
    let here = |number: &Number| Spanned::new(node.span(), *number);
    Ok(match (schema, node.get_ref()) {
        (Schema::Bool, Node::Flag(flag)) => Value::Bool(*flag),
        (Schema::Text, Node::Text(text)) => Value::Text(text.clone()),
        (Schema::Fixed, Node::Number(number)) => {
            Value::Fixed(source.fixed(key, &here(number), -Fx::MAX..=Fx::MAX)?)
        }
        (Schema::Unsigned(bytes), Node::Number(number)) => {
            Value::Int(source.whole(key, &here(number), 0..=(1 << (8 * bytes)) - 1)?)
        }
        (Schema::Signed(bytes), Node::Number(number)) => {
            let half = 1 << (8 * bytes - 1);
            Value::Int(source.whole(key, &here(number), -half..=half - 1)?)
        }
        (Schema::Option(item), Node::Flag(false)) if **item != Schema::Bool => Value::Option(None),
        (Schema::Option(item), _) => {
            let old = if let Value::Option(Some(old)) = old { *old } else { BLANK };
            Value::Option(Some(Box::new(value(source, key, node, item, old)?)))
        }
        (Schema::List(item), Node::List(nodes)) => {
            let items = nodes.iter().map(|node| value(source, key, node, item, BLANK));
            Value::List(items.collect::<Result<_, _>>()?)
        }
        (Schema::Record(_), Node::List(nodes)) if is_point(schema) => {
            let numbers = nodes.iter().map(|node| match node.get_ref() {
                Node::Number(number) => Ok(Spanned::new(node.span(), *number)),
                _ => Err(mismatch(source, key, node, schema)),
            });
            let pair = Spanned::new(span, PairItems(numbers.collect::<Result<_, _>>()?));
            Value::of(&source.offset(key, &pair)?)
        }
        (Schema::Record(_) | Schema::Map(..), Node::Table(entries)) if !is_point(schema) => {
            table(source, &span, &Vec::from_iter(entries.iter()), schema, old)?
        }
        (Schema::Enum(variants), Node::Text(name)) => {
            variant(source, key, &Spanned::new(span, name.clone()), None, variants)?
        }
        (Schema::Enum(variants), Node::Table(entries)) if entries.len() == 1 => {
            variant(source, key, &entries[0].0, Some(&entries[0].1), variants)?
        }
        _ => return Err(mismatch(source, key, node, schema)),
    })
}

fn record(
    source: &Source,
    entries: &[&Entry],
    fields: &[(String, Schema)],
    old: Value,
) -> Result<Value, LoadError> {
    let mut values = if let Value::Record(values) = old { values } else { Vec::new() };
    for (key, node) in entries {
        let name = key.get_ref();
        let schema = source.choose("key", key, fields.iter().map(|(name, it)| (&**name, it)))?;
        let place = values.iter().position(|(other, _)| other == name);
        let old = place.map_or(BLANK, |place| values.swap_remove(place).1);
        values.push((name.clone(), value(source, name, node, schema, old)?));
    }
    Ok(Value::Record(values))
}

fn map(
    source: &Source,
    entries: &[&Entry],
    keys: &Schema,
    values: &Schema,
    old: Value,
) -> Result<Value, LoadError> {
    let pairs = if let Value::Map(pairs) = old { pairs } else { Vec::new() };
    let ranked = pairs.into_iter().map(|pair| (rank(&pair.0, keys), pair));
    let mut pairs = BTreeMap::from_iter(ranked);
    for (name, node) in entries {
        // A TOML key is always text, also where it stands for a number.
        let written = match name.get_ref().parse() {
            Ok(number) if *keys != Schema::Text => Node::Number(Number::Integer(number)),
            _ => Node::Text(name.get_ref().clone()),
        };
        let key = value(source, "key", &Spanned::new(name.span(), written), keys, BLANK)?;
        let rank = rank(&key, keys);
        let old = pairs.remove(&rank).map_or(BLANK, |(_, old)| old);
        pairs.insert(rank, (key, value(source, name.get_ref(), node, values, old)?));
    }
    Ok(Value::Map(pairs.into_values().collect()))
}

/// Returns a sort key that orders map keys as their Rust type does. The map's encoding requires
/// that order.
fn rank(key: &Value, schema: &Schema) -> (i128, String) {
    match (key, schema) {
        (Value::Int(number), _) => (*number, String::new()),
        (Value::Fixed(number), _) => (number.bits().into(), String::new()),
        (Value::Text(text), _) => (0, text.clone()),
        (Value::Variant(name, _), Schema::Enum(variants)) => {
            (variants.iter().take_while(|it| it.0 != *name).count() as i128, key.to_string())
        }
        _ => (0, key.to_string()),
    }
}

/// One of an enum's variants, written `"name"`, or `{ name = payload }` if it has a payload.
fn variant(
    source: &Source,
    key: &str,
    name: &Spanned<String>,
    payload: Option<&Spanned<Node>>,
    variants: &[(String, Option<Schema>)],
) -> Result<Value, LoadError> {
    let names = Vec::from_iter(variants.iter().map(|(name, _)| snake_case(name)));
    let choices = names.iter().map(String::as_str).zip(variants);
    let (variant, schema) = source.choose(&format!("`{key}`"), name, choices)?;
    let (written, cause) = (name.get_ref(), format!("`{key}` is written in the wrong form"));
    let advice = match (schema, payload) {
        (None, None) => return Ok(Value::Variant(variant.clone(), None)),
        (Some(schema), Some(node)) => {
            let payload = value(source, written, node, schema, BLANK)?;
            return Ok(Value::Variant(variant.clone(), Some(Box::new(payload))));
        }
        (None, Some(_)) => format!("Write `{key} = \"{written}\"`."),
        (Some(_), None) => format!("Write `{key} = {{ {written} = ... }}`."),
    };
    Err(source.error(name.span(), cause, advice))
}

pub(super) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.extend(c.to_lowercase());
    }
    snake
}

fn is_point(schema: &Schema) -> bool {
    *schema == Vec2::schema()
}

fn mismatch(source: &Source, key: &str, node: &Spanned<Node>, schema: &Schema) -> LoadError {
    let wanted = match schema {
        Schema::Bool => "true or false",
        Schema::Unsigned(_) | Schema::Signed(_) => "a whole number",
        Schema::Fixed => "a number",
        Schema::Text | Schema::Enum(_) => "a name in quotes",
        Schema::List(_) => "a list in square brackets",
        Schema::Record(_) if is_point(schema) => "two numbers, as in [x, y]",
        Schema::Record(_) | Schema::Map(..) => "a table in braces",
        _ => return source.error(node.span(), format!("no file can set `{key}`"), "Remove it."),
    };
    let cause = format!("`{key}` cannot take {} here", node.get_ref().type_name());
    source.error(node.span(), cause, format!("Write {wanted}."))
}
