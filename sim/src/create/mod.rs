//! Creating planets and ships, which take their keys from a grant.

mod checked_block;

use std::collections::BTreeSet;

pub(crate) use checked_block::CheckedBlock;
use phalanx_engine::math::{Angle, Fx, Vec2};
use phalanx_engine::{CommandCtx, Refusal, State};

use crate::limits::{
    MAX_PLANETS, MAX_RICHNESS, MAX_SHIPS, MAX_WORMHOLES, PLANET_RADIUS, check_count, check_point,
    clamp_point, clean_name,
};
use crate::world::{Planet, wormholes};
use crate::{Block, FactionKey, PlanetKey, Rules, ShipKey, World, within};

/// About how far apart neighbouring planets are on the map.
pub(crate) const MAP_SPACING: Fx = Fx::int(100);

/// Turning by this angle each time spreads any number of points about evenly round a centre.
const GOLDEN_ANGLE: u16 = 25_033;

/// A planet to create. Its wormholes and garrison are created with it, so nobody ever sees it
/// empty.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewPlanet {
    /// Its name.
    pub name: String,
    /// Its owner.
    pub owner: Option<FactionKey>,
    /// The planets that it has a wormhole to.
    pub links: Vec<PlanetKey>,
    /// Its place on the galaxy's map. By default, a free one beside its first link.
    pub at: Option<Vec2>,
    /// How far from its centre ships can be sent. By default, as far as any coordinate.
    pub radius: Option<Fx>,
    /// The percentage of their usual metal that ships yield here.
    pub richness: u16,
    /// For a nomad, the seconds from one move of a wormhole to the next.
    pub drift_seconds: Option<u16>,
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
        Self {
            name: name.into(),
            owner: None,
            links: Vec::new(),
            at: None,
            radius: None,
            richness: 100,
            drift_seconds: None,
            garrison: Vec::new(),
        }
    }

    /// Adds ships to its garrison.
    #[must_use]
    pub fn with_ships(mut self, faction: FactionKey, block: Block) -> Self {
        self.garrison.push(Garrison { faction, block });
        self
    }

    /// The number of keys needed: one for the planet, and one for each wormhole, ship and fleet.
    pub fn keys_needed(&self, rules: &Rules) -> u32 {
        let garrison = Block::keys_needed(rules, self.garrison.iter().map(|it| &it.block));
        u32::try_from(1 + self.links.len() as u64 + u64::from(garrison)).unwrap_or(u32::MAX)
    }

    pub(crate) fn ship_count(&self) -> u64 {
        self.garrison.iter().map(|garrison| u64::from(garrison.block.count)).sum()
    }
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
    let name = clean_name(&new.name)?;
    new.at.map(check_point).transpose()?;
    new.radius.iter().try_for_each(|&radius| within("radius", radius, PLANET_RADIUS))?;
    within("richness", new.richness, 0..=MAX_RICHNESS)?;
    within("drift", new.drift_seconds.unwrap_or(1), 1..=u16::MAX)?;
    check_count("planets", world.planets.len() as u64 + 1, MAX_PLANETS)?;
    check_count("ships", ship_count + new.ship_count(), MAX_SHIPS)?;
    new.owner.map(|owner| world.slot_of(owner)).transpose()?;
    new.links.iter().try_for_each(|&link| world.planet_state(link).map(drop))?;
    if new.links.iter().collect::<BTreeSet<_>>().len() < new.links.len() {
        return Err(Refusal::invalid("it is linked to one planet twice"));
    }
    let garrison =
        new.garrison.iter().map(|entry| CheckedBlock::check(world, entry.faction, &entry.block));
    let garrison = garrison.collect::<Result<Vec<_>, _>>()?;
    CheckedBlock::check_fleets(world, &garrison)?;
    cx.grant().require(new.keys_needed(&world.rules).into())?;

    let planet = Planet {
        name,
        owner: new.owner,
        at: new.at.unwrap_or_else(|| place_on_map(world, &new.links)),
        radius: new.radius,
        richness: new.richness,
        drift_seconds: new.drift_seconds,
        ..Planet::default()
    };
    let key = world.planets.create(cx.grant(), planet);
    for &link in &new.links {
        wormholes::open(world, cx.grant().take(), key, link);
    }
    for checked_block in garrison {
        checked_block.create(cx, world, key);
    }
    Ok(key)
}

/// Creates ships, and returns their keys.
pub(crate) fn ships(
    cx: &mut CommandCtx,
    world: &mut World,
    faction: FactionKey,
    planet: PlanetKey,
    blocks: &[Block],
) -> Result<Vec<ShipKey>, Refusal> {
    let checked_blocks = blocks.iter().map(|block| CheckedBlock::check(world, faction, block));
    let checked_blocks = checked_blocks.collect::<Result<Vec<_>, _>>()?;
    create_checked(cx, world, planet, &checked_blocks)
}

/// Creates one unfinished ship, and returns its row.
pub(crate) fn site(
    cx: &mut CommandCtx,
    world: &mut World,
    faction: FactionKey,
    planet: PlanetKey,
    block: &Block,
) -> Result<usize, Refusal> {
    let mut checked_block = CheckedBlock::check(world, faction, block)?;
    checked_block.unfinished = true;
    let keys = create_checked(cx, world, planet, &[checked_block])?;
    Ok(world.planets[planet].ships.find(keys[0]).expect("it was just created"))
}

pub(crate) fn create_checked(
    cx: &mut CommandCtx,
    world: &mut World,
    planet: PlanetKey,
    checked_blocks: &[CheckedBlock<'_>],
) -> Result<Vec<ShipKey>, Refusal> {
    world.planet_state(planet)?;
    check_count(
        "ships",
        world.ship_count() + checked_blocks.iter().map(CheckedBlock::ship_count).sum::<u64>(),
        MAX_SHIPS,
    )?;
    CheckedBlock::check_fleets(world, checked_blocks)?;
    cx.grant().require(
        checked_blocks.iter().map(|checked_block| checked_block.keys_needed(world)).sum(),
    )?;
    let mut keys = Vec::new();
    for checked_block in checked_blocks {
        let group = checked_block.create(cx, world, planet);
        keys.extend(group.ships(world).map(|ship| ship.key()));
    }
    Ok(keys)
}

/// A place on the map for a planet that is given none: beside its first link, in the emptiest of a
/// few directions, or else on a spiral about the centre.
fn place_on_map(world: &World, links: &[PlanetKey]) -> Vec2 {
    let count = world.planets.len() as u32;
    let turn = |turns: u32| Angle((turns as u16).wrapping_mul(GOLDEN_ANGLE));
    let Some(&link) = links.first() else {
        return turn(count).at(MAP_SPACING / 16 * (count * 100).isqrt() as i32);
    };
    let spots =
        (count..count + 8).map(|it| clamp_point(world.planets[link].at + turn(it).at(MAP_SPACING)));
    let room =
        |spot: &Vec2| world.planets().map(|it| (it.position() - *spot).length_squared()).min();
    spots.max_by_key(room).unwrap_or_default()
}
