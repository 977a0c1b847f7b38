//! What a new world is made from. A loader turns a scenario file into this.

use std::collections::BTreeSet;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{CommandCtx, Refusal};

use crate::command::{create, deploy};
use crate::limits::strip_direction_controls;
use crate::world::wormholes;
use crate::{
    Block, FactionKey, Galaxy, NewFaction, NewPlanet, PlanetKey, Rules, SpaceWar, World, jobs,
    strategic,
};

/// A description of the world at step 0, before anything has a key. Factions and planets are
/// referred to by their indices in the lists here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// The scenario's title.
    pub name: String,
    /// The ship types, and the rest of the rules.
    pub rules: Rules,
    /// The factions. Those of the kind [`PLAYER`](crate::PLAYER) are the seats, in this order.
    pub factions: Vec<NewFaction>,
    /// The planets.
    pub planets: Vec<PlanetSetup>,
    /// The pairs of planets that a wormhole joins. A pair may be repeated, either way round.
    pub links: Vec<(usize, usize)>,
    /// Where factions begin, and with what. One with no entry is at home on the first planet
    /// that it owns.
    pub starts: Vec<Start>,
    /// A galaxy to generate from the match's seed, in place of `planets` and `links`.
    pub galaxy: Option<Galaxy>,
}

/// One planet of a [`Setup`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanetSetup {
    /// Its name.
    pub name: String,
    /// The faction that owns it.
    pub owner: Option<usize>,
    /// Its ships: each block, with its faction.
    pub fleets: Vec<(usize, Block)>,
    /// Its place on the galaxy's map. By default planets lie on a spiral.
    pub at: Option<Vec2>,
    /// How far from its centre ships can be sent. By default, as far as any coordinate.
    pub radius: Option<Fx>,
    /// The percentage of their usual metal that ships yield here.
    pub richness: u16,
    /// For a nomad, the seconds from one move of a wormhole to the next.
    pub drift_seconds: Option<u16>,
}

/// How one faction of a [`Setup`] begins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Start {
    /// The faction.
    pub faction: usize,
    /// Its home planet.
    pub home: Home,
    /// Whether the faction owns the planets of a generated galaxy that are nobody's home. If
    /// several factions do, each takes the planets nearest its own home.
    pub territory: bool,
    /// The faction's starting ships, which are placed at its home. Those that can move and fight
    /// join its first fleet.
    pub ships: Vec<Block>,
    /// Whether those ships are held back until a player first takes its seat.
    pub reserve: bool,
}

/// Which planet a faction begins on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Home {
    /// In a generated galaxy, a planet that is near its allies' homes and far from its enemies'.
    /// Otherwise the first planet that it owns.
    #[default]
    Own,
    /// The home of this other faction, which must have a home of its own.
    With(usize),
    /// This planet.
    At(usize),
    /// The faction has no home.
    Nowhere,
}

impl PlanetSetup {
    /// An empty planet with no owner.
    pub fn new(name: impl Into<String>) -> Self {
        let NewPlanet { name, at, radius, richness, drift_seconds, .. } = NewPlanet::new(name);
        Self { name, owner: None, fleets: Vec::new(), at, radius, richness, drift_seconds }
    }
}

impl Start {
    /// A start with a home of the faction's own, and no ships.
    pub fn new(faction: usize) -> Self {
        Self { faction, ..Self::default() }
    }
}

impl Setup {
    /// Builds the world by the same code as the commands that create things later.
    pub(crate) fn create(&self, game: &SpaceWar, cx: &mut CommandCtx) -> Result<World, Refusal> {
        if let Some(galaxy) = &self.galaxy {
            return galaxy.generate(self, cx.rng())?.create(game, cx);
        }
        game.check_rules(&self.rules)?;
        let mut world = World::empty(strip_direction_controls(&self.name), self.rules.clone());
        let factions = self.factions.iter().map(|new| create::faction(game, cx, &mut world, new));
        let factions = factions.collect::<Result<Vec<_>, _>>()?;
        let planets = self.create_planets(cx, &mut world, &factions)?;
        self.link(cx, &mut world, &planets)?;
        self.settle(cx, &mut world, &factions, &planets)?;
        jobs::count_strength_everywhere(&mut world);
        for &faction in &factions {
            if let Some(code) = game.kind(&world.factions[faction].kind)? {
                code.found(game, cx, &mut world, faction).map_err(|cause| {
                    cause.context(format_args!("faction {:?}", world.factions[faction].name))
                })?;
            }
        }
        jobs::count_strength_everywhere(&mut world);
        strategic::initialise(&mut world);
        world.validate(game).map(|()| world)
    }

    fn create_planets(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        factions: &[FactionKey],
    ) -> Result<Vec<PlanetKey>, Refusal> {
        let (mut planets, mut ships) = (Vec::new(), 0);
        for setup in &self.planets {
            let mut new = NewPlanet::new(setup.name.clone());
            (new.at, new.radius, new.richness) = (setup.at, setup.radius, setup.richness);
            new.drift_seconds = setup.drift_seconds;
            new.owner = setup.owner.map(|owner| listed(factions, owner)).transpose()?;
            for (faction, block) in &setup.fleets {
                new = new.with_ships(listed(factions, *faction)?, block.clone());
            }
            planets.push(create::planet_among(ships, cx, world, &new)?);
            ships += new.ship_count();
        }
        Ok(planets)
    }

    fn link(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        planets: &[PlanetKey],
    ) -> Result<(), Refusal> {
        let links: BTreeSet<_> = self.links.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        for (a, b) in links {
            let (a, b) = (listed(planets, a)?, listed(planets, b)?);
            if a == b {
                return Err(Refusal::invalid("a wormhole cannot join a planet to itself"));
            }
            wormholes::open(world, cx.grant().take(), a, b);
        }
        Ok(())
    }

    /// Gives each faction its home, and its kit unless that is in reserve.
    fn settle(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        factions: &[FactionKey],
        planets: &[PlanetKey],
    ) -> Result<(), Refusal> {
        for start in &self.starts {
            listed(factions, start.faction)?;
            if let Home::With(other) = start.home {
                listed(factions, other)?;
            }
        }
        let start_of = |faction| self.starts.iter().find(|start| start.faction == faction);
        let own_home = |faction| match start_of(faction).map_or(Home::Own, |start| start.home) {
            Home::Own => self.planets.iter().position(|planet| planet.owner == Some(faction)),
            Home::At(planet) => Some(planet),
            Home::With(_) | Home::Nowhere => None,
        };
        for (place, &faction) in factions.iter().enumerate() {
            let start = start_of(place).cloned().unwrap_or_default();
            let home = own_home(if let Home::With(other) = start.home { other } else { place });
            let state = world.faction_at(faction);
            state.home = home.map(|home| listed(planets, home)).transpose()?;
            state.reserve = start.ships;
            let name = state.name.clone();
            let settled = match start.reserve {
                true => deploy::check(world, faction),
                false => deploy::deploy(cx, world, faction),
            };
            settled.map_err(|cause| cause.context(format_args!("the kit of {name:?}")))?;
        }
        Ok(())
    }
}

fn listed<T: Copy>(list: &[T], place: usize) -> Result<T, Refusal> {
    let missing =
        || Refusal::invalid(format!("the setup refers to entry {place} of {}", list.len()));
    list.get(place).copied().ok_or_else(missing)
}
