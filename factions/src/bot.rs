//! A player made of code.

use phalanx_engine::{Cadence, Memory, PlanCtx, Planner};
use phalanx_sim::{Command, FactionKey, Order, PlanetView, ShipSet, SpaceWar, World};

use crate::squad;

/// Plays one seat, through the same commands as a person.
///
/// Its ships fight whatever is at their planet. When a planet is clear they move on together to
/// the nearest one that they can take, or else go home.
#[derive(Clone, Copy, Debug)]
pub struct Bot {
    seat: u16,
}

impl Bot {
    /// The bot for this seat.
    pub fn new(seat: u16) -> Self {
        Self { seat }
    }
}

impl Planner<SpaceWar> for Bot {
    fn name(&self) -> String {
        format!("bot {}", self.seat)
    }

    fn cadence(&self) -> Cadence {
        Cadence::Intermittent
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, _: &mut Memory) {
        let snapshot = cx.snapshot();
        let world = snapshot.world();
        let Some(faction) = world.seats().nth(self.seat.into()).map(|seat| seat.key()) else {
            return;
        };
        for planet in world.planets() {
            if let Some((ships, order)) = decide(world, faction, planet)
                && !cx.issue(&Command::Order { faction, planet: planet.key(), ships, order })
            {
                return;
            }
        }
    }
}

fn decide(world: &World, faction: FactionKey, planet: PlanetView<'_>) -> Option<(ShipSet, Order)> {
    let mut ships = squad::mobile_ships(planet, faction);
    if planet.threat_to(faction) > 0 {
        return squad::engage(world, &ships);
    }
    ships.retain(|ship| !matches!(ship.order(), Some(Order::Travel(_))));
    if ships.is_empty() || planet.gates().is_empty() || is_awaiting_ships(world, faction, planet) {
        return None;
    }
    let strength = squad::strength(&ships);
    let prey = squad::prey(world, faction, planet.key());
    let beatable = prey.into_iter().find(|&(_, threat)| threat < strength - strength / 4);
    let home = || squad::refuge(world, faction, planet.key()).filter(|&home| home != planet.key());
    Some((squad::keys(&ships), Order::Travel(beatable.map(|prey| prey.0).or_else(home)?)))
}

/// A fleet that left before its tail had arrived would reach the next fight a ship at a time.
fn is_awaiting_ships(world: &World, faction: FactionKey, planet: PlanetView<'_>) -> bool {
    let neighbours = planet.gates().iter().filter_map(|gate| world.planet(gate.to));
    let mut ships = neighbours.flat_map(|neighbour| squad::mobile_ships(neighbour, faction));
    ships.any(|ship| ship.order() == Some(Order::Travel(planet.key())))
}
