//! Shelling a point.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Behaviour, BehaviourSpec, Effect, Hook, Rules, ShipEvent, ShipType, ShipView, within,
};

/// When triggered, damages the enemies nearest its aim.
pub(super) struct Barrage;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    radius: Fx,
    ships: u16,
    damage: Fx,
}

impl Behaviour for Barrage {
    const NAME: &'static str = "barrage";
    type Settings = Settings;

    fn check(
        &self,
        _: &Rules,
        behaviour_spec: &BehaviourSpec,
        barrage: &Settings,
    ) -> Result<(), Refusal> {
        behaviour_spec.require_ability()?;
        super::check_reach(barrage.radius, barrage.ships)?;
        within("damage", barrage.damage, ShipType::AMOUNT)
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Trigger
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, aim: Vec2, barrage: &Settings) {
        for victim in cx.enemies_near(ship.faction(), aim, barrage.radius, barrage.ships.into()) {
            cx.affect(victim, Effect::Damage(barrage.damage));
        }
    }
}
