//! The context that is passed to a behaviour's hooks.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Kernels, SimRng, StageCtx};
use phalanx_spatial::{BoxTree, Query, QueryBuffer, SingleThread};

use crate::edit::Author;
use crate::faction::{Change, edit};
use crate::world::Event;
use crate::{
    Block, Command, Edit, Effect, FactionKey, Hit, Order, PlanetView, Selection, ShipField,
    ShipView, World, orders,
};

/// The context of the hooks at one planet. It cannot create ships: it can only request them.
pub struct Hook<'a> {
    cx: &'a mut StageCtx<Command>,
    planet: PlanetView<'a>,
    /// Built by the first search.
    tree: Option<BoxTree>,
    /// The ships whose hull is damaged. Built by the first search for them.
    damaged: Option<BoxTree>,
    found: QueryBuffer,
    kernels: Kernels,
    /// The spawn requests so far. Requests for the same faction are merged into one command.
    spawns: Vec<(FactionKey, Vec<Block>)>,
    changes: Vec<Change>,
    fuel: u64,
    /// The call that is running.
    pub(super) call: Option<(Author, Event)>,
    pub(super) is_postponed: bool,
}

impl<'a> Hook<'a> {
    pub(super) fn new(
        cx: &'a mut StageCtx<Command>,
        planet: PlanetView<'a>,
        kernels: Kernels,
        fuel: u64,
    ) -> Self {
        let (tree, damaged, found, spawns, changes) = Default::default();
        Self {
            cx,
            planet,
            tree,
            damaged,
            found,
            kernels,
            spawns,
            changes,
            fuel,
            call: None,
            is_postponed: false,
        }
    }

    fn running(&self) -> &(Author, Event) {
        self.call.as_ref().expect("a behaviour gets its context only during a call")
    }

    pub(super) fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    pub(super) fn finish(self) {
        for (faction, blocks) in self.spawns {
            self.cx.request(Command::Spawn { faction, planet: self.planet.key(), blocks });
        }
    }

    /// The world.
    pub fn world(&self) -> &'a World {
        self.planet.world
    }

    /// The step that is running, for logs. Use the tick for timers.
    pub fn step(&self) -> u64 {
        self.cx.step()
    }

    /// Game time.
    pub fn tick(&self) -> u64 {
        self.cx.tick()
    }

    /// The random stream for this planet, which is the same on every peer.
    pub fn rng(&mut self) -> &mut SimRng {
        self.cx.rng()
    }

    /// The remaining fuel: this planet's share of [the operations](crate::limits::HOOK_OPERATIONS)
    /// that scripts may spend.
    pub fn fuel(&mut self) -> &mut u64 {
        &mut self.fuel
    }

    /// Asks for this call to be made again on a later tick, because too little fuel is left for it.
    /// The scripted hooks after it at this planet then wait too, so that they keep their order.
    pub fn postpone(&mut self) {
        (self.is_postponed, self.fuel) = (true, 0);
    }

    /// In a hit hook, the hit. In a death hook, the blow that destroyed the ship.
    pub fn blow(&self) -> Option<Hit> {
        match self.running().1 {
            Event::Hit(hit) => Some(hit),
            Event::Death(blow) => blow,
            _ => None,
        }
    }

    /// In a trigger hook: the enemy that the ability has [locked on](crate::Ability::lock) to.
    pub fn locked_target(&self) -> Option<ShipView<'a>> {
        let Event::Trigger { struck, .. } = self.running().1 else { return None };
        self.planet.ship(struck?)
    }

    /// Returns at most `count` living ships that are within `radius` of `at` and pass `wanted`,
    /// nearest first. The search checks a bounded number of ships, so it may miss some in a dense
    /// pile. It does not find cloaked ships that are hidden from the hook's ship.
    pub fn ships_near(
        &mut self,
        at: Vec2,
        radius: Fx,
        count: usize,
        wanted: impl Fn(ShipView<'a>) -> bool,
    ) -> Vec<ShipView<'a>> {
        self.search(at, radius, count, [], wanted)
    }

    /// Like [`ships_near`](Self::ships_near), for ships that are hostile to `faction`.
    pub fn enemies_near(
        &mut self,
        faction: FactionKey,
        at: Vec2,
        radius: Fx,
        count: usize,
    ) -> Vec<ShipView<'a>> {
        let world = self.world();
        let friends =
            world.factions.iter().filter(|&(other, _)| !world.are_hostile(faction, other));
        self.search(at, radius, count, friends.map(|(_, state)| state.alliance), |_| true)
    }

    /// Like [`ships_near`](Self::ships_near), for the finished allies of `ship` whose hull is
    /// damaged. It leaves out `ship` itself, and is quick however many undamaged ships there are.
    pub fn damaged_allies_near(
        &mut self,
        ship: ShipView<'_>,
        radius: Fx,
        count: usize,
    ) -> Vec<ShipView<'a>> {
        let (planet, kernels, world) = (self.planet, self.kernels, self.world());
        let tree = self.damaged.get_or_insert_with(|| damaged_ships(planet, kernels));
        let faction = ship.faction();
        let others = planet.strengths().filter(|it| !world.are_allied(faction, it.faction));
        let others = others.map(|it| world.factions[it.faction].alliance);
        let query = Query::new(ship.position(), radius, count).except_teams(others);
        let wanted = |row: u32| {
            let other = planet.row(row as usize);
            other.key() != ship.key()
                && (other.faction() == faction || world.are_allied(faction, other.faction()))
        };
        let rows = tree.nearest(query, wanted, &mut self.found);
        rows.map(|row| planet.row(row as usize)).collect()
    }

    fn search(
        &mut self,
        at: Vec2,
        radius: Fx,
        count: usize,
        except: impl IntoIterator<Item = u8>,
        wanted: impl Fn(ShipView<'a>) -> bool,
    ) -> Vec<ShipView<'a>> {
        let (planet, kernels, viewer) = (self.planet, self.kernels, self.running().0.faction);
        let tree = self.tree.get_or_insert_with(|| {
            let mut tree = BoxTree::default();
            planet.planet.ships.fill_tree(
                &mut tree,
                &SingleThread(kernels),
                &planet.world.alliances(),
            );
            tree
        });
        let wanted = |row: u32| {
            let ship = planet.row(row as usize);
            ship.hull() > Fx::ZERO && wanted(ship) && !ship.is_hidden_from(viewer)
        };
        let query = Query::new(at, radius, count).except_teams(except);
        let rows = tree.nearest(query, wanted, &mut self.found);
        rows.map(|row| planet.row(row as usize)).collect()
    }

    /// Applies an effect to a ship, at any planet.
    pub fn affect(&mut self, ship: ShipView<'_>, effect: Effect) {
        let (planet, ship, author) = (ship.planet().key(), ship.key(), self.running().0.clone());
        self.changes.push(Box::new(move |world| effect.apply(world, &author, planet, ship)));
    }

    /// Makes a change on behalf of the faction of the hook's ship.
    pub fn edit(&mut self, edit: Edit) {
        let (faction, tick) = (self.running().0.faction, self.tick());
        self.changes.push(Box::new(move |world| edit.apply(world, faction, tick)));
    }

    /// Gives any ship orders, in place of those that it has.
    pub fn order(&mut self, ship: ShipView<'_>, orders: impl Into<Vec<Order>>) {
        let (faction, orders) = (ship.faction(), orders.into());
        let ship = Selection::Ships(ship.planet().key(), [ship.key()].into_iter().collect());
        self.changes
            .push(Box::new(move |world| orders::give(world, faction, &ship, &orders, false)));
    }

    /// Gives any faction metal, up to its storage limit.
    pub fn grant_metal(&mut self, to: FactionKey, metal: u32) {
        self.changes.push(Box::new(move |world| edit::grant_metal(world, to, metal)));
    }

    /// Sets a field on a ship.
    pub fn set_field(&mut self, ship: ShipView<'_>, field: ShipField, value: i32) {
        let (planet, ship, field) = (ship.planet().key(), ship.key(), field.name().to_owned());
        self.changes
            .push(Box::new(move |world| edit::set_field(world, planet, ship, &field, value)));
    }

    /// Requests new ships at this planet. They are created in the next turn, with keys from the
    /// host.
    pub fn request_spawn(&mut self, faction: FactionKey, block: Block) {
        /// Keeps a command far below the limit on its size.
        const BLOCKS_PER_COMMAND: usize = 1024;
        // An invalid block is dropped here, because it would get the whole merged command refused.
        let ship_type = self.world().rules().require(&block.ship);
        if ship_type.and_then(|ship_type| block.check(ship_type)).is_err() {
            return;
        }
        match self.spawns.iter_mut().rfind(|spawn| spawn.0 == faction) {
            Some((_, blocks)) if blocks.len() < BLOCKS_PER_COMMAND => blocks.push(block),
            _ => self.spawns.push((faction, vec![block])),
        }
    }
}

/// A tree of the living, finished ships whose hull is damaged, with their alliances as its teams.
fn damaged_ships(planet: PlanetView<'_>, kernels: Kernels) -> BoxTree {
    let (world, ships, alliances) = (planet.world, &planet.planet.ships, planet.world.alliances());
    let mut wholes = vec![None; world.kind_count()];
    let (hulls, kinds, slots) = (&*ships.hull, &*ships.kind, &*ships.faction);
    let rows = (0..).zip(hulls.iter().zip(kinds)).filter(|&(_, (&hull, &kind))| {
        let whole = wholes[usize::from(kind)].get_or_insert_with(|| {
            if world.variant(kind).unfinished { Fx::ZERO } else { world.stats(kind).hull }
        });
        hull < *whole && hull > Fx::ZERO
    });
    let mut tree = BoxTree::default();
    let members = rows.map(|(row, _)| (row, alliances[usize::from(slots[row])]));
    tree.rebuild_from(kernels, ships.points(), members);
    tree
}
