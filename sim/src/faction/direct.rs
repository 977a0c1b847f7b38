//! Acting for a faction without a command of its own, as a mod's tests do.

use phalanx_engine::CommandCtx;
use phalanx_engine::state::Dynamic;

use super::edit;
use crate::{Execution, Faction, FactionKey, FactionView, SpaceWar, World};

impl SpaceWar {
    /// Calls `work` with the context that a command of `faction` has, and with the faction's
    /// encoded data. The faction can be of any kind, so `work` must not use the context's settings
    /// or shared data. Nothing is undone if `work` fails.
    ///
    /// # Panics
    /// If the world has no such faction.
    pub fn execute_as<F: Faction, R>(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        faction: FactionKey,
        work: impl FnOnce(&mut Execution<'_, F>, &mut Dynamic) -> R,
    ) -> R {
        let (game, old) = (self.running(world), world.factions[faction].data.clone());
        let mut data = old.clone();
        let result = work(&mut Execution::new(&game, cx, world, faction), &mut data);
        if data != old {
            edit::store_data(world, faction, data);
        }
        result
    }
}

impl<'a> FactionView<'a> {
    /// Its synced data, encoded, whatever its kind.
    pub fn encoded_data(self) -> &'a Dynamic {
        &self.state.data
    }
}
