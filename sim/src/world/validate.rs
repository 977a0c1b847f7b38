//! The invariants that the systems rely on, checked of a world that came from outside.

use phalanx_engine::Refusal;
use phalanx_engine::math::{Fx, Vec2};

use super::Planet;
use crate::limits::{
    MAX_FACTIONS, MAX_PLANETS, MAX_SHIPS, MAX_WORMHOLES, check_count, check_name, check_point,
};
use crate::{PlanetKey, ShipKey, SpaceWar, World};

/// Far more than a match can count, and far from overflow.
const MAX_COUNTER: u64 = 1 << 60;

impl World {
    pub(crate) fn validate(&self, game: &SpaceWar) -> Result<(), Refusal> {
        self.rules.check()?;
        check_count("factions", self.factions.len() as u64, MAX_FACTIONS)?;
        check_count("planets", self.planets.len() as u64, MAX_PLANETS)?;
        check_count("wormholes", self.wormhole_count(), MAX_WORMHOLES)?;
        check_count("ships", self.ship_count(), MAX_SHIPS)?;
        ensure(self.shots_fired.max(self.ships_destroyed) < MAX_COUNTER, "a total is impossible")?;
        for (key, faction) in self.factions.iter() {
            let check = || {
                check_name(&faction.name)?;
                ensure(faction.ships_lost < MAX_COUNTER, "its losses are impossible")?;
                game.kind(&faction.kind)?.map_or(Ok(()), |kind| kind.check(self, &faction.data))
            };
            check().map_err(|cause| Refusal::new(format!("{key}: {cause}")))?;
        }
        for (key, planet) in self.planets.iter() {
            self.validate_planet(key, planet)
                .map_err(|cause| Refusal::new(format!("{key}: {cause}")))?;
        }
        self.validate_ship_keys()
    }

    /// Two ships with one key would break a table's order on the day that they met.
    fn validate_ship_keys(&self) -> Result<(), Refusal> {
        let tables = self.planets.iter().map(|(_, planet)| &*planet.ships.key);
        let mut keys: Vec<ShipKey> = tables.flatten().copied().collect();
        keys.sort();
        ensure(keys.first() != Some(&ShipKey::NONE), "a ship has no key")?;
        ensure(keys.is_sorted_by(|a, b| a < b), "two ships have one key")
    }

    fn validate_planet(&self, key: PlanetKey, planet: &Planet) -> Result<(), Refusal> {
        let Planet { name, owner, gates, ships, shots, at_rest: _, strength } = planet;
        check_name(name)?;
        owner.map(|owner| self.slot_of(owner)).transpose()?;
        ensure(gates.is_sorted_by(|a, b| a.wormhole < b.wormhole), "its gates are out of order")?;
        for gate in gates {
            let other = self.planet_state(gate.to)?.gate(gate.wormhole);
            ensure(other.is_some_and(|other| other.to == key), "a wormhole has only one end")?;
            check_point(gate.at)?;
        }
        ensure(ships.is_in_key_order(), "its ships are out of order")?;
        let mut kinds = ships.kind.iter().chain(&*shots.kind);
        let types = self.rules.ship_types.len();
        ensure(kinds.all(|&kind| usize::from(kind) < types), "a ship type does not exist")?;
        let tallied = strength.iter().map(|tally| &tally.faction);
        let mut slots = ships.faction.iter().chain(&*shots.faction).chain(tallied);
        ensure(
            slots.all(|&slot| usize::from(slot) < self.factions.len()),
            "a faction does not exist",
        )?;
        let mut amounts = ships.hull.iter().chain(&*ships.shield);
        ensure(amounts.all(|&amount| amount >= Fx::ZERO), "a hull or a shield is negative")?;
        for (x, y) in [(&ships.x, &ships.y), (&ships.goal_x, &ships.goal_y), (&shots.x, &shots.y)] {
            x.iter().zip(&**y).try_for_each(|(&x, &y)| check_point(Vec2::new(x, y)))?;
        }
        Ok(())
    }
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::new(otherwise)) }
}
