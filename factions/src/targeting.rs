//! The targeting planner: focus fire and counters, without overkill.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use ahash::AHashMap;
use phalanx_engine::math::Fx;
use phalanx_engine::{Cadence, Memory, PlanCtx, Planner, State};
use phalanx_sim::{
    Command, FactionKey, Figures, Order, PlanetView, Rules, ShipKey, ShipView, SpaceWar, Volley,
    World,
};

use crate::rounds::{Rounds, is_steered};
use crate::squad;

/// Idle ships go to the help of an ally that is this near.
const HELP_RANGE: Fx = Fx::int(900);
const PAUSE_STEPS: u64 = 5;
/// The most targets that one battery weighs at one planet in a cycle.
const MAX_CANDIDATES: usize = 48;

/// Ships fire on the nearest enemy by themselves. This planner finds the enemies that each
/// kind of gun does the most to, and puts on each just enough more guns to do it in one volley. Those
/// come from lesser targets, and from targets that have more on them than they need.
#[derive(Clone, Copy, Debug)]
pub struct Targeting;

impl Planner<SpaceWar> for Targeting {
    fn name(&self) -> String {
        "targeting".into()
    }

    fn cadence(&self) -> Cadence {
        Cadence::Continuous
    }

    fn bytes_per_second(&self) -> u32 {
        3072
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, memory: &mut Memory) {
        let snapshot = cx.snapshot();
        let world = snapshot.world();
        let planets = memory.with(|rounds: &mut Rounds| {
            rounds.next(world, snapshot.step(), PAUSE_STEPS, |it| it.is_contested())
        });
        let share = cx.budget() / planets.len().max(1);
        for planet in planets {
            let volleys = volleys_at(world, planet, share);
            if !volleys.is_empty() {
                cx.issue(&Command::Focus { planet: planet.key(), volleys });
            }
            let steered = planet.strengths().filter(|entry| is_steered(world, entry.faction));
            for command in steered.filter_map(|entry| retaliation(world, planet, entry.faction)) {
                cx.issue(&command);
            }
        }
    }
}

/// A ship that is in a fight, and free to be told what to fire at.
struct Gun<'a> {
    ship: ShipView<'a>,
    range: Fx,
    damage: Fx,
    target: ShipKey,
}

/// What is aimed at whom, at one planet.
struct Ledger<'a> {
    rules: &'a Rules,
    marks: AHashMap<ShipKey, Mark<'a>>,
}

/// A ship that is being fired at.
struct Mark<'a> {
    ship: ShipView<'a>,
    figures: Figures,
    /// What it will have left after the shots in flight and one more from each gun on it, in the
    /// bits of an `Fx`. Below zero is overkill.
    left: i64,
}

/// Every faction gets the same share of the bytes, so that the planner favours none.
fn volleys_at<'a>(world: &'a World, planet: PlanetView<'a>, bytes: usize) -> Vec<Volley> {
    let guns: Vec<Gun<'_>> = planet.ships().filter_map(gun_of).collect();
    let mut ledger = Ledger { rules: world.rules(), marks: AHashMap::new() };
    let shots = planet.shots().map(|shot| (shot.target(), shot.damage()));
    for (target, damage) in guns.iter().map(|gun| (gun.target, gun.damage)).chain(shots) {
        ledger.enter(planet, target, damage);
    }
    // Ships that fire are in reach, so guns that a doomed target does not need can go to them.
    guns.iter().for_each(|gun| ledger.enter(planet, gun.ship.key(), Fx::ZERO));
    let mut engaged: Vec<_> =
        ledger.marks.values().map(|it| (it.ship.key(), it.ship.faction())).collect();
    engaged.sort_unstable();
    let mut sides = BTreeMap::<FactionKey, Vec<Gun<'_>>>::new();
    for gun in guns.into_iter().filter(|gun| ledger.marks.contains_key(&gun.target)) {
        sides.entry(gun.ship.faction()).or_default().push(gun);
    }
    sides.retain(|&faction, _| is_steered(world, faction));
    let share = bytes / sides.len().max(1);
    let volleys = sides.into_iter().flat_map(|(faction, guns)| {
        let front = engaged.iter().filter(|it| world.are_hostile(faction, it.1)).map(|it| it.0);
        volleys_of(guns, &front.collect::<Vec<_>>(), &mut ledger, share)
    });
    volleys.collect()
}

fn gun_of(ship: ShipView<'_>) -> Option<Gun<'_>> {
    let target = ship.target().filter(|_| !matches!(ship.order(), Some(Order::Attack(_))))?;
    let Figures { range, damage, .. } = ship.figures();
    Some(Gun { ship, range, damage, target })
}

/// Each battery of like guns chooses for itself. The heaviest go first, since they have the most
/// to waste.
fn volleys_of(
    mut guns: Vec<Gun<'_>>,
    front: &[ShipKey],
    ledger: &mut Ledger<'_>,
    mut bytes: usize,
) -> Vec<Volley> {
    guns.sort_by_key(|gun| gun.damage);
    let mut volleys = Vec::new();
    while let Some(damage) = guns.last().map(|gun| gun.damage) {
        let mut battery = guns.split_off(guns.partition_point(|gun| gun.damage < damage));
        // What it does not use of its share is left to the lighter ones.
        let kept_back = bytes * guns.len() / (guns.len() + battery.len() * 2);
        for enemy in ledger.best_for(damage, front) {
            // Its own guns stay on it, whatever the lesser targets after it need.
            battery.retain(|gun| gun.target != enemy);
            let volley = ledger.gather(enemy, &mut battery);
            if !volley.guns.is_empty() {
                let rest = bytes.checked_sub(volley.to_bytes().len());
                let Some(rest) = rest.filter(|&rest| rest >= kept_back) else { break };
                volleys.push(volley);
                bytes = rest;
            }
        }
    }
    volleys
}

impl<'a> Ledger<'a> {
    fn enter(&mut self, planet: PlanetView<'a>, target: ShipKey, damage: Fx) {
        if let Entry::Vacant(entry) = self.marks.entry(target)
            && let Some(ship) = planet.ship(target)
        {
            let left = ship.hull().wide() + ship.shield().wide();
            entry.insert(Mark { ship, figures: ship.figures(), left });
        }
        if let Some(mark) = self.marks.get_mut(&target) {
            mark.left -= mark.hit(self.rules, damage);
        }
    }

    /// The enemies that will outlive what is aimed at them. Those on which shots of this damage
    /// destroy the most strength come first, which puts each gun on what it counters.
    fn best_for(&self, damage: Fx, front: &[ShipKey]) -> Vec<ShipKey> {
        let standing = front.iter().map(|key| (key, &self.marks[key])).filter(|it| it.1.left > 0);
        let ranked = standing.map(|(&key, mark)| {
            let hit = mark.hit(self.rules, damage).max(1).unsigned_abs();
            let shots = mark.left.unsigned_abs().div_ceil(hit);
            (Reverse((u64::from(mark.figures.strength) << 16) / shots), key)
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        ranked.into_iter().take(MAX_CANDIDATES).map(|(_, key)| key).collect()
    }

    /// Takes from `battery` just enough guns to finish `enemy`.
    fn gather(&mut self, enemy: ShipKey, battery: &mut Vec<Gun<'_>>) -> Volley {
        let at = self.marks[&enemy].ship.position();
        let chosen = battery.extract_if(.., |gun| {
            let is_taken = self.marks[&enemy].left > 0
                && gun.ship.position().is_within(gun.range, at)
                && self.release(gun);
            if let Some(mark) = self.marks.get_mut(&enemy).filter(|_| is_taken) {
                mark.left -= mark.hit(self.rules, gun.damage);
            }
            is_taken
        });
        Volley::new(enemy, chosen.map(|gun| gun.ship.key()).collect())
    }

    /// Takes a gun off its target, unless that would save the target.
    fn release(&mut self, gun: &Gun<'_>) -> bool {
        let Some(mark) = self.marks.get_mut(&gun.target) else { return true };
        let hit = mark.hit(self.rules, gun.damage);
        let is_decisive = mark.left <= 0 && mark.left + hit > 0;
        if !is_decisive {
            mark.left += hit;
        }
        !is_decisive
    }
}

impl Mark<'_> {
    fn hit(&self, rules: &Rules, damage: Fx) -> i64 {
        rules.damage_through(self.figures.armour, damage).wide()
    }
}

/// Idle ships that are fired on from beyond their reach go for the enemy, with their neighbours.
fn retaliation(world: &World, planet: PlanetView<'_>, faction: FactionKey) -> Option<Command> {
    let is_passive = |ship: &ShipView<'_>| {
        squad::is_idle(*ship) && ship.target().is_none() && ship.ship_type().weapon.is_some()
    };
    let mut idle = squad::mobile_at(planet, faction);
    idle.retain(is_passive);
    idle.first()?;
    let enemies = planet.ships().filter(|ship| world.are_hostile(faction, ship.faction()));
    let attacks = enemies.filter_map(|enemy| Some((enemy, planet.ship(enemy.target()?)?)));
    let is_near = |ship: &ShipView<'_>, victim: ShipView<'_>| {
        ship.position().is_within(HELP_RANGE, victim.position())
    };
    let (enemy, victim) =
        attacks.take(MAX_CANDIDATES).find(|it| idle.iter().any(|ship| is_near(ship, it.1)))?;
    let ships = squad::keys(idle.iter().filter(|ship| is_near(ship, victim)));
    Some(Command::Park { planet: planet.key(), ships, at: enemy.position() })
}
