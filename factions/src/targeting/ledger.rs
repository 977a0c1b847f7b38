//! Tracks how much damage is aimed at each of some ships.

use std::cmp::Reverse;

use ahash::AHashMap;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{
    FactionKey, FireStance, Order, PlanetView, Rules, ShipKey, ShipStats, ShipView,
    TICKS_PER_SECOND,
};

/// A gun that takes longer than this to reload is left to a later cycle, since its target will
/// probably be gone by then.
const SOON_TICKS: u16 = 14;

/// The ships that are firing or being fired at. Each is identified by its index in the list.
pub(super) struct Ledger<'a> {
    rules: &'a Rules,
    pub(super) combatants: Vec<Combatant>,
}

pub(super) struct Combatant {
    pub(super) key: ShipKey,
    pub(super) faction: FactionKey,
    pub(super) at: Vec2,
    model: Model,
    /// The ship's hull and shield after the shots in flight and one more shot from each gun aimed
    /// at it, as raw `Fx` bits. A negative value is overkill.
    pub(super) left: i64,
}

/// What all ships of one [model](ShipView::model) share.
#[derive(Clone, Copy)]
struct Model {
    range: Fx,
    damage: Fx,
    armour: Fx,
    /// How much destroying it is worth: mostly its damage in a second, in the bits of an `Fx`.
    worth: u64,
    is_cloaked: bool,
    /// Whether the planner may choose its target.
    is_steered: bool,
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
    /// Enters those of `ships` that are firing, and their targets. Returns their guns too.
    pub(super) fn open(planet: PlanetView<'a>, ships: &[ShipView<'_>]) -> (Self, Vec<Gun>) {
        let mut models = AHashMap::new();
        let mut model_of =
            |ship: ShipView<'_>| *models.entry(ship.model()).or_insert_with(|| Model::of(ship));
        let firing = Vec::from_iter(ships.iter().copied().filter(|ship| ship.target().is_some()));
        let combatants = firing.iter().map(|&ship| Combatant::of(ship, model_of(ship))).collect();
        let mut ledger = Self { rules: planet.world().rules(), combatants };
        let mut places = AHashMap::with_capacity(2 * firing.len());
        places.extend(firing.iter().enumerate().map(|(place, ship)| (ship.key(), Some(place))));

        let mut guns = Vec::with_capacity(firing.len());
        let fires_soon = |(_, ship): &(usize, ShipView<'_>)| ship.reload_left() <= SOON_TICKS;
        for (place, ship) in firing.into_iter().enumerate().filter(fires_soon) {
            let target = ship.target().and_then(|key| {
                *places.entry(key).or_insert_with(|| {
                    let (target, model) = planet.ship(key).map(|it| (it, model_of(it)))?;
                    (!model.is_cloaked).then(|| {
                        ledger.combatants.push(Combatant::of(target, model));
                        ledger.combatants.len() - 1
                    })
                })
            });
            let Some(target) = target else { continue };
            let Combatant { key, faction, at, model, .. } = ledger.combatants[place];
            ledger.aim(target, model.damage);
            if model.is_steered && !matches!(ship.order(), Some(Order::Attack(_))) {
                guns.push(Gun {
                    key,
                    faction,
                    at,
                    range: model.range,
                    damage: model.damage,
                    target,
                });
            }
        }
        for shot in planet.shots() {
            if let Some(&Some(target)) = places.get(&shot.target()) {
                ledger.aim(target, shot.damage());
            }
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
    /// are ranked by the worth destroyed per shot of this damage, which puts each gun on the
    /// ships that it counters.
    pub(super) fn best_for(&self, damage: Fx, enemies: &[usize], count: usize) -> Vec<usize> {
        let standing = enemies.iter().filter(|&&enemy| self.combatants[enemy].left > 0);
        let ranked = standing.map(|&enemy| {
            let (combatant, hit) = (&self.combatants[enemy], self.hit(enemy, damage).max(1));
            let shots = combatant.left.unsigned_abs().div_ceil(hit.unsigned_abs());
            (Reverse((combatant.model.worth << 8) / shots), combatant.key, enemy)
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
        self.rules.damage_through(self.combatants[target].model.armour, damage).wide()
    }
}

impl Combatant {
    fn of(ship: ShipView<'_>, model: Model) -> Self {
        let left = ship.hull().wide() + ship.shield().wide();
        Self { key: ship.key(), faction: ship.faction(), at: ship.position(), model, left }
    }
}

impl Model {
    fn of(ship: ShipView<'_>) -> Self {
        let ShipStats { range, damage, armour, strength, .. } = ship.stats();
        let is_steered = !ship.ship_type().unsteered && ship.fire_stance() == FireStance::AtWill;
        let per_second = ship.ship_type().weapon.as_ref().map_or(0, |weapon| {
            // A shell is taken to splash half as many ships as it can.
            let hits = 2 + weapon.splash.map_or(0, |it| u64::from(it.ships));
            damage.wide().unsigned_abs() * hits * u64::from(TICKS_PER_SECOND)
                / (2 * u64::from(weapon.reload_ticks))
        });
        let worth = per_second + (u64::from(strength) << Fx::FRACTION_BITS) / 8;
        Self { range, damage, armour, worth, is_cloaked: ship.is_cloaked(), is_steered }
    }
}
