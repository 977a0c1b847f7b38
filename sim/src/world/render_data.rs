//! Every ship of a planet in one quick pass, for drawing.

use phalanx_engine::math::{Fx, Vec2};

use crate::{PlanetView, ShipKey, ShipView};

/// The fields of a ship that a renderer needs on every step.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct ShipRenderData<'a> {
    /// A view of the ship, for its other fields.
    pub ship: ShipView<'a>,
    /// Its key.
    pub key: ShipKey,
    /// Where it is.
    pub position: Vec2,
    /// What is left of its hull.
    pub hull: Fx,
    /// What is left of its shield.
    pub shield: Fx,
    /// Its [model](ShipView::model).
    pub model: usize,
    /// The index of its faction in [`World::factions`](crate::World::factions).
    pub faction: usize,
}

impl<'a> PlanetView<'a> {
    /// The render data of the ships here, in key order. This is several times faster than reading
    /// the same fields through each [`ShipView`].
    #[inline]
    pub fn ships_to_render(self) -> impl Iterator<Item = ShipRenderData<'a>> {
        let ships = &self.planet.ships;
        let (who, wear) = (
            ships.key.iter().zip(&*ships.kind).zip(&*ships.faction),
            ships.hull.iter().zip(&*ships.shield),
        );
        let rows = who.zip(ships.x.iter().zip(&*ships.y)).zip(wear).enumerate();
        rows.map(move |(row, ((((&key, &kind), &slot), (&x, &y)), (&hull, &shield)))| {
            ShipRenderData {
                ship: self.row(row),
                key,
                position: Vec2::new(x, y),
                hull,
                shield,
                model: kind.into(),
                faction: slot.into(),
            }
        })
    }
}
