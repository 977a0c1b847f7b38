//! The tables that set up a match.

use serde::Deserialize;

use super::content::FleetTable;
use crate::number::{Number, Pair};
use crate::spanned::Spanned;
use crate::tree::{Node, Table};

/// A faction in the match.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Faction"))]
#[serde(deny_unknown_fields, expecting = "a [[faction]] table")]
pub(crate) struct FactionTable {
    /// The name that planets and fleets use.
    pub(crate) name: Spanned<String>,
    /// `player` for a seat, or a kind of faction, such as `hunters`.
    pub(crate) kind: Spanned<String>,
    /// Factions are hostile unless they share a team.
    pub(crate) team: Option<Spanned<Team>>,
    /// `true` for a home planet of its own, `false` for none, or the name of a planet, or of a
    /// faction whose home it shares. By default `true`.
    pub(crate) home: Option<Spanned<HomeValue>>,
    /// Whether the faction owns the planets of a generated galaxy that are nobody's home.
    pub(crate) territory: Option<Spanned<bool>>,
    /// The name of the kit that the faction starts with at its home. By default it has none.
    pub(crate) kit: Option<Spanned<String>>,
    /// A `[dx, dy]` that is added to the position of each of the kit's blocks.
    pub(crate) kit_at: Option<Pair>,
    /// Whether a player's kit appears only when somebody first takes the seat.
    pub(crate) reserve: Option<Spanned<bool>>,
    /// Whether the host's planners choose targets for the faction's ships and spread out its
    /// crowds. The default is `true`.
    pub(crate) steered: Option<bool>,
    /// Whether the faction starts out at peace with all others, and takes no part in the victory
    /// condition.
    #[serde(default)]
    pub(crate) neutral: bool,
    /// The difficulty preset that the faction uses instead of the scenario's.
    pub(crate) difficulty: Option<Spanned<String>>,
    /// The settings that differ from those of the faction's kind.
    #[serde(default)]
    pub(crate) settings: Table,
}

/// `1`, `1.0` and `"1"` are one team.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged, expecting = "a `team` is a name in quotes or a whole number")]
pub(crate) enum Team {
    Named(String),
    Numbered(Number),
}

/// Which planet a faction begins on.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged, expecting = "a `home` is true, false, or a faction's or planet's name in quotes")]
pub(crate) enum HomeValue {
    /// One of its own, or none.
    Own(bool),
    /// This planet, or this faction's home.
    Named(String),
}

/// A planet, or several copies of one.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Planet"))]
#[serde(deny_unknown_fields, expecting = "a [[planet]] table")]
pub(crate) struct PlanetTable {
    /// The name that links use.
    pub(crate) name: Spanned<String>,
    /// The faction that owns the planet. By default it has no owner.
    pub(crate) owner: Option<Spanned<String>>,
    /// The planets that this one has a wormhole to. The name of a planet with copies means all of
    /// them.
    #[serde(default)]
    pub(crate) links: Vec<Spanned<String>>,
    /// Creates this many planets, named `NAME-1`, `NAME-2` and so on, each with the same links and
    /// fleets.
    pub(crate) copies: Option<Spanned<Number>>,
    /// The position on the galaxy map, as `[x, y]`. By default planets lie on a spiral.
    pub(crate) at: Option<Pair>,
    /// The percentage of their usual metal that ships produce here. The default is 100.
    pub(crate) richness: Option<Spanned<Number>>,
    /// The greatest distance from the centre to which ships can be sent. By default any coordinate
    /// is allowed.
    pub(crate) radius: Option<Spanned<Number>>,
    /// Makes the planet a nomad, with this many whole seconds between moves of a wormhole.
    pub(crate) drift: Option<Spanned<Number>>,
    /// The path of a PNG that is drawn behind the planet.
    pub(crate) backdrop: Option<Spanned<String>>,
    /// The ships that start here.
    #[serde(default)]
    pub(crate) fleet: Vec<FleetTable>,
}

/// A galaxy to generate from the match's seed.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Galaxy"))]
#[serde(deny_unknown_fields, expecting = "a [galaxy] table")]
pub(crate) struct GalaxyTable {
    /// The number of planets, including nomads.
    pub(crate) planets: Spanned<Number>,
    /// The galaxy's shape: `web`, `ring`, `clusters` or `spiral`.
    pub(crate) layout: Spanned<String>,
    /// The number of nomads, which are planets whose wormholes move. The default is 0.
    pub(crate) nomads: Option<Spanned<Number>>,
    /// The whole seconds between moves of a nomad's wormhole. The default is 180.
    pub(crate) drift: Option<Spanned<Number>>,
    /// The `[least, most]` percentage of their usual metal that ships produce at a planet. Both are
    /// 100 by default.
    pub(crate) richness: Option<Pair>,
    /// The greatest distance from a planet's centre to which ships can be sent. The default is
    /// 3,600.
    pub(crate) radius: Option<Spanned<Number>>,
}

/// Something that players can choose before the match. Its default is what the scenario gives.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "GalaxyOption"))]
#[serde(deny_unknown_fields, expecting = "an [[option]] table")]
pub(crate) struct OptionTable {
    /// `galaxy.planets`, `galaxy.layout`, or `KIND.KEY` for a setting of a kind of faction.
    pub(crate) name: Spanned<String>,
    /// What a form calls the option.
    pub(crate) label: Spanned<String>,
    /// What the option does, in a line.
    pub(crate) description: Option<Spanned<String>>,
    /// The least whole number that players can choose.
    pub(crate) min: Option<Spanned<Number>>,
    /// The greatest whole number that players can choose.
    pub(crate) max: Option<Spanned<Number>>,
    /// Up to 16 whole numbers or texts to choose from.
    pub(crate) choices: Option<Spanned<Vec<Spanned<Node>>>>,
}
