//! A short teleport.

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;
use phalanx_sim::{Behaviour, Effect, Fitting, Hook, Place, Rules, ShipView};

/// When triggered, puts the ship where it is aimed.
pub(crate) struct Jump;

impl Behaviour for Jump {
    const NAME: &'static str = "jump";
    type Settings = ();

    fn check(&self, _: &Rules, fitting: &Fitting, (): &()) -> Result<(), Refusal> {
        fitting.require_ability()
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, aim: Vec2, (): &()) {
        cx.affect(ship, Effect::Teleport(Place { planet: ship.planet().key(), at: aim }));
    }
}
