//! The other tables that both packs and scenarios may hold.

use serde::Deserialize;

use crate::number::{Number, Pair};
use crate::spanned::Spanned;
use crate::tree::{Node, Table};

/// An upgrade that is researched with science. It can improve ships, unlock types, or both.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Upgrade"))]
#[serde(deny_unknown_fields, expecting = "an [[upgrade]] table")]
pub(crate) struct UpgradeTable {
    /// The name that commands and blueprints use. It replaces an earlier file's upgrade of the same
    /// name.
    pub(crate) name: Spanned<String>,
    /// The name that it had in an earlier version of the mod, or a list of such names. Saves then
    /// carry over.
    pub(crate) renamed_from: Option<Spanned<Node>>,
    /// Words by which a patch can select the upgrade.
    #[serde(default)]
    #[expect(dead_code, reason = "patches read the untyped table")]
    tags: Vec<String>,
    /// A one-line description.
    pub(crate) description: Option<Spanned<String>>,
    /// The price in science.
    pub(crate) science: Spanned<Number>,
    /// Whether the upgrade cannot be researched, and can only be granted by a faction or a script.
    #[serde(default)]
    pub(crate) prize: bool,
    /// The upgrade that must be researched first. By default there is none.
    pub(crate) needs: Option<Spanned<String>>,
    /// The ship types that the upgrade improves. By default it improves all.
    #[serde(default)]
    pub(crate) ships: Vec<Spanned<String>>,
    /// The improvement to those types. By default there is none.
    pub(crate) boost: Option<BoostTable>,
}

/// Percentages to add to a ship's stats. Each is 0 by default.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Boost"))]
#[serde(deny_unknown_fields, expecting = "a table of hull, armour, speed, range and damage")]
pub(crate) struct BoostTable {
    /// The percentage to add to the hull and the shield.
    pub(crate) hull: Option<Spanned<Number>>,
    /// The percentage to add to the armour.
    pub(crate) armour: Option<Spanned<Number>>,
    /// The percentage to add to the speed.
    pub(crate) speed: Option<Spanned<Number>>,
    /// The percentage to add to the weapon's range.
    pub(crate) range: Option<Spanned<Number>>,
    /// The percentage to add to the weapon's damage.
    pub(crate) damage: Option<Spanned<Number>>,
}

/// The economy's rules that do not belong to one type of ship.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Economy"))]
#[serde(deny_unknown_fields, expecting = "an [economy] table")]
pub(crate) struct EconomyTable {
    /// The metal that each faction starts with.
    pub(crate) start_metal: Option<Spanned<Number>>,
    /// The science that each faction starts with.
    pub(crate) start_science: Option<Spanned<Number>>,
    /// The most metal that a faction can store.
    pub(crate) max_metal: Option<Spanned<Number>>,
    /// The percentage of an undamaged ship's cost that scrapping it returns.
    pub(crate) scrap_refund: Option<Spanned<Number>>,
    /// The price of repairing a ship's whole hull, as a percentage of the ship's cost.
    pub(crate) repair_cost: Option<Spanned<Number>>,
}

/// The combat rules that apply to all ships.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Combat"))]
#[serde(deny_unknown_fields, expecting = "a [combat] table")]
pub(crate) struct CombatTable {
    /// The percentage of a hit that gets through any armour.
    pub(crate) least_damage: Option<Spanned<Number>>,
}

/// Ships for a faction to start with, at its home planet.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Kit"))]
#[serde(deny_unknown_fields, expecting = "a [[kit]] table")]
pub(crate) struct KitTable {
    /// The name that a faction's `kit` uses. It replaces an earlier file's kit of the same name.
    pub(crate) name: Spanned<String>,
    /// Words by which a patch can select the kit.
    #[serde(default)]
    #[expect(dead_code, reason = "patches read the untyped table")]
    tags: Vec<String>,
    /// The kit's blocks of ships. They must not name a faction.
    pub(crate) fleet: Vec<FleetTable>,
}

/// A block of ships.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Fleet"))]
#[serde(deny_unknown_fields, expecting = "a fleet table")]
pub(crate) struct FleetTable {
    /// The faction that owns the ships. It is required at a planet, and not allowed in a kit.
    pub(crate) faction: Option<Spanned<String>>,
    /// The name of the ships' type.
    pub(crate) ship: Spanned<String>,
    /// Other types, which take turns with `ship` in squads along each rank. It is not allowed in a
    /// kit.
    #[serde(default)]
    pub(crate) mixed_with: Vec<Spanned<String>>,
    /// The number of ships in each squad of a mixed block. The default is 10.
    pub(crate) squad: Option<Spanned<Number>>,
    /// The number of ships.
    pub(crate) count: Spanned<Number>,
    /// The block's centre, as `[x, y]`.
    pub(crate) at: Pair,
    /// The number of ships in each rank. A rank runs along y. By default the block is square.
    pub(crate) abreast: Option<Spanned<Number>>,
    /// The distance between neighbouring ships. The default is two and a half radii.
    pub(crate) spacing: Option<Spanned<Number>>,
    /// Each ship attack-moves by this `[dx, dy]`. By default it stays where it is.
    pub(crate) advance: Option<Pair>,
    /// Whether ships that do not advance start asleep.
    #[serde(default)]
    pub(crate) asleep: bool,
}

/// Changes to what the base game or another mod defines. Each selects by `name`, or by `tags`
/// and `without_tags`, and gives the keys that differ. Under `add`, `remove` and `scale`, keys
/// change a list or a number and keep what other mods did to it. With `if_mod`, the patch applies
/// only if that mod is loaded.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Patch"))]
#[serde(deny_unknown_fields, expecting = "tables such as [[patch.ship_type]]")]
#[expect(dead_code, reason = "it only checks the shape of what the `Patcher` applies")]
pub(crate) struct PatchTable {
    /// Changes to types of ship.
    #[serde(default)]
    ship_type: Vec<Table>,
    /// Changes to upgrades.
    #[serde(default)]
    upgrade: Vec<Table>,
    /// Changes to kits.
    #[serde(default)]
    kit: Vec<Table>,
}
