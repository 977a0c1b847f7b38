//! An attack on a single ship.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Behaviour, BehaviourSpec, Effect, Hook, Rules, ShipEvent, ShipType, ShipView, within,
};

/// When triggered, damages the enemy that it has locked on to. Without a lock, the use is wasted.
pub(super) struct Strike;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    damage: Fx,
}

impl Behaviour for Strike {
    const NAME: &'static str = "strike";
    type Settings = Settings;

    fn check(
        &self,
        _: &Rules,
        behaviour_spec: &BehaviourSpec,
        strike: &Settings,
    ) -> Result<(), Refusal> {
        behaviour_spec.require_ability()?;
        if behaviour_spec.ability.as_ref().is_some_and(|ability| ability.lock.is_none()) {
            return Err(Refusal::invalid("it strikes one ship, so its `ability` needs a `lock`"));
        }
        super::require("damage", strike.damage != Fx::ZERO)?;
        within("damage", strike.damage, ShipType::AMOUNT)
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Trigger
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, _: ShipView<'_>, _: Vec2, strike: &Settings) {
        if let Some(victim) = cx.locked_target() {
            cx.affect(victim, Effect::Damage(strike.damage));
        }
    }
}
