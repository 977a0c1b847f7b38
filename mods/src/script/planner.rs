//! A script's planner, on the host.

use phalanx_engine::state::Dynamic as Held;
use phalanx_engine::{Refusal, State};
use phalanx_factions::fireteams::{Fireteams, Mission};
use phalanx_sim::{FactionKey, PlanetKey, PlanetView, Planning, World};
use rhai::Dynamic;
use serde::{Deserialize, Serialize};

use super::Scripted;
use super::call::{Scene, ScriptEffect, Setting};

/// What a scripted faction's planner remembers.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptMemory {
    /// The script's `memory` as text, for an inspector. Nothing reads it back.
    memory: String,
    /// The same, encoded with its schema.
    encoded: Vec<u8>,
    fireteams: Fireteams,
}

impl Scripted {
    pub(super) fn plan_with(&self, cx: &mut Planning<'_, Self>, recall: &mut ScriptMemory) {
        let declared = &self.program.script.memory;
        // The declaration may have changed since, by a reload or with a newer mod.
        let memory = Held::from_bytes(&recall.encoded).and_then(|old| declared.carrying(&old)).ok();
        let (settings, data) = (cx.settings(), cx.data());
        let stores = [Some(&settings), Some(&data), self.shared(cx.world()), memory.as_ref()];
        let setting = Setting { hook: "plan", me: cx.faction(), stores };
        let scene = &mut Desk { cx, fireteams: &mut recall.fireteams };
        if let Ok([.., Some((_, new))]) =
            self.run(scene, &setting, u64::MAX, || Ok(Vec::new())).result
        {
            recall.memory = new.value().map(|value| value.to_string()).unwrap_or_default();
            recall.encoded = new.to_bytes();
        }
    }
}

struct Desk<'a, 'b> {
    cx: &'a mut Planning<'b, Scripted>,
    fireteams: &'a mut Fireteams,
}

impl Scene for Desk<'_, '_> {
    fn world(&self) -> Option<&World> {
        Some(self.cx.world())
    }

    fn time(&self) -> (u64, u64) {
        (self.cx.step(), self.cx.tick())
    }

    fn draw(&mut self, bound: u32) -> u32 {
        self.cx.host_rng().below(bound)
    }

    fn perform(&mut self, deed: ScriptEffect) -> Result<Dynamic, Refusal> {
        match deed {
            ScriptEffect::Command(command) => _ = self.cx.issue(&command),
            ScriptEffect::Order(ships, orders) => _ = self.cx.order(ships, orders),
            ScriptEffect::Lead { doctrine, post, objectives } => {
                self.fireteams.lead(self.cx, doctrine, &Brief { post, objectives });
            }
            _ => return Err(ScriptEffect::is_misplaced()),
        }
        Ok(Dynamic::UNIT)
    }

    fn fireteams(&self) -> Option<&Fireteams> {
        Some(self.fireteams)
    }
}

struct Brief {
    post: Option<PlanetKey>,
    /// In order.
    objectives: Vec<PlanetKey>,
}

impl Mission for Brief {
    fn post<'a>(&self, world: &'a World, _: FactionKey) -> Option<PlanetView<'a>> {
        world.planet(self.post?)
    }

    fn is_objective(&self, _: &World, _: FactionKey, planet: PlanetView<'_>) -> bool {
        self.objectives.binary_search(&planet.key()).is_ok()
    }
}
