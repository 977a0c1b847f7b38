//! The rules in the form that hot loops want. They are derived afresh on each tick, so they
//! cannot go stale.

use phalanx_engine::math::Fx;

use crate::{ShipType, TICKS_PER_SECOND, World};

/// How many size classes there are. Each holds radii up to four times those of the one before.
pub(crate) const SIZE_CLASSES: usize = 6;

/// The longest that a shot takes to cross its range. It bounds the shots that a gun has in flight.
const MAX_FLIGHT_TICKS: i32 = 30 * TICKS_PER_SECOND as i32;

pub(crate) struct Stats {
    types: Vec<TypeStats>,
    /// By faction slot. Ships are hostile unless these are equal.
    alliances: [u8; 256],
}

/// One ship type. Speeds are per tick, and an unarmed type has a range of zero.
pub(crate) struct TypeStats {
    pub(crate) stride: Fx,
    pub(crate) radius: Fx,
    pub(crate) size_class: usize,
    pub(crate) shield: Fx,
    pub(crate) recharge: Fx,
    pub(crate) forcefield: Fx,
    pub(crate) range: Fx,
    /// How near it closes on a target: a little inside its range, so that it stays in range.
    pub(crate) standoff: Fx,
    pub(crate) reload_ticks: u16,
    pub(crate) damage: Fx,
    pub(crate) shot_stride: Fx,
    /// How long a shot chases: twice what its range takes.
    pub(crate) shot_ticks: u16,
    pub(crate) strength: u32,
    pub(crate) toughness: i64,
}

impl Stats {
    pub(crate) fn of(world: &World) -> Self {
        let mut alliances = [0; 256];
        for (alliance, (_, faction)) in alliances.iter_mut().zip(world.factions.iter()) {
            *alliance = faction.alliance;
        }
        Self { types: world.rules.ship_types.iter().map(TypeStats::of).collect(), alliances }
    }

    #[inline]
    pub(crate) fn kind(&self, kind: u16) -> &TypeStats {
        &self.types[usize::from(kind)]
    }

    #[inline]
    pub(crate) fn alliance(&self, slot: u8) -> u8 {
        self.alliances[usize::from(slot)]
    }
}

impl TypeStats {
    fn of(ship: &ShipType) -> Self {
        let per_tick = |speed: Fx| speed / TICKS_PER_SECOND as i32;
        let (range, reload_ticks, damage, shot_speed) = match &ship.weapon {
            Some(weapon) => (weapon.range, weapon.reload_ticks, weapon.damage, weapon.shot_speed),
            None => (Fx::ZERO, 0, Fx::ZERO, Fx::ONE),
        };
        let shot_stride = per_tick(shot_speed).max(range / MAX_FLIGHT_TICKS);
        Self {
            stride: per_tick(ship.speed),
            radius: ship.radius,
            size_class: (1..SIZE_CLASSES)
                .filter(|class| ship.radius > Fx::int(1 << (2 * class)))
                .count(),
            shield: ship.shield,
            recharge: ship.recharge,
            forcefield: ship.forcefield,
            range,
            standoff: range - range / 8,
            reload_ticks,
            damage,
            shot_stride,
            shot_ticks: (2 * range.wide() / shot_stride.wide() + 2) as u16,
            strength: ship.strength(),
            toughness: ship.toughness(),
        }
    }
}
