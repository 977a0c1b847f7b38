//! Rules data: what packs and scenarios define, and play never changes.

mod arms;
mod assets;
mod behaviour_spec;
mod boost;
mod combat_stance;
mod economy;
mod modifier;
mod mods;
mod panel_layout;
mod renames;
mod resource;
mod ship_type;
mod silhouette;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::RangeInclusive;

pub use arms::{Splash, Tractor, Weapon};
pub use assets::{Asset, AssetKind, Assets, ShipLook};
pub use behaviour_spec::{Ability, BehaviourSpec};
pub use boost::Boost;
pub use combat_stance::{FireStance, MoveStance};
pub use economy::{Blueprint, Economy, Flagship, Quota, Upgrade, Yield};
pub use modifier::{Badge, BadgeShape, Cloak, Modifier};
pub use mods::{Mods, Pack, Script};
pub use panel_layout::{PanelLayout, RowLayout};
use phalanx_engine::math::Fx;
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};
pub use renames::Renames;
pub use resource::Resource;
pub use ship_type::ShipType;
pub use silhouette::Silhouette;

use crate::limits::{
    MAX_MODIFIERS, MAX_PANELS, MAX_RESOURCES, MAX_SHIP_TYPES, MAX_UPGRADES, check_count,
};

/// Ticks in a second of game time.
pub const TICKS_PER_SECOND: u32 = 10;

/// The allowed amounts of damage, shield, armour and repair.
const AMOUNT: RangeInclusive<Fx> = Fx::ZERO..=Fx::int(500_000);

/// The loaded packs' content. It is part of the state, so a save or replay opens anywhere.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// Every type of ship.
    pub ship_types: Vec<ShipType>,
    /// What science can buy.
    pub upgrades: Vec<Upgrade>,
    /// The modifiers that ships can be given.
    pub modifiers: Vec<Modifier>,
    /// The resources that factions have, besides metal and science.
    pub resources: Vec<Resource>,
    /// The panels that scripts can show.
    pub panels: Vec<PanelLayout>,
    /// What factions start with, and what scrap and repairs are worth.
    pub economy: Economy,
    /// The percentage of a hit that gets through any armour.
    pub least_damage: u8,
    /// How the match is won. With none, it goes on until it is stopped.
    pub victory: Option<Victory>,
    /// The default [settings](crate::Faction::Settings) for each kind of faction.
    pub settings: BTreeMap<String, Dynamic>,
    /// The mods that all this came from, and their scripts.
    pub mods: Mods,
}

/// The victory condition, which says when a side is defeated. The last side left wins.
///
/// A side is a team, or a faction that has no team. A side takes part only once it has had a ship
/// that the condition counts.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Victory {
    /// A side is defeated when it loses its last [vital](ShipType::vital) ship.
    Conquest,
    /// A side is defeated when it loses its last ship.
    Annihilation,
}

impl Rules {
    /// The type with this name.
    pub fn ship_type(&self, name: &str) -> Option<&ShipType> {
        self.ship_types.iter().find(|ship_type| ship_type.name == name)
    }

    /// The type with this name, or a refusal that names the missing type.
    pub fn require(&self, name: &str) -> Result<&ShipType, Refusal> {
        self.place_of(name).map(|place| &self.ship_types[usize::from(place)])
    }

    /// The upgrade with this name.
    pub fn upgrade(&self, name: &str) -> Result<&Upgrade, Refusal> {
        let upgrade = self.upgrades.iter().find(|upgrade| upgrade.name == name);
        upgrade.ok_or_else(|| Refusal::not_found(format!("no upgrade is called {name:?}")))
    }

    /// The modifier with this name, and its index.
    pub fn modifier(&self, name: &str) -> Result<(u16, &Modifier), Refusal> {
        let found = (0..).zip(&self.modifiers).find(|(_, modifier)| modifier.name == name);
        found.ok_or_else(|| Refusal::not_found(format!("no modifier is called {name:?}")))
    }

    /// The resource with this name, among those that mods have added.
    pub fn resource(&self, name: &str) -> Result<&Resource, Refusal> {
        let found = self.resources.iter().find(|resource| resource.name == name);
        found.ok_or_else(|| Refusal::not_found(format!("no resource is called {name:?}")))
    }

    /// The names of all resources that can be spent: metal, science, and those of mods.
    pub fn resource_names(&self) -> impl Iterator<Item = &str> + Clone {
        let own = self.resources.iter().map(|resource| &*resource.name);
        [Resource::METAL, Resource::SCIENCE].into_iter().chain(own)
    }

    /// What is left of a hit after it has met this armour.
    #[inline]
    pub fn damage_through(&self, armour: Fx, damage: Fx) -> Fx {
        through_armour(self.least_damage, armour, damage)
    }

    /// The keys that `count` ships of a type take: one each, and one for each flagship's fleet.
    pub(crate) fn keys_for(&self, ship: &str, count: u32) -> u32 {
        let leads = self.ship_type(ship).is_some_and(|ship_type| ship_type.flagship.is_some());
        count.saturating_mul(1 + u32::from(leads))
    }

    pub(crate) fn place_of(&self, name: &str) -> Result<u16, Refusal> {
        let place = self.ship_types.iter().position(|ship_type| ship_type.name == name);
        place
            .map(|place| place as u16)
            .ok_or_else(|| Refusal::not_found(format!("no ship type is called {name:?}")))
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        check_count("ship types", self.ship_types.len() as u64, MAX_SHIP_TYPES)?;
        check_count("upgrades", self.upgrades.len() as u64, MAX_UPGRADES)?;
        within("least_damage", self.least_damage, 0..=100)?;
        self.economy.check()?;
        self.mods.check()?;
        check_count("modifiers", self.modifiers.len() as u64, MAX_MODIFIERS)?;
        check_count("resources", self.resources.len() as u64, MAX_RESOURCES)?;
        check_count("panels", self.panels.len() as u64, MAX_PANELS)?;
        check_each("modifier", self.modifiers.iter().map(|it| (&*it.name, it.check())))?;
        check_each("resource", self.resources.iter().map(|it| (&*it.name, it.check())))?;
        check_each("panel", self.panels.iter().map(|it| (&*it.name, it.check())))?;
        check_each("ship type", self.ship_types.iter().map(|it| (&*it.name, it.check(self))))?;
        check_each("upgrade", self.upgrades.iter().map(|it| (&*it.name, it.check(self))))
    }
}

#[inline]
pub(crate) fn through_armour(least_percent: u8, armour: Fx, damage: Fx) -> Fx {
    (damage - armour).max(Fx::from_wide(damage.wide() * i64::from(least_percent) / 100))
}

/// Refuses the first thing that has failed its check or repeats a name.
fn check_each<'a>(
    what: &str,
    checked: impl Iterator<Item = (&'a str, Result<(), Refusal>)>,
) -> Result<(), Refusal> {
    let mut names = BTreeSet::new();
    for (name, result) in checked {
        let fault = |cause: Refusal| cause.context(format_args!("{what} {name:?}"));
        result.map_err(fault)?;
        if !names.insert(name) {
            return Err(fault(Refusal::invalid("it is defined twice")));
        }
    }
    Ok(())
}

/// Refuses a value that lies outside its range, and names its key.
pub fn within<T>(key: &str, value: T, range: RangeInclusive<T>) -> Result<(), Refusal>
where
    T: PartialOrd + Display,
{
    if range.contains(&value) {
        return Ok(());
    }
    Err(Refusal::invalid(format!("{key} is {value}, outside {} to {}", range.start(), range.end())))
}
