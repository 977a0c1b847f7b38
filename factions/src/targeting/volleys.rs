//! Choosing which guns go on which target.

use phalanx_engine::State;
use phalanx_sim::{PlanetView, ShipView, Volley};

use super::ledger::{Gun, Ledger};
use crate::rounds::is_steered;

/// The most targets that one battery considers at one planet in a cycle.
const MAX_CANDIDATES: usize = 48;

/// Plans volleys for some of a planet's ships, in at most `bytes` of encoded commands. Every
/// faction gets the same share, so that the planner favours none.
pub(super) fn plan(planet: PlanetView<'_>, ships: &[ShipView<'_>], bytes: usize) -> Vec<Volley> {
    let world = planet.world();
    let (mut ledger, mut guns) = Ledger::open(planet, ships);
    guns.retain(|gun| is_steered(world, gun.faction));
    guns.sort_by_key(|gun| (gun.faction, gun.damage));
    let by_faction: Vec<_> = guns.chunk_by(|a, b| a.faction == b.faction).collect();
    let share = bytes / by_faction.len().max(1);
    let volleys = by_faction.into_iter().flat_map(|guns| {
        let mut enemies = Vec::new();
        let mut places = 0..;
        for alike in ledger.combatants.chunk_by(|a, b| a.faction == b.faction) {
            let is_hostile = world.are_hostile(guns[0].faction, alike[0].faction);
            enemies.extend(places.by_ref().take(alike.len()).filter(|_| is_hostile));
        }
        plan_for_faction(guns, &enemies, &mut ledger, share)
    });
    volleys.collect()
}

/// Chooses targets separately for each battery, which is a group of guns with equal damage. The
/// heaviest guns go first, because they have the most damage to waste.
fn plan_for_faction(
    guns: &[Gun],
    enemies: &[usize],
    ledger: &mut Ledger<'_>,
    mut bytes: usize,
) -> Vec<Volley> {
    let (mut volleys, mut lighter) = (Vec::new(), guns.len());
    for battery in guns.chunk_by(|a, b| a.damage == b.damage).rev() {
        lighter -= battery.len();
        // Any bytes that this battery does not use are left for the lighter batteries.
        let kept_back = bytes * lighter / (lighter + battery.len() * 2);
        let mut free = battery.to_vec();
        for enemy in ledger.best_for(battery[0].damage, enemies, MAX_CANDIDATES) {
            let volley = gather(enemy, &mut free, ledger);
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

/// Takes just enough guns from `free` to destroy `enemy`. Guns that already target it are also
/// removed from `free`, so that lower-priority targets cannot take them.
fn gather(enemy: usize, free: &mut Vec<Gun>, ledger: &mut Ledger<'_>) -> Volley {
    let (at, mut taken) = (ledger.combatants[enemy].at, Vec::new());
    free.retain(|gun| {
        let is_taken = gun.at.is_within(gun.range, at)
            && gun.target != enemy
            && ledger.combatants[enemy].left > 0
            && ledger.release(gun);
        if is_taken {
            ledger.aim(enemy, gun.damage);
            taken.push(gun.key);
        }
        !is_taken && gun.target != enemy
    });
    Volley::new(ledger.combatants[enemy].key, taken.into_iter().collect())
}
