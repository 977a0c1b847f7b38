//! A script's planner, on the host.

use phalanx_engine::state::Dynamic as Held;
use phalanx_engine::{Refusal, State};
use phalanx_factions::fireteams::{Fireteams, Mission};
use phalanx_sim::{FactionKey, PlanetKey, PlanetView, Planning, World};
use rhai::Dynamic;
use serde::{Deserialize, Serialize};

use super::call::{HookContext, Invocation, ScriptEffect};
use super::scripted::Scripted;

/// What a scripted faction's planner remembers.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptMemory {
    /// The script's `memory` as text, for an inspector. Nothing reads it back.
    memory: String,
    /// The script's `memory`, encoded with its schema.
    encoded: Vec<u8>,
    fireteams: Fireteams,
}

impl Scripted {
    pub(super) fn plan_with(&self, cx: &mut Planning<'_, Self>, script_memory: &mut ScriptMemory) {
        let declared = &self.program.script.memory;
        let renames = &cx.world().rules().mods.renames;
        // The declaration may have changed since the memory was saved, through a reload or a newer
        // version of the mod.
        let memory = Held::from_bytes(&script_memory.encoded)
            .ok()
            .and_then(|old| renames.apply_to(&self.program.script.name, "memory", &old).ok())
            .and_then(|old| declared.with_values_from(&old).ok());
        let (settings, data) = (cx.settings(), cx.data());
        let stores = [Some(&settings), Some(&data), self.shared(cx.world()), memory.as_ref()];
        let invocation = Invocation { hook: "plan", me: cx.faction(), stores };
        let context = &mut PlannerContext { cx, fireteams: &mut script_memory.fireteams };
        if let Ok([.., Some((_, new))]) =
            self.run(context, &invocation, u64::MAX, || Ok(Vec::new())).result
        {
            script_memory.memory = new.value().map(|value| value.to_string()).unwrap_or_default();
            script_memory.encoded = new.to_bytes();
        }
    }
}

struct PlannerContext<'a, 'b> {
    cx: &'a mut Planning<'b, Scripted>,
    fireteams: &'a mut Fireteams,
}

impl HookContext for PlannerContext<'_, '_> {
    fn world(&self) -> Option<&World> {
        Some(self.cx.world())
    }

    fn time(&self) -> (u64, u64) {
        (self.cx.step(), self.cx.tick())
    }

    fn random_below(&mut self, bound: u32) -> u32 {
        self.cx.host_rng().below(bound)
    }

    fn perform(&mut self, script_effect: ScriptEffect) -> Result<Dynamic, Refusal> {
        match script_effect {
            ScriptEffect::Command(command) => _ = self.cx.issue(&command),
            ScriptEffect::Order(ships, orders) => _ = self.cx.order(ships, orders),
            ScriptEffect::Lead { doctrine, post, objectives } => {
                self.fireteams.lead(self.cx, doctrine, &ScriptMission { post, objectives });
            }
            _ => return Err(ScriptEffect::wrong_hook_error()),
        }
        Ok(Dynamic::UNIT)
    }

    fn fireteams(&self) -> Option<&Fireteams> {
        Some(self.fireteams)
    }
}

struct ScriptMission {
    post: Option<PlanetKey>,
    /// Sorted, for binary search.
    objectives: Vec<PlanetKey>,
}

impl Mission for ScriptMission {
    fn rally_planet<'a>(&self, world: &'a World, _: FactionKey) -> Option<PlanetView<'a>> {
        world.planet(self.post?)
    }

    fn is_objective(&self, _: &World, _: FactionKey, planet: PlanetView<'_>) -> bool {
        self.objectives.binary_search(&planet.key()).is_ok()
    }
}
