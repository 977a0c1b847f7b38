//! `[[ship_type]]`.

use phalanx_engine::math::Fx;
use phalanx_sim::{Economy, Rules, ShipType};
use phalanx_text::Source;
use serde::Deserialize;
use toml::Spanned;

use super::Scope;
use super::arms::{TractorTable, WeaponTable};
use super::behaviours::{self, BehaviourTable};
use super::building::{BlueprintTable, FlagshipTable, YieldTable};
use super::definitions::{Defined, Definition};
use super::silhouettes::SilhouetteTable;
use crate::LoadError;
use crate::file::{TopTable, optional};
use crate::names::ReadNames;
use crate::number::{Number, ReadNumbers};

/// A type of ship. Lengths are world units, and times are seconds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[ship_type]] table")]
pub(crate) struct ShipTypeTable {
    /// What fleets call it. It replaces an earlier file's type of this name.
    name: Spanned<String>,
    /// What it is for, in a line.
    description: Option<Spanned<String>>,
    /// The damage that destroys it, once its shield is down.
    hull: Spanned<Number>,
    /// The damage that its shield takes first. By default it has none.
    shield: Option<Spanned<Number>>,
    /// How much shield it regains in a second. By default none.
    recharge: Option<Spanned<Number>>,
    /// What is taken off each hit on it. By default nothing.
    armour: Option<Spanned<Number>>,
    /// How far it goes in a second. At zero it is a structure.
    speed: Spanned<Number>,
    /// How far it keeps others from its centre.
    radius: Spanned<Number>,
    /// Its shield shelters the allies within this distance. By default it shelters none.
    forcefield: Option<Spanned<Number>>,
    /// What it fires. By default it is unarmed.
    weapon: Option<WeaponTable>,
    /// What it holds enemies still with. By default nothing.
    tractor: Option<TractorTable>,
    /// What it is worth in a fight. By default that follows from its cost or its figures.
    rating: Option<Spanned<Number>>,
    /// Its price in metal. By default it is free.
    cost: Option<Spanned<Number>>,
    /// The energy that it uses for as long as it lives. By default none.
    energy: Option<Spanned<Number>>,
    /// What it brings in. By default nothing.
    produces: Option<YieldTable>,
    /// How it is built. By default no player can build it.
    blueprint: Option<BlueprintTable>,
    /// The metal that it can turn into fleets' ships in a second. By default none.
    factory: Option<Spanned<Number>>,
    /// The hull that it can repair in a second, at a planet that is at peace. By default none.
    repair: Option<Spanned<Number>>,
    /// Whether its faction can build a station at the planet that it is at.
    #[serde(default)]
    builder: bool,
    /// Whether it is a command station, whose faction owns the planet. A station cannot move.
    #[serde(default)]
    station: bool,
    /// Whether it counts for conquest.
    #[serde(default)]
    vital: bool,
    /// Whether it shows its team the neighbouring planets too.
    #[serde(default)]
    sensors: bool,
    /// Whether the host's planners pick its targets and park it. By default `true`.
    steered: Option<bool>,
    /// The fleet that it leads. By default none.
    flagship: Option<FlagshipTable>,
    /// What it does beside moving and firing.
    #[serde(default)]
    behaviours: Vec<BehaviourTable>,
    /// How it looks. By default a look is made up from its name.
    silhouette: Option<SilhouetteTable>,
}

/// Adds every ship type to the rules, in the order in which `scope` lists them.
pub(super) fn add(scope: &Scope<'_>, rules: &mut Rules) -> Result<(), LoadError> {
    for Defined { table, source, .. } in scope.ships.list() {
        rules.ship_types.push(table.load(source, scope)?);
    }
    // Fleets are loaded second, because they depend on the stats of their members.
    for (place, Defined { table, source, file }) in scope.ships.list().iter().enumerate() {
        rules.ship_types[place].flagship =
            optional(&table.flagship, |fleet| fleet.load(source, *file, scope, rules))?;
    }
    Ok(())
}

/// Asks the game to validate each ship type. `rules` must already hold everything that a type can
/// refer to.
pub(super) fn check(scope: &Scope<'_>, rules: &Rules) -> Result<(), LoadError> {
    for (Defined { table, source, .. }, loaded) in scope.ships.list().iter().zip(&rules.ship_types)
    {
        if let (Some(fleet), Some(flagship)) = (&table.flagship, &loaded.flagship) {
            fleet.check(source, flagship, rules)?;
        }
        for (behaviour, behaviour_spec) in table.behaviours.iter().zip(&loaded.behaviour_specs) {
            behaviour.check(source, behaviour_spec, scope.game, rules)?;
        }
        loaded.check(rules).map_err(|refusal| source.refused(&table.name, &refusal))?;
    }
    Ok(())
}

impl ShipTypeTable {
    /// Loads the ship type, except for its `flagship` table.
    fn load(&self, source: &Source, scope: &Scope<'_>) -> Result<ShipType, LoadError> {
        let fixed = |key, number, range| {
            optional(number, |it| source.fixed(key, it, range)).map(|it| it.unwrap_or(Fx::ZERO))
        };
        let amount = |key, number| source.whole_or(key, number, Economy::AMOUNT, 0);
        let mut new = ShipType::new(
            self.name.get_ref(),
            source.fixed("hull", &self.hull, ShipType::HULL)?,
            source.fixed("speed", &self.speed, ShipType::DISTANCE)?,
            source.fixed("radius", &self.radius, ShipType::RADIUS)?,
        );
        new.description = source.description(&self.description)?;
        new.shield = fixed("shield", &self.shield, ShipType::AMOUNT)?;
        new.recharge = fixed("recharge", &self.recharge, ShipType::AMOUNT)?;
        new.armour = fixed("armour", &self.armour, ShipType::AMOUNT)?;
        new.forcefield = fixed("forcefield", &self.forcefield, ShipType::DISTANCE)?;
        new.weapon = optional(&self.weapon, |weapon| weapon.load(source))?;
        new.tractor = optional(&self.tractor, |tractor| tractor.load(source))?;
        new.rating = optional(&self.rating, |it| source.whole("rating", it, ShipType::RATING))?;
        new.cost = amount("cost", &self.cost)?;
        new.energy = amount("energy", &self.energy)?;
        new.produces = optional(&self.produces, |it| it.load(source))?.unwrap_or_default();
        new.blueprint = optional(&self.blueprint, |blueprint| blueprint.load(source, scope))?;
        new.factory = amount("factory", &self.factory)?;
        new.repair = fixed("repair", &self.repair, ShipType::AMOUNT)?;
        (new.builder, new.station) = (self.builder, self.station);
        (new.vital, new.sensors) = (self.vital, self.sensors);
        new.unsteered = self.steered == Some(false);
        new.behaviour_specs = behaviours::load(source, &self.behaviours, scope.game)?;
        new.silhouette = optional(&self.silhouette, |it| it.load(source))?;
        Ok(new)
    }
}

impl Definition for ShipTypeTable {
    const WHAT: &'static str = "ship type";

    fn all(top: &TopTable) -> &[Self] {
        &top.ship_type
    }

    fn name(&self) -> &Spanned<String> {
        &self.name
    }
}
