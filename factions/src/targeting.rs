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
/// worth finishing, and puts on each just enough more guns to do it in one volley. Those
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
    /// In the bits of an `Fx`.
    damage: i64,
    target: ShipKey,
}

/// What each target will have left after the shots in flight and one more from each gun on it,
/// in the bits of an `Fx`. Below zero is overkill.
type Ledger = AHashMap<ShipKey, i64>;

/// Every faction gets the same share of the bytes, so that the planner favours none.
fn volleys_at(planet: PlanetView<'_>, bytes: usize) -> Vec<Volley> {
    let factions =
        planet.strengths().map(|entry| planet.ships_of(entry.faction).filter_map(gun_of).collect());
    let sides: Vec<Vec<Gun>> = factions.filter(|guns: &Vec<Gun>| !guns.is_empty()).collect();
    let shots = planet
        .shots()
        .filter_map(|shot| Some((shot.target(), shot.fired_by().weapon.as_ref()?.damage.wide())));
    let mut left = Ledger::new();
    for (target, damage) in sides.iter().flatten().map(|gun| (gun.target, gun.damage)).chain(shots)
    {
        let whole =
            || planet.ship(target).map_or(0, |ship| ship.hull().wide() + ship.shield().wide());
        *left.entry(target).or_insert_with(whole) -= damage;
    }
    let share = bytes / sides.len().max(1);
    sides.into_iter().flat_map(|guns| volleys_of(planet, guns, &mut left, share)).collect()
}

fn gun_of(ship: ShipView<'_>) -> Option<Gun> {
    let target = ship.target().filter(|_| !matches!(ship.order(), Some(Order::Attack(_))))?;
    let weapon = ship.ship_type().weapon.as_ref()?;
    Some(Gun {
        key: ship.key(),
        at: ship.position(),
        range: weapon.range,
        damage: weapon.damage.wide(),
        target,
    })
}

fn volleys_of(
    planet: PlanetView<'_>,
    mut guns: Vec<Gun>,
    left: &mut Ledger,
    mut bytes: usize,
) -> Vec<Volley> {
    let mut volleys = Vec::new();
    for enemy in candidates(planet, &guns, left) {
        // Its own guns stay on it, whatever the lesser targets after it need.
        guns.retain(|gun| gun.target != enemy.key());
        let (at, mut needed) = (enemy.position(), left[&enemy.key()]);
        let chosen = guns.extract_if(.., |gun| {
            let taken = needed > 0 && gun.at.is_within(gun.range, at) && release(gun, left);
            if taken {
                needed -= gun.damage;
            }
            taken
        });
        let volley = Volley::new(enemy.key(), chosen.map(|gun| gun.key).collect());
        left.insert(enemy.key(), needed);
        let Some(rest) = bytes.checked_sub(volley.to_bytes().len()) else { break };
        if !volley.guns.is_empty() {
            volleys.push(volley);
            bytes = rest;
        }
    }
    volleys
}

/// The targets that will outlive what is aimed at them: the least damage for the most strength
/// comes first.
fn candidates<'a>(planet: PlanetView<'a>, guns: &[Gun], left: &Ledger) -> Vec<ShipView<'a>> {
    let mut seen = AHashSet::new();
    let targets =
        guns.iter().map(|gun| gun.target).filter(|&key| left[&key] > 0 && seen.insert(key));
    let mut candidates: Vec<_> = targets.filter_map(|key| planet.ship(key)).collect();
    candidates.sort_by_cached_key(|&enemy| {
        (left[&enemy.key()] / i64::from(enemy.ship_type().strength()), enemy.key())
    });
    candidates.truncate(MAX_CANDIDATES);
    candidates
}

/// Takes a gun off its target, unless that would save the target.
fn release(gun: &Gun, left: &mut Ledger) -> bool {
    let left = left.entry(gun.target).or_default();
    let decisive = *left <= 0 && *left + gun.damage > 0;
    if !decisive {
        *left += gun.damage;
    }
    !decisive
}
