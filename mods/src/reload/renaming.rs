//! Rewriting a stored scenario with the names that the mods have now.

use phalanx_sim::Renames;

use crate::renames::NameMap;
use crate::tree::{Node, Table};

/// Renames everything of a mod's that the scenario refers to.
pub(super) fn apply(top: &mut Table, renames: &Renames) {
    // A name that the scenario defines is its own, whatever a mod once meant by it.
    let mut renames = renames.clone();
    for (key, names) in [("ship_type", &mut renames.ship_types), ("upgrade", &mut renames.upgrades)]
    {
        for table in top.get(key).into_iter().flat_map(Node::items) {
            table.get("name").and_then(Node::text).map(|name| names.remove(name));
        }
    }
    let renames = &renames;
    for (key, node) in top.nodes_mut() {
        match key {
            "faction" => tables(node).for_each(|table| faction(table, renames)),
            "kind" | "chosen_settings" => tables(node).for_each(|table| kinds(table, renames)),
            "patch" => {
                let lists = tables(node).flat_map(Table::nodes_mut);
                lists.for_each(|(key, list)| definitions(key, list, renames));
            }
            _ => definitions(key, node, renames),
        }
    }
}

fn faction(table: &mut Table, renames: &Renames) {
    let kind = rename_key_value(table, "kind", &renames.kinds);
    let names = renames.fields_of(&kind, "settings");
    table.get_mut("settings").into_iter().for_each(|node| settings(node, names, renames));
}

fn kinds(table: &mut Table, renames: &Renames) {
    rename_keys(table, &renames.kinds);
    for (kind, node) in table.nodes_mut() {
        let names = renames.fields_of(kind, "settings");
        settings(node, names, renames);
        let presets = tables(node).filter_map(|it| it.get_mut("difficulty")).flat_map(tables);
        presets.flat_map(Table::nodes_mut).for_each(|(_, it)| settings(it, names, renames));
    }
}

/// Handles a list of definitions, or of patches, that is under `key`.
fn definitions(key: &str, list: &mut Node, renames: &Renames) {
    let names = match key {
        "ship_type" => &renames.ship_types,
        "upgrade" => &renames.upgrades,
        _ => &NameMap::new(),
    };
    for table in tables(list) {
        rename_key_value(table, "name", names);
        references(table, renames);
    }
}

/// Renames what a definition, a patch, or a table inside one refers to.
fn references(table: &mut Table, renames: &Renames) {
    for (key, node) in table.nodes_mut() {
        match key {
            "ship" | "ships" | "complement" => rename_names(node, &renames.ship_types),
            "needs" => rename_names(node, &renames.upgrades),
            "behaviours" => behaviours(node, renames),
            _ => tables(node).for_each(|inner| references(inner, renames)),
        }
    }
}

/// Handles a list of behaviours, or a patch's table of them by name.
fn behaviours(node: &mut Node, renames: &Renames) {
    let own_settings = |name: &str, table: &mut Table| {
        let names = renames.behaviour_settings.get(name);
        table.get_mut("settings").into_iter().for_each(|node| settings(node, names, renames));
    };
    rename_names(node, &renames.behaviours);
    if let Node::Table(by_name) = node {
        for (name, node) in by_name.nodes_mut() {
            tables(node).for_each(|table| own_settings(name, table));
        }
        return;
    }
    for table in tables(node) {
        own_settings(&rename_key_value(table, "name", &renames.behaviours), table);
    }
}

/// Renames a table's settings, and the ship types and upgrades that their values name.
fn settings(node: &mut Node, names: Option<&NameMap>, renames: &Renames) {
    match node {
        Node::Table(table) => {
            names.into_iter().for_each(|names| rename_keys(table, names));
            table.nodes_mut().for_each(|(_, inner)| settings(inner, None, renames));
        }
        Node::List(items) => items.iter_mut().for_each(|it| settings(it.get_mut(), None, renames)),
        _ => [&renames.ship_types, &renames.upgrades].iter().for_each(|it| rename_names(node, it)),
    }
}

/// Renames a text, the texts in a list, or the keys of a table.
fn rename_names(node: &mut Node, names: &NameMap) {
    match node {
        Node::Text(text) => names.get(text).into_iter().for_each(|new| text.clone_from(new)),
        Node::Table(table) => rename_keys(table, names),
        Node::List(items) => {
            let texts = items.iter_mut().filter(|it| it.get_ref().text().is_some());
            texts.for_each(|it| rename_names(it.get_mut(), names));
        }
        _ => {}
    }
}

/// Renames the text under `key`, and returns it.
fn rename_key_value(table: &mut Table, key: &str, names: &NameMap) -> String {
    table.get_mut(key).into_iter().for_each(|node| rename_names(node, names));
    table.get(key).and_then(Node::text).unwrap_or_default().into()
}

fn rename_keys(table: &mut Table, names: &NameMap) {
    for place in 0..table.len() {
        let new = names.get(table[place].0.get_ref()).filter(|new| table.get(new).is_none());
        if let Some(new) = new {
            table.entries_mut()[place].0.get_mut().clone_from(new);
        }
    }
}

/// The node if it is a table, or else the tables in its list.
fn tables(node: &mut Node) -> impl Iterator<Item = &mut Table> {
    let nodes = match node {
        Node::List(items) => items.iter_mut().map(|it| it.get_mut()).collect(),
        other => vec![other],
    };
    nodes.into_iter().filter_map(|it| if let Node::Table(table) = it { Some(table) } else { None })
}
