//! One fireteam.

use phalanx_sim::{Faction, PlanetKey, Planning, ShipKey, ShipView};
use serde::{Deserialize, Serialize};

use super::CycleInput;
use crate::roster::percent_of;
use crate::squad::{self, Destination};

/// A team has staged once this percentage of its strength is at the wormhole.
const STAGED_PERCENT: u32 = 90;

/// A group of ships with a common objective.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fireteam {
    pub(super) ships: Vec<ShipKey>,
    pub(super) planet: PlanetKey,
    pub(super) phase: Phase,
}

/// What a fireteam is doing at its planet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Phase {
    /// The team is waiting for more ships.
    Gathering,
    /// The team is forming up at the wormhole that leads to this objective.
    Staging(PlanetKey),
    /// The team is attacking the planet.
    Striking,
    /// The team is retreating to the planet, without stopping on the way.
    Retreating,
}

impl Fireteam {
    /// Its ships, as of the last cycle.
    pub fn ships(&self) -> &[ShipKey] {
        &self.ships
    }

    /// The planet that the team is at or is travelling to.
    pub fn planet(&self) -> PlanetKey {
        self.planet
    }

    /// What it is doing.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub(super) fn objective(&self) -> Option<PlanetKey> {
        match self.phase {
            Phase::Staging(objective) => Some(objective),
            Phase::Striking => Some(self.planet),
            Phase::Gathering | Phase::Retreating => None,
        }
    }

    /// The team's ships, sorted by planet.
    pub(super) fn views<'a>(&self, input: &CycleInput<'a>) -> Vec<ShipView<'a>> {
        let mut ships: Vec<_> = self.ships.iter().map(|ship| input.ships_by_key[ship]).collect();
        ships.sort_by_key(|ship| (ship.planet().key(), ship.key()));
        ships
    }

    /// Removes destroyed ships, and advances to the next phase if its conditions are met.
    pub(super) fn review(&mut self, input: &CycleInput<'_>, post: Option<PlanetKey>) {
        self.ships.retain(|ship| input.ships_by_key.contains_key(ship));
        let (ships, doctrine) = (self.views(input), input.doctrine);
        let strength = squad::strength(&ships);
        let present = || ships.iter().filter(|ship| ship.planet().key() == self.planet);
        let is_cut_off = || {
            let start = ships.first().map(|ship| ship.planet().key());
            start.is_some_and(|it| input.world.routes_between([it], self.planet).hops(it).is_none())
        };
        let fall_back = post.map(|post| (Phase::Retreating, post));
        let next = match self.phase {
            Phase::Gathering => None,
            _ if is_cut_off() || self.objective().is_some_and(|it| input.threat_at(it) == 0) => {
                Some((Phase::Gathering, self.planet))
            }
            Phase::Staging(objective) if !input.has_odds(strength, objective, doctrine.odds) => {
                fall_back
            }
            Phase::Staging(objective) => {
                let staged = self.destination(input).strength_there(&ships);
                (staged >= percent_of(strength, STAGED_PERCENT))
                    .then_some((Phase::Striking, objective))
            }
            Phase::Striking if !input.has_odds(strength, self.planet, doctrine.retreat) => {
                fall_back
            }
            Phase::Striking => None,
            Phase::Retreating => {
                (present().count() == ships.len()).then_some((Phase::Gathering, self.planet))
            }
        };
        (self.phase, self.planet) = next.unwrap_or((self.phase, self.planet));
    }

    pub(super) fn give_orders<F: Faction>(&self, cx: &mut Planning<'_, F>, input: &CycleInput<'_>) {
        for (ships, orders) in self.destination(input).orders(input.world, &self.views(input)) {
            cx.order(ships, orders);
        }
    }

    fn destination(&self, input: &CycleInput<'_>) -> Destination {
        let destination = Destination::at(self.planet, input.threat_at(self.planet) > 0);
        match self.phase {
            Phase::Staging(objective) => destination.facing(input.world, objective),
            _ => destination,
        }
    }
}
