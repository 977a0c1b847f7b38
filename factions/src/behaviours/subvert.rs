//! Converting enemy ships.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};
use phalanx_sim::{Behaviour, BehaviourSpec, Effect, Hook, Rules, ShipEvent, ShipView};

/// When triggered, converts the small enemy ships nearest its aim. Structures are immune.
pub(super) struct Subvert;

#[derive(State, Clone, Default)]
pub(super) struct Settings {
    radius: Fx,
    ships: u16,
    /// A type that is stronger than this resists.
    max_strength: u32,
}

impl Behaviour for Subvert {
    const NAME: &'static str = "subvert";
    type Settings = Settings;

    fn check(
        &self,
        _: &Rules,
        behaviour_spec: &BehaviourSpec,
        subvert: &Settings,
    ) -> Result<(), Refusal> {
        behaviour_spec.require_ability()?;
        super::check_reach(subvert.radius, subvert.ships)
    }

    fn handles(&self, event: ShipEvent) -> bool {
        event == ShipEvent::Trigger
    }

    fn on_trigger(&self, cx: &mut Hook<'_>, ship: ShipView<'_>, aim: Vec2, subvert: &Settings) {
        let world = cx.world();
        let can_convert = |other: ShipView<'_>| {
            world.are_hostile(ship.faction(), other.faction())
                && other.ship_type().speed > Fx::ZERO
                && other.ship_type().strength() <= subvert.max_strength
        };
        for convert in cx.ships_near(aim, subvert.radius, subvert.ships.into(), can_convert) {
            cx.affect(convert, Effect::Convert(ship.faction()));
        }
    }
}
