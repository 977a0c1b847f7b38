//! How a type of ship looks. No rule depends on it.

use std::ops::RangeInclusive;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};

use super::within;

/// A ship as it is seen from above, with its nose toward positive x.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Silhouette {
    /// The corners of one side, from nose to tail. The other side is its mirror image.
    pub outline: Vec<Vec2>,
    /// How many times the whole is repeated about its centre.
    pub spokes: u8,
}

impl Silhouette {
    /// How far from the centre a corner may be, along either axis.
    pub const REACH: Fx = Fx::int(100);
    /// The allowed number of corners.
    pub const CORNERS: RangeInclusive<usize> = 2..=32;
    /// The allowed `spokes`.
    pub const SPOKES: RangeInclusive<u8> = 1..=12;

    /// A silhouette of this shape.
    pub fn new(outline: Vec<Vec2>, spokes: u8) -> Self {
        Self { outline, spokes }
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        within("the number of the outline's corners", self.outline.len(), Self::CORNERS)?;
        within("spokes", self.spokes, Self::SPOKES)?;
        self.outline.iter().try_for_each(|corner| {
            within("a corner's x", corner.x, -Self::REACH..=Self::REACH)?;
            within("a corner's y", corner.y, Fx::ZERO..=Self::REACH)
        })
    }
}
