//! Some ships at one planet, by row.

use phalanx_engine::math::Fx;

use crate::{PlanetKey, ShipView, World};

/// Some rows of one planet, ascending.
pub(crate) struct Group {
    pub(crate) planet: PlanetKey,
    pub(crate) rows: Vec<u32>,
}

impl Group {
    pub(crate) fn ships<'a>(&'a self, world: &'a World) -> impl Iterator<Item = ShipView<'a>> {
        world.ships_at(self.planet, &self.rows)
    }

    pub(crate) fn keep_mobile(&mut self, world: &World) {
        let kinds = &world.planets[self.planet].ships.kind;
        self.rows.retain(|&row| world.type_of(kinds[row as usize]).speed > Fx::ZERO);
    }
}
