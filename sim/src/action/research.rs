//! Spending science.

use phalanx_engine::Refusal;

use crate::{FactionKey, GameEvent, World};

impl World {
    /// Returns the reason that `faction` cannot [research](crate::Action::Research) this upgrade
    /// now, if any.
    pub fn check_research(&self, faction: FactionKey, name: &str) -> Result<(), Refusal> {
        let (buyer, upgrade) = (self.faction_view(faction)?, self.rules.upgrade(name)?);
        if buyer.has_upgrade(name) {
            return Err(Refusal::unavailable(format!("you already have {name:?}")));
        }
        if upgrade.is_prize {
            return Err(Refusal::unavailable(format!("{name:?} is won, and not researched")));
        }
        if let Some(needs) = upgrade.needs.as_ref().filter(|needs| !buyer.has_upgrade(needs)) {
            return Err(Refusal::unavailable(format!("{name:?} needs {needs:?} first")));
        }
        buyer.treasury().require_science(upgrade.science)
    }

    pub(crate) fn grant_upgrade(&mut self, faction: FactionKey, name: &str) -> Result<(), Refusal> {
        self.rules.upgrade(name).and(self.slot_of(faction))?;
        if self.faction_at(faction).upgrades.insert(name.to_owned()) {
            self.raise(GameEvent::Researched { faction, upgrade: name.to_owned() });
            self.upgrade_all(faction);
        }
        Ok(())
    }
}

pub(super) fn research(world: &mut World, faction: FactionKey, name: &str) -> Result<(), Refusal> {
    world.check_research(faction, name)?;
    world.faction_at(faction).treasury.science -= world.rules.upgrade(name)?.science;
    world.grant_upgrade(faction, name)
}
