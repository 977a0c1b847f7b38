//! Checks the invariants that the systems rely on, for a world that was loaded or received.

use phalanx_engine::Refusal;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::Table;

use super::{Event, Planet, Ship, Variant};
use crate::limits::{
    MAX_FACTIONS, MAX_FLEETS, MAX_PLANETS, MAX_SCRIPTED_FACTIONS, MAX_SHIP_TYPES, MAX_SHIPS,
    MAX_VARIANTS, MAX_WORMHOLES, PLANET_RADIUS, check_count, check_name, check_point,
};
use crate::{FactionKey, PlanetKey, ShipKey, World, WormholeKey};

/// Far more than a match can count, and far from overflow.
const MAX_COUNTER: u64 = 1 << 60;

impl World {
    /// The checks that need no faction or behaviour code. The rules must already be valid.
    pub(crate) fn validate_data(&self) -> Result<(), Refusal> {
        check_count("factions", self.factions.len() as u64, MAX_FACTIONS)?;
        check_count("scripted factions", self.scripted_factions() as u64, MAX_SCRIPTED_FACTIONS)?;
        check_count("planets", self.planets.len() as u64, MAX_PLANETS)?;
        check_count("wormholes", self.wormhole_count(), MAX_WORMHOLES)?;
        check_count("ships", self.ship_count(), MAX_SHIPS)?;
        ensure(
            self.shots_fired.max(self.ships_destroyed) < MAX_COUNTER,
            "a match total is too large",
        )?;
        // With a key that cannot be granted, a new faction would sort before this one and change
        // its slot.
        let is_granted = self.factions.iter().all(|(key, _)| key.grantable().is_some());
        ensure(is_granted, "a faction's key is one that is never granted")?;
        self.validate_variants()?;
        self.validate_fleets()?;
        self.plans.validate()?;
        self.validate_widgets()?;
        self.validate_events()?;
        self.history.faction.iter().try_for_each(|&faction| self.slot_of(faction).map(drop))?;
        for (key, faction) in self.factions.iter() {
            let check = || {
                check_name(&faction.name)?;
                faction.team.as_deref().map(check_name).transpose()?;
                ensure(faction.ships_lost < MAX_COUNTER, "its count of lost ships is too large")?;
                self.check_reserve(key)
            };
            check().map_err(|cause| cause.context(key))?;
        }
        for (key, planet) in self.planets.iter() {
            self.validate_planet(key, planet)
                .and_then(|()| self.validate_references(planet))
                .map_err(|cause| cause.context(key))?;
        }
        self.cargo.values().try_for_each(|cargo| self.validate_ships(cargo))?;
        self.validate_wormhole_keys()?;
        self.validate_ship_keys()
    }

    /// Refuses starting ships that have nowhere to go, or that could not be created.
    pub(crate) fn check_reserve(&self, faction: FactionKey) -> Result<(), Refusal> {
        let state = &self.factions[faction];
        state.home.map(|home| self.planet_state(home)).transpose()?;
        if state.home.is_none() && !state.reserve.is_empty() {
            return Err(Refusal::invalid("the faction has no home planet for its starting ships"));
        }
        state.reserve.iter().try_for_each(|block| block.check(self.rules.require(&block.ship)?))
    }

    pub(crate) fn last_key(&self) -> u32 {
        let planets = self.planets.iter().flat_map(|(key, planet)| {
            let wormholes = planet.gates.iter().map(|gate| gate.wormhole.grantable());
            wormholes.chain([key.grantable()])
        });
        let factions = self.factions.iter().map(|(key, _)| key.grantable());
        let fleets = self.fleets.iter().map(|(key, _)| key.grantable());
        let ships = self.ship_tables().flat_map(|it| it.key.iter().map(|ship| ship.grantable()));
        planets.chain(ships).chain(factions).chain(fleets).flatten().max().unwrap_or(0)
    }

    fn validate_variants(&self) -> Result<(), Refusal> {
        check_count("variants", self.variants.len() as u64, MAX_VARIANTS + MAX_SHIP_TYPES)?;
        let is_sound = |variant: &Variant| {
            usize::from(variant.ship_type) < self.rules.ship_types.len()
                && variant
                    .modifiers
                    .iter()
                    .all(|it| usize::from(it.modifier) < self.rules.modifiers.len())
                && variant.pace.is_none_or(|pace| pace >= Fx::ZERO)
        };
        ensure(
            self.variants.iter().all(is_sound),
            "a variant has an unknown ship type or modifier, or a negative speed",
        )
    }

    /// Checks the waiting events, and the wrecks that they and the waiting hooks read.
    fn validate_events(&self) -> Result<(), Refusal> {
        let inboxes = self.factions.iter().flat_map(|(_, faction)| &faction.inbox);
        inboxes.chain(&self.events).try_for_each(|event| event.check(self))?;
        self.killing_blows.values().try_for_each(|blow| self.slot_of(blow.by).map(drop))?;
        for (&planet, wrecks) in &self.wrecks {
            self.planet_state(planet).and(self.validate_ships(wrecks))?;
        }
        for script in self.rules.mods.scripts.iter().filter(|script| script.is_game_script) {
            if !self.factions().any(|faction| faction.kind() == script.name) {
                let name = &script.name;
                return Err(Refusal::invalid(format!(
                    "the match began without the game script {name:?}"
                )));
            }
        }
        Ok(())
    }

    fn validate_fleets(&self) -> Result<(), Refusal> {
        check_count("fleets", self.fleets.len() as u64, MAX_FLEETS)?;
        for (key, fleet) in self.fleets.iter() {
            let check = || {
                check_name(&fleet.name)?;
                self.slot_of(fleet.faction)?;
                for place in fleet.rally.iter().chain([&fleet.flagship_place]) {
                    self.planet_state(place.planet).and(check_point(place.at))?;
                }
                let ship_type = self.rules.ship_types.get(usize::from(fleet.flagship_type));
                match ship_type.and_then(|ship_type| ship_type.flagship.as_ref()) {
                    Some(flagship) => flagship.check_complement(&self.rules, &fleet.complement),
                    None => Err(Refusal::invalid("its flagship's type is not a flagship type")),
                }
            };
            check().map_err(|cause| cause.context(key))?;
        }
        Ok(())
    }

    /// Two ships with the same key would break a table's key order once they were at the same
    /// planet.
    fn validate_ship_keys(&self) -> Result<(), Refusal> {
        let tables = self.ship_tables().map(|ships| &*ships.key);
        let mut keys: Vec<ShipKey> = tables.flatten().copied().collect();
        keys.sort();
        ensure(keys.first() != Some(&ShipKey::NONE), "a ship has no key")?;
        ensure(keys.is_sorted_by(|a, b| a < b), "two ships have the same key")
    }

    /// If two wormholes had the same key, moving one would leave the other with only one end.
    fn validate_wormhole_keys(&self) -> Result<(), Refusal> {
        let gates = self.planets.iter().flat_map(|(_, planet)| &planet.gates);
        let mut keys: Vec<WormholeKey> = gates.map(|gate| gate.wormhole).collect();
        keys.sort();
        ensure(
            keys.chunk_by(|a, b| a == b).all(|ends| ends.len() == 2),
            "a wormhole must have two ends",
        )
    }

    /// Checks the keys and points that behaviours and planners are given, so that they can use them
    /// unchecked.
    fn validate_references(&self, planet: &Planet) -> Result<(), Refusal> {
        let sightings = &planet.sightings;
        ensure(
            sightings.is_sorted_by(|a, b| a.alliance < b.alliance),
            "its sightings repeat a team, or are out of order",
        )?;
        let mut owners = sightings.iter().filter_map(|it| it.intel.owner).chain(planet.owner);
        owners.try_for_each(|owner| self.slot_of(owner).map(drop))?;
        planet.pending_hooks.iter().try_for_each(|due| match due.event {
            Event::Spawn
            | Event::Timer { .. }
            | Event::Death(None)
            | Event::Kill(_)
            | Event::DamageDealt { .. } => Ok(()),
            Event::Hit(hit) | Event::Death(Some(hit)) => self.slot_of(hit.by).map(drop),
            Event::Arrival(from) => self.planet_state(from).map(drop),
            Event::Trigger { aim, .. } => check_point(aim),
        })
    }

    fn validate_planet(&self, key: PlanetKey, planet: &Planet) -> Result<(), Refusal> {
        let Planet { name, at, gates, ships, shots, strength, holds, .. } = planet;
        check_name(name)?;
        check_point(*at)?;
        ensure(
            planet.radius.is_none_or(|it| PLANET_RADIUS.contains(&it)),
            "its radius is out of range",
        )?;
        ensure(holds.is_sorted_by(|a, b| a.ship < b.ship), "a ship is held twice")?;
        ensure(gates.is_sorted_by(|a, b| a.wormhole < b.wormhole), "its gates are out of order")?;
        for gate in gates {
            let other = self.planet_state(gate.to)?.gate(gate.wormhole);
            ensure(other.is_some_and(|other| other.to == key), "a wormhole has only one end")?;
            check_point(gate.at)?;
        }
        self.validate_ships(ships)?;
        self.validate_indices(&shots.kind, &shots.faction)?;
        self.validate_indices(&[], &Vec::from_iter(strength.iter().map(|entry| entry.faction)))?;
        check_points(&shots.x, &shots.y)
    }

    fn validate_ships(&self, ships: &Table<Ship>) -> Result<(), Refusal> {
        ensure(ships.is_in_key_order(), "its ships are out of order")?;
        self.validate_indices(&ships.kind, &ships.faction)?;
        let mut amounts = ships.hull.iter().chain(&*ships.shield);
        ensure(amounts.all(|&amount| amount >= Fx::ZERO), "a hull or a shield is negative")?;
        check_points(&ships.x, &ships.y).and(check_points(&ships.goal_x, &ships.goal_y))
    }

    fn validate_indices(&self, kinds: &[u16], slots: &[u8]) -> Result<(), Refusal> {
        let (types, factions) = (self.kind_count(), self.factions.len());
        ensure(kinds.iter().all(|&it| usize::from(it) < types), "a ship type does not exist")?;
        ensure(slots.iter().all(|&it| usize::from(it) < factions), "a faction does not exist")
    }
}

fn check_points(x: &[Fx], y: &[Fx]) -> Result<(), Refusal> {
    x.iter().zip(y).try_for_each(|(&x, &y)| check_point(Vec2::new(x, y)))
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::invalid(otherwise)) }
}
