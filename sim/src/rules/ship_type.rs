//! Types of ship.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use phalanx_engine::math::Fx;
use phalanx_engine::{Refusal, State};

use super::{
    BehaviourSpec, Blueprint, Cloak, Economy, FireStance, Flagship, MoveStance, Rules, Silhouette,
    Tractor, Weapon, Yield, within,
};
use crate::TICKS_PER_SECOND;
use crate::limits::{MAX_BEHAVIOUR_SPECS, MAX_TAGS, check_count, check_name, check_text};

/// What all ships of one type share. Lengths are in world units.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShipType {
    /// What scenarios and commands call it.
    pub name: String,
    /// What it is for, in a line.
    pub description: String,
    /// The words by which patches and scripts select it, in alphabetical order. The loader adds
    /// those that follow from its stats, such as `armed`, to those that its file declares.
    pub tags: Vec<String>,
    /// The damage that destroys it, once its shield is down.
    pub hull: Fx,
    /// The damage that its shield takes first.
    pub shield: Fx,
    /// How much shield it regains in a second.
    pub recharge: Fx,
    /// What is taken off each hit on it.
    pub armour: Fx,
    /// How far it goes in a second. At zero it is a structure, which nothing moves.
    pub speed: Fx,
    /// How far it keeps others from its centre.
    pub radius: Fx,
    /// Allies within this distance are sheltered by its shield. Zero for no forcefield.
    pub forcefield: Fx,
    /// What it fires.
    pub weapon: Option<Weapon>,
    /// The fire stance that its ships start with.
    pub fire_stance: FireStance,
    /// The move stance that its ships start with.
    pub move_stance: MoveStance,
    /// What it holds enemies still with.
    pub tractor: Option<Tractor>,
    /// What hides it from other sides.
    pub cloak: Option<Cloak>,
    /// It reveals cloaked enemies within this distance. Zero for no detector.
    pub detector: Fx,
    /// Overrides its [strength](Self::strength), for types whose cost or stats would give a
    /// misleading value.
    pub rating: Option<u32>,
    /// Its price in metal.
    pub cost: u32,
    /// The energy that it uses for as long as it lives. It also takes that many berths in a fleet.
    pub energy: u32,
    /// The resources that it produces.
    pub produces: Yield,
    /// Its price in the [resources](Rules::resources) of mods, by name.
    pub resource_cost: BTreeMap<String, u32>,
    /// What it produces of those resources in a second.
    pub resource_income: BTreeMap<String, u32>,
    /// How it is built. With none, only scenarios and factions' own code can create it.
    pub blueprint: Option<Blueprint>,
    /// The metal that it can turn into fleets' ships in a second.
    pub factory: u32,
    /// The hull that it can repair in a second, anywhere at a planet that is at peace.
    pub repair: Fx,
    /// Whether its faction can build a station at the planet that it is at.
    pub builder: bool,
    /// Whether it is a command station, whose faction owns the planet.
    pub station: bool,
    /// Whether it counts for [conquest](crate::Victory::Conquest).
    pub vital: bool,
    /// Whether it shows its team the neighbouring planets too.
    pub sensors: bool,
    /// Whether the host's planners skip it when they pick targets and park idle ships.
    pub unsteered: bool,
    /// The [berths](Self::berths) of the ships that it can carry. With any, it is a transport.
    pub cargo: u32,
    /// The fleet that it leads.
    pub flagship: Option<Flagship>,
    /// Its [behaviours](crate::Behaviour) and abilities.
    #[state(alias = "fittings")]
    pub behaviour_specs: Vec<BehaviourSpec>,
    /// How it looks. With none, a look is made up from its name.
    pub silhouette: Option<Silhouette>,
}

impl ShipType {
    /// The allowed `hull`.
    pub const HULL: RangeInclusive<Fx> = Fx::ratio(1, 4)..=Fx::int(500_000);
    /// The allowed `shield`, `recharge`, `armour` and `repair`, and a weapon's `damage`.
    pub const AMOUNT: RangeInclusive<Fx> = super::AMOUNT;
    /// The allowed `speed` and `forcefield`.
    pub const DISTANCE: RangeInclusive<Fx> = Fx::ZERO..=Fx::int(100_000);
    /// The allowed `radius`.
    pub const RADIUS: RangeInclusive<Fx> = phalanx_spatial::Circles::RADIUS;
    /// The allowed `rating`.
    pub const RATING: RangeInclusive<u32> = 1..=10_000_000;

    /// A type with nothing but a hull.
    pub fn new(name: impl Into<String>, hull: Fx, speed: Fx, radius: Fx) -> Self {
        Self { name: name.into(), hull, speed, radius, ..Self::default() }
    }

    /// The combat value of an undamaged ship of this type: the side with the larger sum tends to
    /// win. It is the `rating` if there is one, or else the cost of an armed ship that has a cost.
    /// Otherwise it is the square root of (hull + shield) × damage per second, where an unarmed
    /// ship counts as doing one damage per second.
    pub fn strength(&self) -> u32 {
        let price = Some(self.cost).filter(|&cost| cost > 0 && self.weapon.is_some());
        self.rating.or(price).unwrap_or_else(|| {
            let per_second = self.weapon.as_ref().map_or(0, |weapon| {
                weapon.damage.wide() * i64::from(TICKS_PER_SECOND)
                    / i64::from(weapon.reload_ticks.max(1))
            });
            let toughness = self.hull.wide() + self.shield.wide();
            let product = i128::from(toughness) * i128::from(per_second.max(Fx::ONE.wide()));
            (product.unsigned_abs().isqrt() >> Fx::FRACTION_BITS).max(1) as u32
        })
    }

    /// Whether it is an unarmed ship that is only passing by, such as a scout.
    pub fn is_harmless(&self) -> bool {
        let can_harm =
            self.weapon.is_some() || self.tractor.is_some() || !self.behaviour_specs.is_empty();
        self.speed > Fx::ZERO && !can_harm && !self.vital
    }

    /// Refuses a value that is out of range, or a name that `rules` does not have.
    pub fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        check_name(&self.name)?;
        check_text(&self.description)?;
        check_count("tags", self.tags.len() as u64, MAX_TAGS)?;
        self.tags.iter().try_for_each(|tag| check_name(tag))?;
        within("hull", self.hull, Self::HULL)?;
        within("shield", self.shield, Self::AMOUNT)?;
        within("recharge", self.recharge, Self::AMOUNT)?;
        within("armour", self.armour, Self::AMOUNT)?;
        within("repair", self.repair, Self::AMOUNT)?;
        within("speed", self.speed, Self::DISTANCE)?;
        within("radius", self.radius, Self::RADIUS)?;
        within("forcefield", self.forcefield, Self::DISTANCE)?;
        within("rating", self.rating.unwrap_or(1), Self::RATING)?;
        within("cost", self.cost, Economy::AMOUNT)?;
        within("energy", self.energy, Economy::AMOUNT)?;
        within("factory", self.factory, Economy::AMOUNT)?;
        within("cargo", self.cargo, Economy::AMOUNT)?;
        self.produces.check()?;
        within("detector", self.detector, Self::DISTANCE)?;
        self.cloak.iter().try_for_each(Cloak::check)?;
        for (name, &amount) in self.resource_cost.iter().chain(&self.resource_income) {
            rules.resource(name).and(within(name, amount, Economy::AMOUNT))?;
        }
        if self.station && self.speed > Fx::ZERO {
            return Err(Refusal::invalid("a station cannot move, so its speed must be 0"));
        }
        self.weapon.iter().try_for_each(Weapon::check)?;
        self.tractor.iter().try_for_each(Tractor::check)?;
        self.silhouette.iter().try_for_each(Silhouette::check)?;
        self.blueprint.iter().try_for_each(|blueprint| blueprint.check(rules))?;
        self.flagship.iter().try_for_each(|it| it.check_complement(rules, &it.complement))?;
        check_count("behaviours", self.behaviour_specs.len() as u64, MAX_BEHAVIOUR_SPECS)?;
        self.behaviour_specs.iter().try_for_each(BehaviourSpec::check)
    }

    /// The berths that one ship of this type takes in a fleet. A flagship provides berths, and
    /// takes none.
    pub fn berths(&self) -> u32 {
        if self.flagship.is_some() { 0 } else { self.energy.max(1) }
    }

    /// Whether a transport can carry it. Flagships, transports, vital ships and structures cannot be
    /// carried.
    pub fn can_be_carried(&self) -> bool {
        self.speed > Fx::ZERO && self.flagship.is_none() && self.cargo == 0 && !self.vital
    }

    /// The ability with this name, and the index of its behaviour spec.
    pub(crate) fn ability(&self, name: &str) -> Option<(u8, &super::Ability)> {
        (0..).zip(&self.behaviour_specs).find_map(|(place, behaviour_spec)| {
            behaviour_spec
                .ability
                .as_ref()
                .filter(|ability| ability.name == name)
                .map(|it| (place, it))
        })
    }
}
