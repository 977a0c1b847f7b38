//! Faction planners: slow AI work that runs only on the host.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use phalanx_engine::{Cadence, HostRng, Memory, PlanCtx, Planner};
use serde::{Deserialize, Serialize};

use super::data::{data_of, own_command, settings_of};
use crate::{Action, Command, Faction, FactionKey, Order, Selection, SpaceWar, World};

/// The context that is passed to a faction's planner: a finished step to read, and a way to issue
/// commands. The commands run one horizon later, by which time the world has changed a little.
pub struct Planning<'a, F: Faction> {
    cx: &'a mut PlanCtx<SpaceWar>,
    world: &'a World,
    faction: FactionKey,
    kind: PhantomData<F>,
}

impl<'a, F: Faction> Planning<'a, F> {
    pub(super) fn new(
        cx: &'a mut PlanCtx<SpaceWar>,
        world: &'a World,
        faction: FactionKey,
    ) -> Self {
        Self { cx, world, faction, kind: PhantomData }
    }

    /// The world as this cycle began.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The faction that is planning.
    pub fn faction(&self) -> FactionKey {
        self.faction
    }

    /// A copy of its synced data.
    pub fn data(&self) -> F::Data {
        data_of::<F>(self.world, self.faction)
    }

    /// A copy of its settings.
    pub fn settings(&self) -> F::Settings {
        settings_of::<F>(self.world, self.faction)
    }

    /// The step of the snapshot, for logs. Use the tick for timers.
    pub fn step(&self) -> u64 {
        self.cx.frame().step()
    }

    /// Game time.
    pub fn tick(&self) -> u64 {
        self.cx.frame().tick()
    }

    /// A random stream that the simulation never sees.
    pub fn host_rng(&mut self) -> &mut HostRng {
        self.cx.host_rng()
    }

    /// Issues a command. Returns false, and issues nothing, if this kind's byte budget is spent.
    pub fn issue(&mut self, command: &Command) -> bool {
        self.cx.issue(command)
    }

    /// Issues one of this faction's own commands.
    pub fn issue_own(&mut self, command: &F::Command) -> bool {
        self.issue(&own_command::<F>(self.faction, command))
    }

    /// Issues orders to some of this faction's ships.
    pub fn order(&mut self, ships: Selection, orders: impl Into<Vec<Order>>) -> bool {
        self.act(Action::orders(ships, orders))
    }

    /// Issues an action, as a player would.
    pub fn act(&mut self, action: Action) -> bool {
        self.issue(&Command::Act { faction: self.faction, action })
    }
}

pub(crate) fn planner(game: &SpaceWar, kind: &str) -> Box<dyn Planner<SpaceWar>> {
    Box::new(KindPlanner { game: game.clone(), kind: Some(kind.into()) })
}

pub(crate) fn script_planner(game: &SpaceWar) -> Box<dyn Planner<SpaceWar>> {
    Box::new(KindPlanner { game: game.clone(), kind: None })
}

/// Plans for every faction of one kind, in turn.
struct KindPlanner {
    game: SpaceWar,
    /// `None` means all the scripted kinds. They share a planner because they come and go with the
    /// rules, and their cycles are bounded, so none can hold up another for long.
    kind: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Memories {
    by_faction: BTreeMap<FactionKey, Memory>,
    /// Rotates which faction plans first, so that the same one does not always find the budget
    /// spent.
    cycles: u64,
}

impl Planner<SpaceWar> for KindPlanner {
    fn name(&self) -> String {
        self.kind.as_ref().map_or("scripts".into(), |kind| format!("faction {kind}"))
    }

    fn cadence(&self) -> Cadence {
        Cadence::Intermittent
    }

    fn bytes_per_second(&self) -> u32 {
        if self.kind.is_some() { 2048 } else { 4096 }
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, memory: &mut Memory) {
        let snapshot = cx.snapshot();
        let world = snapshot.world();
        let is_own = |kind: &str| {
            let is_scripted = world.rules.mods.of_kind(kind).is_some();
            self.kind.as_ref().map_or(is_scripted, |own| own == kind && !is_scripted)
        };
        let mut factions: Vec<_> = world.factions().filter(|it| is_own(it.kind())).collect();
        if factions.is_empty() {
            return;
        }
        let game = self.game.running(world);
        memory.with(|memories: &mut Memories| {
            let first = memories.cycles.checked_rem(factions.len() as u64).unwrap_or(0);
            factions.rotate_left(first as usize);
            memories.cycles = memories.cycles.wrapping_add(1);
            for faction in factions {
                let memory = memories.by_faction.entry(faction.key()).or_default();
                if let Ok(Some(code)) = game.kind(faction.kind()) {
                    code.plan(cx, world, faction.key(), memory);
                }
            }
        });
    }
}
