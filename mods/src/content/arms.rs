//! A ship type's `weapon` and `tractor`.

use phalanx_sim::{ShipType, Splash, Tractor, Weapon};
use phalanx_text::Source;
use serde::Deserialize;
use toml::Spanned;

use crate::LoadError;
use crate::file::optional;
use crate::number::{Number, ReadNumbers};

/// A gun whose shots follow their target.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of range, reload, damage and shot_speed")]
pub(super) struct WeaponTable {
    /// How far it reaches, from centre to centre.
    range: Spanned<Number>,
    /// The time from one shot to the next. It is rounded to ticks, and is at least one.
    reload: Spanned<Number>,
    /// What one shot does.
    damage: Spanned<Number>,
    /// How far a shot flies in a second.
    shot_speed: Spanned<Number>,
    /// Who else a shot hits. By default nobody.
    splash: Option<SplashTable>,
}

/// A shot's burst, which does its whole damage to the enemies nearest its target as well.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of radius and ships")]
struct SplashTable {
    /// How far from the target it reaches.
    radius: Spanned<Number>,
    /// The most others that it hits.
    ships: Spanned<Number>,
}

/// Beams that each hold one enemy still.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of range, beams and max_radius")]
pub(super) struct TractorTable {
    /// How far they reach.
    range: Spanned<Number>,
    /// How many there are.
    beams: Spanned<Number>,
    /// A ship of a larger radius is too heavy to hold.
    max_radius: Spanned<Number>,
}

impl WeaponTable {
    pub(super) fn load(&self, source: &Source) -> Result<Weapon, LoadError> {
        let mut weapon = Weapon::new(
            source.fixed("range", &self.range, Weapon::REACH)?,
            source.ticks("reload", &self.reload)?,
            source.fixed("damage", &self.damage, ShipType::AMOUNT)?,
            source.fixed("shot_speed", &self.shot_speed, Weapon::REACH)?,
        );
        weapon.splash = optional(&self.splash, |splash| splash.load(source))?;
        Ok(weapon)
    }
}

impl SplashTable {
    fn load(&self, source: &Source) -> Result<Splash, LoadError> {
        Ok(Splash::new(
            source.fixed("radius", &self.radius, Weapon::REACH)?,
            source.whole("ships", &self.ships, Splash::SHIPS)?,
        ))
    }
}

impl TractorTable {
    pub(super) fn load(&self, source: &Source) -> Result<Tractor, LoadError> {
        Ok(Tractor::new(
            source.fixed("range", &self.range, Weapon::REACH)?,
            source.whole("beams", &self.beams, Tractor::BEAMS)?,
            source.fixed("max_radius", &self.max_radius, ShipType::RADIUS)?,
        ))
    }
}
