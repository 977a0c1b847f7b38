//! What each team knows of each planet.

use phalanx_engine::State;

use crate::FactionKey;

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
