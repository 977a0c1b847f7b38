//! A ship type's `weapon` and `tractor`.

use phalanx_sim::{ShipType, Splash, Tractor, Weapon};
use phalanx_text::Source;

use crate::LoadError;
use crate::assets::WeaponLook;
use crate::file::optional;
use crate::number::ReadNumbers;
use crate::tables::{SplashTable, TractorTable, WeaponTable};

impl WeaponTable {
    pub(super) fn load(&self, source: &Source) -> Result<Weapon, LoadError> {
        let mut weapon = Weapon::new(
            source.fixed("range", &self.range, Weapon::REACH)?,
            source.ticks("reload", &self.reload)?,
            source.fixed("damage", &self.damage, ShipType::AMOUNT)?,
            source.fixed("shot_speed", &self.shot_speed, Weapon::REACH)?,
        );
        weapon.splash = optional(&self.splash, |splash| splash.load(source))?;
        optional(&self.look, |look| WeaponLook::check(source, look))?;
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
