//! Tracks how much damage is aimed at each ship at one planet.

use std::cmp::Reverse;

use ahash::AHashMap;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{FactionKey, Order, PlanetView, Rules, ShipKey, ShipStats, ShipView};

/// The ships that are firing or being fired at. Each is identified by its index in the list.
pub(super) struct Ledger<'a> {
    rules: &'a Rules,
    pub(super) combatants: Vec<Combatant>,
}

pub(super) struct Combatant {
    pub(super) key: ShipKey,
    pub(super) faction: FactionKey,
    pub(super) at: Vec2,
    ship_stats: ShipStats,
    /// The ship's hull and shield after the shots in flight and one more shot from each gun aimed
    /// at it, as raw `Fx` bits. A negative value is overkill.
    pub(super) left: i64,
}

/// A ship that is firing, and that the planner may give another target.
#[derive(Clone, Copy)]
pub(super) struct Gun {
    pub(super) key: ShipKey,
    pub(super) faction: FactionKey,
    pub(super) at: Vec2,
    pub(super) range: Fx,
    pub(super) damage: Fx,
    pub(super) target: usize,
}

impl<'a> Ledger<'a> {
    pub(super) fn open(rules: &'a Rules, planet: PlanetView<'_>) -> (Self, Vec<Gun>) {
        let firing: Vec<_> = planet.ships().filter(|ship| ship.target().is_some()).collect();
        let combatants = firing.iter().map(|&ship| Combatant::of(ship)).collect();
        let mut ledger = Self { rules, combatants };
        let mut places: AHashMap<ShipKey, Option<usize>> =
            firing.iter().enumerate().map(|(place, ship)| (ship.key(), Some(place))).collect();
        let mut place_of = |ledger: &mut Self, key: ShipKey| {
            *places.entry(key).or_insert_with(|| {
                ledger
                    .combatants
                    .push(Combatant::of(planet.ship(key).filter(|it| !it.is_cloaked())?));
                Some(ledger.combatants.len() - 1)
            })
        };

        let mut guns = Vec::with_capacity(firing.len());
        for (place, ship) in firing.into_iter().enumerate() {
            let Some(target) = ship.target().and_then(|key| place_of(&mut ledger, key)) else {
                continue;
            };
            let Combatant { key, faction, at, ship_stats: ShipStats { range, damage, .. }, .. } =
                ledger.combatants[place];
            ledger.aim(target, damage);
            if !matches!(ship.order(), Some(Order::Attack(_))) && !ship.ship_type().unsteered {
                guns.push(Gun { key, faction, at, range, damage, target });
            }
        }
        for shot in planet.shots() {
            place_of(&mut ledger, shot.target())
                .into_iter()
                .for_each(|it| ledger.aim(it, shot.damage()));
        }
        (ledger, guns)
    }

    /// Counts one more shot at a ship.
    pub(super) fn aim(&mut self, target: usize, damage: Fx) {
        self.combatants[target].left -= self.hit(target, damage);
    }

    /// Takes a gun off its target, unless the target would then survive. Returns whether it did.
    pub(super) fn release(&mut self, gun: &Gun) -> bool {
        let (hit, left) = (self.hit(gun.target, gun.damage), &mut self.combatants[gun.target].left);
        let is_decisive = *left <= 0 && *left + hit > 0;
        if !is_decisive {
            *left += hit;
        }
        !is_decisive
    }

    /// The best `count` of the `enemies` that will survive the damage already aimed at them. They
    /// are ranked by the strength destroyed per shot of this damage, which puts each gun on the
    /// ships that it counters.
    pub(super) fn best_for(&self, damage: Fx, enemies: &[usize], count: usize) -> Vec<usize> {
        let standing = enemies.iter().filter(|&&enemy| self.combatants[enemy].left > 0);
        let ranked = standing.map(|&enemy| {
            let (combatant, hit) = (&self.combatants[enemy], self.hit(enemy, damage).max(1));
            let shots = combatant.left.unsigned_abs().div_ceil(hit.unsigned_abs());
            (
                Reverse((u64::from(combatant.ship_stats.strength) << 16) / shots),
                combatant.key,
                enemy,
            )
        });
        let mut ranked: Vec<_> = ranked.collect();
        if ranked.len() > count {
            ranked.select_nth_unstable(count);
            ranked.truncate(count);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., enemy)| enemy).collect()
    }

    fn hit(&self, target: usize, damage: Fx) -> i64 {
        self.rules.damage_through(self.combatants[target].ship_stats.armour, damage).wide()
    }
}

impl Combatant {
    fn of(ship: ShipView<'_>) -> Self {
        let left = ship.hull().wide() + ship.shield().wide();
        Self {
            key: ship.key(),
            faction: ship.faction(),
            at: ship.position(),
            ship_stats: ship.stats(),
            left,
        }
    }
}
