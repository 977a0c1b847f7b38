//! Counts all ships in one pass, for the other once-a-second systems to read.

use std::collections::BTreeMap;

use crate::{FactionKey, PlanetKey, PlanetView, ShipType, World};

/// The ship counts of each planet, in the world's planet order.
///
/// Ships that have died on this tick still count. Their energy is subtracted when they are removed,
/// and anything that their death hooks request exists before a side is judged to have nothing left.
pub(crate) struct Census {
    pub(crate) planets: Vec<(PlanetKey, Vec<Count>)>,
}

/// The number of ships of one faction and one kind.
#[derive(Clone, Copy)]
pub(crate) struct Count {
    pub(crate) slot: u8,
    pub(crate) kind: u16,
    pub(crate) ships: u32,
}

/// A [`Count`], with its planet, faction and ship type looked up.
pub(crate) struct Entry<'a> {
    pub(crate) planet: PlanetKey,
    pub(crate) slot: u8,
    pub(crate) faction: FactionKey,
    pub(crate) ship_type: &'a ShipType,
    pub(crate) finished: bool,
    pub(crate) ships: u32,
}

pub(crate) fn count(planet: PlanetView<'_>) -> (PlanetKey, Vec<Count>) {
    let ships = &planet.planet.ships;
    let mut counts = BTreeMap::<(u8, u16), u32>::new();
    for (slot, kind, run) in ships.runs() {
        *counts.entry((slot, kind)).or_default() += run.len() as u32;
    }
    let counts = counts.into_iter().map(|((slot, kind), ships)| Count { slot, kind, ships });
    (planet.key(), counts.collect())
}

impl Census {
    pub(crate) fn of(world: &World) -> Self {
        Self { planets: world.planets().map(count).collect() }
    }

    pub(crate) fn entries<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Entry<'a>> {
        self.planets.iter().flat_map(move |(planet, counts)| {
            counts.iter().map(move |&Count { slot, kind, ships }| Entry {
                planet: *planet,
                slot,
                faction: world.faction_in(slot).key(),
                ship_type: world.type_of(kind),
                finished: !world.variant(kind).unfinished,
                ships,
            })
        })
    }

    /// Whether the planet has a ship that is hostile to `faction`, not counting harmless or cloaked ships.
    pub(crate) fn has_enemy_of(&self, world: &World, faction: FactionKey, at: PlanetKey) -> bool {
        let counts = world.planets.position(at).map_or(&[][..], |place| &self.planets[place].1);
        let mut threats = counts
            .iter()
            .filter(|it| !world.type_of(it.kind).is_harmless() && !world.is_cloaked(it.kind));
        threats.any(|count| world.are_hostile(faction, world.faction_in(count.slot).key()))
    }

    /// The entries of ships that are built, and so do their work.
    pub(crate) fn working<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Entry<'a>> {
        self.entries(world).filter(|entry| entry.finished)
    }
}
