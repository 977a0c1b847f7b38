//! A type-erased faction trait, so that a game can hold any mix of faction kinds.
//!
//! A faction's data is stored encoded and is decoded for each call. The world is therefore plain
//! data that loads without the faction's code, and the checksum covers all of it.

use std::marker::PhantomData;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{CommandCtx, Memory, PlanCtx, Refusal, StageCtx};

use super::data::data_of;
use super::stage::{Change, StageNumber};
use super::{Audience, Execution, Notifier, Planning, Stage, edit};
use crate::world::FactionState;
use crate::{Choice, Command, Faction, FactionKey, GameEvent, Rules, SpaceWar, World};

pub(crate) trait AnyFaction: Send + Sync {
    /// Refuses stored data that this code cannot read.
    fn check(&self, world: &World, state: &FactionState) -> Result<(), Refusal>;

    fn check_settings(&self, rules: &Rules, settings: &Dynamic) -> Result<(), Refusal>;

    fn found(
        &self,
        game: &SpaceWar,
        cx: &mut CommandCtx,
        world: &mut World,
        faction: FactionKey,
    ) -> Result<(), Refusal>;

    fn notify(&self, audience: Audience<'_>, faction: FactionKey);

    fn stage(
        &self,
        number: StageNumber,
        cx: &mut StageCtx<Command>,
        world: &World,
        faction: FactionKey,
    ) -> Vec<Change>;

    fn listens_to(&self, event: &GameEvent) -> bool;

    /// Handles the faction's waiting events until its fuel is spent. Returns how many that was,
    /// and the changes.
    fn handle_events(
        &self,
        cx: &mut StageCtx<Command>,
        world: &World,
        faction: FactionKey,
        fuel: u64,
    ) -> (usize, Vec<Change>);

    fn keys_for_choice(&self, world: &World, choice: &Choice) -> u32;

    fn choose(
        &self,
        game: &SpaceWar,
        cx: &mut CommandCtx,
        world: &mut World,
        player: FactionKey,
        choice: &Choice,
    ) -> Result<(), Refusal>;

    fn keys_needed(
        &self,
        world: &World,
        faction: FactionKey,
        payload: &Dynamic,
    ) -> Result<u32, Refusal>;

    fn execute(
        &self,
        game: &SpaceWar,
        cx: &mut CommandCtx,
        world: &mut World,
        faction: FactionKey,
        payload: &Dynamic,
    ) -> Result<(), Refusal>;

    fn plan(
        &self,
        cx: &mut PlanCtx<SpaceWar>,
        world: &World,
        faction: FactionKey,
        memory: &mut Memory,
    );
}

impl<F: Faction> AnyFaction for F {
    fn check(&self, world: &World, state: &FactionState) -> Result<(), Refusal> {
        state.data.get::<F::Data>()?;
        world.shared.get(&state.kind).map(Dynamic::get::<F::Shared>).transpose()?;
        self.check_settings(&world.rules, &state.settings)
    }

    fn check_settings(&self, rules: &Rules, settings: &Dynamic) -> Result<(), Refusal> {
        Faction::check(self, rules, &settings.get()?)
    }

    fn found(
        &self,
        game: &SpaceWar,
        cx: &mut CommandCtx,
        world: &mut World,
        faction: FactionKey,
    ) -> Result<(), Refusal> {
        let mut data = data_of::<F>(world, faction);
        Faction::found(self, &mut Execution::new(game, cx, world, faction), &mut data)?;
        edit::store_data(world, faction, Dynamic::of(&data));
        Ok(())
    }

    fn notify(&self, audience: Audience<'_>, faction: FactionKey) {
        Faction::notify(self, &mut Notifier { audience, faction, kind: PhantomData });
    }

    fn stage(
        &self,
        number: StageNumber,
        cx: &mut StageCtx<Command>,
        world: &World,
        faction: FactionKey,
    ) -> Vec<Change> {
        let mut data = data_of::<F>(world, faction);
        let mut stage = Stage::new(cx, world, faction);
        match number {
            StageNumber::One => self.stage1(&mut stage, &mut data),
            StageNumber::Two => self.stage2(&mut stage, &mut data),
            StageNumber::Three => self.stage3(&mut stage, &mut data),
        }
        stage.finish(Dynamic::of(&data))
    }

    fn listens_to(&self, event: &GameEvent) -> bool {
        Faction::listens_to(self, event)
    }

    fn handle_events(
        &self,
        cx: &mut StageCtx<Command>,
        world: &World,
        faction: FactionKey,
        fuel: u64,
    ) -> (usize, Vec<Change>) {
        let (mut data, mut stage) = (data_of::<F>(world, faction), Stage::new(cx, world, faction));
        let handled = self.on_events(&mut stage, &mut data, &world.factions[faction].inbox, fuel);
        (handled, stage.finish(Dynamic::of(&data)))
    }

    fn keys_for_choice(&self, world: &World, choice: &Choice) -> u32 {
        Faction::keys_for_choice(self, world, choice)
    }

    fn choose(
        &self,
        game: &SpaceWar,
        cx: &mut CommandCtx,
        world: &mut World,
        player: FactionKey,
        choice: &Choice,
    ) -> Result<(), Refusal> {
        let mut data = data_of::<F>(world, choice.owner);
        let execution = &mut Execution::new(game, cx, world, choice.owner);
        Faction::choose(self, execution, &mut data, player, choice)?;
        edit::store_data(world, choice.owner, Dynamic::of(&data));
        Ok(())
    }

    fn keys_needed(
        &self,
        world: &World,
        faction: FactionKey,
        payload: &Dynamic,
    ) -> Result<u32, Refusal> {
        Ok(Faction::keys_needed(self, world, faction, &payload.get()?))
    }

    fn execute(
        &self,
        game: &SpaceWar,
        cx: &mut CommandCtx,
        world: &mut World,
        faction: FactionKey,
        payload: &Dynamic,
    ) -> Result<(), Refusal> {
        let (command, mut data) = (payload.get()?, data_of::<F>(world, faction));
        // The copy shares every column, so it costs little.
        let before = world.clone();
        let done = Faction::execute(
            self,
            &mut Execution::new(game, cx, world, faction),
            &mut data,
            command,
        );
        match done {
            Ok(()) => edit::store_data(world, faction, Dynamic::of(&data)),
            Err(_) => *world = before,
        }
        done
    }

    fn plan(
        &self,
        cx: &mut PlanCtx<SpaceWar>,
        world: &World,
        faction: FactionKey,
        memory: &mut Memory,
    ) {
        memory.with(|memory| Faction::plan(self, &mut Planning::new(cx, world, faction), memory));
    }
}
