//! Turns the game's events and players' choices into calls of a faction's script.

use phalanx_engine::Refusal;
use phalanx_sim::{Choice, FactionKey, GameEvent, Hit, PlanetKey, Stage, Target, World};
use rhai::Dynamic;

use super::args::ToScript;
use super::call::{HookContext, ScriptEffect};
use super::convert::unpack;
use super::meter::ErrorMessage;
use super::scripted::Scripted;
use super::thing::Ship;

/// The name of the hook that is called for an event.
pub(super) fn hook_name(event: &GameEvent) -> &'static str {
    match event {
        GameEvent::ShipDestroyed { .. } => "on_ship_destroyed",
        GameEvent::ShipBuilt { .. } => "on_ship_built",
        GameEvent::Captured { .. } => "on_capture",
        GameEvent::Researched { .. } => "on_research",
        GameEvent::Defeated(_) => "on_defeat",
        GameEvent::Joined(_) => "on_join",
        GameEvent::Custom { .. } => "on_event",
        _ => "",
    }
}

pub(super) fn arguments(event: &GameEvent) -> Result<Vec<Dynamic>, ErrorMessage> {
    Ok(match event {
        &(GameEvent::ShipDestroyed { planet, ship, .. }
        | GameEvent::ShipBuilt { planet, ship }) => {
            vec![Ship { key: ship, seen_at: planet }.to_script()]
        }
        GameEvent::Captured { planet, from, to } => {
            vec![planet.to_script(), from.to_script(), to.to_script()]
        }
        GameEvent::Researched { faction, upgrade } => {
            vec![faction.to_script(), upgrade.as_str().to_script()]
        }
        GameEvent::Defeated(faction) | GameEvent::Joined(faction) => vec![faction.to_script()],
        GameEvent::Custom { name, argument } => vec![name.as_str().to_script(), unpack(argument)?],
        _ => Vec::new(),
    })
}

/// The argument of the command that a button runs.
pub(super) fn choice(
    world: &World,
    player: FactionKey,
    choice: &Choice,
) -> impl FnOnce() -> Result<Vec<Dynamic>, ErrorMessage> + use<> {
    let (planet, point, ship) = match choice.target {
        None => (None, None, None),
        Some(Target::Planet(planet)) => (Some(planet), None, None),
        Some(Target::Point(place)) => (Some(place.planet), Some(place.at), None),
        Some(Target::Ship(planet, key)) => {
            let at = world.ship_or_wreck_at(planet, key).map(|ship| ship.position());
            (Some(planet), at, Some(Ship { key, seen_at: planet }))
        }
    };
    let value = choice.button.value.clone();
    move || {
        let map = [
            ("player", player.to_script()),
            ("value", value.as_ref().map(unpack).transpose()?.to_script()),
            ("planet", planet.to_script()),
            ("point", point.to_script()),
            ("ship", ship.to_script()),
        ];
        Ok(vec![map.to_script()])
    }
}

/// A stage's context, with the event that is being handled.
pub(super) struct EventContext<'a, 'b> {
    pub(super) stage: &'a mut Stage<'b, Scripted>,
    pub(super) event: &'a GameEvent,
}

impl HookContext for EventContext<'_, '_> {
    fn world(&self) -> Option<&World> {
        HookContext::world(self.stage)
    }

    fn time(&self) -> (u64, u64) {
        self.stage.time()
    }

    fn random_below(&mut self, bound: u32) -> u32 {
        self.stage.random_below(bound)
    }

    fn perform(&mut self, script_effect: ScriptEffect) -> Result<Dynamic, Refusal> {
        self.stage.perform(script_effect)
    }

    fn blow(&self) -> Option<(Hit, PlanetKey)> {
        let &GameEvent::ShipDestroyed { planet, blow, .. } = self.event else { return None };
        Some((blow?, planet))
    }
}
