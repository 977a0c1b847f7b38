//! Round-robin scheduling of planets for the continuous planners.

use phalanx_sim::{FactionKey, PlanetKey, PlanetView, World};
use serde::{Deserialize, Serialize};

/// A cycle takes on no further planet once it has this many ships to look at.
const SHIPS_PER_CYCLE: usize = 30_000;
/// The most planets in a cycle, so that each gets a useful share of the byte budget.
const PLANETS_PER_CYCLE: usize = 8;

/// A planner's position in its round-robin pass over the planets. Visiting only a few planets per
/// cycle keeps a cycle's work and traffic constant as the ship count grows.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct RoundRobin {
    last_step: u64,
    last_planet: PlanetKey,
}

impl RoundRobin {
    /// The next few planets that are `wanted`, or none if the previous batch was less than `pause`
    /// steps ago.
    pub(crate) fn next<'a>(
        &mut self,
        world: &'a World,
        step: u64,
        pause: u64,
        wanted: impl Fn(PlanetView<'_>) -> bool,
    ) -> Vec<PlanetView<'a>> {
        if step.abs_diff(self.last_step) < pause {
            return Vec::new();
        }
        let last = self.last_planet;
        let later = world.planets().skip_while(|planet| planet.key() <= last);
        let earlier = world.planets().take_while(|planet| planet.key() <= last);
        let (mut planets, mut ships) = (Vec::new(), 0);
        for planet in later.chain(earlier).filter(|&planet| wanted(planet)) {
            planets.push(planet);
            ships += planet.ships().len();
            self.last_planet = planet.key();
            if ships >= SHIPS_PER_CYCLE || planets.len() == PLANETS_PER_CYCLE {
                break;
            }
        }
        self.last_step = step;
        planets
    }
}

/// Whether the targeting and decollision planners may give orders to this faction's ships.
pub(crate) fn is_steered(world: &World, faction: FactionKey) -> bool {
    world.faction(faction).is_some_and(|faction| faction.is_steered())
}
