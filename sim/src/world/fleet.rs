//! Fleets: ships that factories keep up to strength.

use phalanx_engine::State;
use phalanx_engine::math::Vec2;

use super::marks;
use crate::{FactionKey, FleetKey, PlanetKey, Quota, ShipKey, ShipType, ShipView, World};

/// A fleet's key as its ships carry it.
pub(crate) fn mark_of(fleet: FleetKey) -> i32 {
    fleet.number().cast_signed()
}

#[derive(State, Clone)]
pub(crate) struct Fleet {
    pub(crate) name: String,
    pub(crate) faction: FactionKey,
    /// The index of its flagship's type in the rules.
    pub(crate) flagship_type: u16,
    /// `NONE` from the flagship's death until a factory replaces it.
    pub(crate) flagship: ShipKey,
    /// The flagship's last recorded position.
    #[state(alias = "whereabouts")]
    pub(crate) flagship_place: Place,
    pub(crate) rally: Option<Place>,
    pub(crate) complement: Vec<Quota>,
    pub(crate) refills: bool,
}

/// A point at a planet.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The planet.
    pub planet: PlanetKey,
    /// The point.
    pub at: Vec2,
}

/// A read-only view of one fleet of a [`World`].
#[derive(Clone, Copy)]
pub struct FleetView<'a> {
    pub(super) world: &'a World,
    pub(super) key: FleetKey,
    pub(super) fleet: &'a Fleet,
}

impl<'a> FleetView<'a> {
    /// Its key.
    pub fn key(self) -> FleetKey {
        self.key
    }

    /// Its name.
    pub fn name(self) -> &'a str {
        &self.fleet.name
    }

    /// Whose it is.
    pub fn faction(self) -> FactionKey {
        self.fleet.faction
    }

    /// The type of its flagship, which gives its berths.
    pub fn flagship_type(self) -> &'a ShipType {
        &self.world.rules.ship_types[usize::from(self.fleet.flagship_type)]
    }

    /// The fleet's flagship. A lost flagship is the first ship that factories replace. If its type
    /// has no blueprint, the fleet is disbanded when it loses its last ship.
    pub fn flagship(self) -> Option<ShipView<'a>> {
        let key = self.fleet.flagship.some()?;
        let expected = self.world.planet(self.fleet.flagship_place.planet);
        expected.and_then(|planet| planet.ship(key)).or_else(|| self.world.ship(key))
    }

    /// Where its flagship was, at most a second ago, or where it was lost.
    pub fn flagship_place(self) -> Place {
        self.fleet.flagship_place
    }

    /// Where its new ships go. With none, they go to the flagship.
    pub fn rally(self) -> Option<Place> {
        self.fleet.rally
    }

    pub(crate) fn meeting_place(self) -> Place {
        self.fleet.rally.unwrap_or(self.fleet.flagship_place)
    }

    /// The ships that factories fill the fleet with.
    pub fn complement(self) -> &'a [Quota] {
        &self.fleet.complement
    }

    /// Whether factories refill the fleet.
    pub fn refills(self) -> bool {
        self.fleet.refills
    }

    /// Its ships, flagship included, planet by planet.
    pub fn ships(self) -> impl Iterator<Item = ShipView<'a>> {
        self.world.planets().flat_map(move |at| {
            let rows = at.planet.ships.rows_with(marks::FLEET, mark_of(self.key));
            rows.map(move |row| at.row(row as usize))
        })
    }
}
