//! Carrying out a faction's own command.

use std::marker::PhantomData;

use phalanx_engine::{CommandCtx, Refusal, SimRng};

use super::data::settings_of;
use super::edit;
use crate::command::new_faction;
use crate::edit::Author;
use crate::{
    Action, Block, Edit, Effect, Faction, FactionKey, NewFaction, NewPlanet, Order, PlanetKey,
    Selection, ShipField, ShipKey, SpaceWar, World, create,
};

/// The context in which a faction's own command runs, on every peer.
///
/// It holds the keys that the host granted, so it is the only faction context that can create
/// things. Each change takes effect at once, and all are undone if the command returns an error.
pub struct Execution<'a, F: Faction> {
    game: &'a SpaceWar,
    cx: &'a mut CommandCtx,
    world: &'a mut World,
    faction: FactionKey,
    kind: PhantomData<F>,
}

impl<'a, F: Faction> Execution<'a, F> {
    pub(super) fn new(
        game: &'a SpaceWar,
        cx: &'a mut CommandCtx,
        world: &'a mut World,
        faction: FactionKey,
    ) -> Self {
        Self { game, cx, world, faction, kind: PhantomData }
    }

    /// The world, with what this command has done so far.
    pub fn world(&self) -> &World {
        self.world
    }

    /// The faction whose command it is.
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

    /// The random stream for this command, which is the same on every peer.
    pub fn rng(&mut self) -> &mut SimRng {
        self.cx.rng()
    }

    /// Creates ships for this faction. This uses [`Block::keys_needed`] keys.
    pub fn spawn(&mut self, planet: PlanetKey, blocks: &[Block]) -> Result<Vec<ShipKey>, Refusal> {
        self.spawn_for(self.faction, planet, blocks)
    }

    /// Like [`spawn`](Self::spawn), for any faction.
    pub fn spawn_for(
        &mut self,
        faction: FactionKey,
        planet: PlanetKey,
        blocks: &[Block],
    ) -> Result<Vec<ShipKey>, Refusal> {
        create::ships(self.cx, self.world, faction, planet, blocks)
    }

    /// Creates a planet. This uses [`NewPlanet::keys_needed`] keys.
    pub fn create_planet(&mut self, planet: &NewPlanet) -> Result<PlanetKey, Refusal> {
        create::planet(self.cx, self.world, planet)
    }

    /// Creates a faction. This uses one key.
    pub fn create_faction(&mut self, faction: &NewFaction) -> Result<FactionKey, Refusal> {
        new_faction::create(self.game, self.cx, self.world, faction)
    }

    /// Orders some of this faction's ships.
    pub fn order(
        &mut self,
        ships: Selection,
        orders: impl Into<Vec<Order>>,
    ) -> Result<(), Refusal> {
        self.act(&Action::orders(ships, orders))
    }

    /// Carries out a player action for this faction. This uses [`Action::keys_needed`] keys.
    pub fn act(&mut self, action: &Action) -> Result<(), Refusal> {
        self.act_for(self.faction, action)
    }

    /// Like [`act`](Self::act), for any faction.
    pub fn act_for(&mut self, faction: FactionKey, action: &Action) -> Result<(), Refusal> {
        action.execute(self.cx, self.world, faction)
    }

    /// Applies an effect to any ship.
    pub fn affect(
        &mut self,
        planet: PlanetKey,
        ship: ShipKey,
        effect: Effect,
    ) -> Result<(), Refusal> {
        let author = Author::faction(self.world, self.faction);
        effect.apply(self.world, &author, planet, ship)
    }

    /// Makes a change on behalf of this faction.
    pub fn edit(&mut self, edit: Edit) -> Result<(), Refusal> {
        edit.apply(self.world, self.faction, self.cx.tick())
    }

    /// Gives any faction metal, up to its storage limit.
    pub fn grant_metal(&mut self, to: FactionKey, metal: u32) -> Result<(), Refusal> {
        edit::grant_metal(self.world, to, metal)
    }

    /// Sets a field on a ship.
    pub fn set_field(
        &mut self,
        planet: PlanetKey,
        ship: ShipKey,
        field: ShipField,
        value: i32,
    ) -> Result<(), Refusal> {
        edit::set_field(self.world, planet, ship, field.name(), value)
    }

    /// Gives a planet to a faction, or to none.
    pub fn set_owner(
        &mut self,
        planet: PlanetKey,
        owner: Option<FactionKey>,
    ) -> Result<(), Refusal> {
        edit::set_owner(self.world, planet, owner)
    }

    /// Changes the data that all factions of this kind share.
    pub fn update_shared(&mut self, update: impl FnOnce(&mut F::Shared)) {
        edit::update_shared::<F>(self.world, self.faction, update);
    }
}
