//! Random rules, whose values are often at the ends of their ranges.

use std::ops::RangeInclusive;

use phalanx_engine::HostRng;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::{
    Ability, Block, Blueprint, Economy, Home, NewFaction, Setup, ShipType, Splash, Start, Tractor,
    Victory, Weapon,
};

use super::generator::CommandGenerator;
use crate::arena::{Arena, BLUE, PINK, RED, ship_type};
use crate::campaign;
use crate::test_code::{Chaos, behaviour_spec, game};

/// The campaign, with kits for red and blue and one in reserve for pink. One value in `rarity` is
/// extreme.
pub(super) fn random_setup(rng: &mut HostRng, rarity: u32) -> Setup {
    let mut setup = campaign::setup();
    setup.factions.push(NewFaction::new("scribes", "scribes"));
    // Factions and planets get the first keys, so spells can name them before there is a match.
    let preview = Arena::of(game(), &setup);
    let randomiser = &mut RulesRandomiser {
        generator: CommandGenerator { rng, world: preview.world() },
        rarity,
    };
    setup.rules.ship_types.iter_mut().for_each(|ship_type| randomiser.vary_ship_type(ship_type));
    ["tug", "dock", "flag"].into_iter().for_each(|it| ship_type(&mut setup, it).cargo = 3);
    let room = Economy::AMOUNT.end() / ship_type(&mut setup, "dart").energy.max(1);
    let flagship = ship_type(&mut setup, "flag").flagship.as_mut().unwrap();
    (flagship.berths, flagship.complement[0].count) = (*Economy::AMOUNT.end(), room.min(5));

    let rules = &mut setup.rules;
    rules
        .upgrades
        .iter_mut()
        .for_each(|it| (it.boost, it.ships) = (randomiser.generator.boost(), Vec::new()));
    rules.victory =
        randomiser.generator.pick(&[None, Some(Victory::Conquest), Some(Victory::Annihilation)]);
    randomiser.vary(&mut rules.least_damage, 0..=100);
    let economy = &mut rules.economy;
    randomiser.vary(&mut economy.max_metal, Economy::AMOUNT);
    economy.start_metal = economy.max_metal;
    randomiser.vary(&mut economy.start_science, Economy::AMOUNT);
    randomiser.vary(&mut economy.scrap_refund, 0..=100);
    randomiser.vary(&mut economy.repair_cost, 0..=100);

    setup.planets[2].drift_seconds = Some(2);
    let kit = ["flag", "dart", "yard", "reactor", "dock", "tug", "throne", "smelter"];
    for (faction, home) in [(RED, 0), (BLUE, 1), (PINK, 0)] {
        let mut start = Start::new(faction);
        let spots = (0..).map(|place| Vec2::int(40 * place, 100 * faction as i32));
        start.ships =
            kit.into_iter().zip(spots).map(|(ship, at)| Block::new(ship, 1, at)).collect();
        (start.home, start.reserve) = (Home::At(home), faction == PINK);
        setup.starts.push(start);
    }
    setup
}

struct RulesRandomiser<'a> {
    generator: CommandGenerator<'a>,
    rarity: u32,
}

impl RulesRandomiser<'_> {
    fn vary<T: Clone>(&mut self, value: &mut T, range: RangeInclusive<T>) {
        if self.generator.rng.chance(1, self.rarity) {
            *value = self.generator.pick(&<[T; 2]>::from(range.into_inner()));
        }
    }

    fn vary_ship_type(&mut self, it: &mut ShipType) {
        self.vary(&mut it.hull, ShipType::HULL);
        self.vary(&mut it.radius, ShipType::RADIUS);
        self.vary(&mut it.forcefield, ShipType::DISTANCE);
        // A station must stay a structure, and a fleet's ships must not become ones.
        if !it.station {
            self.vary(&mut it.speed, Fx::EPSILON..=*ShipType::DISTANCE.end());
        }
        for amount in [&mut it.shield, &mut it.recharge, &mut it.armour, &mut it.repair] {
            self.vary(amount, ShipType::AMOUNT);
        }
        let made = &mut it.produces;
        for amount in [&mut made.metal, &mut made.energy, &mut made.science] {
            self.vary(amount, Economy::AMOUNT);
        }
        for amount in [&mut it.cost, &mut it.energy, &mut it.factory] {
            self.vary(amount, Economy::AMOUNT);
        }
        it.blueprint.iter_mut().for_each(|it| self.vary(&mut it.seconds, Blueprint::SECONDS));
        it.weapon.iter_mut().for_each(|weapon| self.vary_weapon(weapon));
        let (range, beams) = self.reach_and_count();
        it.tractor = self.generator.rng.chance(1, 6).then(|| Tractor::new(range, beams, it.radius));
        if self.generator.rng.chance(1, 3) {
            let mut chaos = behaviour_spec(Chaos, (0..4).map(|_| self.generator.spell()).collect());
            let mut ability = Ability::new("strike", self.generator.pick(&[1, 36_000]));
            self.vary(&mut ability.metal, Economy::AMOUNT);
            ability.range = self.generator.rng.chance(1, 2).then_some(range);
            chaos.period_ticks = self.generator.pick(&[None, Some(1), Some(9), Some(36_000)]);
            chaos.ability = Some(ability);
            it.behaviour_specs.push(chaos);
        }
    }

    fn vary_weapon(&mut self, weapon: &mut Weapon) {
        self.vary(&mut weapon.range, Weapon::REACH);
        self.vary(&mut weapon.shot_speed, Weapon::REACH);
        self.vary(&mut weapon.damage, ShipType::AMOUNT);
        self.vary(&mut weapon.reload_ticks, Weapon::RELOAD_TICKS);
        let (radius, ships) = self.reach_and_count();
        weapon.splash = self.generator.rng.chance(1, 2).then(|| Splash::new(radius, ships));
    }

    /// A range and a ship count, for a splash or a tractor.
    fn reach_and_count(&mut self) -> (Fx, u16) {
        let (mut reach, mut count) = (Fx::int(400), 3);
        self.vary(&mut reach, Weapon::REACH);
        self.vary(&mut count, Splash::SHIPS);
        (reach, count)
    }
}
