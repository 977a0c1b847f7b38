//! Faction stages: the once-a-second logic that every peer runs.

use std::marker::PhantomData;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, SimRng, StageCtx, TickCtx};

use super::data::{own_command, settings_of};
use super::edit;
use crate::edit::Author;
use crate::{
    Command, Edit, Effect, Faction, FactionKey, Order, PlanetKey, Selection, ShipField, ShipView,
    SpaceWar, World, orders,
};

#[derive(Clone, Copy)]
pub(crate) enum StageNumber {
    One,
    Two,
    Three,
}

/// A deferred change from a stage or a hook, which is applied when all stages or hooks have run.
pub(crate) type Change = Box<dyn FnOnce(&mut World) -> Result<(), Refusal> + Send>;

pub(crate) fn run_stages(game: &SpaceWar, cx: &mut TickCtx<'_, SpaceWar>, world: &mut World) {
    use StageNumber::{One, Three, Two};
    for (name, number) in [("stage 1", One), ("stage 2", Two), ("stage 3", Three)] {
        let factions = world.factions().filter_map(|faction| {
            let code = game.code_of(faction.kind())?;
            Some((faction.key().number().into(), (faction.key(), code)))
        });
        let changes = cx.stage(name, factions, |cx, (faction, code)| {
            (faction, code.stage(number, cx, world, faction))
        });
        for (faction, changes) in changes {
            let state = &world.factions[faction];
            let writer = format!("{name} of the faction {} ({})", state.name, state.kind);
            // A change that fails is ignored, in the same way on every peer.
            cx.write(writer, world, |world| {
                changes.into_iter().for_each(|change| drop(change(world)))
            });
        }
    }
}

/// The context that is passed to a faction's stages.
///
/// It reads the world as the stage began. What it does to the world takes effect when all
/// factions have run this stage, in faction order. It cannot create anything: it can only
/// [`request`](Self::request) a command that does.
pub struct Stage<'a, F: Faction> {
    cx: &'a mut StageCtx<Command>,
    world: &'a World,
    faction: FactionKey,
    changes: Vec<Change>,
    kind: PhantomData<F>,
}

impl<'a, F: Faction> Stage<'a, F> {
    pub(super) fn new(
        cx: &'a mut StageCtx<Command>,
        world: &'a World,
        faction: FactionKey,
    ) -> Self {
        Self { cx, world, faction, changes: Vec::new(), kind: PhantomData }
    }

    pub(super) fn finish(mut self, data: Dynamic) -> Vec<Change> {
        let faction = self.faction;
        self.later(move |world| {
            edit::store_data(world, faction, data);
            Ok(())
        });
        self.changes
    }

    /// The world as this stage began.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The faction that is running.
    pub fn faction(&self) -> FactionKey {
        self.faction
    }

    /// A copy of its settings.
    pub fn settings(&self) -> F::Settings {
        settings_of::<F>(self.world, self.faction)
    }

    /// The step that is running, for logs. Use the tick for timers.
    pub fn step(&self) -> u64 {
        self.cx.step()
    }

    /// Game time.
    pub fn tick(&self) -> u64 {
        self.cx.tick()
    }

    /// The random stream for this faction, which is the same on every peer.
    pub fn rng(&mut self) -> &mut SimRng {
        self.cx.rng()
    }

    /// Asks for a command. It runs once, in the next turn, however many peers there are.
    pub fn request(&mut self, command: Command) {
        self.cx.request(command);
    }

    /// Asks for one of this faction's own commands.
    pub fn request_own(&mut self, command: &F::Command) {
        self.request(own_command::<F>(self.faction, command));
    }

    /// Orders some of this faction's ships. Unlike a command, it costs no bandwidth.
    pub fn order(&mut self, ships: Selection, orders: impl Into<Vec<Order>>) {
        let (faction, orders) = (self.faction, orders.into());
        self.later(move |world| orders::give(world, faction, &ships, &orders, false));
    }

    /// Applies an effect to any ship.
    pub fn affect(&mut self, ship: ShipView<'_>, effect: Effect) {
        let (planet, ship) = (ship.planet().key(), ship.key());
        let author = Author::faction(self.world, self.faction);
        self.later(move |world| effect.apply(world, &author, planet, ship));
    }

    /// Makes a change on behalf of this faction.
    pub fn edit(&mut self, edit: Edit) {
        let (faction, tick) = (self.faction, self.tick());
        self.later(move |world| edit.apply(world, faction, tick));
    }

    /// Gives any faction metal, up to its storage limit.
    pub fn grant_metal(&mut self, to: FactionKey, metal: u32) {
        self.later(move |world| edit::grant_metal(world, to, metal));
    }

    /// Sets a field on a ship.
    pub fn set_field(&mut self, ship: ShipView<'_>, field: ShipField, value: i32) {
        let (planet, ship, field) = (ship.planet().key(), ship.key(), field.name().to_owned());
        self.later(move |world| edit::set_field(world, planet, ship, &field, value));
    }

    /// Gives a planet to a faction, or to none.
    pub fn set_owner(&mut self, planet: PlanetKey, owner: Option<FactionKey>) {
        self.later(move |world| edit::set_owner(world, planet, owner));
    }

    /// Changes the data that all factions of this kind share. `update` sees what the factions
    /// before this one have done to it.
    pub fn update_shared(&mut self, update: impl FnOnce(&mut F::Shared) + Send + 'static) {
        let faction = self.faction;
        self.later(move |world| {
            edit::update_shared::<F>(world, faction, update);
            Ok(())
        });
    }

    fn later(&mut self, change: impl FnOnce(&mut World) -> Result<(), Refusal> + Send + 'static) {
        self.changes.push(Box::new(change));
    }
}
