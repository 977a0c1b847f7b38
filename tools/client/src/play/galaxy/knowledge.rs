//! What the viewer knows of each planet. Everything that is shown of a planet goes through here.

use phalanx_sim::{FactionKey, PlanetView};

use crate::play::Play;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::play) struct Knowledge {
    pub(in crate::play) sight: Sight,
    pub(in crate::play) owner: Option<FactionKey>,
    /// The strength of the viewer's side, and of its enemies.
    pub(in crate::play) friendly: u64,
    pub(in crate::play) hostile: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::play) enum Sight {
    Seen,
    /// The planet is out of sight, and is shown as it was on this tick.
    Remembered(u64),
    Unexplored,
}

impl Play {
    pub(in crate::play) fn knowledge(&self, planet: PlanetView<'_>) -> Knowledge {
        let world = planet.world();
        let side = crate::look::own_side(world, self.viewer);
        let (sight, owner, friendly, hostile) = match side.map(|side| (side, planet.intel(side))) {
            Some((side, _)) if self.sees(planet) => {
                (Sight::Seen, planet.owner(), planet.team_strength(side), planet.threat_to(side))
            }
            Some((_, Some(intel))) => {
                (Sight::Remembered(intel.stale_since.unwrap_or(0)), intel.owner, 0, intel.threat)
            }
            _ => (Sight::Unexplored, None, 0, 0),
        };
        Knowledge { sight, owner, friendly, hostile }
    }
}
