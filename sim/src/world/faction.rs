//! A side in the war.

use phalanx_engine::State;
use phalanx_engine::state::Dynamic;

use crate::{Faction, FactionKey};

#[derive(State, Clone)]
pub(crate) struct FactionState {
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) team: Option<String>,
    /// The slot of the first faction of its team, or its own.
    pub(crate) alliance: u8,
    pub(crate) ships_lost: u64,
    /// Its kind's `Data`.
    pub(crate) data: Dynamic,
}

/// One faction of a [`World`](crate::World).
#[derive(Clone, Copy)]
pub struct FactionView<'a> {
    pub(super) key: FactionKey,
    pub(super) state: &'a FactionState,
}

impl<'a> FactionView<'a> {
    /// Its key.
    pub fn key(self) -> FactionKey {
        self.key
    }

    /// Its name, which no other faction has.
    pub fn name(self) -> &'a str {
        &self.state.name
    }

    /// [`PLAYER`](crate::PLAYER), or the [`KIND`](Faction::KIND) of the code that runs it.
    pub fn kind(self) -> &'a str {
        &self.state.kind
    }

    /// Its team. Factions are hostile unless they share one.
    pub fn team(self) -> Option<&'a str> {
        self.state.team.as_deref()
    }

    /// How many of its ships have been destroyed.
    pub fn ships_lost(self) -> u64 {
        self.state.ships_lost
    }

    /// Its synced data, if it is of kind `F`.
    pub fn data<F: Faction>(self) -> Option<F::Data> {
        (self.kind() == F::KIND).then(|| self.state.data.get().ok()).flatten()
    }
}
