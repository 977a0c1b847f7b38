//! A healing aura.

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Behaviour, BehaviourSpec, Effect, Hook, Rules, ShipEvent, ShipType, ShipView, within,
};

/// On its timer, heals the nearest allies that are hurt. It does not heal itself.
pub(super) struct Aura;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    radius: Fx,
    ships: u16,
    /// The amount of hull that each healed ship regains.
    heal: Fx,
}

impl Behaviour for Aura {
    const NAME: &'static str = "aura";
    type Settings = Settings;

    fn check(
        &self,
        _: &Rules,
        behaviour_spec: &BehaviourSpec,
        aura: &Settings,
    ) -> Result<(), Refusal> {
        behaviour_spec.require_timer()?;
        super::check_reach(aura.radius, aura.ships)?;
        within("heal", aura.heal, ShipType::AMOUNT)
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Timer
    }

    fn on_timer(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, aura: &Settings) {
        for ally in cx.damaged_allies_near(ship, aura.radius, aura.ships.into()) {
            cx.affect(ally, Effect::Heal(aura.heal));
        }
    }
}
