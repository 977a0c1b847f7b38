//! Implements [`Faction`] for a script.

use std::sync::Arc;

use phalanx_engine::Refusal;
use phalanx_engine::state::Dynamic as Held;
use phalanx_sim::{
    Choice, Command, Execution, Faction, FactionKey, GameEvent, Notifier, Planning, Rules,
    ShipField, Stage, World,
};
use rhai::Dynamic;

use super::args::ToScript;
use super::call::{HookContext, Instruction, Invocation, ScriptEffect};
use super::convert::unpack;
use super::events::{self, EventContext};
use super::fields::Fields;
use super::hooks::{COMMAND_PREFIX, STAGE_POOL};
use super::meter::ErrorMessage;
use super::planner::ScriptMemory;
use super::scripted::Scripted;
use super::thing::Ship;

impl Faction for Scripted {
    const KIND: &'static str = "script";
    type Settings = Held;
    type Data = Held;
    type Shared = Held;
    type Command = Instruction;
    type Memory = ScriptMemory;

    fn check(&self, rules: &Rules, settings: &Held) -> Result<(), Refusal> {
        self.check_settings(rules, settings)
    }

    fn found(&self, cx: &mut Execution<'_, Self>, data: &mut Held) -> Result<(), Refusal> {
        self.command(cx, data, "found", || Ok(Vec::new()))
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut Held) {
        self.stage(cx, data, "stage1");
    }

    fn stage2(&self, cx: &mut Stage<'_, Self>, data: &mut Held) {
        self.stage(cx, data, "stage2");
    }

    fn stage3(&self, cx: &mut Stage<'_, Self>, data: &mut Held) {
        self.stage(cx, data, "stage3");
    }

    fn listens_to(&self, event: &GameEvent) -> bool {
        self.program.hook(events::hook_name(event)).is_some()
    }

    fn on_events(
        &self,
        cx: &mut Stage<'_, Self>,
        data: &mut Held,
        events: &[GameEvent],
        mut fuel: u64,
    ) -> usize {
        // Each call sees what the calls before it have written, so that none of their updates is lost.
        let (settings, mut shared) = (cx.settings(), self.shared(Stage::world(cx)).cloned());
        for (handled, event) in events.iter().enumerate() {
            if fuel == 0 {
                return handled;
            }
            let stores = [Some(&settings), Some(&*data), shared.as_ref(), None];
            let invocation =
                Invocation { hook: events::hook_name(event), me: cx.faction(), stores };
            let context = &mut EventContext { stage: cx, event };
            let ran = self.run(context, &invocation, u64::MAX, || events::arguments(event));
            fuel = fuel.saturating_sub(ran.spent);
            let Ok([_, own, written, _]) = ran.result else { continue };
            own.into_iter().for_each(|(_, new)| *data = new);
            if let Some((fields, new)) = written {
                shared = Some(new);
                cx.update_shared(merge(fields));
            }
        }
        events.len()
    }

    fn keys_for_choice(&self, _: &World, _: &Choice) -> u32 {
        self.program.script.keys
    }

    fn choose(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut Held,
        player: FactionKey,
        choice: &Choice,
    ) -> Result<(), Refusal> {
        let arguments = events::choice(Execution::world(cx), player, choice);
        self.command(cx, data, &self.command_hook(&choice.button.command)?, arguments)
    }

    fn keys_needed(&self, _: &World, _: FactionKey, _: &Instruction) -> u32 {
        self.program.script.keys
    }

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut Held,
        Instruction { name, argument }: Instruction,
    ) -> Result<(), Refusal> {
        self.command(cx, data, &self.command_hook(&name)?, || Ok(vec![unpack(&argument)?]))
    }

    fn plan(&self, cx: &mut Planning<'_, Self>, script_memory: &mut ScriptMemory) {
        self.plan_with(cx, script_memory);
    }

    fn notify(&self, cx: &mut Notifier<'_, Self>) {
        let (settings, data, reader) = (cx.settings(), cx.data(), cx.reader());
        let stores = [Some(&settings), Some(&data), self.shared(cx.world()), None];
        let invocation = Invocation { hook: "notify", me: cx.faction(), stores };
        self.run(cx, &invocation, u64::MAX, || Ok(vec![reader.to_script()]));
    }
}

impl Scripted {
    /// The name of the hook that carries out a command.
    fn command_hook(&self, name: &str) -> Result<String, Refusal> {
        let hook = format!("{COMMAND_PREFIX}{name}");
        let gone = || Refusal::new(format!("the script has no command {name:?}"));
        self.program.hook(&hook).ok_or_else(gone).map(|_| hook)
    }

    fn stage(&self, cx: &mut Stage<'_, Self>, data: &mut Held, hook: &str) {
        if self.program.hook(hook).is_none() {
            return;
        }
        let (world, settings) = (cx.world(), cx.settings());
        let stores = [Some(&settings), Some(&*data), self.shared(world), None];
        let (invocation, share) = (
            Invocation { hook, me: cx.faction(), stores },
            STAGE_POOL / world.scripted_factions() as u64,
        );
        if let Ok([_, own, shared, _]) = self.run(cx, &invocation, share, || Ok(Vec::new())).result
        {
            own.into_iter().for_each(|(_, new)| *data = new);
            shared.into_iter().for_each(|(fields, _)| cx.update_shared(merge(fields)));
        }
    }

    fn command(
        &self,
        cx: &mut Execution<'_, Self>,
        data: &mut Held,
        hook: &str,
        arguments: impl FnOnce() -> Result<Vec<Dynamic>, ErrorMessage>,
    ) -> Result<(), Refusal> {
        let (settings, shared) = (cx.settings(), self.shared(cx.world()).cloned());
        let stores = [Some(&settings), Some(&*data), shared.as_ref(), None];
        let invocation = Invocation { hook, me: cx.faction(), stores };
        let [_, own, shared, _] = self.run(cx, &invocation, u64::MAX, arguments).result?;
        own.into_iter().for_each(|(_, new)| *data = new);
        shared.into_iter().for_each(|(fields, _)| cx.update_shared(merge(fields)));
        Ok(())
    }
}

/// Returns an update that writes only the shared fields which this hook changed. Another faction
/// may have written other fields in this stage, and those are kept.
fn merge(fields: Fields) -> impl FnOnce(&mut Held) + Send {
    move |shared| fields.onto(shared).into_iter().for_each(|new| *shared = new)
}

impl HookContext for Stage<'_, Scripted> {
    fn world(&self) -> Option<&World> {
        Some(self.world())
    }

    fn time(&self) -> (u64, u64) {
        (self.step(), self.tick())
    }

    fn random_below(&mut self, bound: u32) -> u32 {
        self.rng().below(bound)
    }

    fn perform(&mut self, script_effect: ScriptEffect) -> Result<Dynamic, Refusal> {
        let world = Stage::world(self);
        match script_effect {
            ScriptEffect::Command(command) => self.request(command),
            ScriptEffect::Order(ships, orders) => self.order(ships, orders),
            ScriptEffect::Affect(ship, effect) => self.affect(ship.view(world)?, effect),
            ScriptEffect::Edit(edit) => self.edit(edit),
            ScriptEffect::Metal(to, metal) => self.grant_metal(to, metal),
            ScriptEffect::Field(ship, name, value) => {
                self.set_field(ship.view(world)?, ShipField::new(&name), value);
            }
            ScriptEffect::Owner(planet, owner) => self.set_owner(planet, owner),
            _ => return Err(ScriptEffect::wrong_hook_error()),
        }
        Ok(Dynamic::UNIT)
    }
}

impl HookContext for Execution<'_, Scripted> {
    fn world(&self) -> Option<&World> {
        Some(self.world())
    }

    fn time(&self) -> (u64, u64) {
        (self.step(), self.tick())
    }

    fn random_below(&mut self, bound: u32) -> u32 {
        self.rng().below(bound)
    }

    fn perform(&mut self, script_effect: ScriptEffect) -> Result<Dynamic, Refusal> {
        match script_effect {
            ScriptEffect::Command(Command::Spawn { faction, planet, blocks }) => {
                let keys = self.spawn_for(faction, planet, &blocks)?.into_iter();
                let ships: Arc<[Ship]> = keys.map(|key| Ship { key, seen_at: planet }).collect();
                return Ok(ships.to_script());
            }
            ScriptEffect::Command(Command::CreatePlanet(new)) => {
                return self.create_planet(&new).map(ToScript::to_script);
            }
            ScriptEffect::Command(Command::CreateFaction(new)) => {
                return self.create_faction(&new).map(ToScript::to_script);
            }
            ScriptEffect::Command(Command::Act { action, .. }) => self.act(&action),
            ScriptEffect::Order(ships, orders) => self.order(ships, orders),
            ScriptEffect::Affect(ship, effect) => self.affect(ship.seen_at, ship.key, effect),
            ScriptEffect::Edit(edit) => self.edit(edit),
            ScriptEffect::Metal(to, metal) => self.grant_metal(to, metal),
            ScriptEffect::Field(ship, name, value) => {
                self.set_field(ship.seen_at, ship.key, ShipField::new(&name), value)
            }
            ScriptEffect::Owner(planet, owner) => self.set_owner(planet, owner),
            _ => Err(ScriptEffect::wrong_hook_error()),
        }
        .map(|()| Dynamic::UNIT)
    }
}

impl HookContext for Notifier<'_, Scripted> {
    fn world(&self) -> Option<&World> {
        Some(self.world())
    }

    fn time(&self) -> (u64, u64) {
        (self.step(), self.tick())
    }

    fn perform(&mut self, script_effect: ScriptEffect) -> Result<Dynamic, Refusal> {
        let ScriptEffect::Tell(notification) = script_effect else {
            return Err(ScriptEffect::wrong_hook_error());
        };
        self.tell(notification);
        Ok(Dynamic::UNIT)
    }
}
