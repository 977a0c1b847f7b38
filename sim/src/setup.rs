//! What a new world is made from. A loader turns a scenario file into this.

use std::collections::BTreeSet;

use phalanx_engine::{CommandCtx, Refusal};

use crate::command::create;
use crate::{Block, NewFaction, NewPlanet, Rules, SpaceWar, World, jobs};

/// The world of step 0, before anything has a key. Factions and planets are named by their
/// places in the lists here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// The scenario's title.
    pub name: String,
    /// The ship types.
    pub rules: Rules,
    /// The factions. Those of the kind [`PLAYER`](crate::PLAYER) are the seats, in this order.
    pub factions: Vec<NewFaction>,
    /// The planets.
    pub planets: Vec<PlanetSetup>,
    /// The pairs of planets that a wormhole joins. A pair may be repeated, either way round.
    pub links: Vec<(usize, usize)>,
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
}

impl PlanetSetup {
    /// An empty planet with no owner.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), owner: None, fleets: Vec::new() }
    }
}

impl Setup {
    /// Builds the world by the same code as the commands that create things later.
    pub(crate) fn create(&self, game: &SpaceWar, cx: &mut CommandCtx) -> Result<World, Refusal> {
        self.rules.check()?;
        let mut world = World::empty(self.name.clone(), self.rules.clone());
        let factions = self.factions.iter().map(|new| create::faction(game, cx, &mut world, new));
        let factions = factions.collect::<Result<Vec<_>, _>>()?;
        let mut planets = Vec::new();
        let mut ships = 0;
        for setup in &self.planets {
            let mut new = NewPlanet::new(setup.name.clone());
            new.owner = setup.owner.map(|owner| listed(&factions, owner)).transpose()?;
            for (faction, block) in &setup.fleets {
                new = new.with_ships(listed(&factions, *faction)?, block.clone());
            }
            planets.push(create::planet_among(ships, cx, &mut world, &new)?);
            ships += new.ship_count();
        }
        let links: BTreeSet<_> = self.links.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        for (a, b) in links {
            let (a, b) = (listed(&planets, a)?, listed(&planets, b)?);
            if a == b {
                return Err(Refusal::new("a wormhole cannot join a planet to itself"));
            }
            create::wormhole(cx, &mut world, a, b);
        }
        jobs::count_strength_everywhere(&mut world);
        world.validate(game).map(|()| world)
    }
}

fn listed<T: Copy>(list: &[T], place: usize) -> Result<T, Refusal> {
    let missing = || Refusal::new(format!("the setup refers to entry {place} of {}", list.len()));
    list.get(place).copied().ok_or_else(missing)
}
