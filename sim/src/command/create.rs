//! Everything that takes a key from a grant.

use std::collections::BTreeSet;

use phalanx_engine::math::{Angle, Fx};
use phalanx_engine::state::Dynamic;
use phalanx_engine::{CommandCtx, Refusal, State};

use crate::limits::{MAX_FACTIONS, MAX_PLANETS, MAX_SHIPS, MAX_WORMHOLES, check_count, check_name};
use crate::world::{Duty, FactionState, Planet, Ship};
use crate::{Block, FactionKey, Gate, PlanetKey, ShipKey, SpaceWar, World};

/// How far a wormhole is from its planet's centre.
const GATE_DISTANCE: Fx = Fx::int(1_800);

/// The golden angle, which spreads any number of wormholes about evenly.
const GATE_TURN: u16 = 25_033;

/// A faction to create.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewFaction {
    /// A name that no other faction has.
    pub name: String,
    /// [`PLAYER`](crate::PLAYER), or the [`KIND`](crate::Faction::KIND) of the code to run it.
    pub kind: String,
    /// Its team. With none, it is hostile to all.
    pub team: Option<String>,
}

impl NewFaction {
    /// A faction with no team.
    pub fn new(name: impl Into<String>, kind: impl Into<String>) -> Self {
        Self { name: name.into(), kind: kind.into(), team: None }
    }
}

/// A planet to create. It appears linked and garrisoned, so nobody ever sees it empty.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewPlanet {
    /// Its name.
    pub name: String,
    /// Its owner.
    pub owner: Option<FactionKey>,
    /// The planets that it has a wormhole to.
    pub links: Vec<PlanetKey>,
    garrison: Vec<Garrison>,
}

#[derive(State, Clone, Debug, PartialEq, Eq)]
struct Garrison {
    faction: FactionKey,
    block: Block,
}

impl NewPlanet {
    /// A planet with no owner, wormholes or ships.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), owner: None, links: Vec::new(), garrison: Vec::new() }
    }

    /// Adds ships to its garrison.
    #[must_use]
    pub fn with_ships(mut self, faction: FactionKey, block: Block) -> Self {
        self.garrison.push(Garrison { faction, block });
        self
    }

    /// One key for the planet, and one for each wormhole and ship.
    pub fn keys_needed(&self) -> u32 {
        u32::try_from(1 + self.links.len() as u64 + self.ship_count()).unwrap_or(u32::MAX)
    }

    pub(crate) fn ship_count(&self) -> u64 {
        self.garrison.iter().map(|garrison| u64::from(garrison.block.count)).sum()
    }
}

pub(crate) fn faction(
    game: &SpaceWar,
    cx: &mut CommandCtx,
    world: &mut World,
    new: &NewFaction,
) -> Result<FactionKey, Refusal> {
    let NewFaction { name, kind, team } = new.clone();
    check_name(&name)?;
    team.as_deref().map(check_name).transpose()?;
    check_count("factions", world.factions.len() as u64 + 1, MAX_FACTIONS)?;
    if world.factions().any(|faction| faction.name() == name) {
        return Err(Refusal::new(format!("a faction is already called {name:?}")));
    }
    let data = game.kind(&kind)?.map_or_else(|| Dynamic::of(&()), |kind| kind.new_data());
    cx.grant().require(1)?;

    let ally = world.factions().position(|other| team.is_some() && other.team() == team.as_deref());
    let alliance = ally.unwrap_or(world.factions.len()) as u8;
    let state = FactionState { name, kind, team, alliance, ships_lost: 0, data };
    Ok(world.factions.create(cx.grant(), state))
}

pub(crate) fn planet(
    cx: &mut CommandCtx,
    world: &mut World,
    new: &NewPlanet,
) -> Result<PlanetKey, Refusal> {
    check_count("wormholes", world.wormhole_count() + new.links.len() as u64, MAX_WORMHOLES)?;
    planet_among(world.ship_count(), cx, world, new)
}

/// [`planet`], for a caller that makes many and keeps count of the world's ships itself.
pub(crate) fn planet_among(
    ship_count: u64,
    cx: &mut CommandCtx,
    world: &mut World,
    new: &NewPlanet,
) -> Result<PlanetKey, Refusal> {
    check_name(&new.name)?;
    check_count("planets", world.planets.len() as u64 + 1, MAX_PLANETS)?;
    check_count("ships", ship_count + new.ship_count(), MAX_SHIPS)?;
    new.owner.map(|owner| world.slot_of(owner)).transpose()?;
    new.links.iter().try_for_each(|&link| world.planet_state(link).map(drop))?;
    if new.links.iter().collect::<BTreeSet<_>>().len() < new.links.len() {
        return Err(Refusal::new("it is linked to one planet twice"));
    }
    let garrison =
        new.garrison.iter().map(|entry| Muster::check(world, entry.faction, &entry.block));
    let garrison = garrison.collect::<Result<Vec<_>, _>>()?;
    cx.grant().require(new.keys_needed().into())?;

    let planet = Planet { name: new.name.clone(), owner: new.owner, ..Planet::default() };
    let key = world.planets.create(cx.grant(), planet);
    for &link in &new.links {
        wormhole(cx, world, key, link);
    }
    for muster in garrison {
        muster.create(cx, world, key);
    }
    Ok(key)
}

/// Joins two planets that exist, with a key that the caller has made sure of.
pub(crate) fn wormhole(cx: &mut CommandCtx, world: &mut World, a: PlanetKey, b: PlanetKey) {
    let wormhole = cx.grant().take();
    for (from, to) in [(a, b), (b, a)] {
        let gates = &mut world.planets.get_mut(from).expect("the caller has checked it").gates;
        let turns = (from.number() as u16).wrapping_add(gates.len() as u16);
        let at = Angle(turns.wrapping_mul(GATE_TURN)).at(GATE_DISTANCE);
        gates.push(Gate { wormhole, to, at });
    }
}

pub(crate) fn ships(
    cx: &mut CommandCtx,
    world: &mut World,
    faction: FactionKey,
    planet: PlanetKey,
    block: &Block,
) -> Result<Vec<ShipKey>, Refusal> {
    world.planet_state(planet)?;
    check_count("ships", world.ship_count() + u64::from(block.count), MAX_SHIPS)?;
    let muster = Muster::check(world, faction, block)?;
    cx.grant().require(block.count.into())?;
    Ok(muster.create(cx, world, planet))
}

/// A block that has passed its checks.
struct Muster<'a> {
    block: &'a Block,
    kind: u16,
    slot: u8,
}

impl<'a> Muster<'a> {
    fn check(world: &World, faction: FactionKey, block: &'a Block) -> Result<Self, Refusal> {
        let kind = world.rules.kind_of(&block.ship)?;
        block.check(&world.rules.ship_types[usize::from(kind)])?;
        Ok(Self { block, kind, slot: world.slot_of(faction)? })
    }

    fn create(self, cx: &mut CommandCtx, world: &mut World, planet: PlanetKey) -> Vec<ShipKey> {
        let ship_type = &world.rules.ship_types[usize::from(self.kind)];
        let advance = self.block.advance.filter(|_| ship_type.speed > Fx::ZERO);
        let ships = self.block.positions(ship_type).map(|at| {
            let goal = at + advance.unwrap_or_default();
            Ship {
                key: cx.grant().take(),
                kind: self.kind,
                faction: self.slot,
                x: at.x,
                y: at.y,
                hull: ship_type.hull,
                shield: ship_type.shield,
                reload: 0,
                target: ShipKey::NONE,
                duty: if advance.is_some() { Duty::AttackMove } else { Duty::Idle },
                goal_x: goal.x,
                goal_y: goal.y,
                frustration: 0,
                quarry: ShipKey::NONE,
                destination: PlanetKey::NONE,
            }
        });
        let ships: Vec<Ship> = ships.collect();
        let keys = ships.iter().map(|ship| ship.key).collect();
        world
            .planets
            .get_mut(planet)
            .expect("the caller has checked it")
            .ships_for_arrivals()
            .insert(ships);
        keys
    }
}
