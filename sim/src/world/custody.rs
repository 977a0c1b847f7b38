//! What follows when ships change hands or leave the match.

use std::collections::BTreeSet;

use super::{Duty, marks};
use crate::{Boost, FactionKey, PlanetKey, ShipKey, World};

impl World {
    /// What a faction's research adds to one type of ship.
    pub(crate) fn upgrades_of(&self, faction: FactionKey, ship_type: u16) -> Boost {
        let name = &self.rules.ship_types[usize::from(ship_type)].name;
        let known: &BTreeSet<String> = &self.factions[faction].upgrades;
        let upgrades = self.rules.upgrades.iter().filter(|it| known.contains(&it.name));
        upgrades.filter(|it| it.improves(name)).fold(Boost::default(), |sum, it| sum + it.boost)
    }

    /// Gives some ships the upgrades that `faction` has now.
    pub(crate) fn upgrade(&mut self, planet: PlanetKey, rows: &[u32], faction: FactionKey) {
        let types = 0..self.rules.ship_types.len() as u16;
        let boosts: Vec<Boost> = types.map(|place| self.upgrades_of(faction, place)).collect();
        self.refit(planet, rows, |it| it.upgrades = boosts[usize::from(it.ship_type)]);
    }

    /// Makes some ships `faction`'s. They leave their fleets, and drop their orders.
    pub(crate) fn hand_over(&mut self, planet: PlanetKey, rows: &[u32], faction: FactionKey) {
        let slot = self.slot_of(faction).expect("the caller has checked it");
        self.release(planet, rows);
        self.drop_plans(planet, rows);
        let ships = self.planet_at(planet).stirred();
        for &row in rows {
            ships.faction.edit()[row as usize] = slot;
            ships.duty.edit()[row as usize] = Duty::Idle;
            ships.set_extra(marks::FLEET, row as usize, 0);
        }
        self.upgrade(planet, rows, faction);
        self.take_up(planet, rows);
    }

    /// Counts some ships as their factions': their energy, and a finished station's planet.
    pub(crate) fn take_up(&mut self, planet: PlanetKey, rows: &[u32]) {
        for &row in rows {
            let ships = &self.planets[planet].ships;
            let energy = self.type_of(ships.kind[row as usize]).energy;
            let faction = self.faction_in(ships.faction[row as usize]).key();
            let used = &mut self.faction_at(faction).treasury.energy_used;
            *used = used.saturating_add(energy);
        }
        self.claim(planet, rows);
    }

    /// If a finished station is among some ships, gives the planet to its oldest station's faction.
    pub(crate) fn claim(&mut self, planet: PlanetKey, rows: &[u32]) {
        let kinds = &self.planets[planet].ships.kind;
        let mut kinds = rows.iter().map(|&row| kinds[row as usize]);
        if kinds.any(|kind| self.type_of(kind).station && !self.variant(kind).unfinished) {
            self.planet_at(planet).owner = self.other_station(planet, &[]);
        }
    }

    /// Undoes [`take_up`](Self::take_up), and leaves any flagship's fleet without it.
    pub(crate) fn release(&mut self, planet: PlanetKey, rows: &[u32]) {
        for &row in rows {
            let ship = self.planets[planet].ships.row(row as usize);
            let (ship_type, faction) =
                (self.type_of(ship.kind), self.faction_in(ship.faction).key());
            let (energy, station) = (ship_type.energy, ship_type.station);
            if ship_type.flagship.is_some() {
                let led = self.fleets.iter_mut().filter(|(_, fleet)| fleet.flagship == ship.key);
                led.for_each(|(_, fleet)| fleet.flagship = ShipKey::NONE);
            }
            let held = station && !self.variant(ship.kind).unfinished;
            if held && self.planets[planet].owner == Some(faction) {
                self.planet_at(planet).owner = self.other_station(planet, rows);
            }
            let used = &mut self.faction_at(faction).treasury.energy_used;
            *used = used.saturating_sub(energy);
        }
    }

    /// The faction of the oldest finished station that is not among `rows`.
    fn other_station(&self, planet: PlanetKey, rows: &[u32]) -> Option<FactionKey> {
        let ships = self.planet(planet)?.ships();
        let mut stations = ships.filter(|it| it.ship_type().station && it.is_finished());
        stations.find(|it| !rows.contains(&(it.row as u32))).map(|station| station.faction())
    }
}
