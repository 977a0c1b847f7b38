//! The rules, flattened into lookup tables for the hot loops. They are rebuilt on each tick, so
//! they cannot go stale.

use std::ops::Range;

use phalanx_engine::math::Fx;
use phalanx_spatial::lanes::{BLOCK, Cells};

use crate::logic::SEARCH_TICKS;
use crate::rules::through_armour;
use crate::world::ShipColumns;
use crate::{
    Cloak, FactionKey, FireStance, MoveStance, Rules, ShipEvent, SpaceWar, Splash, Stance,
    TICKS_PER_SECOND, Tractor, World,
};

/// The longest that a shot takes to cross its range. It bounds the shots that a gun has in flight.
const MAX_FLIGHT_TICKS: i32 = 30 * TICKS_PER_SECOND as i32;

/// How far beyond its range a ship notices an enemy, and turns aside for it.
const SIGHT_PAST_RANGE: Fx = Fx::int(300);

pub(crate) struct Stats {
    types: Vec<TypeStats>,
    timers: Vec<(u8, u16)>,
    /// The alliance of each faction slot.
    pub(crate) alliances: [u8; 256],
    /// For each pair of faction slots, whether they are at peace. It is empty if all are hostile.
    peace: Vec<bool>,
    /// The combat events that each ship type's behaviours handle, as bits. They depend on the
    /// behaviours' code, and so are found only when the rules change.
    events: Vec<u8>,
    /// Whether any faction listens for destroyed ships.
    pub(crate) reports_deaths: bool,
    pub(crate) factions: Vec<FactionKey>,
    /// The percentage of a hit that gets through any armour.
    least_damage: u8,
}

/// One kind of ship. Speeds are per tick, and an unarmed type has a range of zero.
pub(crate) struct TypeStats {
    /// How far it moves in a tick.
    pub(crate) stride: Fx,
    pub(crate) radius: Fx,
    pub(crate) shield: Fx,
    pub(crate) recharge: Fx,
    /// The radius within which its shield absorbs hits on allies, or zero if it has no forcefield.
    pub(crate) forcefield: Fx,
    pub(crate) range: Fx,
    /// How far it looks for an enemy to approach. It is zero if it does not fire at will.
    pub(crate) sight: Fx,
    pub(crate) fire_stance: FireStance,
    pub(crate) move_stance: MoveStance,
    pub(crate) reload_ticks: u16,
    pub(crate) damage: Fx,
    /// What gets through any armour.
    least_damage: Fx,
    pub(crate) shot_speed_per_tick: Fx,
    /// A shot's lifetime: twice the ticks that it takes to fly the weapon's range, and the wait to
    /// burst if it has splash.
    pub(crate) shot_ticks: u16,
    pub(crate) strength: u32,
    /// Its full hull plus its full shield, as raw `Fx` bits.
    pub(crate) toughness: i64,
    pub(crate) armour: Fx,
    pub(crate) splash: Option<Splash>,
    pub(crate) tractor: Option<Tractor>,
    pub(crate) cloak: Option<Cloak>,
    /// Whether its cloak is up.
    pub(crate) is_cloaked: bool,
    pub(crate) detector: Fx,
    /// Its type's entry in [`Stats::events`].
    events: u8,
    timers: Range<usize>,
}

impl Default for Stats {
    fn default() -> Self {
        let (types, timers, factions, peace, events) = Default::default();
        let (alliances, reports_deaths) = ([0; 256], false);
        Self { types, timers, alliances, peace, events, reports_deaths, factions, least_damage: 0 }
    }
}

impl Stats {
    /// Rebuilds all the tables from `world`.
    pub(crate) fn read(&mut self, world: &World) {
        let Self { types, timers, alliances, peace, events, factions, least_damage, .. } = self;
        types.clear();
        timers.clear();
        types.extend(
            (0..world.kind_count()).map(|kind| TypeStats::of(world, kind as u16, events, timers)),
        );
        factions.clear();
        factions.extend(world.factions().map(|faction| faction.key()));
        (*alliances, *least_damage) = (world.alliances(), world.rules.least_damage);
        peace.clear();
        if !world.stances.is_empty() || world.factions.iter().any(|(_, it)| it.neutral) {
            let all = || (0..factions.len()).map(|slot| alliances[slot]);
            let pairs = all().flat_map(|a| all().map(move |b| (a, b)));
            peace.extend(pairs.map(|(a, b)| world.stance_between(a, b) != Stance::Hostile));
        }
    }

    /// Asks the behaviours in `rules` which combat events they handle.
    pub(crate) fn read_behaviours(&mut self, game: &SpaceWar, rules: &Rules) {
        use ShipEvent::{DamageDealt, Death, Hit, Kill};
        let events = rules.ship_types.iter().map(|ship_type| {
            let specs = ship_type.behaviour_specs.iter();
            let codes = specs.filter_map(|spec| game.behaviour(&spec.behaviour).ok());
            let handled = codes.flat_map(|(_, code)| {
                [Hit, Death, DamageDealt, Kill].into_iter().filter(|&event| code.handles(event))
            });
            handled.fold(0, |bits, event| bits | 1 << event as u8)
        });
        self.events = events.collect();
    }

    /// Like [`TypeStats::handles`], also for a kind that has been added during this tick.
    pub(crate) fn handles(&self, world: &World, kind: u16, event: ShipEvent) -> bool {
        self.kind(world.variant(kind).ship_type).handles(event)
    }

    /// Whether any two sides are at peace.
    pub(crate) fn has_peace(&self) -> bool {
        !self.peace.is_empty()
    }

    /// Whether the ships of two faction slots fire on each other.
    #[inline]
    pub(crate) fn are_hostile(&self, a: u8, b: u8) -> bool {
        match self.peace.get(usize::from(a) * self.factions.len() + usize::from(b)) {
            Some(&is_at_peace) => !is_at_peace,
            None => self.alliance(a) != self.alliance(b),
        }
    }

    /// Whether the ships of the faction slot `by` can fire at the ship in this row.
    #[inline]
    pub(crate) fn can_target(&self, by: u8, ships: &ShipColumns, row: usize) -> bool {
        self.are_hostile(by, ships.faction[row]) && !self.kind(ships.kind[row]).is_cloaked
    }

    /// The index and the period of each of a kind's behaviour specs that has a timer.
    pub(crate) fn timers(&self, kind: u16) -> &[(u8, u16)] {
        &self.timers[self.kind(kind).timers.clone()]
    }

    /// What is left of a gun's whole shot after it has met the armour of this kind of ship.
    #[inline]
    pub(crate) fn shot_damage(&self, gun: &TypeStats, kind: u16) -> Fx {
        let through = gun.damage.bits().wrapping_sub(self.kind(kind).armour.bits());
        Fx::from_bits(through).max(gun.least_damage)
    }

    /// What is left of a hit after it has met the armour of this kind of ship.
    #[inline]
    pub(crate) fn damage_to(&self, kind: u16, damage: Fx) -> Fx {
        through_armour(self.least_damage, self.kind(kind).armour, damage)
    }

    #[inline]
    pub(crate) fn kind(&self, kind: u16) -> &TypeStats {
        &self.types[usize::from(kind)]
    }

    /// Copies the chosen stats of each kind in a block into cells.
    #[inline(always)]
    pub(crate) fn lay_out<const N: usize>(
        &self,
        kinds: &[u16],
        mut cells: [&mut Cells; N],
        ship_stats: impl Fn(&TypeStats) -> [Fx; N],
    ) {
        let is_uniform = kinds.iter().fold(true, |all, &kind| all & (kind == kinds[0]));
        for (place, &kind) in (0..if is_uniform { 1 } else { BLOCK }).zip(kinds) {
            for (cells, stat) in cells.iter_mut().zip(ship_stats(self.kind(kind))) {
                if is_uniform { cells.fill(stat.bits()) } else { cells[place] = stat.bits() }
            }
        }
    }

    #[inline]
    pub(crate) fn alliance(&self, slot: u8) -> u8 {
        self.alliances[usize::from(slot)]
    }
}

impl TypeStats {
    /// Whether one of its behaviours handles this event of combat.
    #[inline]
    pub(crate) fn handles(&self, event: ShipEvent) -> bool {
        self.events >> event as u8 & 1 != 0
    }

    #[inline]
    pub(crate) fn handles_any(&self) -> bool {
        self.events != 0
    }

    fn of(world: &World, kind: u16, events: &[u8], timers: &mut Vec<(u8, u16)>) -> Self {
        let (ship, variant, ship_stats) =
            (world.type_of(kind), world.variant(kind), world.stats(kind));
        let (works, range) = (!variant.unfinished, ship_stats.range);
        let per_tick = |speed: Fx| speed / TICKS_PER_SECOND as i32;
        let (reload_ticks, shot_speed, splash) = match &ship.weapon {
            Some(weapon) => (weapon.reload_ticks, weapon.shot_speed, weapon.splash),
            None => (0, Fx::ONE, None),
        };
        let (first_timer, behaviour_specs) = (timers.len(), (0..).zip(&ship.behaviour_specs));
        timers.extend(behaviour_specs.filter_map(|(place, it)| Some((place, it.period_ticks?))));
        let shot_speed_per_tick = per_tick(shot_speed).max(range / MAX_FLIGHT_TICKS);
        let (fire_stance, move_stance) = world.stances_of(kind);
        let sight = match (fire_stance, move_stance) {
            _ if range == Fx::ZERO => Fx::ZERO,
            (FireStance::ReturnFire | FireStance::HoldFire, _) => Fx::ZERO,
            (FireStance::AtWill, MoveStance::StandGround) => range,
            (FireStance::AtWill, _) => range + SIGHT_PAST_RANGE,
        };
        Self {
            sight,
            fire_stance,
            move_stance,
            stride: per_tick(ship_stats.speed.min(variant.pace.unwrap_or(Fx::MAX))),
            radius: ship.radius,
            shield: ship_stats.shield,
            recharge: if works { ship.recharge } else { Fx::ZERO },
            forcefield: ship.forcefield,
            range,
            reload_ticks,
            damage: ship_stats.damage,
            least_damage: world.rules.damage_through(ship_stats.damage, ship_stats.damage),
            shot_speed_per_tick,
            shot_ticks: (2 * range.wide() / shot_speed_per_tick.wide() + 2) as u16
                + if splash.is_some() { SEARCH_TICKS as u16 } else { 0 },
            strength: ship_stats.strength,
            toughness: ship_stats.hull.wide() + ship_stats.shield.wide(),
            armour: ship_stats.armour,
            splash,
            tractor: ship.tractor.filter(|_| works),
            cloak: ship_stats.cloak,
            is_cloaked: ship_stats.cloak.is_some() && !variant.revealed,
            detector: ship_stats.detector,
            events: events.get(usize::from(variant.ship_type)).copied().unwrap_or(0),
            timers: first_timer..timers.len(),
        }
    }
}
