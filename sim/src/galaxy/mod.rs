//! Galaxies drawn from a seed.

use std::ops::RangeInclusive;

use phalanx_engine::{Refusal, SimRng};

use crate::Setup;

/// What kind of galaxy to draw. The match's seed decides the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Galaxy {
    /// How many planets it has, nomads included.
    pub planets: u32,
    /// Its shape.
    pub layout: Layout,
    /// How many of its planets are nomads.
    pub nomads: u32,
    /// The seconds from one move of a nomad's wormhole to the next.
    pub drift_seconds: u16,
    /// The least and the most [richness](crate::PlanetSetup::richness). A home has 100.
    pub richness: RangeInclusive<u16>,
    /// What its planets are called. When these run out, they come round again with a number.
    pub names: Vec<String>,
}

/// The shape of a [`Galaxy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Planets spread evenly, each joined to a few neighbours.
    Web,
}

impl Galaxy {
    /// `setup` with planets and links in place of this galaxy, and with each home chosen.
    pub(crate) fn draw(&self, _: &Setup, _: &mut SimRng) -> Result<Setup, Refusal> {
        Err(Refusal::new("no layout"))
    }
}
