//! A planet: the space in which ships meet.

use phalanx_engine::State;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::{DetachedRow, Table};
use phalanx_spatial::lanes::{self, BLOCK};

use super::{Intel, OrderKind, PendingHook, Ship, Shot, Sighting};
use crate::{
    FactionKey, PlanetKey, ShipKey, ShipRun, ShipSet, ShipView, ShotView, World, WormholeKey,
};

#[derive(State, Clone, Default)]
pub(crate) struct Planet {
    pub(crate) name: String,
    pub(crate) owner: Option<FactionKey>,
    /// Its place on the galaxy's map.
    pub(crate) at: Vec2,
    /// How far from its centre ships can be sent.
    pub(crate) radius: Option<Fx>,
    pub(crate) richness: u16,
    pub(crate) drift_seconds: Option<u16>,
    /// In order of their wormholes' keys.
    pub(crate) gates: Vec<Gate>,
    pub(crate) ships: Table<Ship>,
    pub(crate) shots: Table<Shot>,
    /// Whether no ship moved or was pushed on the last tick, and none has arrived since. If so,
    /// none will move on the next tick either, unless one is given an order.
    pub(crate) at_rest: bool,
    /// The strength job's last result, in slot order.
    pub(crate) strength: Vec<SlotStrength>,
    /// The tractor job's last result, in order of the ships held.
    pub(crate) holds: Vec<TractorHold>,
    /// The pending hook calls.
    #[state(alias = "due")]
    pub(crate) pending_hooks: Vec<PendingHook>,
    /// In order of alliance.
    pub(crate) sightings: Vec<Sighting>,
}

/// A tractor beam that is on.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TractorHold {
    /// The ship that is held.
    pub ship: ShipKey,
    /// The ship that holds it.
    pub by: ShipKey,
}

/// One end of a wormhole.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gate {
    /// The wormhole. Its other end has the same key.
    pub wormhole: WormholeKey,
    /// Where it leads.
    pub to: PlanetKey,
    /// Where this end is.
    pub at: Vec2,
}

impl Gate {
    /// How near a ship must come to pass through.
    pub const RADIUS: Fx = Fx::int(160);
}

/// A [`Strength`] as it is stored, with the faction's slot in place of its key.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SlotStrength {
    pub(crate) faction: u8,
    pub(crate) ships: u32,
    pub(crate) strength: u64,
    /// The parts of `ships` and `strength` that are cloaked.
    pub(crate) cloaked_ships: u32,
    pub(crate) cloaked_strength: u64,
}

impl SlotStrength {
    /// What other sides can see of it.
    pub(crate) fn uncloaked(self) -> Self {
        Self {
            faction: self.faction,
            ships: self.ships.saturating_sub(self.cloaked_ships),
            strength: self.strength.saturating_sub(self.cloaked_strength),
            cloaked_ships: 0,
            cloaked_strength: 0,
        }
    }
}

/// What one faction had at a planet when the last tick began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Strength {
    /// The faction.
    pub faction: FactionKey,
    /// How many ships.
    pub ships: u32,
    /// The sum of their [strengths](crate::ShipType::strength), reduced for damage.
    pub strength: u64,
}

impl Planet {
    /// Clears `at_rest` and returns the ships. Use it for any change that can start ships moving,
    /// or alter their strength.
    pub(crate) fn edit_ships(&mut self) -> &mut Table<Ship> {
        self.at_rest = false;
        &mut self.ships
    }

    /// Whether its work is too little to be worth handing to another thread.
    pub(crate) fn is_small(&self) -> bool {
        self.ships.len() < 2048
    }

    /// Removes and returns ships, with their pending hook calls. The caller must move each ship and
    /// its calls to the same planet.
    pub(crate) fn detach(&mut self, rows: &[u32]) -> (Vec<DetachedRow<Ship>>, Vec<PendingHook>) {
        let travellers = self.edit_ships().detach(rows);
        let has_left = |due: &mut PendingHook| {
            travellers.binary_search_by_key(&due.ship, |it| it.row.key).is_ok()
        };
        let due = self.pending_hooks.extract_if(.., has_left).collect();
        (travellers, due)
    }

    /// Decrements a [mark](super::marks) on each ship that has it, and returns the rows where it
    /// has reached zero.
    pub(crate) fn count_down(&mut self, mark: &str) -> Vec<u32> {
        let mut ended = Vec::new();
        for (row, left) in (0..).zip(self.ships.edit_extra(mark)).filter(|it| *it.1 != 0) {
            *left = (*left).max(1) - 1;
            ended.extend((*left == 0).then_some(row));
        }
        ended
    }

    /// The nearest point that is within its radius.
    pub(crate) fn confine(&self, point: Vec2) -> Vec2 {
        self.radius.map_or(point, |radius| point.at_most(radius))
    }

    pub(crate) fn gate(&self, wormhole: WormholeKey) -> Option<&Gate> {
        let place = self.gates.binary_search_by_key(&wormhole, |gate| gate.wormhole);
        place.ok().map(|place| &self.gates[place])
    }
}

/// A read-only view of one planet of a [`World`].
#[derive(Clone, Copy)]
pub struct PlanetView<'a> {
    pub(crate) world: &'a World,
    pub(super) key: PlanetKey,
    pub(crate) planet: &'a Planet,
}

impl<'a> PlanetView<'a> {
    /// Its key.
    pub fn key(self) -> PlanetKey {
        self.key
    }

    /// The world that it is in.
    pub fn world(self) -> &'a World {
        self.world
    }

    /// Its name.
    pub fn name(self) -> &'a str {
        &self.planet.name
    }

    /// The faction that owns it.
    pub fn owner(self) -> Option<FactionKey> {
        self.planet.owner
    }

    /// Its place on the galaxy's map.
    pub fn position(self) -> Vec2 {
        self.planet.at
    }

    /// How far from its centre ships can be sent, or built. With none, as far as any coordinate.
    pub fn radius(self) -> Option<Fx> {
        self.planet.radius
    }

    /// Its oldest command station, which may be unfinished.
    pub fn station(self) -> Option<ShipView<'a>> {
        let mut runs = self.planet.ships.runs();
        runs.find(|run| self.world.type_of(run.1).station).map(|run| self.row(run.2.start))
    }

    /// The percentage of their usual metal that ships yield here.
    pub fn richness(self) -> u16 {
        self.planet.richness
    }

    /// For a nomad, the seconds from one move of a wormhole to the next.
    pub fn drift_seconds(self) -> Option<u16> {
        self.planet.drift_seconds
    }

    /// The planets that its wormholes lead to.
    pub fn neighbours(self) -> impl Iterator<Item = PlanetView<'a>> + Clone {
        self.gates().iter().filter_map(move |gate| self.world.planet(gate.to))
    }

    /// The wormholes that start here.
    pub fn gates(self) -> &'a [Gate] {
        &self.planet.gates
    }

    /// The ships here, in key order.
    pub fn ships(self) -> impl ExactSizeIterator<Item = ShipView<'a>> + Clone {
        (0..self.planet.ships.len()).map(move |row| self.row(row))
    }

    /// The ships here, in runs of one faction and one model.
    pub fn ship_runs(self) -> impl Iterator<Item = ShipRun<'a>> {
        self.planet.ships.runs().map(move |(_, _, rows)| ShipRun { at: self, rows })
    }

    /// The ships that are within `reach` of `centre` along both axes, in key order. It is several
    /// times as quick as testing the position of each ship.
    pub fn ships_around(self, centre: Vec2, reach: Fx) -> impl Iterator<Item = ShipView<'a>> {
        let ships = &self.planet.ships;
        let is_near = move |at: Fx, to: Fx| at.bits().abs_diff(to.bits()) <= reach.bits() as u32;
        let blocks = ships.x.chunks(BLOCK).zip(ships.y.chunks(BLOCK));
        (0..).step_by(BLOCK).zip(blocks).flat_map(move |(first, (x, y))| {
            let near = x.iter().zip(y).map(|(&x, &y)| is_near(x, centre.x) & is_near(y, centre.y));
            lanes::true_indices(near).map(move |place| self.row(first + place))
        })
    }

    /// One faction's ships here, in key order.
    pub fn ships_of(self, faction: FactionKey) -> impl Iterator<Item = ShipView<'a>> + Clone {
        let slot = self.world.slot_of(faction).ok();
        self.ships().filter(move |ship| Some(self.planet.ships.faction[ship.row]) == slot)
    }

    /// How many ships of the type `ship` a faction has here, building sites included.
    pub(crate) fn count_of(self, faction: FactionKey, ship: &str) -> usize {
        self.ships_of(faction).filter(|it| it.ship_type().name == ship).count()
    }

    /// Whether a faction has ships here. Unlike [`strengths`](Self::strengths), it knows of those
    /// that have come since the last tick began.
    pub fn has_ships_of(self, faction: FactionKey) -> bool {
        self.world.slot_of(faction).is_ok_and(|slot| self.planet.ships.faction.contains(&slot))
    }

    /// The ships of `set` that are here, in key order.
    pub fn ships_in(self, set: &ShipSet) -> impl Iterator<Item = ShipView<'a>> + use<'a> {
        self.planet.ships.rows_of(set).into_iter().map(move |row| self.row(row as usize))
    }

    #[inline]
    pub(crate) fn row(self, row: usize) -> ShipView<'a> {
        ShipView { at: self, table: &self.planet.ships, row }
    }

    /// The ship with this key, if it is here.
    pub fn ship(self, key: ShipKey) -> Option<ShipView<'a>> {
        self.planet.ships.find(key).map(|row| self.row(row))
    }

    /// The shots in flight here.
    pub fn shots(self) -> impl ExactSizeIterator<Item = ShotView<'a>> {
        (0..self.planet.shots.len()).map(move |row| ShotView { at: self, row })
    }

    /// The tractor beams that are on here. Either ship may have died since.
    pub fn holds(self) -> &'a [TractorHold] {
        &self.planet.holds
    }

    /// What `faction`'s team knows of it, as of the last game-second. `None` if it is unexplored.
    pub fn intel(self, faction: FactionKey) -> Option<Intel> {
        let alliance = self.world.factions.get(faction)?.alliance;
        let sighting = self.planet.sightings.iter().find(|it| it.alliance == alliance);
        sighting.map(|sighting| sighting.intel)
    }

    /// The hostile strength that `faction`'s team last saw here. An unexplored planet counts as a
    /// slight danger.
    pub(crate) fn known_danger_to(self, faction: FactionKey) -> u64 {
        self.intel(faction).map_or(1, |it| it.threat)
    }

    /// Whether `faction`'s team sees it: the team owns it, has ships at it, or has sensors one
    /// wormhole away, or an ally does. Whatever shows a player the world must hide the ships at any other planet.
    pub fn is_visible_to(self, faction: FactionKey) -> bool {
        self.intel(faction).is_some_and(|intel| intel.stale_since.is_none())
    }

    /// Whether factions that are hostile to each other have ships here that are not cloaked.
    pub fn is_contested(self) -> bool {
        let visible = self.planet.strength.iter().filter(|entry| entry.uncloaked().ships > 0);
        let mut factions = visible.map(|entry| self.world.faction_in(entry.faction).key());
        self.planet.strength.len() > 1 && factions.any(|faction| self.threat_to(faction) > 0)
    }

    /// Whether it has ships, and all of them sleep.
    pub fn is_dormant(self) -> bool {
        self.planet
            .ships
            .order_kinds()
            .is_some_and(|order_kinds| *order_kinds.end() == OrderKind::Sleep)
    }

    /// Each faction that has ships here, cloaked or not.
    pub fn strengths(self) -> impl Iterator<Item = Strength> + Clone {
        self.planet.strength.iter().map(move |&entry| self.with_key(entry))
    }

    /// Like [`strengths`](Self::strengths), without the ships that are
    /// [hidden](ShipView::is_hidden_from) from `viewer`.
    pub fn strengths_seen_by(self, viewer: FactionKey) -> impl Iterator<Item = Strength> + Clone {
        let seen = self.planet.strength.iter().map(move |&entry| {
            let whole = self.with_key(entry);
            match entry.cloaked_ships == 0 || self.world.are_allied(viewer, whole.faction) {
                true => whole,
                false => self.with_key(entry.uncloaked()),
            }
        });
        seen.filter(|entry| entry.ships > 0)
    }

    fn with_key(self, SlotStrength { faction, ships, strength, .. }: SlotStrength) -> Strength {
        Strength { faction: self.world.faction_in(faction).key(), ships, strength }
    }

    /// One faction's strength here.
    pub fn strength_of(self, faction: FactionKey) -> u64 {
        self.strengths().find(|entry| entry.faction == faction).map_or(0, |entry| entry.strength)
    }

    /// The strength here of `faction` and its allies.
    pub fn team_strength(self, faction: FactionKey) -> u64 {
        let allied = self.strengths().filter(|it| self.world.are_allied(faction, it.faction));
        allied.fold(0, |sum, entry| sum.saturating_add(entry.strength))
    }

    /// The strength here of `faction`'s allies alone.
    pub fn allied_strength(self, faction: FactionKey) -> u64 {
        self.team_strength(faction).saturating_sub(self.strength_of(faction))
    }

    /// The [threat](Self::threat_to) to `faction`, or zero if all the hostile ships are harmless.
    pub fn armed_threat_to(self, faction: FactionKey) -> u64 {
        let (world, threat) = (self.world, self.threat_to(faction));
        let is_threat = |(slot, kind, _)| {
            world.are_hostile(faction, world.faction_in(slot).key())
                && !world.type_of(kind).is_harmless()
                && !world.is_cloaked(kind)
        };
        if threat > 0 && self.planet.ships.runs().any(is_threat) { threat } else { 0 }
    }

    /// The strength here of all who are hostile to `faction`, apart from cloaked ships.
    pub fn threat_to(self, faction: FactionKey) -> u64 {
        let hostile = self
            .strengths_seen_by(faction)
            .filter(|entry| self.world.are_hostile(faction, entry.faction));
        hostile.fold(0, |sum, entry| sum.saturating_add(entry.strength))
    }
}
