//! A mine.

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Behaviour, BehaviourSpec, Effect, Hook, Rules, ShipEvent, ShipType, ShipView, within,
};

/// On its timer, explodes if an enemy is near, damaging the nearest enemies and destroying itself.
pub(super) struct Mine;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    /// The distance at which an enemy sets it off.
    trigger: Fx,
    radius: Fx,
    ships: u16,
    damage: Fx,
}

impl Behaviour for Mine {
    const NAME: &'static str = "mine";
    type Settings = Settings;

    fn check(
        &self,
        _: &Rules,
        behaviour_spec: &BehaviourSpec,
        mine: &Settings,
    ) -> Result<(), Refusal> {
        behaviour_spec.require_timer()?;
        super::check_reach(mine.radius, mine.ships)?;
        within("trigger", mine.trigger, Fx::ZERO..=mine.radius)?;
        within("damage", mine.damage, ShipType::AMOUNT)
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Timer
    }

    fn on_timer(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, mine: &Settings) {
        // A search sorts the planet's ships, so skip it when there are no enemies at the planet.
        if ship.planet().threat_to(ship.faction()) == 0 {
            return;
        }
        let victims =
            cx.enemies_near(ship.faction(), ship.position(), mine.radius, mine.ships.into());
        if victims.first().is_some_and(|it| it.position().is_within(mine.trigger, ship.position()))
        {
            victims.into_iter().for_each(|victim| cx.affect(victim, Effect::Damage(mine.damage)));
            cx.affect(ship, Effect::Destroy);
        }
    }
}
