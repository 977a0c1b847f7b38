//! Which ships a command is about.

use std::collections::BTreeMap;

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};

use crate::world::Group;
use crate::{FactionKey, FleetKey, PlanetKey, ShipSet, World};

/// Ships to act on.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// These ships at this planet. Any that have since died or left are skipped.
    Ships(PlanetKey, ShipSet),
    /// All of a fleet, wherever its ships are.
    Fleet(FleetKey),
    /// Like `Ships`, at several planets.
    Scattered(BTreeMap<PlanetKey, ShipSet>),
}

impl Selection {
    /// The selection's living ships, grouped by planet. Refuses if there are none, or if any does
    /// not belong to `faction`.
    pub(crate) fn groups(&self, world: &World, faction: FactionKey) -> Result<Vec<Group>, Refusal> {
        let slot = world.slot_of(faction)?;
        let group = |planet, set: &ShipSet| {
            world.planet_state(planet).map(|it| Group { planet, rows: it.ships.rows_of(set) })
        };
        let mut groups = match *self {
            Self::Ships(planet, ref set) => vec![group(planet, set)?],
            Self::Scattered(ref sets) => {
                sets.iter().map(|(planet, set)| group(*planet, set)).collect::<Result<_, _>>()?
            }
            Self::Fleet(key) => {
                world.own_fleet(faction, key)?;
                world.members_of(&[key])
            }
        };
        for Group { planet, rows } in &mut groups {
            let ships = &world.planets[*planet].ships;
            // A ship that a command or a death hook has destroyed stays in the table until the next
            // tick ends.
            rows.retain(|&row| ships.hull[row as usize] > Fx::ZERO);
            // If the faction has no ship at this planet, the refusal must not reveal which ships
            // are there.
            if !ships.faction.contains(&slot) {
                rows.clear();
            }
            if let Some(&row) = rows.iter().find(|&&row| ships.faction[row as usize] != slot) {
                return Err(Refusal::not_permitted(format!(
                    "{} is not yours",
                    ships.key[row as usize]
                )));
            }
        }
        groups.retain(|group| !group.rows.is_empty());
        match self {
            _ if !groups.is_empty() => Ok(groups),
            Self::Ships(planet, _) => {
                let name = &world.planets[*planet].name;
                Err(Refusal::not_found(format!("none of those ships is at {name}")))
            }
            Self::Scattered(_) => Err(Refusal::not_found("none of those ships is there")),
            Self::Fleet(_) => Err(Refusal::not_found("that fleet has no ships")),
        }
    }
}
