//! The course of a match, for its end screen.

use phalanx_engine::Row;

use crate::FactionKey;

/// One faction's statistics at one tick.
#[derive(Row, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The tick on which the sample was taken.
    pub tick: u64,
    /// The faction.
    pub faction: FactionKey,
    /// The planets that it owned.
    pub planets: u32,
    /// The ships that it had.
    pub ships: u32,
    /// Their strength.
    pub strength: u64,
    /// The metal that it earned in a second.
    pub metal_income: u32,
    /// The ships that it had lost so far.
    pub ships_lost: u64,
}
