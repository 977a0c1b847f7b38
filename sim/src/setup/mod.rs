//! What a new world is made from. A loader turns a scenario file into this.

mod galaxy;

pub(crate) use galaxy::HOME_RICHNESS;
pub use galaxy::{Galaxy, Layout};
use phalanx_engine::math::{Fx, Vec2};

use crate::{Block, NewFaction, NewPlanet, Rules};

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
