//! `[economy]` and `[combat]`. Each key that a file leaves out keeps its earlier value.

use phalanx_sim::{Economy, Rules};
use phalanx_text::Source;

use crate::LoadError;
use crate::number::ReadNumbers;
use crate::tables::{CombatTable, EconomyTable};

impl EconomyTable {
    pub(super) fn overlay(&self, source: &Source, economy: &mut Economy) -> Result<(), LoadError> {
        let amount = |key, number, old| source.whole_or(key, number, Economy::AMOUNT, old);
        let percent = |key, number, old| source.whole_or(key, number, 0..=100, old);
        economy.start_metal = amount("start_metal", &self.start_metal, economy.start_metal)?;
        economy.start_science =
            amount("start_science", &self.start_science, economy.start_science)?;
        economy.max_metal = amount("max_metal", &self.max_metal, economy.max_metal)?;
        economy.scrap_refund = percent("scrap_refund", &self.scrap_refund, economy.scrap_refund)?;
        economy.repair_cost = percent("repair_cost", &self.repair_cost, economy.repair_cost)?;

        let (start, most) = (economy.start_metal, economy.max_metal);
        match self.start_metal.as_ref().or(self.max_metal.as_ref()) {
            Some(changed) if start > most => {
                let cause = format!("`start_metal` is {start}, and `max_metal` only {most}");
                Err(source.error(changed.span(), cause, "Lower the one, or raise the other."))
            }
            _ => Ok(()),
        }
    }
}

impl CombatTable {
    pub(super) fn overlay(&self, source: &Source, rules: &mut Rules) -> Result<(), LoadError> {
        rules.least_damage =
            source.whole_or("least_damage", &self.least_damage, 0..=100, rules.least_damage)?;
        Ok(())
    }
}
