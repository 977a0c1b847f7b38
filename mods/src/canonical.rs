//! Writes parsed TOML in a canonical form, so that a hash depends on the values and not on the
//! formatting.

use crate::number::Number;
use crate::tree::{Node, Table};

/// The only table whose key order matters: factories fill a fleet in that order.
const ORDERED: &str = "complement";

impl Table {
    /// Returns canonical TOML text with only the top-level keys that pass `wanted`.
    pub(crate) fn canonical(&self, wanted: impl Fn(&str) -> bool) -> String {
        let entries = sorted(self, "").into_iter().filter(|(key, _)| wanted(key));
        let lines = entries.map(|(key, node)| match node {
            Node::List(items) if node.items().next().is_some() => {
                let items = items.iter().map(|item| format!("  {},\n", value(key, item.get_ref())));
                format!("{} = [\n{}]\n", bare(key), String::from_iter(items))
            }
            _ => format!("{} = {}\n", bare(key), value(key, node)),
        });
        lines.collect()
    }
}

pub(crate) fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}

fn sorted<'a>(table: &'a Table, key: &str) -> Vec<(&'a str, &'a Node)> {
    let mut entries =
        Vec::from_iter(table.iter().map(|(key, node)| (&**key.get_ref(), node.get_ref())));
    if key != ORDERED {
        entries.sort_by_key(|(key, _)| *key);
    }
    entries
}

fn value(key: &str, node: &Node) -> String {
    match node {
        Node::Flag(flag) => flag.to_string(),
        Node::Number(Number::Integer(number)) => number.to_string(),
        Node::Number(number @ (Number::Float(float) | Number::Computed(float))) => {
            number.whole().map_or_else(|| format!("{float:?}").to_lowercase(), |it| it.to_string())
        }
        Node::Text(text) => quoted(text),
        Node::List(items) => {
            format!(
                "[{}]",
                Vec::from_iter(items.iter().map(|it| value(key, it.get_ref()))).join(", ")
            )
        }
        Node::Table(table) => {
            let entries = sorted(table, key).into_iter();
            let entries =
                entries.map(|(key, node)| format!("{} = {}", bare(key), value(key, node)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
    }
}

pub(crate) fn bare(key: &str) -> String {
    let is_bare =
        !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare { key.into() } else { quoted(key) }
}
