//! The space war as a [view](phalanx_engine::view) shows it. Each planet is a zone, and each ship
//! a body. This module alone decides what leaves the host for a streaming player.

mod backdrop;
mod bodies;
mod embody;

pub(crate) use backdrop::backdrop;
pub(crate) use bodies::bodies;
pub(crate) use embody::embody;
use phalanx_engine::view::{FIELDS, SyncPolicy, Viewer};

use crate::world::Planet;
use crate::{PlanetKey, World};

// The indices of a body's fields. Only the ship's own team is sent the fields from `GOAL` on, and
// the true `ORDER_KIND`.
const TYPE: usize = 0;
/// The index of the ship's variant plus one, or zero if it has none.
const VARIANT: usize = 1;
const FACTION: usize = 2;
const HULL: usize = 3;
const SHIELD: usize = 4;
const TARGET: usize = 5;
/// The tick on which its gun is next loaded, modulo its time to reload.
const RELOAD_PHASE: usize = 6;
const ORDER_KIND: usize = 7;
/// The goal point in whole units. For an attack or a travel order, the first field instead holds
/// the key of the attack target or the destination.
const GOAL: [usize; 2] = [8, 9];
const MARKS: [(usize, &str); 3] = {
    use crate::world::marks::{FLEET, LEG, PLAN};
    [(10, FLEET), (11, PLAN), (12, LEG)]
};

pub(crate) const SYNC_POLICIES: [SyncPolicy; FIELDS] = {
    let mut policies = [SyncPolicy::Exact; FIELDS];
    (policies[HULL], policies[SHIELD]) = (SyncPolicy::Gauge, SyncPolicy::Gauge);
    (policies[TARGET], policies[RELOAD_PHASE]) = (SyncPolicy::Hint, SyncPolicy::Hint);
    policies
};

/// The value of a full hull or shield gauge.
const FULL: i64 = 255;

/// What one viewer may know.
struct Visibility<'a> {
    world: &'a World,
    /// The slot and the alliance of the viewer's faction.
    side: Option<(u8, u8)>,
    sees_all: bool,
    /// For each faction slot, whether the viewer may see that faction's private state.
    knows: [bool; 256],
}

impl<'a> Visibility<'a> {
    fn new(world: &'a World, viewer: &Viewer) -> Self {
        let faction = viewer.seat.and_then(|seat| world.seats().nth(seat.into()));
        let alliances = world.alliances();
        let slot = faction.and_then(|faction| world.slot_of(faction.key()).ok());
        let side = slot.map(|slot| (slot, alliances[usize::from(slot)]));
        let knows = alliances.map(|it| viewer.sees_all || side.is_some_and(|side| side.1 == it));
        Self { world, side, sees_all: viewer.sees_all, knows }
    }

    fn knows(&self, slot: u8) -> bool {
        self.knows[usize::from(slot)]
    }

    /// Whether the viewer sees the cloaked ships of this faction slot.
    fn sees_cloaked(&self, slot: u8) -> bool {
        let key = |slot| self.world.faction_in(slot).key();
        self.sees_all || self.side.is_some_and(|side| self.world.are_allied(key(side.0), key(slot)))
    }

    /// Whether the viewer sees the ships of this faction slot and kind, at a planet that it sees.
    fn sees_ships(&self, slot: u8, kind: u16) -> bool {
        !self.world.is_cloaked(kind) || self.sees_cloaked(slot)
    }

    fn knows_of(&self, faction: crate::FactionKey) -> bool {
        self.world.slot_of(faction).is_ok_and(|slot| self.knows(slot))
    }

    /// Whether the viewer sees a planet. Fog is updated once a second, but a planet with the
    /// player's own ships is visible at once.
    fn sees(&self, planet: &Planet) -> bool {
        let sees = |(slot, alliance)| {
            let mut sightings = planet.sightings.iter();
            sightings.any(|it| it.alliance == alliance && it.intel.stale_since.is_none())
                || planet.ships.faction.contains(&slot)
        };
        self.sees_all || self.side.is_some_and(sees)
    }

    /// The planet in view: the one that the viewer asks for, or else their starting planet.
    fn planet(&self, viewer: &Viewer) -> Option<PlanetKey> {
        let mut planets = self.world.planets.iter();
        let asked = viewer.focus.and_then(|focus| planets.clone().find(|it| focus.is_in(it.0)));
        asked.map(|(key, _)| key).or_else(|| {
            let slot = self.side.map_or(0, |(slot, _)| slot);
            let home = self.world.factions.at(slot.into()).and_then(|(_, faction)| faction.home);
            // A viewer with no side must not learn where the first faction's ships are.
            let may_search = self.side.is_some() || self.sees_all;
            let occupied =
                planets.clone().find(|it| may_search && it.1.ships.faction.contains(&slot));
            let home = home.filter(|&home| self.world.planets.get(home).is_some());
            home.or(occupied.or(planets.next()).map(|(key, _)| key))
        })
    }
}
