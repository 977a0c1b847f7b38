//! Variants: ships whose stats differ from their type's.
//!
//! A ship's `kind` is the index of a type or, past the last type, of a variant. Hot loops look up
//! all stats by that one number, so upgrades and boosts cost them nothing.

use std::borrow::Cow;
use std::sync::Arc;

use phalanx_engine::State;
use phalanx_engine::math::Fx;
use phalanx_engine::table::Column;

use super::UNSTEERED;
use crate::limits::MAX_VARIANTS;
use crate::{
    Boost, Cloak, FireStance, Modifier, MoveStance, PlanetKey, Rules, ShipType, Weapon, World,
};

/// Unused variants are left alone while there are fewer than this.
const TIDY_FROM: usize = 256;

#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variant {
    /// The index of its type in the rules.
    pub(crate) ship_type: u16,
    /// From its faction's research.
    pub(crate) upgrades: Boost,
    /// The sum of the effects that will wear off.
    pub(crate) boost: Boost,
    /// The speed of the formation that it marches in.
    pub(crate) pace: Option<Fx>,
    /// It is still being built, and does nothing.
    pub(crate) unfinished: bool,
    /// In the order of the rules' modifiers.
    pub(crate) modifiers: Vec<Stack>,
    /// Its cloak is down.
    pub(crate) revealed: bool,
    /// The stances that it has been given, if they differ from its type's.
    pub(crate) fire_stance: Option<FireStance>,
    pub(crate) move_stance: Option<MoveStance>,
}

/// How many stacks a ship has of one modifier.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stack {
    /// The modifier's index in the rules.
    pub(crate) modifier: u16,
    pub(crate) count: u8,
}

/// A ship's stats, with its faction's upgrades and its boosts and modifiers applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShipStats {
    /// Its hull when unhurt.
    pub hull: Fx,
    /// Its shield when full.
    pub shield: Fx,
    /// What is taken off each hit on it.
    pub armour: Fx,
    /// How far it can go in a second.
    pub speed: Fx,
    /// How far its weapon reaches. Zero if it cannot fire.
    pub range: Fx,
    /// The damage of one shot.
    pub damage: Fx,
    /// Its [strength](ShipType::strength) when unhurt.
    pub strength: u32,
    /// Its cloak, whether or not that is up.
    pub cloak: Option<Cloak>,
    /// The distance within which it reveals cloaked enemies.
    pub detector: Fx,
}

/// The new kind of some ships, with their stats before and after the change.
type VariantChange = (u16, [ShipStats; 2]);

impl Variant {
    pub(crate) fn plain(ship_type: u16) -> Self {
        Self { ship_type, ..Self::default() }
    }

    pub(crate) fn stacks_of(&self, modifier: u16) -> u8 {
        self.modifiers.iter().find(|it| it.modifier == modifier).map_or(0, |it| it.count)
    }

    fn modifiers<'a>(&self, rules: &'a Rules) -> impl Iterator<Item = (&'a Modifier, u8)> {
        self.modifiers.iter().map(|it| (&rules.modifiers[usize::from(it.modifier)], it.count))
    }

    /// Of its type's cloak and its modifiers', the one that returns soonest.
    fn cloak(&self, rules: &Rules) -> Option<Cloak> {
        let given = self.modifiers(rules).filter_map(|(modifier, _)| modifier.cloak);
        let all = given.chain(rules.ship_types[usize::from(self.ship_type)].cloak);
        all.min_by_key(|cloak| cloak.reveal_ticks).filter(|_| !self.unfinished)
    }

    pub(crate) fn stats(&self, rules: &Rules) -> ShipStats {
        let ship = &rules.ship_types[usize::from(self.ship_type)];
        let stacks = self.modifiers(rules).map(|(modifier, count)| modifier.boost.times(count));
        let boost = stacks.fold(self.upgrades + self.boost, |sum, it| sum + it);
        let detector = self.modifiers(rules).map(|it| it.0.detector).fold(ship.detector, Fx::max);
        let weapon = ship.weapon.as_ref().filter(|_| !self.unfinished);
        let factor = |percent: i16| (100 + i64::from(percent)).max(1).unsigned_abs();
        let percent = match (boost.hull, boost.damage) {
            (0, 0) => 100,
            (hull, damage) => (factor(hull) * factor(damage)).isqrt(),
        };
        let strength = u64::from(ship.strength()) * percent;
        let speed = if self.unfinished { Fx::ZERO } else { ship.speed };
        ShipStats {
            hull: Boost::scale(ship.hull, boost.hull, ShipType::HULL),
            shield: Boost::scale(ship.shield, boost.hull, ShipType::AMOUNT),
            armour: Boost::scale(ship.armour, boost.armour, ShipType::AMOUNT),
            speed: Boost::scale(speed, boost.speed, ShipType::DISTANCE),
            range: weapon.map_or(Fx::ZERO, |it| Boost::scale(it.range, boost.range, Weapon::REACH)),
            damage: weapon
                .map_or(Fx::ZERO, |it| Boost::scale(it.damage, boost.damage, ShipType::AMOUNT)),
            strength: (strength / 100).clamp(1, u32::MAX.into()) as u32,
            cloak: self.cloak(rules),
            detector: if self.unfinished { Fx::ZERO } else { detector },
        }
    }
}

impl World {
    /// How many kinds there are: the types, and then the variants.
    pub(crate) fn kind_count(&self) -> usize {
        self.rules.ship_types.len() + self.variants.len()
    }

    #[inline]
    pub(crate) fn variant(&self, kind: u16) -> Cow<'_, Variant> {
        let place = usize::from(kind).checked_sub(self.rules.ship_types.len());
        place.map_or(Cow::Owned(Variant::plain(kind)), |place| Cow::Borrowed(&self.variants[place]))
    }

    #[inline]
    pub(crate) fn type_of(&self, kind: u16) -> &ShipType {
        let place = usize::from(kind).checked_sub(self.rules.ship_types.len());
        &self.rules.ship_types[usize::from(place.map_or(kind, |it| self.variants[it].ship_type))]
    }

    pub(crate) fn is_cloaked(&self, kind: u16) -> bool {
        let variant = self.variant(kind);
        !variant.revealed && variant.cloak(&self.rules).is_some()
    }

    pub(crate) fn stances_of(&self, kind: u16) -> (FireStance, MoveStance) {
        let (variant, ship_type) = (self.variant(kind), self.type_of(kind));
        (
            variant.fire_stance.unwrap_or(ship_type.fire_stance),
            variant.move_stance.unwrap_or(ship_type.move_stance),
        )
    }

    pub(crate) fn stats(&self, kind: u16) -> ShipStats {
        self.variant(kind).stats(&self.rules)
    }

    /// Finds or adds the kind for `variant`. If the table is full, a new variant falls back to its
    /// plain type.
    pub(crate) fn kind_for(&mut self, variant: Variant) -> u16 {
        if variant == Variant::plain(variant.ship_type) {
            return variant.ship_type;
        }
        let fallback = Variant { revealed: variant.revealed, ..Variant::plain(variant.ship_type) };
        let place = match self.variants.iter().position(|known| *known == variant) {
            Some(place) => place,
            // A plain type with a cloak is cloaked, so a revealed one always gets a place.
            None if self.variants.len() >= MAX_VARIANTS as usize && variant != fallback => {
                return self.kind_for(fallback);
            }
            None => {
                Arc::make_mut(&mut self.variants).push(variant);
                self.variants.len() - 1
            }
        };
        (self.rules.ship_types.len() + place) as u16
    }

    /// Changes some ships' variants. Each keeps the share of its hull and shield that it had.
    pub(crate) fn change_variant(
        &mut self,
        planet: PlanetKey,
        rows: &[u32],
        change: impl Fn(&mut Variant),
    ) {
        let mut known: Vec<(u16, Option<VariantChange>)> = Vec::new();
        for &row in rows {
            let (row, old) = (row as usize, self.planets[planet].ships.kind[row as usize]);
            let place = known.iter().position(|known| known.0 == old).unwrap_or_else(|| {
                let mut variant = self.variant(old).into_owned();
                change(&mut variant);
                let new = Some(self.kind_for(variant)).filter(|&new| new != old);
                known.push((old, new.map(|new| (new, [old, new].map(|kind| self.stats(kind))))));
                known.len() - 1
            });
            let Some((new, [from, to])) = known[place].1 else { continue };
            let ships = self.planet_at(planet).edit_ships();
            ships.kind.edit()[row] = new;
            if from.speed != to.speed {
                ships.velocity_x.edit()[row] = UNSTEERED;
            }
            if (from.hull, from.shield) != (to.hull, to.shield) {
                ships.hull.edit()[row] = rescale(ships.hull[row], from.hull, to.hull);
                ships.shield.edit()[row] = rescale(ships.shield[row], from.shield, to.shield);
            }
        }
    }

    /// Every column that holds kinds: those of ships, of shots, of wrecks and of passengers.
    fn kind_columns(&mut self) -> impl Iterator<Item = &mut Column<u16>> {
        let planets =
            self.planets.iter_mut().flat_map(|(_, it)| [&mut it.ships.kind, &mut it.shots.kind]);
        let others = self.wrecks.values_mut().chain(self.cargo.values_mut());
        planets.chain(others.map(|ships| &mut ships.kind))
    }

    /// Drops the variants that nothing has any more, and renumbers the rest.
    pub(crate) fn tidy_variants(&mut self) {
        if self.variants.len() < TIDY_FROM {
            return;
        }
        let types = self.rules.ship_types.len();
        let mut used: Vec<bool> = (0..self.kind_count()).map(|kind| kind < types).collect();
        self.kind_columns().for_each(|it| it.iter().for_each(|&it| used[usize::from(it)] = true));
        let before =
            |count: &mut u16, &used| Some(std::mem::replace(count, *count + u16::from(used)));
        let renumbered: Vec<u16> = used.iter().scan(0, before).collect();
        for column in self.kind_columns() {
            if column.iter().any(|&kind| renumbered[usize::from(kind)] != kind) {
                column.edit().iter_mut().for_each(|kind| *kind = renumbered[usize::from(*kind)]);
            }
        }
        let mut kept = used[types..].iter();
        Arc::make_mut(&mut self.variants).retain(|_| kept.next() == Some(&true));
    }
}

/// Scales what is left of a hull or a shield to a new maximum. It rounds up, so that no change of
/// stats kills a ship.
pub(super) fn rescale(left: Fx, from: Fx, to: Fx) -> Fx {
    let scaled = (left.wide() * to.wide()).unsigned_abs().div_ceil(from.wide().max(1) as u64);
    Fx::from_wide(scaled.min(ShipType::HULL.end().wide() as u64) as i64)
}
