//! What things cost and yield.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};

use super::{Boost, Rules, within};
use crate::limits::{check_name, check_text};

/// The economy settings that are not specific to a type of ship.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Economy {
    /// The metal that each faction starts with.
    pub start_metal: u32,
    /// The science that each faction starts with.
    pub start_science: u32,
    /// The most metal that a faction can store. Income past it is lost.
    pub max_metal: u32,
    /// The percentage of its cost that scrapping an unhurt ship returns.
    pub scrap_refund: u8,
    /// The percentage of its cost that repairing a ship's whole hull takes.
    pub repair_cost: u8,
}

/// The resources that a ship produces for its faction.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Yield {
    /// Metal a second, at a planet of ordinary richness.
    pub metal: u32,
    /// Energy, for as long as it lives.
    pub energy: u32,
    /// Science a second.
    pub science: u32,
}

/// How a type of ship is built.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blueprint {
    /// The build time on a building site. In a factory, the build time depends on the cost instead.
    pub seconds: u16,
    /// The upgrade that unlocks it.
    pub needs: Option<String>,
    /// The most that one faction may build, or be given, at one planet.
    pub per_planet: Option<u16>,
}

/// The fleet that comes with each ship of a type.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flagship {
    /// The fleet's capacity. Each ship takes one berth per unit of energy that it uses, and at
    /// least one.
    pub berths: u32,
    /// The ships that factories fill the fleet with, until its owner chooses otherwise.
    pub complement: Vec<Quota>,
}

/// A number of ships of one type.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quota {
    /// The name of their type.
    pub ship: String,
    /// How many.
    pub count: u32,
}

/// Something that science buys: better ships, or new types, or both.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upgrade {
    /// What commands and blueprints call it.
    pub name: String,
    /// What it does, in a line.
    pub description: String,
    /// Its price.
    pub science: u32,
    /// Whether it cannot be researched, and can only be [granted](crate::Edit::GrantUpgrade).
    pub is_prize: bool,
    /// The upgrade that must be researched first. It must also come earlier in the rules.
    pub needs: Option<String>,
    /// The types that it improves. With none listed, it improves all.
    pub ships: Vec<String>,
    /// The boost that it gives those types, including ships that are already built.
    pub boost: Boost,
}

impl Economy {
    /// The allowed costs, yields, stocks and berths.
    pub const AMOUNT: RangeInclusive<u32> = 0..=1_000_000;

    pub(super) fn check(&self) -> Result<(), Refusal> {
        within("max_metal", self.max_metal, Self::AMOUNT)?;
        within("start_metal", self.start_metal, 0..=self.max_metal)?;
        within("start_science", self.start_science, Self::AMOUNT)?;
        within("scrap_refund", self.scrap_refund, 0..=100)?;
        within("repair_cost", self.repair_cost, 0..=100)
    }
}

impl Yield {
    pub(super) fn check(&self) -> Result<(), Refusal> {
        within("the metal produced", self.metal, Economy::AMOUNT)?;
        within("the energy produced", self.energy, Economy::AMOUNT)?;
        within("the science produced", self.science, Economy::AMOUNT)
    }
}

impl Blueprint {
    /// The allowed `seconds`.
    pub const SECONDS: RangeInclusive<u16> = 1..=3_600;

    /// A blueprint that needs no upgrade, and has no limit per planet.
    pub fn new(seconds: u16) -> Self {
        Self { seconds, needs: None, per_planet: None }
    }

    pub(super) fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        within("seconds", self.seconds, Self::SECONDS)?;
        self.needs.iter().try_for_each(|name| rules.upgrade(name).map(drop))
    }
}

impl Flagship {
    /// A fleet of this size and make-up.
    pub fn new(berths: u32, complement: Vec<Quota>) -> Self {
        Self { berths, complement }
    }

    /// Refuses a complement that does not fit, or that holds what no factory makes.
    pub fn check_complement(&self, rules: &Rules, complement: &[Quota]) -> Result<(), Refusal> {
        within("berths", self.berths, Economy::AMOUNT)?;
        let (mut names, mut berths) = (BTreeSet::new(), 0_u64);
        for Quota { ship, count } in complement {
            let ship_type = rules.require(ship)?;
            let leads = ship_type.flagship.is_some();
            if ship_type.blueprint.is_none() || ship_type.speed == Fx::ZERO || leads {
                return Err(Refusal::invalid(format!("no factory makes a {ship} for a fleet")));
            }
            if !names.insert(ship) {
                return Err(Refusal::invalid(format!("the complement lists {ship} twice")));
            }
            berths = berths.saturating_add(u64::from(ship_type.berths()) * u64::from(*count));
        }
        if berths > u64::from(self.berths) {
            let room = self.berths;
            return Err(Refusal::over_limit(format!(
                "it takes {berths} berths, and the fleet has {room}"
            )));
        }
        Ok(())
    }
}

impl Quota {
    /// `count` ships of the type `ship`.
    pub fn new(ship: impl Into<String>, count: u32) -> Self {
        Self { ship: ship.into(), count }
    }
}

impl Upgrade {
    /// Refuses a value that is out of range, or a name that `rules` does not have.
    pub fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        check_name(&self.name)?;
        check_text(&self.description)?;
        within("science", self.science, Economy::AMOUNT)?;
        // Allowing only earlier upgrades rules out a dependency cycle, which nobody could research.
        let mut earlier = rules.upgrades.iter().take_while(|other| other.name != self.name);
        if let Some(needs) = &self.needs
            && !earlier.any(|other| other.name == *needs)
        {
            return Err(Refusal::invalid(format!(
                "it needs {needs:?}, which is not defined before it"
            )));
        }
        self.ships.iter().try_for_each(|ship| rules.require(ship).map(drop))?;
        self.boost.check()
    }

    pub(crate) fn improves(&self, ship: &str) -> bool {
        self.ships.is_empty() || self.ships.iter().any(|name| name == ship)
    }
}
