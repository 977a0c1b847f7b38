//! A temporary boost to ship stats.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Behaviour, BehaviourSpec, Boost, Effect, Hit, Hook, PlanetKey, Rules, ShipEvent, ShipView,
    TICKS_PER_SECOND, within,
};

use super::require;

/// When the configured event happens to the ship, boosts the ship, or the allies near it if a
/// radius is set.
pub(super) struct Booster;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    when: When,
    seconds: u16,
    boost: Boost,
    radius: Fx,
    ships: u16,
}

#[derive(State, Clone, Copy, Default, PartialEq, Eq)]
enum When {
    #[default]
    Trigger,
    Spawn,
    Hit,
    Death,
    Arrival,
    Timer,
}

impl Behaviour for Booster {
    const NAME: &'static str = "boost";
    type Settings = Settings;

    fn check(
        &self,
        _: &Rules,
        behaviour_spec: &BehaviourSpec,
        settings: &Settings,
    ) -> Result<(), Refusal> {
        match settings.when {
            When::Trigger => behaviour_spec.require_ability()?,
            When::Timer => behaviour_spec.require_timer()?,
            When::Spawn | When::Hit | When::Death | When::Arrival => {}
        }
        if settings.radius != Fx::ZERO {
            super::check_reach(settings.radius, settings.ships)?;
        }
        require("seconds", settings.seconds > 0)?;
        within("seconds", settings.seconds, 1..=3_600)?;
        settings.boost.check()
    }

    fn handles(&self, event: ShipEvent) -> bool {
        !matches!(event, ShipEvent::DamageDealt | ShipEvent::Kill)
    }

    fn on_spawn(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Settings) {
        settings.apply(When::Spawn, cx, ship);
    }

    fn on_hit(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, _: Hit, settings: &Settings) {
        settings.apply(When::Hit, cx, ship);
    }

    fn on_death(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Settings) {
        settings.apply(When::Death, cx, ship);
    }

    fn on_arrival(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, _: PlanetKey, settings: &Settings) {
        settings.apply(When::Arrival, cx, ship);
    }

    fn on_timer(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, settings: &Settings) {
        settings.apply(When::Timer, cx, ship);
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, _: Vec2, settings: &Settings) {
        settings.apply(When::Trigger, cx, ship);
    }
}

impl Settings {
    fn apply(&self, now: When, cx: &mut Hook<'_>, ship: ShipView<'_>) {
        if now != self.when {
            return;
        }
        let effect =
            Effect::Boost { boost: self.boost, ticks: self.seconds * TICKS_PER_SECOND as u16 };
        if self.radius == Fx::ZERO {
            return cx.affect(ship, effect);
        }
        let world = cx.world();
        let is_ally = |other: ShipView<'_>| world.are_allied(ship.faction(), other.faction());
        for ally in cx.ships_near(ship.position(), self.radius, self.ships.into(), is_ally) {
            cx.affect(ally, effect);
        }
    }
}
