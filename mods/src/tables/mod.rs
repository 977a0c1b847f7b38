//! The TOML tables of packs and scenarios, as they are written. Other modules check them and turn
//! them into rules. The doc comments here become the descriptions in `schema/content.json`.

mod content;
mod mod_rules;
mod scenario;
mod scripts;
mod ship_type;

use serde::Deserialize;

pub(crate) use self::content::*;
pub(crate) use self::mod_rules::*;
pub(crate) use self::scenario::*;
pub(crate) use self::scripts::*;
pub(crate) use self::ship_type::*;
use crate::number::Number;
use crate::spanned::Spanned;
use crate::tree::{Entries, Table};

/// A scenario, or one file of a pack.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "A scenario or a pack's file"))]
#[serde(deny_unknown_fields)]
pub(crate) struct TopTable {
    /// A scenario's title.
    pub(crate) name: Option<Spanned<String>>,
    /// A description of the scenario, in a few sentences for a menu.
    pub(crate) description: Option<Spanned<String>>,
    /// The seed of all the scenario's random numbers.
    pub(crate) seed: Option<Spanned<Number>>,
    /// The difficulty preset that the scenario's factions use. By default they use none.
    pub(crate) difficulty: Option<Spanned<String>>,
    /// How the scenario is won: `conquest` or `annihilation`. By default the match runs until it is
    /// stopped.
    pub(crate) victory: Option<Spanned<String>>,
    /// The scenario's factions. Those of the kind `player` are the seats, in this order.
    #[serde(default)]
    pub(crate) faction: Vec<FactionTable>,
    /// The names of mods' optional factions to add to the scenario. A name may be repeated.
    #[serde(default)]
    pub(crate) add: Vec<Spanned<String>>,
    /// A scenario's planets, with their wormholes and their ships.
    #[serde(default)]
    pub(crate) planet: Vec<PlanetTable>,
    /// A galaxy to generate from the scenario's seed, instead of a list of planets.
    pub(crate) galaxy: Option<Spanned<GalaxyTable>>,
    /// The galaxy options that a scenario lets players choose before the match.
    #[serde(default)]
    pub(crate) option: Vec<OptionTable>,
    /// What the players chose, by kind. The loader writes it into the scenario that a match stores.
    #[serde(default)]
    #[cfg_attr(test, schemars(skip))]
    pub(crate) chosen_settings: Entries<Table>,

    /// Types of ship.
    #[serde(default)]
    pub(crate) ship_type: Vec<ShipTypeTable>,
    /// Upgrades that can be researched with science.
    #[serde(default)]
    pub(crate) upgrade: Vec<UpgradeTable>,
    /// The starting resources, and the prices of scrapping and repairs.
    pub(crate) economy: Option<EconomyTable>,
    /// The combat rules that apply to all ships.
    pub(crate) combat: Option<CombatTable>,
    /// Sets of ships for factions to start with.
    #[serde(default)]
    pub(crate) kit: Vec<KitTable>,
    /// The default settings of each kind of faction, with its named presets under `difficulty`.
    #[serde(default)]
    pub(crate) kind: Entries<Table>,
    /// The path of a PNG that is drawn behind every planet that has none of its own.
    pub(crate) backdrop: Option<Spanned<String>>,
    /// The paths of PNGs that are drawn behind particular planets, by the planet's name.
    #[serde(default)]
    pub(crate) planet_backdrops: Entries<Spanned<String>>,
    /// The paths of WAV or Ogg Vorbis files, which are played in turn during the match.
    #[serde(default)]
    pub(crate) music: Vec<Spanned<String>>,
    /// The names for the planets of a generated galaxy. This replaces an earlier file's list.
    pub(crate) planet_names: Option<Vec<Spanned<String>>>,
    /// Changes to what other files define.
    #[expect(dead_code, reason = "the `Patcher` reads the untyped table")]
    patch: Option<PatchTable>,

    /// The name of an optional dependency. The file is loaded only if that mod is.
    pub(crate) if_mod: Option<Spanned<String>>,
    /// A mod's kinds of faction, each with a script.
    #[serde(default)]
    pub(crate) faction_kind: Vec<FactionKindTable>,
    /// A mod's game scripts, which run in every match that loads the mod. Each is a kind of faction
    /// with one neutral faction, which players do not see.
    #[serde(default)]
    pub(crate) game_script: Vec<FactionKindTable>,
    /// Conditions that a mod's scripts can give to ships.
    #[serde(default)]
    pub(crate) modifier: Vec<ModifierTable>,
    /// Resources that a mod adds.
    #[serde(default)]
    pub(crate) resource: Vec<ResourceTable>,
    /// Panels and dialogs that a mod's scripts can show.
    #[serde(default)]
    pub(crate) panel: Vec<PanelTable>,
    /// A mod's behaviours for ships, each with a script.
    #[serde(default)]
    pub(crate) behaviour: Vec<BehaviourScriptTable>,
    /// Factions that a mod offers for any scenario, to be added in the lobby or with `--add`.
    #[serde(default)]
    pub(crate) optional_faction: Vec<FactionTable>,
}
