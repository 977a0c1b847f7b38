//! Named modifiers, their badges, and cloaks.

use std::ops::RangeInclusive;

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};

use super::{Boost, ShipType, Weapon, within};
use crate::limits::{check_name, check_text};

/// A named condition of a ship, such as a rank or an infection. A ship can have any number of
/// different modifiers, and several stacks of each.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Modifier {
    /// What scripts and tooltips call it.
    pub name: String,
    /// What it does, in a line.
    pub description: String,
    /// What each stack adds to the ship's stats.
    pub boost: Boost,
    /// The most stacks that one ship can have.
    pub max_stacks: u8,
    /// The cloak that it gives the ship.
    pub cloak: Option<Cloak>,
    /// The [detector](ShipType::detector) radius that it gives the ship, or zero.
    pub detector: Fx,
    /// What is drawn beside the ship, once for each stack.
    pub badge: Option<Badge>,
}

/// A small sign beside a ship. No rule depends on it.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Badge {
    /// Its shape, which is also what shows while its image is missing.
    pub shape: BadgeShape,
    /// The shape's colour, as `0xRRGGBB`.
    pub colour: u32,
    /// The name of an image to draw in place of the shape.
    pub image: Option<String>,
}

/// The shape of a [`Badge`].
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BadgeShape {
    /// A filled circle.
    #[default]
    Dot,
    /// A chevron that points up.
    Chevron,
    /// A star.
    Star,
    /// A square that stands on a corner.
    Diamond,
    /// An upright cross.
    Cross,
}

/// Hides a ship from all but its allies, so that they can neither see it nor fire at it. Firing
/// reveals the ship to everybody, and so does an enemy's [detector](ShipType::detector).
///
/// A cloaked ship holds its fire while its order is to move, to travel or to hold.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cloak {
    /// How long the ship stays visible after it has last had a target or been detected.
    pub reveal_ticks: u16,
}

impl BadgeShape {
    /// Each shape, with the name that mods use for it.
    pub const NAMES: [(&'static str, Self); 5] = [
        ("dot", Self::Dot),
        ("chevron", Self::Chevron),
        ("star", Self::Star),
        ("diamond", Self::Diamond),
        ("cross", Self::Cross),
    ];
}

impl Cloak {
    /// A cloak that returns this many ticks after the ship was revealed.
    pub fn new(reveal_ticks: u16) -> Self {
        Self { reveal_ticks }
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        within("the cloak's reveal", self.reveal_ticks, Weapon::RELOAD_TICKS)
    }
}

impl Modifier {
    /// The allowed `max_stacks`.
    pub const STACKS: RangeInclusive<u8> = 1..=100;

    pub(super) fn check(&self) -> Result<(), Refusal> {
        check_name(&self.name).and(check_text(&self.description))?;
        within("max_stacks", self.max_stacks, Self::STACKS)?;
        within("detector", self.detector, ShipType::DISTANCE)?;
        self.cloak.iter().try_for_each(Cloak::check).and(self.boost.check())
    }
}
