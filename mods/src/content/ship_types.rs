//! `[[ship_type]]`.

use phalanx_engine::math::Fx;
use phalanx_sim::{Economy, FireStance, MoveStance, Rules, ShipType};
use phalanx_text::Source;

use super::behaviours::{self};
use super::definitions::Defined;
use super::definitions::Scope;
use super::mod_rules::amounts;
use crate::LoadError;
use crate::file::optional;
use crate::names::ReadNames;
use crate::number::ReadNumbers;
use crate::tables::ShipTypeTable;

/// Adds every ship type to the rules, in the order in which `scope` lists them.
pub(super) fn add(scope: &Scope<'_>, rules: &mut Rules) -> Result<(), LoadError> {
    for Defined { table, source, .. } in scope.ships.list() {
        rules.ship_types.push(table.load(source, scope, rules)?);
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
    fn load(
        &self,
        source: &Source,
        scope: &Scope<'_>,
        rules: &Rules,
    ) -> Result<ShipType, LoadError> {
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
        new.tags = super::tags::load(source, self, new.speed)?;
        new.shield = fixed("shield", &self.shield, ShipType::AMOUNT)?;
        new.recharge = fixed("recharge", &self.recharge, ShipType::AMOUNT)?;
        new.armour = fixed("armour", &self.armour, ShipType::AMOUNT)?;
        new.forcefield = fixed("forcefield", &self.forcefield, ShipType::DISTANCE)?;
        new.weapon = optional(&self.weapon, |weapon| weapon.load(source))?;
        new.fire_stance = source.choice("fire stance", &self.fire_stance, &FireStance::NAMES)?;
        new.move_stance = source.choice("move stance", &self.move_stance, &MoveStance::NAMES)?;
        new.tractor = optional(&self.tractor, |tractor| tractor.load(source))?;
        new.cloak = optional(&self.cloak, |cloak| cloak.load(source))?;
        new.detector = fixed("detector", &self.detector, ShipType::DISTANCE)?;
        let resources = rules.resources.iter().map(|it| it.name.as_str());
        new.resource_cost = amounts(source, &self.resource_cost, resources.clone())?;
        new.resource_income = amounts(source, &self.resource_income, resources)?;
        new.rating = optional(&self.rating, |it| source.whole("rating", it, ShipType::RATING))?;
        new.cost = amount("cost", &self.cost)?;
        new.energy = amount("energy", &self.energy)?;
        new.produces = optional(&self.produces, |it| it.load(source))?.unwrap_or_default();
        new.blueprint = optional(&self.blueprint, |blueprint| blueprint.load(source, scope))?;
        new.factory = amount("factory", &self.factory)?;
        new.cargo = amount("cargo", &self.cargo)?;
        new.repair = fixed("repair", &self.repair, ShipType::AMOUNT)?;
        (new.builder, new.station) = (self.builder, self.station);
        (new.vital, new.sensors) = (self.vital, self.sensors);
        new.unsteered = self.steered == Some(false);
        new.behaviour_specs = behaviours::load(source, &self.behaviours, scope.game)?;
        new.silhouette = optional(&self.silhouette, |it| it.load(source))?;
        Ok(new)
    }
}
