//! Guns and tractor beams.

use std::ops::RangeInclusive;

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};
use phalanx_spatial::Circles;

use super::{AMOUNT, within};

/// A gun whose shots follow their target.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Weapon {
    /// How far it reaches, from centre to centre.
    pub range: Fx,
    /// Ticks from one shot to the next.
    pub reload_ticks: u16,
    /// The damage of one shot.
    pub damage: Fx,
    /// How far a shot flies in a second. It is never so slow that its range takes over 30 s.
    pub shot_speed: Fx,
    /// The splash damage of each shot, if any.
    pub splash: Option<Splash>,
}

/// Splash damage: a shot also does its full damage to the enemies nearest its target.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Splash {
    /// How far from the target it reaches.
    pub radius: Fx,
    /// The most others that it hits.
    pub ships: u16,
}

/// Beams that each hold one enemy still. A held ship can fire.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tractor {
    /// How far they reach.
    pub range: Fx,
    /// How many there are.
    pub beams: u16,
    /// A ship of a larger radius is too heavy to hold.
    pub max_radius: Fx,
}

impl Weapon {
    /// The allowed `range` and `shot_speed`, a splash's `radius` and a tractor's `range`.
    pub const REACH: RangeInclusive<Fx> = Fx::ONE..=Fx::int(300_000);
    /// The allowed `reload_ticks`: up to an hour.
    pub const RELOAD_TICKS: RangeInclusive<u16> = 1..=36_000;

    /// A weapon with these stats, and no splash.
    pub fn new(range: Fx, reload_ticks: u16, damage: Fx, shot_speed: Fx) -> Self {
        Self { range, reload_ticks, damage, shot_speed, splash: None }
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        within("range", self.range, Self::REACH)?;
        within("reload", self.reload_ticks, Self::RELOAD_TICKS)?;
        within("damage", self.damage, AMOUNT)?;
        within("shot_speed", self.shot_speed, Self::REACH)?;
        self.splash.iter().try_for_each(|splash| {
            within("the splash's radius", splash.radius, Self::REACH)?;
            within("the splash's ships", splash.ships, Splash::SHIPS)
        })
    }
}

impl Splash {
    /// The allowed `ships`.
    pub const SHIPS: RangeInclusive<u16> = 1..=64;

    /// A splash with this radius and ship limit.
    pub fn new(radius: Fx, ships: u16) -> Self {
        Self { radius, ships }
    }
}

impl Tractor {
    /// The allowed `beams`.
    pub const BEAMS: RangeInclusive<u16> = 1..=64;

    /// Tractor beams with these stats.
    pub fn new(range: Fx, beams: u16, max_radius: Fx) -> Self {
        Self { range, beams, max_radius }
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        within("the tractor's range", self.range, Weapon::REACH)?;
        within("beams", self.beams, Self::BEAMS)?;
        within("max_radius", self.max_radius, Circles::RADIUS)
    }
}
