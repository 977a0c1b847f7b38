//! Generates the script API reference from the tables that implement the API.

use phalanx_sim::limits::{
    HOOK_OPERATIONS, MAX_SCRIPTED_FACTIONS, MAX_WAITING_CALLS, MAX_WIDGET_BYTES, MAX_WIDGETS,
};

use super::api::{SECTIONS, TEST_FUNCTIONS, properties};
use super::hooks::{self, COMMAND_OPERATIONS, IN_PLAY, STAGE_POOL, describe};
use super::limits::{
    MAX_CALL_DEPTH, MAX_EXPRESSION_DEPTH, MAX_FIELDS, MAX_FUNCTIONS, MAX_ITEMS, MAX_LIBRARIES,
    MAX_LINKED_LINES, MAX_LITERAL_BYTES, MAX_NESTING, MAX_STORE_BYTES, MAX_TEXT_BYTES,
    MAX_VARIABLES,
};
use super::store::{ME, Store};

/// Returns the reference for the whole script API, as Markdown.
pub fn script_reference() -> String {
    let mut page = String::from(
        "# Script API\n\n`phalanx mod api` prints this page from the tables that the game runs on. \
         [Modding](modding.md) has the tutorial.\n",
    );
    for (title, is_behaviour) in [("A faction's hooks", false), ("A behaviour's hooks", true)] {
        let rows = hooks::of(is_behaviour).iter().map(|hook| {
            let signature = format!("`{}({})`", hook.name, hook.parameters.join(", "));
            [signature, hook.doc.into(), hook.operations.to_string()]
        });
        page += &table(title, "", ["Hook", "When", "Operations"], rows);
    }
    page += &table("Variables", "", ["Name", "Holds", "Read in", "Changed in"], variables());
    page += &table("Limits", "", ["What", "Limit"], limits());
    for (place, (title, functions)) in SECTIONS.iter().enumerate() {
        let note = "`a.f(b)` is the same as `f(a, b)`. An argument with `?` may be left out.\n\n";
        let rows = functions
            .iter()
            .map(|it| [format!("`{}`", it.signature), it.doc.into(), describe(it.within)]);
        page += &table(title, if place == 0 { note } else { "" }, ["Function", "Does", "In"], rows);
    }
    for (type_name, properties) in properties::TABLES_BY_TYPE {
        let rows = properties.iter().map(|(name, doc)| [format!("`{name}`"), (*doc).into()]);
        page += &table(&format!("A {type_name}'s properties"), "", ["Property", "Is"], rows);
    }
    let note = "A [test](mod-testing.md) can call these, and all that a command can.\n\n";
    let rows = TEST_FUNCTIONS.iter().map(|it| [format!("`{}`", it.signature), it.doc.into()]);
    page + &table("Tests", note, ["Function", "Does"], rows)
}

/// Returns the name and the description of `me` and of each store.
pub(super) fn variable_docs() -> impl Iterator<Item = (&'static str, &'static str)> {
    let docs = [
        "The settings that packs and the scenario give this faction, or this type of ship.",
        "This faction's synced fields.",
        "The synced fields of all factions of this kind. If several assign one in a stage, the last wins.",
        "This faction's planner's fields. They are saved, and never leave the host.",
    ];
    let me = "The faction that the hook runs for. In a ship hook, the ship's faction.";
    [(ME, me)].into_iter().chain(Store::ALL.map(Store::name).into_iter().zip(docs))
}

fn variables() -> impl Iterator<Item = [String; 4]> {
    variable_docs().map(|(name, doc)| {
        let phases = Store::named(name).map(|store| (store.read_in(), store.written_in()));
        let (read, written) = phases.unwrap_or((IN_PLAY, 0));
        [format!("`{name}`"), doc.into(), describe(read), describe(written)]
    })
}

fn limits() -> impl Iterator<Item = [String; 2]> {
    let limits = [
        ("Operations for one stage of all scripted factions, shared evenly", STAGE_POOL as usize),
        (
            "Operations for all ship hooks on one tick, shared among planets. Calls beyond the limit wait for a later tick. Death and kill hooks have a separate limit of the same size, and so have factions' event hooks",
            HOOK_OPERATIONS as usize,
        ),
        (
            "Calls that can wait, at one planet or for one faction. Any more are dropped, and reported as a failure",
            MAX_WAITING_CALLS as usize,
        ),
        (
            "Panels, objectives, meters, markers and sounds that one faction shows",
            MAX_WIDGETS as usize,
        ),
        ("Bytes in one of those", MAX_WIDGET_BYTES as usize),
        (
            "Operations that `request` or `issue` costs, plus 4 for each planet",
            COMMAND_OPERATIONS as usize,
        ),
        ("Scripted factions in a match", MAX_SCRIPTED_FACTIONS as usize),
        (
            "Bytes in `data` or `memory`, and in `shared`, where each field gets an equal share",
            MAX_STORE_BYTES,
        ),
        ("Fields in each of those", MAX_FIELDS as usize),
        ("Bytes in a string literal", MAX_LITERAL_BYTES),
        ("Items in one list or map", MAX_ITEMS),
        ("Bytes in one text", MAX_TEXT_BYTES),
        ("Depth of lists and maps", MAX_NESTING),
        ("Depth of calls", MAX_CALL_DEPTH),
        ("Depth of blocks and expressions, where a block counts for several", MAX_EXPRESSION_DEPTH),
        ("Variables in a function, and constants in a script", MAX_VARIABLES),
        ("Functions in a script, with those of its libraries that it uses", MAX_FUNCTIONS),
        ("Libraries that a script imports, directly or not", MAX_LIBRARIES),
        ("Lines in a script and its libraries", MAX_LINKED_LINES),
    ];
    limits.into_iter().map(|(what, limit)| [what.into(), limit.to_string()])
}

fn table<const N: usize>(
    title: &str,
    note: &str,
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows = String::from_iter(rows.map(|row| format!("| {} |\n", row.join(" | "))));
    format!("\n## {title}\n\n{note}| {} |\n|{}\n{rows}", head.join(" | "), "---|".repeat(N))
}
