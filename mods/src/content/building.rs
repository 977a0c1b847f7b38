//! A ship type's part in the economy: its `produces`, `blueprint` and `flagship`.

use phalanx_engine::math::Fx;
use phalanx_sim::{Blueprint, Economy, Flagship, Quota, Rules, Yield};
use phalanx_text::Source;

use super::definitions::Scope;
use crate::LoadError;
use crate::file::optional;
use crate::number::ReadNumbers;
use crate::tables::{BlueprintTable, FlagshipTable, YieldTable};

impl YieldTable {
    pub(super) fn load(&self, source: &Source) -> Result<Yield, LoadError> {
        let mut produces = Yield::default();
        produces.metal = source.whole_or("metal", &self.metal, Economy::AMOUNT, 0)?;
        produces.energy = source.whole_or("energy", &self.energy, Economy::AMOUNT, 0)?;
        produces.science = source.whole_or("science", &self.science, Economy::AMOUNT, 0)?;
        Ok(produces)
    }
}

impl BlueprintTable {
    pub(super) fn load(&self, source: &Source, scope: &Scope<'_>) -> Result<Blueprint, LoadError> {
        let mut blueprint =
            Blueprint::new(source.whole("seconds", &self.seconds, Blueprint::SECONDS)?);
        blueprint.needs = optional(&self.needs, |name| scope.upgrades.refer(source, name))?;
        blueprint.per_planet =
            optional(&self.per_planet, |most| source.whole("per_planet", most, 1..=u16::MAX))?;
        Ok(blueprint)
    }
}

impl FlagshipTable {
    /// Loads a flagship's fleet. `file` is the index of the file that defines the flagship, and
    /// `rules` must already hold every ship type.
    pub(super) fn load(
        &self,
        source: &Source,
        file: usize,
        scope: &Scope<'_>,
        rules: &Rules,
    ) -> Result<Flagship, LoadError> {
        let berths = source.whole("berths", &self.berths, Economy::AMOUNT)?;
        let mut flagship = Flagship::new(berths, Vec::new());
        for (ship, count) in self.complement.iter() {
            let place = scope.ships.find(source, ship)?;
            let count = source.whole(ship.get_ref(), count, Economy::AMOUNT)?;
            // A file that replaces a ship type should not have to fix the flagships that earlier
            // files define, so a member that can no longer join a fleet is dropped.
            let (member, replaced) =
                (&rules.ship_types[place], scope.ships.list()[place].file > file);
            if replaced && (member.blueprint.is_none() || member.speed == Fx::ZERO) {
                continue;
            }
            flagship.complement.push(Quota::new(ship.get_ref(), count));
        }
        Ok(flagship)
    }

    /// Rejects a complement that exceeds the berths, or lists a type that factories cannot build.
    pub(super) fn check(
        &self,
        source: &Source,
        flagship: &Flagship,
        rules: &Rules,
    ) -> Result<(), LoadError> {
        flagship.check_complement(rules, &flagship.complement).map_err(|refusal| {
            let cause = format!("the complement cannot be filled: {refusal}");
            let advice = "List types that move, have a `blueprint` and lead no fleet, and no more \
                          than `berths` hold.";
            source.error(self.berths.span(), cause, advice)
        })
    }
}
