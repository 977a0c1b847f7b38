//! The synced state of the space war, and the read-only views of it.

mod corrupt;
mod faction;
pub(crate) mod keys;
mod planet;
mod routes;
mod ship;
mod validate;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use corrupt::CORRUPTIONS;
pub(crate) use faction::FactionState;
pub use faction::FactionView;
use keys::{FactionKey, PlanetKey, ShipKey, kinds};
use phalanx_engine::state::{Dynamic, Keyed};
use phalanx_engine::{Refusal, State};
pub use planet::{Gate, PlanetView, Strength};
pub(crate) use planet::{Planet, Tally};
pub use routes::Routes;
pub(crate) use ship::{Duty, Ship, ShipColumns, Shot, ShotColumns};
pub use ship::{ShipView, ShotView};

use crate::{Faction, PLAYER, Rules};

/// Everything in a match of the space war. From outside this crate it can only be read.
#[derive(State, Clone)]
pub struct World {
    pub(crate) name: String,
    pub(crate) rules: Arc<Rules>,
    /// Never removed, so a faction's position here, its slot, is as lasting as its key.
    pub(crate) factions: Keyed<kinds::Faction, FactionState>,
    pub(crate) planets: Keyed<kinds::Planet, Planet>,
    /// Each kind of faction's `Shared` data, by kind.
    pub(crate) shared: BTreeMap<String, Dynamic>,
    pub(crate) shots_fired: u64,
    pub(crate) ships_destroyed: u64,
}

impl World {
    pub(crate) fn empty(name: String, rules: Rules) -> Self {
        Self {
            name,
            rules: Arc::new(rules),
            factions: Keyed::default(),
            planets: Keyed::default(),
            shared: BTreeMap::new(),
            shots_fired: 0,
            ships_destroyed: 0,
        }
    }

    /// The title of the scenario.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The ship types.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Every planet, oldest first.
    pub fn planets(&self) -> impl ExactSizeIterator<Item = PlanetView<'_>> + Clone {
        self.planets.iter().map(|(key, planet)| PlanetView { world: self, key, planet })
    }

    /// The planet with this key.
    pub fn planet(&self, key: PlanetKey) -> Option<PlanetView<'_>> {
        self.planets.get(key).map(|planet| PlanetView { world: self, key, planet })
    }

    /// Every faction, oldest first.
    pub fn factions(&self) -> impl ExactSizeIterator<Item = FactionView<'_>> + Clone {
        self.factions.iter().map(|(key, state)| FactionView { key, state })
    }

    /// The faction with this key.
    pub fn faction(&self, key: FactionKey) -> Option<FactionView<'_>> {
        self.factions.get(key).map(|state| FactionView { key, state })
    }

    /// The factions that players can take, in seat order.
    pub fn seats(&self) -> impl Iterator<Item = FactionView<'_>> {
        self.factions().filter(|faction| faction.kind() == PLAYER)
    }

    /// Whether two factions' ships fire on each other.
    pub fn are_hostile(&self, a: FactionKey, b: FactionKey) -> bool {
        let alliance = |key| self.factions.get(key).map(|faction| faction.alliance);
        alliance(a).zip(alliance(b)).is_some_and(|(a, b)| a != b)
    }

    /// The ship with this key. It searches every planet: prefer [`PlanetView::ship`].
    pub fn ship(&self, key: ShipKey) -> Option<ShipView<'_>> {
        self.planets().find_map(|planet| planet.ship(key))
    }

    /// The shortest ways to `destination` from everywhere, worked out now.
    pub fn routes_to(&self, destination: PlanetKey) -> Routes {
        Routes::to(self, destination)
    }

    /// The data that all factions of kind `F` share.
    pub fn shared<F: Faction>(&self) -> F::Shared {
        self.shared.get(F::KIND).and_then(|data| data.get().ok()).unwrap_or_default()
    }

    /// How many ships there are.
    pub fn ship_count(&self) -> u64 {
        self.planets.iter().map(|(_, planet)| planet.ships.len() as u64).sum()
    }

    /// How many wormholes there are.
    pub fn wormhole_count(&self) -> u64 {
        self.planets.iter().map(|(_, planet)| planet.gates.len() as u64).sum::<u64>() / 2
    }

    /// How many shots have been fired in the match.
    pub fn shots_fired(&self) -> u64 {
        self.shots_fired
    }

    /// How many ships have been destroyed in the match.
    pub fn ships_destroyed(&self) -> u64 {
        self.ships_destroyed
    }

    pub(crate) fn slot_of(&self, faction: FactionKey) -> Result<u8, Refusal> {
        self.factions.position(faction).map(|slot| slot as u8).ok_or_else(|| missing(faction))
    }

    pub(crate) fn faction_in(&self, slot: u8) -> FactionView<'_> {
        let (key, state) = self.factions.at(slot.into()).expect("every slot in use has a faction");
        FactionView { key, state }
    }

    pub(crate) fn planet_state(&self, key: PlanetKey) -> Result<&Planet, Refusal> {
        self.planets.get(key).ok_or_else(|| missing(key))
    }

    pub(crate) fn planet_mut(&mut self, key: PlanetKey) -> Result<&mut Planet, Refusal> {
        self.planets.get_mut(key).ok_or_else(|| missing(key))
    }
}

pub(crate) fn missing(key: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("there is no {key}"))
}
