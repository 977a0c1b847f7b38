//! The tables that declare a mod's scripts.

use serde::Deserialize;

use crate::number::Number;
use crate::spanned::Spanned;
use crate::tree::{Node, Table};

/// A kind of faction that is run by a script. A field is declared by its initial value, as in `loot
/// = 0`, or by its type, as in `lair = { type = "planet" }`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "FactionKind"))]
#[serde(deny_unknown_fields, expecting = "a [[faction_kind]] table")]
pub(crate) struct FactionKindTable {
    /// The name that a faction's `kind` uses.
    pub(crate) name: Spanned<String>,
    /// The name that it had in an earlier version of the mod, or a list of such names. Saves then
    /// carry over.
    pub(crate) renamed_from: Option<Spanned<Node>>,
    /// The script's path inside the mod's folder.
    pub(crate) script: Spanned<String>,
    /// The fields that packs and scenarios can set for each faction, with their defaults. Players
    /// can choose one that is declared as `{ default = 3, label = "Raids", min = 1, max = 9 }`.
    #[serde(default)]
    pub(crate) settings: Table,
    /// The synced fields that each faction has.
    #[serde(default)]
    pub(crate) data: Table,
    /// The synced fields that all factions of this kind share.
    #[serde(default)]
    pub(crate) shared: Table,
    /// The fields that each faction's planner keeps, on the host.
    #[serde(default)]
    pub(crate) memory: Table,
    /// The most ships, planets, wormholes and factions that one of the script's commands may
    /// create. The default is 512.
    pub(crate) keys: Option<Spanned<Number>>,
}

/// A behaviour that is run by a script.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "BehaviourScript"))]
#[serde(deny_unknown_fields, expecting = "a [[behaviour]] table")]
pub(crate) struct BehaviourScriptTable {
    /// The name that a ship type's `behaviours` use.
    pub(crate) name: Spanned<String>,
    /// The name that it had in an earlier version of the mod, or a list of such names. Saves then
    /// carry over.
    pub(crate) renamed_from: Option<Spanned<Node>>,
    /// The script's path inside the mod's folder.
    pub(crate) script: Spanned<String>,
    /// The fields that each ship type can set, with their defaults.
    #[serde(default)]
    pub(crate) settings: Table,
}
