//! The built-in looks that a weapon can have.

use phalanx_engine::math::Fx;
use phalanx_sim::{Assets, ShipType, Weapon};
use phalanx_text::Source;

use crate::LoadError;
use crate::names::ReadNames;
use crate::spanned::Spanned;

/// How a weapon's shots look and sound. No rule depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WeaponLook {
    /// A thin, quick streak.
    Tracer,
    /// A heavy, glowing bolt.
    Cannon,
    /// A line from the gun to its target.
    Beam,
    /// A round that flies in an arc, and bursts.
    Shell,
    /// A rocket with a long trail.
    Missile,
}

impl WeaponLook {
    /// Each look, by the name that mods call it.
    pub const NAMES: [(&str, Self); 5] = [
        ("tracer", Self::Tracer),
        ("cannon", Self::Cannon),
        ("beam", Self::Beam),
        ("shell", Self::Shell),
        ("missile", Self::Missile),
    ];

    /// The look that `assets` name for a type's weapon, or else the one that fits its stats. It is
    /// `None` if the type is unarmed.
    pub fn of(ship: &ShipType, assets: &Assets) -> Option<Self> {
        let weapon = ship.weapon.as_ref()?;
        let name = assets.ships.get(&entry_of(&ship.name)).and_then(|it| it.image.as_deref());
        let named = Self::NAMES.iter().find(|it| Some(it.0) == name);
        Some(named.map_or_else(|| Self::fitting(weapon), |it| it.1))
    }

    /// Refuses a name that no look has. An empty name means the default look.
    pub(crate) fn check(source: &Source, name: &Spanned<String>) -> Result<(), LoadError> {
        if !name.get_ref().is_empty() {
            source.choose("look", name, Self::NAMES)?;
        }
        Ok(())
    }

    fn fitting(weapon: &Weapon) -> Self {
        if weapon.splash.is_some() {
            Self::Shell
        } else if weapon.range >= weapon.shot_speed {
            // Its shots take a second or more to fly their range.
            Self::Missile
        } else if weapon.shot_speed >= Fx::int(900) {
            Self::Beam
        } else if weapon.damage >= Fx::int(30) {
            Self::Cannon
        } else {
            Self::Tracer
        }
    }
}

/// Records the look that a file names for a type's weapon.
pub(super) fn record(assets: &mut Assets, ship: &str, look: &str) {
    assets.ships.entry(entry_of(ship)).or_default().image = Some(look.into());
}

/// A weapon has an entry of its own in [`Assets::ships`], whose image is the name of its look. A
/// match that names no look therefore stores nothing for it.
fn entry_of(ship: &str) -> String {
    format!("{ship}/weapon")
}
