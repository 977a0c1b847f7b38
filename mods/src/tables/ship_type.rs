//! A ship type's table, and the tables inside it.

use serde::Deserialize;

use super::CloakTable;
use crate::number::{Number, Pair};
use crate::spanned::Spanned;
use crate::tree::{Entries, Node, Table};

/// A type of ship. Lengths are world units, and times are seconds.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ShipType"))]
#[serde(deny_unknown_fields, expecting = "a [[ship_type]] table")]
pub(crate) struct ShipTypeTable {
    /// The type's name. It replaces an earlier file's type of the same name.
    pub(crate) name: Spanned<String>,
    /// The name that it had in an earlier version of the mod, or a list of such names. Saves then
    /// carry over.
    pub(crate) renamed_from: Option<Spanned<Node>>,
    /// Words by which patches and scripts can select the type. It also gets tags such as `armed`
    /// and `mobile` from its other keys.
    #[serde(default)]
    pub(crate) tags: Vec<Spanned<String>>,
    /// A one-line description.
    pub(crate) description: Option<Spanned<String>>,
    /// The damage that destroys the ship, once its shield is down.
    pub(crate) hull: Spanned<Number>,
    /// The damage that the shield absorbs before the hull is hit. By default there is no shield.
    pub(crate) shield: Option<Spanned<Number>>,
    /// The shield that the ship regains each second. The default is 0.
    pub(crate) recharge: Option<Spanned<Number>>,
    /// The damage that is subtracted from each hit. The default is 0.
    pub(crate) armour: Option<Spanned<Number>>,
    /// The distance that the ship moves in a second. A type with a speed of 0 is a structure.
    pub(crate) speed: Spanned<Number>,
    /// The ship's collision radius.
    pub(crate) radius: Spanned<Number>,
    /// The ship's shield protects allies within this distance. By default it protects none.
    pub(crate) forcefield: Option<Spanned<Number>>,
    /// The ship's weapon. By default it is unarmed.
    pub(crate) weapon: Option<WeaponTable>,
    /// When the ship fires without an order, until it is given another stance: `at_will`,
    /// `return_fire` or `hold_fire`. The default is `at_will`.
    pub(crate) fire_stance: Option<Spanned<String>>,
    /// How the ship moves in a fight, until it is given another stance: `keep_range`, `charge` or
    /// `stand_ground`. The default is `keep_range`.
    pub(crate) move_stance: Option<Spanned<String>>,
    /// The ship's tractor beams. By default it has none.
    pub(crate) tractor: Option<TractorTable>,
    /// The ship's cloak. By default it has none.
    pub(crate) cloak: Option<CloakTable>,
    /// The ship reveals cloaked enemies within this distance. By default it reveals none.
    pub(crate) detector: Option<Spanned<Number>>,
    /// The ship's combat strength. By default this is computed from its cost or its stats.
    pub(crate) rating: Option<Spanned<Number>>,
    /// The price in metal. The default is 0.
    pub(crate) cost: Option<Spanned<Number>>,
    /// The energy that the ship uses while it exists. The default is 0.
    pub(crate) energy: Option<Spanned<Number>>,
    /// The resources that the ship produces. By default it produces none.
    pub(crate) produces: Option<YieldTable>,
    /// The price in mods' resources, such as `{ crystal = 5 }`.
    #[serde(default)]
    pub(crate) resource_cost: Entries<Spanned<Number>>,
    /// What the ship produces of mods' resources each second.
    #[serde(default)]
    pub(crate) resource_income: Entries<Spanned<Number>>,
    /// How the ship is built. By default no player can build it.
    pub(crate) blueprint: Option<BlueprintTable>,
    /// The metal that the ship can spend each second on building ships for fleets. The default is
    /// 0.
    pub(crate) factory: Option<Spanned<Number>>,
    /// The hull that the ship can repair each second, at a planet that is at peace. The default is
    /// 0.
    pub(crate) repair: Option<Spanned<Number>>,
    /// Whether the ship lets its faction build a station at the planet where it is.
    #[serde(default)]
    pub(crate) builder: bool,
    /// Whether the ship is a command station, which makes its faction the planet's owner. A station
    /// cannot move.
    #[serde(default)]
    pub(crate) station: bool,
    /// Whether the ship counts toward a conquest victory.
    #[serde(default)]
    pub(crate) vital: bool,
    /// Whether the ship also reveals the neighbouring planets to its team.
    #[serde(default)]
    pub(crate) sensors: bool,
    /// Whether the host's planners choose the ship's targets and move it out of crowds. The default
    /// is `true`.
    pub(crate) steered: Option<bool>,
    /// The berths of the ships that it can carry. With any, the ship is a transport.
    pub(crate) cargo: Option<Spanned<Number>>,
    /// The fleet that the ship leads. By default it leads none.
    pub(crate) flagship: Option<FlagshipTable>,
    /// What the ship does besides moving and firing.
    #[serde(default)]
    pub(crate) behaviours: Vec<BehaviourTable>,
    /// The ship's outline. By default one is generated from its name.
    pub(crate) silhouette: Option<SilhouetteTable>,
    /// The path of a PNG that is drawn in place of the outline, with the ship's nose to the right.
    pub(crate) image: Option<Spanned<String>>,
    /// The path of a PNG for buttons and lists. By default they show the ship itself.
    pub(crate) icon: Option<Spanned<String>>,
}

/// A gun whose shots follow their target.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Weapon"))]
#[serde(deny_unknown_fields, expecting = "a table of range, reload, damage and shot_speed")]
pub(crate) struct WeaponTable {
    /// The range, measured from centre to centre.
    pub(crate) range: Spanned<Number>,
    /// The time from one shot to the next. It is rounded to ticks, and is at least one.
    pub(crate) reload: Spanned<Number>,
    /// The damage of one shot.
    pub(crate) damage: Spanned<Number>,
    /// The distance that a shot flies in a second.
    pub(crate) shot_speed: Spanned<Number>,
    /// Splash damage. By default a shot hits only its target.
    pub(crate) splash: Option<SplashTable>,
    /// The path of a WAV or Ogg Vorbis file that replaces the usual sound of a shot.
    pub(crate) sound: Option<Spanned<String>>,
    /// How its shots look and sound: `tracer`, `cannon`, `beam`, `shell` or `missile`. The default
    /// follows from its stats.
    pub(crate) look: Option<Spanned<String>>,
}

/// Splash damage: a shot also does its full damage to the enemies nearest to its target.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Splash"))]
#[serde(deny_unknown_fields, expecting = "a table of radius and ships")]
pub(crate) struct SplashTable {
    /// The greatest distance from the target at which a ship is hit.
    pub(crate) radius: Spanned<Number>,
    /// The most other ships that one shot hits.
    pub(crate) ships: Spanned<Number>,
}

/// Tractor beams, each of which holds one enemy still.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Tractor"))]
#[serde(deny_unknown_fields, expecting = "a table of range, beams and max_radius")]
pub(crate) struct TractorTable {
    /// The range of the beams.
    pub(crate) range: Spanned<Number>,
    /// The number of beams.
    pub(crate) beams: Spanned<Number>,
    /// The radius of the largest ship that a beam can hold.
    pub(crate) max_radius: Spanned<Number>,
}

/// The resources that a ship produces for its faction. Each is 0 by default.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Yield"))]
#[serde(deny_unknown_fields, expecting = "a table of metal, energy and science")]
pub(crate) struct YieldTable {
    /// Metal each second, at a planet with a richness of 100.
    pub(crate) metal: Option<Spanned<Number>>,
    /// Energy, for as long as the ship exists.
    pub(crate) energy: Option<Spanned<Number>>,
    /// Science each second.
    pub(crate) science: Option<Spanned<Number>>,
}

/// How a type of ship is built.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Blueprint"))]
#[serde(deny_unknown_fields, expecting = "a table of seconds, needs and per_planet")]
pub(crate) struct BlueprintTable {
    /// The build time of one ship, in whole seconds.
    pub(crate) seconds: Spanned<Number>,
    /// The upgrade that unlocks the type. By default it needs none.
    pub(crate) needs: Option<Spanned<String>>,
    /// The most ships of the type that one faction may build at one planet. By default there is no
    /// limit.
    pub(crate) per_planet: Option<Spanned<Number>>,
}

/// The fleet that comes with each ship of a type.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Flagship"))]
#[serde(deny_unknown_fields, expecting = "a table of berths and complement")]
pub(crate) struct FlagshipTable {
    /// The fleet's capacity. Each ship takes as many berths as it uses energy, and at least one.
    pub(crate) berths: Spanned<Number>,
    /// The number of ships of each type that factories build for the fleet. By default they build
    /// none.
    #[serde(default)]
    pub(crate) complement: Entries<Spanned<Number>>,
}

/// Something that a type of ship does besides moving and firing.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Behaviour"))]
#[serde(deny_unknown_fields, expecting = "a table of name, every, ability and settings")]
pub(crate) struct BehaviourTable {
    /// The name of a built-in behaviour, or of one from a mod.
    pub(crate) name: Spanned<String>,
    /// The period of the behaviour's timer. By default the timer never runs.
    pub(crate) every: Option<Spanned<Number>>,
    /// An ability with which the ship's owner triggers the behaviour. By default there is none.
    pub(crate) ability: Option<AbilityTable>,
    /// The settings that differ from the behaviour's defaults.
    #[serde(default)]
    pub(crate) settings: Table,
}

/// An ability, with which a player triggers a behaviour.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Ability"))]
#[serde(deny_unknown_fields, expecting = "a table of name, cooldown, range, lock and metal")]
pub(crate) struct AbilityTable {
    /// The name that commands use. It must be unique among the type's abilities.
    pub(crate) name: Spanned<String>,
    /// A one-line description for the ability's button.
    pub(crate) description: Option<Spanned<String>>,
    /// The time that a ship must wait between uses.
    pub(crate) cooldown: Spanned<Number>,
    /// The greatest distance from the ship at which the ability can be aimed. By default it is not
    /// aimed.
    pub(crate) range: Option<Spanned<Number>>,
    /// The ability locks on to an enemy whose edge was within this distance of the aim, as the
    /// player saw it, and is then aimed at that enemy's current position. By default it does not
    /// lock on.
    pub(crate) lock: Option<Spanned<Number>>,
    /// The price of each use, in metal. The default is 0.
    pub(crate) metal: Option<Spanned<Number>>,
}

/// A ship as it is seen from above, with its nose toward positive x.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Silhouette"))]
#[serde(deny_unknown_fields, expecting = "a table with an `outline`")]
pub(crate) struct SilhouetteTable {
    /// The corners of one side, from nose to tail. The other side is its mirror image.
    pub(crate) outline: Spanned<Vec<Pair>>,
    /// How many times the outline is repeated around the ship's centre. The default is 1.
    pub(crate) spokes: Option<Spanned<Number>>,
}
