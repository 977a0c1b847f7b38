//! What each team knows of each planet.

use phalanx_engine::State;

use crate::{FactionKey, PlanetView};

/// What one alliance last saw of a planet.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sighting {
    pub(crate) alliance: u8,
    pub(crate) intel: Intel,
}

/// What a team knows of a planet that it has seen. The map itself is known to all.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Intel {
    /// The tick on which it lost sight of the planet. `None` while it sees it.
    pub stale_since: Option<u64>,
    /// The planet's owner.
    pub owner: Option<FactionKey>,
    /// The strength there that is hostile to the team.
    pub threat: u64,
}

impl PlanetView<'_> {
    /// What `faction`'s team knows of it, as of the last game-second. `None` if it is unexplored.
    pub fn intel(self, faction: FactionKey) -> Option<Intel> {
        let alliance = self.world.factions.get(faction)?.alliance;
        let sighting = self.planet.sightings.iter().find(|it| it.alliance == alliance);
        sighting.map(|sighting| sighting.intel)
    }

    /// Whether `faction`'s team sees it: the team owns it, has ships at it, or has sensors one
    /// wormhole away. Whatever shows a player the world must hide the ships at any other planet.
    pub fn is_visible_to(self, faction: FactionKey) -> bool {
        self.intel(faction).is_some_and(|intel| intel.stale_since.is_none())
    }
}
