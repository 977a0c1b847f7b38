//! Loads content: the definitions that both packs and scenarios may contain.

pub(crate) mod declarations;
pub(crate) mod tags;

mod behaviours;
mod blocks;
mod building;
mod definitions;
mod economy;
mod fields;
mod kits;
pub(crate) mod libraries;
mod mod_rules;
mod panels;
mod scripts;
mod ship_types;
mod silhouettes;
mod upgrades;
mod weapons;

pub(crate) use blocks::ShipTotals;
pub(crate) use kits::Kits;
use phalanx_sim::limits::{MAX_SHIP_TYPES, MAX_UPGRADES};
use phalanx_sim::{Rules, SpaceWar};
pub(crate) use scripts::Code;

use self::definitions::{Definitions, Scope};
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

impl<'a> Content<'a> {
    /// Loads `files`, of which a later one overrides an earlier.
    pub(crate) fn load(game: &'a SpaceWar, files: &[&'a File]) -> Result<Self, LoadError> {
        let scope = Scope {
            game,
            ships: Definitions::gather(files, MAX_SHIP_TYPES)?,
            upgrades: Definitions::gather(files, MAX_UPGRADES)?,
        };
        let mut rules = Rules::default();
        for File { source, top, .. } in files {
            top.economy.iter().try_for_each(|it| it.overlay(source, &mut rules.economy))?;
            top.combat.iter().try_for_each(|it| it.overlay(source, &mut rules))?;
        }
        mod_rules::add(files, &mut rules)?;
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
