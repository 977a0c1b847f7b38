//! The bookkeeping for ships that change owner or leave the match. Every `rows` argument is in
//! ascending order.

use std::collections::BTreeMap;

use super::{Group, OrderKind, marks};
use crate::{Boost, FactionKey, PlanetKey, ShipKey, ShipView, World};

impl World {
    /// What a faction's research and its own modifiers add to one type of ship.
    pub(crate) fn upgrades_of(&self, faction: FactionKey, ship_type: u16) -> Boost {
        let name = &self.rules.ship_types[usize::from(ship_type)].name;
        let known = &self.factions[faction].upgrades;
        let upgrades = self.rules.upgrades.iter().filter(|it| known.contains(&it.name));
        let modifiers = self.factions[faction].modifiers.iter().filter_map(|(name, &count)| {
            let (_, modifier) = self.rules.modifier(name).ok()?;
            Some(modifier.boost.times(count.min(modifier.max_stacks)))
        });
        let boosts = upgrades.filter(|it| it.improves(name)).map(|it| it.boost).chain(modifiers);
        boosts.fold(Boost::default(), |sum, it| sum + it)
    }

    /// Gives all of a faction's ships the upgrades that it has now.
    pub(crate) fn upgrade_all(&mut self, faction: FactionKey) {
        let slot = self.slot_of(faction).expect("the caller has checked it");
        let owned = self.planets.iter().map(|(planet, state)| {
            let rows = (0..).zip(&*state.ships.faction).filter(|it| *it.1 == slot);
            Group { planet, rows: rows.map(|it| it.0).collect() }
        });
        for Group { planet, rows } in owned.filter(|it| !it.rows.is_empty()).collect::<Vec<_>>() {
            self.upgrade(planet, &rows, faction);
        }
    }

    /// Gives some ships the upgrades that `faction` has now.
    pub(crate) fn upgrade(&mut self, planet: PlanetKey, rows: &[u32], faction: FactionKey) {
        let (kinds, mut boosts) = (&self.planets[planet].ships.kind, BTreeMap::new());
        for ship_type in rows.iter().map(|&row| self.variant(kinds[row as usize]).ship_type) {
            boosts.entry(ship_type).or_insert_with(|| self.upgrades_of(faction, ship_type));
        }
        self.change_variant(planet, rows, |it| it.upgrades = boosts[&it.ship_type]);
    }

    /// Transfers ships to `faction`. They leave their fleets, and drop their orders.
    pub(crate) fn hand_over(&mut self, planet: PlanetKey, rows: &[u32], faction: FactionKey) {
        self.clear_flagships(planet, rows);
        let ships = &mut self.planet_at(planet).ships;
        rows.iter().for_each(|&row| ships.set_extra(marks::FLEET, row as usize, 0));
        self.transfer(planet, rows, faction);
    }

    /// Like [`hand_over`](Self::hand_over), but the ships stay in their fleet, which changes owner
    /// with them.
    pub(crate) fn transfer(&mut self, planet: PlanetKey, rows: &[u32], faction: FactionKey) {
        let slot = self.slot_of(faction).expect("the caller has checked it");
        self.adjust_energy_supply(planet, rows, u32::saturating_sub);
        // Registering the ships again settles the planet's owner, in one change.
        self.adjust_energy_used(planet, rows, u32::saturating_sub);
        self.drop_plans(planet, rows);
        let ships = self.planet_at(planet).edit_ships();
        for &row in rows {
            ships.faction.edit()[row as usize] = slot;
            ships.order_kind.edit()[row as usize] = OrderKind::Idle;
        }
        self.upgrade(planet, rows, faction);
        self.register_ships(planet, rows);
        self.adjust_energy_supply(planet, rows, u32::saturating_add);
    }

    /// Updates fleets, energy use, planet ownership and cargo for ships that are about to be removed.
    pub(crate) fn release(&mut self, planet: PlanetKey, rows: &[u32]) {
        self.clear_flagships(planet, rows);
        self.unregister_ships(planet, rows);
        self.lose_cargo(planet, rows);
    }

    /// Adds the ships' energy use to their factions, and lets any finished station among them claim
    /// the planet.
    pub(crate) fn register_ships(&mut self, planet: PlanetKey, rows: &[u32]) {
        self.adjust_energy_used(planet, rows, u32::saturating_add);
        self.claim(planet, rows);
    }

    /// If a finished station is among some ships, gives the planet to its oldest station's faction.
    pub(crate) fn claim(&mut self, planet: PlanetKey, rows: &[u32]) {
        if self.ships_at(planet, rows).any(holds_planet) {
            self.set_owner(planet, self.other_station(planet, &[]));
        }
    }

    /// Undoes [`register_ships`](Self::register_ships).
    fn unregister_ships(&mut self, planet: PlanetKey, rows: &[u32]) {
        self.adjust_energy_used(planet, rows, u32::saturating_sub);
        let owner = self.planets[planet].owner;
        if self.ships_at(planet, rows).any(|it| holds_planet(it) && Some(it.faction()) == owner) {
            self.set_owner(planet, self.other_station(planet, rows));
        }
    }

    fn adjust_energy_used(&mut self, planet: PlanetKey, rows: &[u32], adjust: fn(u32, u32) -> u32) {
        for &row in rows {
            let ship = self.planet(planet).expect("planets are never removed").row(row as usize);
            let (faction, energy) = (ship.faction(), ship.ship_type().energy);
            if energy > 0 {
                let used = &mut self.faction_at(faction).treasury.energy_used;
                *used = adjust(*used, energy);
            }
        }
    }

    /// Adds what some ships yield to their factions' energy, or takes it off. The supply is
    /// otherwise counted once a game-second, and until then a former owner could still build on it.
    pub(crate) fn adjust_energy_supply(
        &mut self,
        planet: PlanetKey,
        rows: &[u32],
        adjust: fn(u32, u32) -> u32,
    ) {
        let yields = self.ships_at(planet, rows).map(|ship| (ship.faction(), ship.energy_yield()));
        for (faction, energy) in Vec::from_iter(yields.filter(|&(_, energy)| energy > 0)) {
            let supply = &mut self.faction_at(faction).treasury.energy;
            *supply = adjust(*supply, energy);
        }
    }

    /// Clears the flagship of each fleet that one of these ships leads.
    fn clear_flagships(&mut self, planet: PlanetKey, rows: &[u32]) {
        let led: Vec<_> = self.ships_at(planet, rows).filter_map(ShipView::led_fleet).collect();
        for key in led {
            self.fleets.get_mut(key).expect("its flagship has named it").flagship = ShipKey::NONE;
        }
    }

    /// The faction of the oldest finished station that is not among `rows`.
    fn other_station(&self, planet: PlanetKey, rows: &[u32]) -> Option<FactionKey> {
        let mut stations = self.planet(planet)?.ships().filter(|&ship| holds_planet(ship));
        stations.find(|it| rows.binary_search(&(it.row as u32)).is_err()).map(ShipView::faction)
    }

    pub(crate) fn ships_at<'a>(
        &'a self,
        planet: PlanetKey,
        rows: &'a [u32],
    ) -> impl Iterator<Item = ShipView<'a>> {
        let planet = self.planet(planet).expect("planets are never removed");
        rows.iter().map(move |&row| planet.row(row as usize))
    }
}

fn holds_planet(ship: ShipView<'_>) -> bool {
    ship.ship_type().station && ship.is_finished()
}
