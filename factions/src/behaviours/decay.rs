//! Ships that lose hull over time.

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Behaviour, BehaviourSpec, Effect, Hook, Rules, ShipEvent, ShipType, ShipView, within,
};

/// On its timer, damages the ship itself.
pub(super) struct Decay;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    damage: Fx,
}

impl Behaviour for Decay {
    const NAME: &'static str = "decay";
    type Settings = Settings;

    fn check(
        &self,
        _: &Rules,
        behaviour_spec: &BehaviourSpec,
        decay: &Settings,
    ) -> Result<(), Refusal> {
        behaviour_spec.require_timer()?;
        within("damage", decay.damage, ShipType::AMOUNT)
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Timer
    }

    fn on_timer(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, decay: &Settings) {
        cx.affect(ship, Effect::Damage(decay.damage));
    }
}
