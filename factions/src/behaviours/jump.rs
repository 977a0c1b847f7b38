//! A short teleport.

use phalanx_engine::Refusal;
use phalanx_engine::math::Vec2;
use phalanx_sim::{Behaviour, BehaviourSpec, Effect, Hook, Place, Rules, ShipEvent, ShipView};

/// When triggered, puts the ship where it is aimed.
pub(crate) struct Jump;

impl Behaviour for Jump {
    const NAME: &'static str = "jump";
    type Settings = ();

    fn check(&self, _: &Rules, behaviour_spec: &BehaviourSpec, (): &()) -> Result<(), Refusal> {
        behaviour_spec.require_ability()
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Trigger
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, aim: Vec2, (): &()) {
        cx.affect(ship, Effect::Teleport(Place { planet: ship.planet().key(), at: aim }));
    }
}
