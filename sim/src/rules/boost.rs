//! Changes to a ship's stats.

use std::ops::{Add, RangeInclusive};

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};

use super::within;

/// Percentages to add to a ship's stats: 50 is half as much again, and -100 leaves nothing. Several
/// boosts add up. Each stat is clamped to the range that a ship type may have.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Boost {
    /// The percentage added to hull and shield. The ship keeps the same fraction of each.
    pub hull: i16,
    /// The percentage added to armour.
    pub armour: i16,
    /// The percentage added to speed.
    pub speed: i16,
    /// The percentage added to the weapon's range.
    pub range: i16,
    /// The percentage added to the weapon's damage.
    pub damage: i16,
}

impl Boost {
    /// The allowed percentages.
    pub const PERCENT: RangeInclusive<i16> = -100..=10_000;

    /// Refuses a percentage that is out of range.
    pub fn check(&self) -> Result<(), Refusal> {
        let Self { hull, armour, speed, range, damage } = *self;
        [("hull", hull), ("armour", armour), ("speed", speed), ("range", range), ("damage", damage)]
            .into_iter()
            .try_for_each(|(key, percent)| within(key, percent, Self::PERCENT))
    }

    /// The percentages by name.
    pub(crate) fn stats_mut(&mut self) -> [(&'static str, &mut i16); 5] {
        let Self { hull, armour, speed, range, damage } = self;
        [("hull", hull), ("armour", armour), ("speed", speed), ("range", range), ("damage", damage)]
    }

    /// The sum of `count` of these boosts.
    #[must_use]
    pub fn times(mut self, count: u8) -> Self {
        self.stats_mut().into_iter().for_each(|(_, it)| *it = it.saturating_mul(count.into()));
        self
    }

    pub(crate) fn scale(stat: Fx, percent: i16, range: RangeInclusive<Fx>) -> Fx {
        let scaled = stat.wide() * (100 + i64::from(percent)) / 100;
        Fx::from_wide(scaled.clamp(range.start().wide(), range.end().wide()))
    }
}

impl Add for Boost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            hull: self.hull.saturating_add(other.hull),
            armour: self.armour.saturating_add(other.armour),
            speed: self.speed.saturating_add(other.speed),
            range: self.range.saturating_add(other.range),
            damage: self.damage.saturating_add(other.damage),
        }
    }
}
