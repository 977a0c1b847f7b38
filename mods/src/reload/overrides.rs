//! Leaving out an override in a stored scenario that the new mods have no place for.

use phalanx_text::Source;

use crate::LoadError;
use crate::tree::{Node, Table};

/// Stands for a list's item in a path of keys.
const ITEM: &str = "[]";

/// One level of the way to a value: its key, and its index among its siblings.
type Level = (String, usize);

/// Removes the override that `error` points at, and returns its dotted key. Returns `None` if the
/// error lies elsewhere, or in something that the match cannot do without.
pub(super) fn leave_out(source: &Source, top: &mut Table, error: &LoadError) -> Option<String> {
    let is_here = error.headline().starts_with(&phalanx_text::escape(source.file()));
    let (line, column) = error.position().filter(|_| is_here)?;
    let start: usize = source.text().split_inclusive('\n').take(line - 1).map(str::len).sum();
    let offset = start + source.text()[start..].char_indices().nth(column - 1)?.0;
    let path = path_in_table(top, offset)?;
    let keys = Vec::from_iter(path.iter().map(|(key, _)| key.as_str()));
    let depth = removable_depth(&keys, error.cause())?;
    remove_from_table(top, &path[..depth]);
    Some(Vec::from_iter(keys[..depth].iter().copied().filter(|&key| key != ITEM)).join("."))
}

/// Returns how many of `keys` lead to the thing to remove.
fn removable_depth(keys: &[&str], cause: &str) -> Option<usize> {
    // A setting goes as far as its innermost key, but a list is removed whole.
    let setting = |first: usize| {
        let depth = first + keys[first..].iter().take_while(|&&key| key != ITEM).count();
        (depth > first).then_some(depth)
    };
    match keys {
        ["difficulty"] | ["add", ITEM] | ["faction", ITEM, "difficulty"] => Some(keys.len()),
        ["kind" | "chosen_settings", _] => cause.starts_with("unknown kind").then_some(2),
        ["kind" | "chosen_settings", ..] => setting(2),
        ["patch", _, ITEM, "name"] if cause.ends_with("comes before this patch") => Some(3),
        [.., "behaviours", ITEM, "name"] if cause.starts_with("unknown behaviour") => {
            Some(keys.len() - 1)
        }
        _ => setting(keys.iter().position(|&key| key == "settings")? + 1),
    }
}

fn path_in_table(table: &Table, offset: usize) -> Option<Vec<Level>> {
    table.iter().enumerate().find_map(|(index, (key, node))| {
        let inner = path_in(node.get_ref(), offset);
        let is_here = key.span().start == offset || node.span().start == offset;
        let inner = inner.or(is_here.then(Vec::new))?;
        Some([vec![(key.get_ref().clone(), index)], inner].concat())
    })
}

fn path_in(node: &Node, offset: usize) -> Option<Vec<Level>> {
    match node {
        Node::Table(table) => path_in_table(table, offset),
        Node::List(items) => items.iter().enumerate().find_map(|(index, item)| {
            let inner = path_in(item.get_ref(), offset);
            let inner = inner.or((item.span().start == offset).then(Vec::new))?;
            Some([vec![(ITEM.into(), index)], inner].concat())
        }),
        _ => None,
    }
}

fn remove_from_table(table: &mut Table, path: &[Level]) {
    match path {
        [(_, index)] => drop(table.entries_mut().remove(*index)),
        [(_, index), rest @ ..] => remove_from(table.entries_mut()[*index].1.get_mut(), rest),
        [] => {}
    }
}

fn remove_from(node: &mut Node, path: &[Level]) {
    match (node, path) {
        (Node::Table(table), _) => remove_from_table(table, path),
        (Node::List(items), [(_, index)]) => drop(items.remove(*index)),
        (Node::List(items), [(_, index), rest @ ..]) => remove_from(items[*index].get_mut(), rest),
        _ => {}
    }
}
