//! The targeting planner: focus fire, without overkill.

use ahash::{AHashMap, AHashSet};
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Cadence, Memory, PlanCtx, Planner, State};
use phalanx_sim::{Command, Order, PlanetView, ShipKey, ShipView, SpaceWar, Volley};

use crate::rounds::{Rounds, is_contested};

const PAUSE_STEPS: u64 = 5;
/// The most targets that one faction weighs at one planet in a cycle.
const MAX_CANDIDATES: usize = 48;

/// Ships fire on the nearest enemy by themselves. This planner finds the enemies that are most
/// worth finishing, and puts on each just enough more guns to do it in one volley.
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
        let planets = memory.with(|rounds: &mut Rounds| {
            rounds.next(snapshot.world(), snapshot.step(), PAUSE_STEPS, is_contested)
        });
        let share = cx.budget() / planets.len().max(1);
        for planet in planets {
            let volleys = volleys_at(planet, share);
            if !volleys.is_empty() {
                cx.issue(&Command::Focus { planet: planet.key(), volleys });
            }
        }
    }
}

/// A ship that is in a fight, and free to be told what to fire at.
struct Gun {
    key: ShipKey,
    at: Vec2,
    range: Fx,
    damage: Fx,
    target: ShipKey,
}

/// Every faction gets the same share of the bytes, so that the planner favours none.
fn volleys_at(planet: PlanetView<'_>, bytes: usize) -> Vec<Volley> {
    // What is already on its way to each target: shots in flight, and one more from each gun.
    let mut incoming = AHashMap::<ShipKey, Fx>::new();
    for shot in planet.shots() {
        *incoming.entry(shot.target()).or_default() +=
            shot.fired_by().weapon.as_ref().map_or(Fx::ZERO, |w| w.damage);
    }
    let factions =
        planet.strengths().map(|entry| planet.ships_of(entry.faction).filter_map(gun_of).collect());
    let sides: Vec<Vec<Gun>> = factions.filter(|guns: &Vec<Gun>| !guns.is_empty()).collect();
    for gun in sides.iter().flatten() {
        *incoming.entry(gun.target).or_default() += gun.damage;
    }
    let share = bytes / sides.len().max(1);
    sides.into_iter().flat_map(|guns| volleys_of(planet, guns, &incoming, share)).collect()
}

fn gun_of(ship: ShipView<'_>) -> Option<Gun> {
    let target = ship.target().filter(|_| !matches!(ship.order(), Some(Order::Attack(_))))?;
    let weapon = ship.ship_type().weapon.as_ref()?;
    Some(Gun {
        key: ship.key(),
        at: ship.position(),
        range: weapon.range,
        damage: weapon.damage,
        target,
    })
}

fn volleys_of(
    planet: PlanetView<'_>,
    mut guns: Vec<Gun>,
    incoming: &AHashMap<ShipKey, Fx>,
    mut bytes: usize,
) -> Vec<Volley> {
    let left = |enemy: ShipView<'_>| enemy.hull() + enemy.shield() - incoming[&enemy.key()];
    let mut seen = AHashSet::new();
    let targets =
        guns.iter().filter(|gun| seen.insert(gun.target)).filter_map(|gun| planet.ship(gun.target));
    let (doomed, mut candidates): (Vec<_>, Vec<_>) =
        targets.partition(|&enemy| left(enemy) <= Fx::ZERO);
    // The least damage for the most strength comes first.
    candidates.sort_by_cached_key(|&enemy| {
        (left(enemy).wide() / i64::from(enemy.ship_type().strength()), enemy.key())
    });
    candidates.truncate(MAX_CANDIDATES);

    // Guns on these targets are counted in `incoming`, so they must stay where they are.
    let spoken_for: AHashSet<ShipKey> =
        doomed.iter().chain(&candidates).map(|enemy| enemy.key()).collect();
    guns.retain(|gun| !spoken_for.contains(&gun.target));

    let mut volleys = Vec::new();
    for enemy in candidates {
        let (at, mut left) = (enemy.position(), left(enemy));
        let chosen = guns.extract_if(.., |gun| {
            let needed = left > Fx::ZERO && gun.at.is_within(gun.range, at);
            if needed {
                left -= gun.damage;
            }
            needed
        });
        let volley = Volley::new(enemy.key(), chosen.map(|gun| gun.key).collect());
        let Some(rest) = bytes.checked_sub(volley.to_bytes().len()) else { break };
        if !volley.guns.is_empty() {
            volleys.push(volley);
            bytes = rest;
        }
    }
    volleys
}
