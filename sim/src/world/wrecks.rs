//! Wrecks: copies of destroyed ships, which are kept while a waiting hook still has to read them.

use std::collections::BTreeMap;

use phalanx_engine::table::Table;

use super::{Dead, Ship};
use crate::{PlanetKey, ShipKey, ShipView, World};

pub(crate) type Wrecks = BTreeMap<PlanetKey, Table<Ship>>;

impl World {
    /// The ship with this key, or else its [wreck](ShipView::is_wreck). The planet `hint` is
    /// searched first.
    pub fn ship_or_wreck(&self, hint: PlanetKey, key: ShipKey) -> Option<ShipView<'_>> {
        self.ship_or_wreck_at(hint, key)
            .or_else(|| self.ship(key))
            .or_else(|| self.wrecks.keys().find_map(|&planet| self.ship_or_wreck_at(planet, key)))
    }

    /// Like [`ship_or_wreck`](Self::ship_or_wreck), at one planet only.
    pub fn ship_or_wreck_at(&self, planet: PlanetKey, key: ShipKey) -> Option<ShipView<'_>> {
        let at = self.planet(planet)?;
        at.ship(key).or_else(|| {
            let table = self.wrecks.get(&planet)?;
            Some(ShipView { at, table, row: table.find(key)? })
        })
    }

    /// Makes a wreck of each dead ship that a waiting hook or event tells of, and drops the wrecks
    /// that none does.
    pub(crate) fn update_wrecks(&mut self, dead: &[Dead]) {
        if dead.is_empty() && self.wrecks.is_empty() {
            return;
        }
        let hooks = self.planets.iter().flat_map(|(_, planet)| &planet.pending_hooks);
        let events = self.factions.iter().flat_map(|(_, faction)| &faction.inbox);
        let ships = hooks.flat_map(|it| it.ships()).chain(events.flat_map(|it| it.ships()));
        let mut wanted = Vec::from_iter(ships.flatten());
        wanted.sort_unstable();
        let is_wanted = |key: &ShipKey| wanted.binary_search(key).is_ok();
        self.wrecks.retain(|_, wrecks| {
            let unwanted = (0..).zip(&*wrecks.key).filter(|it| !is_wanted(it.1)).map(|it| it.0);
            wrecks.remove(&Vec::from_iter(unwanted));
            !wrecks.is_empty()
        });
        for dead in dead.chunk_by(|a, b| a.planet == b.planet) {
            let (planet, keys) = (dead[0].planet, dead.iter().map(|it| it.ship).filter(is_wanted));
            let ships = &self.planets[planet].ships;
            let mut rows = Vec::from_iter(keys.filter_map(|it| ships.find(it)).map(|it| it as u32));
            rows.dedup();
            if !rows.is_empty() {
                self.wrecks.entry(planet).or_default().attach(ships.clone().detach(&rows));
            }
        }
    }
}
