//! The parameters of a generated galaxy.

use std::ops::RangeInclusive;

use phalanx_engine::math::Fx;

/// All homes have the same richness, so that no faction gains from luck.
pub(crate) const HOME_RICHNESS: u16 = 100;

/// The parameters of a generated galaxy. The match's seed decides the rest.
///
/// Every planet can be reached from every other, none has more than six wormholes, and no two
/// wormholes cross on the map.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Galaxy {
    /// How many planets it has, nomads included.
    pub planets: u32,
    /// Its shape.
    pub layout: Layout,
    /// How many of its planets are nomads. A home is never one.
    pub nomads: u32,
    /// The seconds from one move of a nomad's wormhole to the next.
    pub drift_seconds: u16,
    /// The least and the most [richness](crate::PlanetSetup::richness). A home has 100.
    pub richness: RangeInclusive<u16>,
    /// The [radius](crate::PlanetSetup::radius) of each planet.
    pub radius: Fx,
    /// The planets' names. When these run out, they are reused with a number added. With none,
    /// planets are called `Planet 1`, `Planet 2` and so on.
    pub names: Vec<String>,
}

impl Galaxy {
    /// How many planets a galaxy may have.
    pub const PLANETS: RangeInclusive<u32> = 10..=300;

    /// A galaxy of equally rich, numbered planets, with no nomads.
    pub fn new(planets: u32, layout: Layout) -> Self {
        let richness = HOME_RICHNESS..=HOME_RICHNESS;
        Self {
            planets,
            layout,
            nomads: 0,
            drift_seconds: 180,
            richness,
            radius: Fx::int(3_600),
            names: Vec::new(),
        }
    }
}

/// The shape of a [`Galaxy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// An even mesh. There is nearly always a way round, so fronts are wide.
    Web,
    /// A loop, with thick stretches and a few spurs. Everybody has two fronts.
    Ring,
    /// Dense groups, joined by single wormholes that are worth holding.
    Clusters,
    /// Long arms, which meet only in the core.
    Spiral,
}

impl Layout {
    /// Every layout.
    pub const ALL: &[Self] = &[Self::Web, Self::Ring, Self::Clusters, Self::Spiral];

    /// What a scenario file calls it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Web => "web",
            Self::Ring => "ring",
            Self::Clusters => "clusters",
            Self::Spiral => "spiral",
        }
    }
}
