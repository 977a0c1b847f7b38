//! Turns the fields that a script declares into a schema and an initial value.

use phalanx_engine::State;
use phalanx_engine::math::Vec2;
use phalanx_engine::state::{Dynamic, Schema, Value};
use phalanx_sim::{FactionKey, FleetKey, PlanetKey, ShipKey};
use phalanx_text::{Source, quote};

use crate::LoadError;
use crate::names::ReadNames;
use crate::script::MAX_FIELDS;
use crate::settings::Layer;
use crate::spanned::Spanned;
use crate::tree::{Entry, Node, Table};

const MAX_DEPTH: usize = 6;

/// The key that declares a field by its type instead of by its initial value.
const TYPE: &str = "type";
/// In a type declaration, this key declares a map with any text keys.
const ANY_KEY: &str = "*";

pub(super) fn declare(source: &Source, table: &Table) -> Result<Dynamic, LoadError> {
    let table = &super::declarations::short_forms(table);
    let schema = record(source, table, 0, of_value)?;
    let span = table.first().map_or(0..0, |(key, _)| key.span());
    let zero = Dynamic::new(&schema, &Value::Record(Vec::new())).map_err(|error| {
        source.error(
            span.clone(),
            format!("the game cannot hold these fields: {error}"),
            "Simplify them.",
        )
    })?;
    Layer::new(source, span, table.iter().filter(|(_, node)| type_in(node).is_none())).over(&zero)
}

type Reader = fn(&Source, &Spanned<Node>, usize) -> Result<Schema, LoadError>;

/// Builds a record schema. The fields are sorted by name, so that reordering lines in the file
/// changes nothing.
fn record(
    source: &Source,
    entries: &[Entry],
    depth: usize,
    read: Reader,
) -> Result<Schema, LoadError> {
    let mut fields = Vec::new();
    for ((key, node), count) in entries.iter().zip(1..) {
        source.check_total(key.span(), "fields", count, MAX_FIELDS)?;
        source.check_total(key.span(), "levels of fields", depth as u64, MAX_DEPTH as u32)?;
        let name = source.name(key)?;
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_word || !name.starts_with(char::is_alphabetic) {
            let cause = format!("a script could not write the name {}", quote(&name));
            return Err(source.error(
                key.span(),
                cause,
                "Use a to z, digits and _, with a letter first.",
            ));
        }
        fields.push((name, read(source, node, depth + 1)?));
    }
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Schema::Record(fields))
}

fn type_in(node: &Spanned<Node>) -> Option<&Spanned<Node>> {
    match node.get_ref() {
        Node::Table(table)
            if let [(key, inner)] = &table[..]
                && key.get_ref() == TYPE =>
        {
            Some(inner)
        }
        _ => None,
    }
}

fn of_value(source: &Source, node: &Spanned<Node>, depth: usize) -> Result<Schema, LoadError> {
    let vague =
        |advice| Err(source.error(node.span(), "this does not show the field's type", advice));
    match node.get_ref() {
        _ if let Some(written) = type_in(node).filter(|_| depth == 1) => {
            of_type(source, written, depth)
        }
        Node::Flag(_) => Ok(Schema::Bool),
        Node::Number(_) => Ok(i64::schema()),
        Node::Text(_) => Ok(Schema::Text),
        Node::List(items) => match items.first() {
            Some(first) => Ok(Schema::List(Box::new(of_value(source, first, depth + 1)?))),
            None => vague("Write an empty list as { type = [\"planet\"] }, or with another type."),
        },
        Node::Table(table) if table.is_empty() => {
            vague("Write an empty map as { type = { \"*\" = \"number\" } }, or with another type.")
        }
        Node::Table(table) => record(source, table, depth, of_value),
    }
}

fn of_type(source: &Source, node: &Spanned<Node>, depth: usize) -> Result<Schema, LoadError> {
    let inner = |node| of_type(source, node, depth + 1).map(Box::new);
    source.check_total(node.span(), "levels of fields", depth as u64, MAX_DEPTH as u32)?;
    match node.get_ref() {
        Node::Text(name) => {
            let types = [
                ("number", i64::schema()),
                ("flag", Schema::Bool),
                ("text", Schema::Text),
                ("point", Vec2::schema()),
                ("planet", PlanetKey::schema()),
                ("faction", FactionKey::schema()),
                ("ship", ShipKey::schema()),
                ("fleet", FleetKey::schema()),
            ];
            source.choose("type", &Spanned::new(node.span(), name.clone()), types)
        }
        Node::List(items) if let [item] = &items[..] => Ok(Schema::List(inner(item)?)),
        Node::Table(table)
            if let [(key, item)] = &table[..]
                && key.get_ref() == ANY_KEY =>
        {
            Ok(Schema::Map(Box::new(Schema::Text), inner(item)?))
        }
        Node::Table(table) => record(source, table, depth, of_type),
        _ => {
            let advice =
                "Write a name such as \"planet\", a list of one type, or a table of types.";
            Err(source.error(node.span(), "this is not a type", advice))
        }
    }
}
