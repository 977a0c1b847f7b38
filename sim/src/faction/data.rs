//! Converting between a faction's own types and the encoded data that the world stores.

use phalanx_engine::state::Dynamic;

use crate::{Command, Faction, FactionKey, FactionView, World};

impl FactionView<'_> {
    /// Its settings, if it is of kind `F`.
    pub fn settings<F: Faction>(self) -> Option<F::Settings> {
        (self.kind() == F::KIND).then(|| self.state.settings.get().ok()).flatten()
    }

    /// Its synced data, if it is of kind `F`.
    pub fn data<F: Faction>(self) -> Option<F::Data> {
        (self.kind() == F::KIND).then(|| self.state.data.get().ok()).flatten()
    }
}

impl World {
    /// The data that all factions of kind `F` share.
    pub fn shared<F: Faction>(&self) -> F::Shared {
        self.shared_by(F::KIND).and_then(|data| data.get().ok()).unwrap_or_default()
    }
}

pub(super) fn data_of<F: Faction>(world: &World, faction: FactionKey) -> F::Data {
    world.factions[faction].data.get().expect("a faction's data is checked when it is loaded")
}

pub(super) fn settings_of<F: Faction>(world: &World, faction: FactionKey) -> F::Settings {
    world.factions[faction].settings.get().expect("settings are checked when they are loaded")
}

pub(super) fn own_command<F: Faction>(faction: FactionKey, command: &F::Command) -> Command {
    Command::Own { faction, payload: Dynamic::of(command) }
}
