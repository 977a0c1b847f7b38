//! Reading, earning and spending any resource by its name.

use std::collections::BTreeMap;

use phalanx_engine::Refusal;

use super::faction::require;
use crate::{FactionKey, Resource, World};

impl World {
    /// How much a faction has of metal, of science, or of one of the rules'
    /// [resources](crate::Rules::resources).
    pub fn resource(&self, faction: FactionKey, name: &str) -> Result<u32, Refusal> {
        let state = self.faction_view(faction)?.state;
        Ok(match name {
            Resource::METAL => state.treasury.metal,
            Resource::SCIENCE => state.treasury.science,
            _ => {
                let Resource { start, max, .. } = self.rules.resource(name)?;
                *state.resources.get(name).unwrap_or(start).min(max)
            }
        })
    }

    /// The rules' resources that the player of `faction` is to be shown.
    pub fn resources_of(&self, faction: FactionKey) -> impl Iterator<Item = &Resource> {
        let held = self.factions.get(faction).map(|state| &state.resources);
        self.rules.resources.iter().filter(move |resource| {
            !resource.is_hidden_until_earned
                || held.is_some_and(|held| held.contains_key(&resource.name))
        })
    }

    /// Refuses unless a faction can pay `count` times this cost.
    pub fn require_resources(
        &self,
        faction: FactionKey,
        cost: &BTreeMap<String, u32>,
        count: u32,
    ) -> Result<(), Refusal> {
        cost.iter().try_for_each(|(name, &each)| {
            require(name, u64::from(each) * u64::from(count), self.resource(faction, name)?)
        })
    }

    /// Takes a cost that has passed [`require_resources`](Self::require_resources).
    pub(crate) fn pay(&mut self, faction: FactionKey, cost: &BTreeMap<String, u32>, count: u32) {
        for (name, &each) in cost {
            let paid = self.add_resource(faction, name, -i64::from(each) * i64::from(count));
            paid.expect("the cost has been checked");
        }
    }

    /// Adds an amount, which may be negative. The result stays between zero and the storage limit.
    pub(crate) fn add_resource(
        &mut self,
        faction: FactionKey,
        name: &str,
        amount: i64,
    ) -> Result<(), Refusal> {
        let sum = i64::from(self.resource(faction, name)?).saturating_add(amount);
        let up_to = |most: u32| sum.clamp(0, most.into()) as u32;
        let rules = self.rules.clone();
        let state = self.faction_at(faction);
        match name {
            Resource::METAL => state.treasury.metal = up_to(rules.economy.max_metal),
            Resource::SCIENCE => state.treasury.science = up_to(u32::MAX),
            _ => {
                let resource = rules.resource(name)?;
                let held = up_to(resource.max);
                // An entry is what shows a hidden resource, so a change of nothing makes none.
                let stays_hidden = resource.is_hidden_until_earned
                    && amount <= 0
                    && held == resource.start
                    && !state.resources.contains_key(name);
                if !stays_hidden {
                    state.resources.insert(name.into(), held);
                }
            }
        }
        Ok(())
    }
}
