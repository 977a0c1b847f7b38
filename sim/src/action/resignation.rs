//! Giving up a match.

use phalanx_engine::Refusal;

use crate::{FactionKey, Standing, World, accounting};

impl World {
    /// Returns the reason that `faction` cannot [resign](crate::Action::Resign) now, if any.
    pub fn check_resign(&self, faction: FactionKey) -> Result<(), Refusal> {
        let faction = self.faction_view(faction)?;
        if self.winner().is_some() {
            return Err(Refusal::unavailable("the match is already over"));
        }
        if faction.standing() == Standing::Defeated {
            return Err(Refusal::unavailable(format!("{} is already defeated", faction.name())));
        }
        Ok(())
    }
}

pub(super) fn resign(world: &mut World, tick: u64, faction: FactionKey) -> Result<(), Refusal> {
    world.check_resign(faction)?;
    world.faction_at(faction).resigned = true;
    // The next game-second never comes in a paused match, so victory is decided here.
    accounting::decide_victory(world, tick);
    Ok(())
}
