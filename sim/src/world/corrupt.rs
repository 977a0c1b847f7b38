//! Fault injection for one peer's world. Each fault leaves a world that is valid, but differs from
//! the other peers'.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::state::Decoded;
use phalanx_engine::{Key, Refusal, State};

use super::{OrderKind, Planet, Ship};
use crate::limits::clamp_point;
use crate::{PlanetKey, ShipKey, ShipType, World};

/// The kinds of fault that the space war can inject, besides the engine's `key-counter`.
pub const CORRUPTIONS: &[&str] = &[
    "ship",
    "missing-ship",
    "extra-ship",
    "shot",
    "planet-owner",
    "wormhole",
    "planet-keys",
    "faction-data",
];

impl World {
    pub(crate) fn corrupt(&mut self, what: &str) -> Result<(), Refusal> {
        let (done, needs) = match what {
            "ship" => (self.toughen_a_ship(), "a ship"),
            "missing-ship" => (self.lose_a_ship(), "a ship"),
            "extra-ship" => (self.invent_a_ship(), "a ship"),
            "shot" => (self.unfire_a_shot(), "a shot in flight"),
            "planet-owner" => (self.change_an_owner(), "a planet and a faction"),
            "wormhole" => (self.move_a_gate(), "a wormhole"),
            "planet-keys" => (self.swap_two_planets(), "two planets"),
            "faction-data" => (self.alter_faction_data(), "a faction with data"),
            _ => {
                return Err(Refusal::not_found(format!(
                    "that is not a kind of corruption; the kinds are {}",
                    CORRUPTIONS.join(", ")
                )));
            }
        };
        done.ok_or_else(|| {
            Refusal::unavailable(format!("it needs {needs}, and this step has none"))
        })
    }

    fn planet_with(&mut self, has: impl Fn(&Planet) -> bool) -> Option<&mut Planet> {
        self.planets.iter_mut().map(|(_, planet)| planet).find(|planet| has(planet))
    }

    /// Picks the ship to corrupt. It prefers an idle ship, because nothing else would reveal a
    /// fault in one.
    fn victim(&mut self) -> Option<(&mut Planet, usize)> {
        let planet = self.planet_with(|planet| !planet.ships.is_empty())?;
        let row = planet
            .ships
            .order_kind
            .iter()
            .position(|&order_kind| order_kind == OrderKind::Idle)
            .unwrap_or(0);
        Some((planet, row))
    }

    fn toughen_a_ship(&mut self) -> Option<()> {
        let (planet, row) = self.victim()?;
        let hull = &mut planet.ships.hull.edit()[row];
        // A ship that is only slightly changed, or weaker, dies to the same volley, and the fault
        // disappears with it. A ship that survives that volley changes the rest of the fight.
        let room = *ShipType::HULL.end() - *hull;
        *hull += if room > Fx::ZERO { room.min(*hull).max(Fx::ratio(1, 4)) } else { -Fx::ONE };
        Some(())
    }

    fn lose_a_ship(&mut self) -> Option<()> {
        self.victim().map(|(planet, row)| planet.ships.remove(&[row as u32]))
    }

    fn invent_a_ship(&mut self) -> Option<()> {
        // No API makes a key without a grant, so this one is decoded from made-up bytes.
        let forge = |number: u32| -> Decoded<ShipKey> { Key::from_bytes(&number.to_bytes()) };
        let mut forged = (0..u32::MAX).rev().filter_map(|number| forge(number).ok());
        let key = forged.find(|&key| self.ship(key).is_none())?;
        let (planet, row) = self.victim()?;
        planet.ships.insert(vec![Ship { key, ..planet.ships.row(row) }]);
        Some(())
    }

    fn unfire_a_shot(&mut self) -> Option<()> {
        let shots = &mut self.planet_with(|planet| !planet.shots.is_empty())?.shots;
        let newest = shots.len() - 1;
        shots.target.edit()[newest] = ShipKey::NONE;
        // A miss leaves no trace once its target has recharged or died, so the shot is also taken
        // off the total, as if it had never been fired.
        self.shots_fired = self.shots_fired.saturating_sub(1);
        Some(())
    }

    fn change_an_owner(&mut self) -> Option<()> {
        let faction = self.factions.at(0)?.0;
        let planet = self.planet_with(|_| true)?;
        planet.owner = planet.owner.xor(Some(faction));
        Some(())
    }

    fn move_a_gate(&mut self) -> Option<()> {
        let gate = &mut self.planet_with(|planet| !planet.gates.is_empty())?.gates[0];
        gate.at = clamp_point(gate.at.perpendicular() + Vec2::int(1, 0));
        Some(())
    }

    fn swap_two_planets(&mut self) -> Option<()> {
        let mut planets = self.planets.iter_mut();
        let ((a, first), (b, second)) = planets.next().zip(planets.next())?;
        std::mem::swap(first, second);
        drop(planets);
        let renamed = |key: PlanetKey| [b, a].into_iter().zip([a, b]).find(|pair| pair.0 == key);
        for gate in self.planets.iter_mut().flat_map(|(_, planet)| &mut planet.gates) {
            gate.to = renamed(gate.to).map_or(gate.to, |pair| pair.1);
        }
        Some(())
    }

    fn alter_faction_data(&mut self) -> Option<()> {
        self.factions.iter_mut().find_map(|(_, faction)| {
            faction.data = faction.data.corrupted()?;
            Some(())
        })
    }
}
