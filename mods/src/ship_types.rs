//! `[[ship_type]]`, which packs and scenarios write alike.

use phalanx_engine::math::Fx;
use phalanx_sim::limits::MAX_SHIP_TYPES;
use phalanx_sim::{Rules, ShipType, Weapon};
use serde::Deserialize;
use toml::Spanned;

use crate::LoadError;
use crate::names::Names;
use crate::number::Number;
use crate::source::Source;

/// A type of ship. Lengths are world units, and times are seconds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[ship_type]] table")]
pub(crate) struct ShipTypeTable {
    /// What fleets call it. It replaces an earlier pack's type of this name.
    name: Spanned<String>,
    /// The damage that destroys it, once its shield is down.
    hull: Spanned<Number>,
    /// The damage that its shield takes first. By default it has none.
    shield: Option<Spanned<Number>>,
    /// How much shield it regains in a second. By default none.
    recharge: Option<Spanned<Number>>,
    /// How far it goes in a second. At zero it is a structure.
    speed: Spanned<Number>,
    /// How far it keeps others from its centre.
    radius: Spanned<Number>,
    /// Its shield shelters the allies within this distance. By default it shelters none.
    forcefield: Option<Spanned<Number>>,
    /// What it fires. By default it is unarmed.
    weapon: Option<WeaponTable>,
}

/// A gun whose shots follow their target.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of range, reload, damage and shot_speed")]
struct WeaponTable {
    /// How far it reaches, from centre to centre.
    range: Spanned<Number>,
    /// The time from one shot to the next. It is rounded to ticks, and is at least one.
    reload: Spanned<Number>,
    /// What one shot does.
    damage: Spanned<Number>,
    /// How far a shot flies in a second.
    shot_speed: Spanned<Number>,
}

/// Adds one file's types to the rules. One whose name is already there takes that one's place.
pub(crate) fn add(
    source: &Source,
    tables: &[ShipTypeTable],
    rules: &mut Rules,
) -> Result<(), LoadError> {
    let mut names = Names::new("ship type");
    for table in tables {
        names.define(source, &table.name, ())?;
        let new = table.load(source)?;
        match rules.ship_types.iter_mut().find(|old| old.name == new.name) {
            Some(old) => *old = new,
            None => rules.ship_types.push(new),
        }
        let count = rules.ship_types.len() as u64;
        source.check_total(table.name.span(), "ship types", count, MAX_SHIP_TYPES)?;
    }
    Ok(())
}

impl ShipTypeTable {
    fn load(&self, source: &Source) -> Result<ShipType, LoadError> {
        let or_zero = |key, number: &Option<Spanned<Number>>, range| {
            number.as_ref().map_or(Ok(Fx::ZERO), |number| source.fixed(key, number, range))
        };
        let mut ship_type = ShipType::new(
            self.name.get_ref(),
            source.fixed("hull", &self.hull, ShipType::HULL)?,
            source.fixed("speed", &self.speed, ShipType::DISTANCE)?,
            source.fixed("radius", &self.radius, ShipType::RADIUS)?,
        );
        ship_type.shield = or_zero("shield", &self.shield, ShipType::AMOUNT)?;
        ship_type.recharge = or_zero("recharge", &self.recharge, ShipType::AMOUNT)?;
        ship_type.forcefield = or_zero("forcefield", &self.forcefield, ShipType::DISTANCE)?;
        ship_type.weapon = self.weapon.as_ref().map(|weapon| weapon.load(source)).transpose()?;
        Ok(ship_type)
    }
}

impl WeaponTable {
    fn load(&self, source: &Source) -> Result<Weapon, LoadError> {
        Ok(Weapon::new(
            source.fixed("range", &self.range, Weapon::REACH)?,
            source.ticks("reload", &self.reload, *Weapon::RELOAD_TICKS.end())?,
            source.fixed("damage", &self.damage, ShipType::AMOUNT)?,
            source.fixed("shot_speed", &self.shot_speed, Weapon::REACH)?,
        ))
    }
}
