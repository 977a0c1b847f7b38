//! Which ships are in which fleet. Each carries its fleet's key as a [mark](marks::FLEET).

use std::cmp::Ordering;
use std::collections::BTreeSet;

use phalanx_engine::Refusal;

use super::{Fleet, Group, mark_of, marks, missing};
use crate::{FactionKey, FleetKey, World};

impl World {
    pub(crate) fn own_fleet(&self, faction: FactionKey, key: FleetKey) -> Result<&Fleet, Refusal> {
        match self.fleets.get(key) {
            Some(fleet) if fleet.faction == faction => Ok(fleet),
            Some(_) => Err(Refusal::not_permitted(format!("{key} is not yours"))),
            None => Err(missing(key)),
        }
    }

    pub(crate) fn enlist(&mut self, group: &Group, key: FleetKey) {
        let ships = &mut self.planet_at(group.planet).ships;
        for &row in &group.rows {
            ships.set_extra(marks::FLEET, row as usize, mark_of(key));
        }
    }

    /// The ships of all these fleets, in one pass over the world.
    pub(crate) fn members_of(&self, keys: &[FleetKey]) -> Vec<Group> {
        let wanted: BTreeSet<i32> = keys.iter().copied().map(mark_of).collect();
        let groups = self.planets.iter().map(|(planet, state)| {
            let rows = (0..).zip(state.ships.extra_column(marks::FLEET));
            Group { planet, rows: rows.filter(|it| wanted.contains(it.1)).map(|it| it.0).collect() }
        });
        groups.filter(|group| !group.rows.is_empty()).collect()
    }

    /// The fleet whose ships carry this mark. A mark cannot be converted to a key, so this does its
    /// own binary search.
    pub(crate) fn fleet_marked(&self, mark: i32) -> Option<FleetKey> {
        let mut places = 0..self.fleets.len();
        while !places.is_empty() {
            let middle = places.start.midpoint(places.end);
            let (key, _) = self.fleets.at(middle)?;
            match key.number().cmp(&mark.cast_unsigned()) {
                Ordering::Less => places.start = middle + 1,
                Ordering::Equal => return Some(key),
                Ordering::Greater => places.end = middle,
            }
        }
        None
    }

    pub(crate) fn disband(&mut self, keys: &[FleetKey]) {
        if !keys.is_empty() {
            self.members_of(keys).iter().for_each(|group| self.enlist(group, FleetKey::NONE));
            keys.iter().for_each(|&key| drop(self.fleets.remove(key)));
        }
    }
}
