//! Ships inside transports. They are at no planet, so nothing can see, hit or order them. They stay
//! in their fleets, use energy, and are lost with their transport.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::math::{Angle, Fx};
use phalanx_engine::table::Table;

use super::{Event, Group, OrderKind, Ship, UNSTEERED, marks};
use crate::limits::{MAX_COORDINATE, clamp_point};
use crate::{PlanetKey, ShipKey, ShipView, World};

/// The passengers of each transport that has any.
pub(crate) type Cargo = BTreeMap<ShipKey, Table<Ship>>;

/// Turning by this angle each time spreads any number of ships about evenly round a centre.
const GOLDEN_ANGLE: u16 = 25_033;

impl World {
    /// Puts ships into transports at their planet, as far as those have room. `boarders` has a
    /// transport and a row for each, and the rows ascend.
    pub(crate) fn embark(&mut self, planet: PlanetKey, boarders: &[(ShipKey, u32)]) {
        let Some(here) = self.planet(planet).filter(|_| !boarders.is_empty()) else { return };
        // A passenger's hooks are not called, so a ship waits for any call that will not come again.
        let calls = here.planet.pending_hooks.iter().filter(|due| {
            !matches!(due.event, Event::Timer { .. } | Event::Hit(_) | Event::DamageDealt { .. })
        });
        let (busy, mut free) = (BTreeSet::from_iter(calls.map(|due| due.ship)), BTreeMap::new());
        let is_open = |it: &ShipView<'_>| it.hull() > Fx::ZERO && !it.carries_strangers();
        let admitted = boarders.iter().copied().filter(|&(transport, row)| {
            let room = || here.ship(transport).filter(is_open).map_or(0, ShipView::free_berths);
            let (free, ship) = (free.entry(transport).or_insert_with(room), here.row(row as usize));
            let left = free.checked_sub(ship.ship_type().berths());
            let is_ready = ship.hull() > Fx::ZERO && !busy.contains(&ship.key());
            left.filter(|_| is_ready).map(|left| *free = left).is_some()
        });
        let (transports, rows): (Vec<_>, Vec<_>) = admitted.unzip();
        self.drop_plans(planet, &rows);
        let (mut loads, (passengers, _)) =
            (BTreeMap::<_, Vec<_>>::new(), self.planet_at(planet).detach(&rows));
        for (transport, passenger) in transports.into_iter().zip(passengers) {
            loads.entry(transport).or_default().push(passenger);
        }
        for (transport, passengers) in loads {
            self.cargo.entry(transport).or_default().attach(passengers);
        }
    }

    /// Puts out a transport's passengers around it, and returns them.
    pub(crate) fn disembark(&mut self, planet: PlanetKey, transport: ShipKey) -> Group {
        let found = self.planet(planet).and_then(|here| here.ship(transport));
        let found = found.map(|it| (it.position(), it.ship_type().radius));
        let Some(((centre, radius), mut cargo)) =
            found.and_then(|found| Some((found, self.cargo.remove(&transport)?)))
        else {
            return Group { planet, rows: Vec::new() };
        };
        let mut passengers = cargo.detach(&Vec::from_iter(0..cargo.len() as u32));
        let mut distance = radius;
        for (place, ship) in (0..).zip(passengers.iter_mut().map(|it| &mut it.row)) {
            // Each ship moves the spiral out by as much as gives it room.
            let own = self.type_of(ship.kind).radius.wide();
            distance += Fx::from_wide(own * own / distance.wide().max(own));
            distance = distance.min(MAX_COORDINATE);
            let offset = Angle((place as u16).wrapping_mul(GOLDEN_ANGLE)).at(distance);
            let at = self.planets[planet].confine(clamp_point(centre + offset));
            (ship.x, ship.y, ship.goal_x, ship.goal_y) = (at.x, at.y, at.x, at.y);
            (ship.order_kind, ship.velocity_x) = (OrderKind::Idle, UNSTEERED);
            (ship.target, ship.attack_target) = (ShipKey::NONE, ShipKey::NONE);
        }
        let keys = passengers.iter().map(|it| it.row.key).collect();
        let ships = self.planet_at(planet).edit_ships();
        ships.attach(passengers);
        let group = Group { planet, rows: ships.rows_of(&keys) };
        self.rejoin(&group);
        group
    }

    /// Gives unloaded ships the upgrades that they have missed, and takes them out of any fleet that
    /// has changed hands or been disbanded meanwhile.
    fn rejoin(&mut self, group: &Group) {
        let Some(faction) = group.ships(self).next().map(|ship| ship.faction()) else { return };
        self.upgrade(group.planet, &group.rows, faction);
        let strays = group.ships(self).filter(|ship| {
            ship.fleet().and_then(|key| self.fleet(key)).is_none_or(|it| it.faction() != faction)
        });
        for row in Vec::from_iter(strays.map(|ship| ship.row)) {
            self.planet_at(group.planet).ships.set_extra(marks::FLEET, row, 0);
        }
    }

    /// Destroys the passengers of ships that are about to be removed.
    pub(super) fn lose_cargo(&mut self, planet: PlanetKey, rows: &[u32]) {
        for &row in rows.iter().take(if self.cargo.is_empty() { 0 } else { rows.len() }) {
            let transport = self.planets[planet].ships.key[row as usize];
            let Some(cargo) = self.cargo.remove(&transport) else { continue };
            for (&slot, &kind) in cargo.faction.iter().zip(&*cargo.kind) {
                let (faction, energy) = (self.faction_in(slot).key(), self.type_of(kind).energy);
                let faction = self.faction_at(faction);
                faction.ships_lost += 1;
                faction.treasury.energy_used = faction.treasury.energy_used.saturating_sub(energy);
            }
            self.ships_destroyed += cargo.len() as u64;
        }
    }

    /// Unloads each transport that has changed hands, since its passengers have not.
    pub(crate) fn unload_captured_transports(&mut self) {
        let transports = self.cargo.keys().filter_map(|&key| self.ship(key));
        let captured = transports.filter(|it| it.carries_strangers());
        let captured = captured.map(|it| (it.planet().key(), it.key()));
        for (planet, transport) in Vec::from_iter(captured) {
            self.disembark(planet, transport);
        }
    }
}
