//! Rules data: what packs and scenarios define, and play never changes.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};

use crate::TICKS_PER_SECOND;
use crate::limits::{MAX_SHIP_TYPES, check_count, check_name};

/// The loaded packs' content. It is part of the state, so a save or replay opens anywhere.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// Every type of ship.
    pub ship_types: Vec<ShipType>,
}

/// What all ships of one type share. Lengths are in world units.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShipType {
    /// What scenarios and commands call it.
    pub name: String,
    /// The damage that destroys it, once its shield is down.
    pub hull: Fx,
    /// The damage that its shield takes first.
    pub shield: Fx,
    /// How much shield it regains in a second.
    pub recharge: Fx,
    /// How far it goes in a second. At zero it is a structure, which nothing moves.
    pub speed: Fx,
    /// How far it keeps others from its centre.
    pub radius: Fx,
    /// Allies within this distance are sheltered by its shield. Zero for no forcefield.
    pub forcefield: Fx,
    /// What it fires.
    pub weapon: Option<Weapon>,
}

/// A gun whose shots follow their target.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Weapon {
    /// How far it reaches, from centre to centre.
    pub range: Fx,
    /// Ticks from one shot to the next.
    pub reload_ticks: u16,
    /// What one shot does.
    pub damage: Fx,
    /// How far a shot flies in a second. It is never so slow that its range takes over 30 s.
    pub shot_speed: Fx,
}

impl Rules {
    /// The type with this name.
    pub fn ship_type(&self, name: &str) -> Option<&ShipType> {
        self.ship_types.iter().find(|ship_type| ship_type.name == name)
    }

    pub(crate) fn kind_of(&self, name: &str) -> Result<u16, Refusal> {
        let kind = self.ship_types.iter().position(|ship_type| ship_type.name == name);
        kind.map(|kind| kind as u16)
            .ok_or_else(|| Refusal::new(format!("no ship type is called {name:?}")))
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        check_count("ship types", self.ship_types.len() as u64, MAX_SHIP_TYPES)?;
        let mut names = BTreeSet::new();
        for ship_type in &self.ship_types {
            let fault = |cause| Refusal::new(format!("ship type {:?}: {cause}", ship_type.name));
            ship_type.check().map_err(fault)?;
            if !names.insert(&ship_type.name) {
                return Err(fault(Refusal::new("it is defined twice")));
            }
        }
        Ok(())
    }
}

impl ShipType {
    /// The allowed `hull`.
    pub const HULL: RangeInclusive<Fx> = Fx::ratio(1, 4)..=Fx::int(500_000);
    /// The allowed `shield` and `recharge`, and a weapon's `damage`.
    pub const AMOUNT: RangeInclusive<Fx> = Fx::ZERO..=Fx::int(500_000);
    /// The allowed `speed` and `forcefield`.
    pub const DISTANCE: RangeInclusive<Fx> = Fx::ZERO..=Fx::int(100_000);
    /// The allowed `radius`.
    pub const RADIUS: RangeInclusive<Fx> = Fx::ratio(1, 4)..=Fx::int(4_000);

    /// A type with no shield and no weapon.
    pub fn new(name: impl Into<String>, hull: Fx, speed: Fx, radius: Fx) -> Self {
        let (shield, recharge, forcefield) = (Fx::ZERO, Fx::ZERO, Fx::ZERO);
        Self { name: name.into(), hull, shield, recharge, speed, radius, forcefield, weapon: None }
    }

    /// What an unhurt ship of this type is worth in a fight: the root of its toughness times its
    /// damage a second, so that the side with the larger sum tends to win. An unarmed ship
    /// counts as doing one damage a second.
    pub fn strength(&self) -> u32 {
        let per_second = self.weapon.as_ref().map_or(0, |weapon| {
            weapon.damage.wide() * i64::from(TICKS_PER_SECOND)
                / i64::from(weapon.reload_ticks.max(1))
        });
        let product = i128::from(self.toughness()) * i128::from(per_second.max(Fx::ONE.wide()));
        (product.unsigned_abs().isqrt() >> Fx::FRACTION_BITS).max(1) as u32
    }

    /// Hull and shield together, in the bits of an `Fx`.
    pub(crate) fn toughness(&self) -> i64 {
        self.hull.wide() + self.shield.wide()
    }

    fn check(&self) -> Result<(), Refusal> {
        check_name(&self.name)?;
        within("hull", self.hull, Self::HULL)?;
        within("shield", self.shield, Self::AMOUNT)?;
        within("recharge", self.recharge, Self::AMOUNT)?;
        within("speed", self.speed, Self::DISTANCE)?;
        within("radius", self.radius, Self::RADIUS)?;
        within("forcefield", self.forcefield, Self::DISTANCE)?;
        self.weapon.as_ref().map_or(Ok(()), |weapon| {
            within("range", weapon.range, Weapon::REACH)?;
            within("reload", weapon.reload_ticks, Weapon::RELOAD_TICKS)?;
            within("damage", weapon.damage, Self::AMOUNT)?;
            within("shot_speed", weapon.shot_speed, Weapon::REACH)
        })
    }
}

impl Weapon {
    /// The allowed `range` and `shot_speed`.
    pub const REACH: RangeInclusive<Fx> = Fx::ONE..=Fx::int(300_000);
    /// The allowed `reload_ticks`: up to an hour.
    pub const RELOAD_TICKS: RangeInclusive<u16> = 1..=36_000;

    /// A weapon with these figures.
    pub fn new(range: Fx, reload_ticks: u16, damage: Fx, shot_speed: Fx) -> Self {
        Self { range, reload_ticks, damage, shot_speed }
    }
}

fn within<T>(key: &str, value: T, range: RangeInclusive<T>) -> Result<(), Refusal>
where
    T: PartialOrd + std::fmt::Display,
{
    if range.contains(&value) {
        return Ok(());
    }
    Err(Refusal::new(format!("{key} is {value}, outside {} to {}", range.start(), range.end())))
}
