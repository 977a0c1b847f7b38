//! A ship type's `behaviours`.

use phalanx_sim::limits::MAX_BEHAVIOUR_SPECS;
use phalanx_sim::{Ability, BehaviourSpec, Economy, Rules, SpaceWar, Weapon};
use phalanx_text::Source;

use crate::LoadError;
use crate::file::optional;
use crate::names::{Names, ReadNames};
use crate::number::ReadNumbers;
use crate::settings::Layer;
use crate::tables::{AbilityTable, BehaviourTable};

/// Loads the behaviour specs of one ship type.
pub(super) fn load(
    source: &Source,
    tables: &[BehaviourTable],
    game: &SpaceWar,
) -> Result<Vec<BehaviourSpec>, LoadError> {
    let (mut behaviour_specs, mut abilities) = (Vec::new(), Names::new("ability"));
    for (table, count) in tables.iter().zip(1..) {
        source.check_total(table.name.span(), "behaviours", count, MAX_BEHAVIOUR_SPECS)?;
        table.ability.iter().try_for_each(|it| abilities.define(source, &it.name, ()))?;
        behaviour_specs.push(table.load(source, game)?);
    }
    Ok(behaviour_specs)
}

impl BehaviourTable {
    fn load(&self, source: &Source, game: &SpaceWar) -> Result<BehaviourSpec, LoadError> {
        let defaults = game.behaviour_settings(self.name.get_ref());
        let defaults =
            defaults.ok_or_else(|| source.unknown("behaviour", &self.name, game.behaviours()))?;
        let mut behaviour_spec =
            BehaviourSpec::new(self.name.get_ref(), self.layer(source).over(&defaults)?);
        behaviour_spec.period_ticks = optional(&self.every, |every| source.ticks("every", every))?;
        behaviour_spec.ability = optional(&self.ability, |ability| ability.load(source))?;
        Ok(behaviour_spec)
    }

    /// Asks the behaviour to validate its settings, which can refer to anything in `rules`.
    pub(super) fn check(
        &self,
        source: &Source,
        behaviour_spec: &BehaviourSpec,
        game: &SpaceWar,
        rules: &Rules,
    ) -> Result<(), LoadError> {
        game.check_behaviour_spec(rules, behaviour_spec)
            .map_err(|it| self.layer(source).blame(&it, rules))
    }

    fn layer<'a>(&'a self, source: &'a Source) -> Layer<'a> {
        Layer::new(source, self.name.span(), self.settings.iter())
    }
}

impl AbilityTable {
    fn load(&self, source: &Source) -> Result<Ability, LoadError> {
        let mut ability =
            Ability::new(self.name.get_ref(), source.ticks("cooldown", &self.cooldown)?);
        ability.description = source.description(&self.description)?;
        ability.range = optional(&self.range, |it| source.fixed("range", it, Weapon::REACH))?;
        ability.lock = optional(&self.lock, |it| source.fixed("lock", it, Weapon::REACH))?;
        ability.metal = source.whole_or("metal", &self.metal, Economy::AMOUNT, 0)?;
        Ok(ability)
    }
}
