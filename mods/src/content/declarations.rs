//! The long form of a field's declaration, as in `points = { default = 300, label = "Points" }`.

use phalanx_text::Source;

use crate::LoadError;
use crate::names::ReadNames;
use crate::spanned::Spanned;
use crate::tree::{Node, Table};

const KEYS: [&str; 8] =
    ["default", "type", "renamed_from", "label", "description", "min", "max", "choices"];

/// Returns the table if `node` is in the long form. Any other table declares a map with its keys,
/// so the long form is known by a `label` or a `renamed_from` beside a `default` or a `type`.
pub(crate) fn long_form(node: &Node) -> Option<&Table> {
    let Node::Table(table) = node else { return None };
    let has = |key| table.get(key).is_some();
    let is_long = has("default") != has("type")
        && (has("label") || has("renamed_from"))
        && table.iter().all(|(key, _)| KEYS.contains(&key.get_ref().as_str()));
    is_long.then_some(table)
}

/// Refuses a setting that is meant for players, but has a misspelt key. It would be read as a map.
pub(crate) fn check_long_form(source: &Source, node: &Node) -> Result<(), LoadError> {
    let Node::Table(table) = node else { return Ok(()) };
    let keys = || table.iter().map(|(key, _)| key);
    let has_label = keys().any(|key| strsim::osa_distance(key.get_ref(), "label") <= 1);
    match keys().find(|key| !KEYS.contains(&key.get_ref().as_str())) {
        Some(key) if has_label && table.get("default").is_some() => {
            Err(source.unknown("key", key, KEYS))
        }
        _ => Ok(()),
    }
}

/// Returns the declarations with each one in its short form: its initial value, or its type.
pub(super) fn short_forms(fields: &Table) -> Table {
    let shorten = |node: &Spanned<Node>| {
        let table = long_form(node.get_ref())?;
        table.entry("default").cloned().or_else(|| {
            let only_type = table.iter().filter(|(key, _)| key.get_ref() == "type").cloned();
            Some(Spanned::new(node.span(), Node::Table(only_type.collect())))
        })
    };
    fields.iter().map(|(key, node)| (key.clone(), shorten(node).unwrap_or(node.clone()))).collect()
}
