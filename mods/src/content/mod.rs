//! Loads content: the definitions that both packs and scenarios may contain.

mod arms;
mod behaviours;
mod blocks;
mod building;
mod definitions;
mod economy;
mod fields;
mod kits;
mod scripts;
mod ship_types;
mod silhouettes;
mod upgrades;

pub(crate) use blocks::{FleetTable, ShipTotals};
pub(crate) use economy::{CombatTable, EconomyTable};
pub(crate) use fields::MAX_FIELDS;
pub(crate) use kits::{KitTable, Kits};
use phalanx_sim::limits::{MAX_SHIP_TYPES, MAX_UPGRADES};
use phalanx_sim::{Rules, SpaceWar};
pub(crate) use scripts::{BehaviourScriptTable, Code, FactionKindTable};
pub(crate) use ship_types::ShipTypeTable;
pub(crate) use upgrades::UpgradeTable;

use self::definitions::Definitions;
use crate::LoadError;
use crate::file::File;
use crate::names::Names;
use crate::settings::Kinds;

/// What all the files define together.
pub(crate) struct Content<'a> {
    /// The rules, without the victory condition and the faction kinds' settings, which depend on
    /// the scenario.
    pub(crate) rules: Rules,
    pub(crate) kits: Kits<'a>,
    pub(crate) kinds: Kinds<'a>,
    pub(crate) planet_names: Vec<String>,
}

/// Everything that a definition can refer to. All names are collected before any definition is
/// loaded, so a reference may point forward, or into another file.
struct Scope<'a> {
    game: &'a SpaceWar,
    ships: Definitions<'a, ShipTypeTable>,
    upgrades: Definitions<'a, UpgradeTable>,
}

impl<'a> Content<'a> {
    /// Loads `files`, of which a later one overrides an earlier.
    pub(crate) fn load(game: &'a SpaceWar, files: &[&'a File]) -> Result<Self, LoadError> {
        let scope = Scope {
            game,
            ships: Definitions::gather(files, MAX_SHIP_TYPES)?,
            upgrades: Definitions::gather(files, MAX_UPGRADES)?,
        };
        let mut rules = Rules::default();
        for File { source, top } in files {
            top.economy.iter().try_for_each(|it| it.overlay(source, &mut rules.economy))?;
            top.combat.iter().try_for_each(|it| it.overlay(source, &mut rules))?;
        }
        ship_types::add(&scope, &mut rules)?;
        upgrades::add(&scope, &mut rules)?;
        ship_types::check(&scope, &rules)?;
        Ok(Self {
            kits: Kits::load(files, &rules)?,
            kinds: Kinds::gather(game, files)?,
            planet_names: planet_names(files)?,
            rules,
        })
    }
}

fn planet_names(files: &[&File]) -> Result<Vec<String>, LoadError> {
    let last = files.iter().rev().find_map(|it| Some((&it.source, it.top.planet_names.as_ref()?)));
    let Some((source, list)) = last else { return Ok(Vec::new()) };
    let mut names = Names::new("planet name");
    list.iter()
        .map(|name| names.define(source, name, ()).map(|()| name.get_ref().clone()))
        .collect()
}
